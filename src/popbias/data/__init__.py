"""Named data sets, their downloads, and users' own files."""

from popbias.data.catalogue import CATALOGUE, STAND_INS
from popbias.data.counts import paper_counts
from popbias.data.dataset import Dataset
from popbias.data.loading import load
from popbias.data.store import fetch, prefetch, stamp, status

__all__ = ["CATALOGUE", "STAND_INS", "Dataset", "fetch", "load", "paper_counts", "prefetch", "stamp", "status"]
