"""Named data sets, their downloads, and users' own files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from popbias.data.catalogue import CATALOGUE, STAND_INS
from popbias.data.store import fetch, prefetch, stamp

if TYPE_CHECKING:
    from popbias.data.counts import paper_counts
    from popbias.data.dataset import Dataset
    from popbias.data.files import read_genres, read_groups, read_ratings, read_scores
    from popbias.data.ids import require_same_ids
    from popbias.data.loading import load, load_scores, load_test
    from popbias.data.preview import describe
    from popbias.data.reading import Reading

__all__ = [
    "CATALOGUE",
    "STAND_INS",
    "Dataset",
    "Reading",
    "describe",
    "fetch",
    "load",
    "load_scores",
    "load_test",
    "paper_counts",
    "prefetch",
    "read_genres",
    "read_groups",
    "read_ratings",
    "read_scores",
    "require_same_ids",
    "stamp",
]


def __getattr__(name: str) -> Any:
    """Import pandas only once it is needed, so that commands which read no data start at once."""
    if name in __all__:
        for part in ("dataset", "files", "loading", "preview", "counts"):
            if found := getattr(import_module(f"{__name__}.{part}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
