"""Named data sets, their downloads, and users' own files."""

from popbias.data.catalogue import CATALOGUE, STAND_INS
from popbias.data.counts import paper_counts
from popbias.data.dataset import Dataset
from popbias.data.files import read_genres, read_groups, read_ratings, read_scores
from popbias.data.loading import describe, load
from popbias.data.store import fetch, prefetch, stamp, status

__all__ = [
    "CATALOGUE",
    "STAND_INS",
    "Dataset",
    "describe",
    "fetch",
    "load",
    "paper_counts",
    "prefetch",
    "read_genres",
    "read_groups",
    "read_ratings",
    "read_scores",
    "stamp",
    "status",
]
