"""From a name to a `Dataset`."""

from popbias.data.catalogue import entry_for
from popbias.data.dataset import Dataset, assemble
from popbias.data.named import prepare
from popbias.data.store import obtain


def load(dataset, *, genres=None, groups=None, columns=None, sample=None) -> Dataset:
    entry = entry_for(dataset)
    options = {} if sample is None else {"sample": sample}
    return assemble(prepare(dataset, obtain(dataset), **options), dataset, entry.title, entry.scale)
