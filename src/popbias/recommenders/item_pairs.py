"""What ItemKNN and SlopeOne share: a measure of each pair of items, over the users who rated both.

The whole table would take 5.4 GiB at 27,000 items. So it is made in strips of 64 items, each
small enough to stay in the processor's cache while every user is scored against it.
"""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from popbias.compute.jit import jit
from popbias.recommenders.base import Recommender
from popbias.recommenders.training import Rows, Training, group_rows

# Taking a batch of rated items at each step keeps the running sums in the processor's registers.
STRIP, BATCH = 64, 8
KEPT_BYTES = 2**30
_USERS_AT_ONCE = 16_384
PEARSON, SHRUNK_COSINE, DEVIATION = range(3)


@jit(error_model="numpy")
def pearson(n: float, x: float, y: float, xy: float, xx: float, yy: float) -> float:
    """Pearson's correlation from sums over n common raters; 0 if either item has no variance."""
    spread = (n * xx - x * x) * (n * yy - y * y)
    return (n * xy - x * y) / np.sqrt(spread) if spread > 0 else 0.0


@jit(error_model="numpy")
def shrunk_cosine(n: float, xy: float, xx: float, yy: float) -> float:
    """The cosine, shrunk by (n − 1) / (n − 1 + 100), so that one common rater counts for 0."""
    return xy / np.sqrt(xx * yy) * ((n - 1) / (n - 1 + 100)) if n > 1 and xx * yy > 0 else 0.0


@jit(error_model="numpy")
def deviation(n: float, x: float, y: float) -> float:
    """How much higher the first item is rated than the second; NaN with no common rater."""
    return (x - y) / n


@jit()
def _related_items(by_user: Rows, by_item: Rows, first: int, last: int) -> np.ndarray:
    """The items that share a rater with any item from `first` up to `last`."""
    raters = np.zeros(len(by_user.starts) - 1, np.bool_)
    raters[by_item.columns[by_item.starts[first] : by_item.starts[last]]] = True
    related = np.zeros(len(by_item.starts) - 1, np.bool_)
    for u in np.flatnonzero(raters):
        for j in by_user.columns[by_user.starts[u] : by_user.starts[u + 1]]:
            related[j] = True
    return np.flatnonzero(related)


@jit()
def measure_pairs(
    by_user: Rows, by_item: Rows, first: int, last: int, related: np.ndarray, measure: int
) -> np.ndarray:
    """STRIP × related: the measure between each item from `first` up to `last`, and each other."""
    table = np.full((STRIP, len(related)), np.nan)
    sums = np.empty((len(by_item.starts) - 1, 6))
    for j in related:
        sums[j] = 0
    for i in range(first, last):
        for entry in range(by_item.starts[i], by_item.starts[i + 1]):
            u, x = by_item.columns[entry], by_item.values[entry]
            for other in range(np.uint64(by_user.starts[u]), np.uint64(by_user.starts[u + 1])):
                j, y = by_user.columns[other], by_user.values[other]
                sums[j, 0] += 1
                if measure != SHRUNK_COSINE:
                    sums[j, 1] += x
                    sums[j, 2] += y
                if measure != DEVIATION:
                    sums[j, 3] += x * y
                    sums[j, 4] += x * x
                    sums[j, 5] += y * y
        for place, j in enumerate(related):
            n, x, y = sums[j, 0], sums[j, 1], sums[j, 2]
            xy, xx, yy = sums[j, 3], sums[j, 4], sums[j, 5]
            if measure == DEVIATION:
                table[i - first, place] = deviation(n, x, y)
            elif j == i:
                table[i - first, place] = 1
            elif measure == PEARSON:
                table[i - first, place] = pearson(n, x, y, xy, xx, yy)
            else:
                table[i - first, place] = shrunk_cosine(n, xy, xx, yy)
            for column in range(6):
                sums[j, column] = 0
    return table


@jit(forceinline=True)
def gather_profile(
    profiles: Rows, user: int, rows: np.ndarray, own_rows: np.ndarray, own_values: np.ndarray
) -> int:
    """List the user's items that have a row in a strip, and fill the last batch with row 0."""
    starts, columns, values = profiles
    n = 0
    for entry in range(np.uint64(starts[user]), np.uint64(starts[user + 1])):
        own_rows[n], own_values[n] = rows[columns[entry]], values[entry]
        n += own_rows[n] > 0
    while n % BATCH:
        own_rows[n] = 0
        n += 1
    return n


def _by_cache_lines(table: np.ndarray) -> np.ndarray:
    """The transpose, in Arrow's memory. That starts on a cache line, which is a tenth quicker."""
    rows = np.ndarray(table.T.shape, table.dtype, pa.allocate_buffer(table.nbytes))
    rows[:] = table.T
    return rows


class ItemPairModel(Recommender):
    """A rating predictor built on a table of item pairs.

    The strips are kept if they fit in 1 GiB, which is about 10,000 items. Past that, memory stays
    bounded and each call makes them again, so ask for many users at once.
    """

    predicts_ratings = True

    def _measure(self, training: Training, values: np.ndarray, measure: int) -> None:
        """Set up the table of `measure`, over `values`: one for each entry of the profiles."""
        starts, items, _ = training.profiles
        users = np.repeat(np.arange(len(training.users), dtype=np.int32), np.diff(starts))
        self._by_user = Rows(starts, items, values)
        self._by_item = group_rows(items.view(np.int32), users, values, len(training.items))
        self._n_items, self._kind = len(training.items), measure
        self._kept = list(self._strips()) if 10 * self._n_items**2 <= KEPT_BYTES else None

    def _strips(self) -> Iterator[tuple[slice, np.ndarray, tuple]]:
        """Each strip's items, the row that every item has in it, and its arrays. Row 0 is blank."""
        for first in range(0, self._n_items, STRIP):
            span = (self._by_user, self._by_item, first, min(first + STRIP, self._n_items))
            related = _related_items(*span)
            table = measure_pairs(*span, related, self._kind)
            counts = (~np.isnan(table) if self._kind == DEVIATION else table > 0).any(axis=0)
            rows = np.zeros(self._n_items, np.uint32)
            rows[related[counts]] = np.arange(1, counts.sum() + 1)
            table = np.pad(table[:, counts], ((0, 0), (1, 0)), constant_values=np.nan)
            yield slice(*span[2:]), rows, tuple(map(_by_cache_lines, self._arrange(table)))

    def _arrange(self, table: np.ndarray) -> tuple:
        """The arrays that `_score_strip` reads, which it gets transposed: rows × STRIP."""
        return (table,)

    @abstractmethod
    def _score_strip(
        self, users: np.ndarray, items: slice, rows: np.ndarray, arrays: tuple
    ) -> np.ndarray:
        """Users × STRIP scores. The rows of unseen users are left unset."""

    def score_blocks(self, users: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Scores for users given by number, in blocks, each with its rows and columns."""
        for items, rows, arrays in self._kept or self._strips():
            for first in range(0, len(users), _USERS_AT_ONCE):
                some = slice(first, first + _USERS_AT_ONCE)
                scores = self._score_strip(users[some], items, rows, arrays)
                scores[users[some] < 0] = self.training.mean
                yield some, items, scores[:, : items.stop - items.start]

    def _score(self, users: np.ndarray) -> np.ndarray:
        scores = np.empty((len(users), self._n_items))
        for some, items, block in self.score_blocks(users):
            scores[some, items] = block
        return scores
