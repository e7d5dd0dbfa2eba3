"""Item-based nearest neighbours: Surprise's `KNNWithMeans` with `user_based=False`.

Sorting a user's items anew for every prediction is what makes this method slow. Here similarities
are ranked once. The k-th best rank in a profile is then found by counting, which the processor
does for a whole strip of items at a time.
"""

import numpy as np

from popbias.compute.jit import jit
from popbias.errors import PopbiasError
from popbias.recommenders.base import named, whole_number
from popbias.recommenders.item_pairs import (
    BATCH,
    PEARSON,
    SHRUNK_COSINE,
    STRIP,
    ItemPairModel,
    gather_profile,
)
from popbias.recommenders.training import Rows, Training

SIMILARITIES = ("pearson_baseline", "pearson")
MOST_SHORT_RANKS = 2**15 - 1 - BATCH


@jit()
def _biases(
    own: np.ndarray, other: np.ndarray, centred: np.ndarray, other_bias: np.ndarray, reg: float
) -> np.ndarray:
    total = np.zeros(own.max() + 1)
    count = np.zeros(len(total))
    for row in range(len(own)):
        total[own[row]] += centred[row] - other_bias[other[row]]
        count[own[row]] += 1
    return total / (reg + count)


def baseline_residuals(training: Training) -> np.ndarray:
    """Each rating of the profiles, less mean + b(u) + b(i).

    The biases are Surprise's: ten rounds of alternating least squares, items first, with
    regularisation 10 for items and 15 for users.
    """
    users, items = training.user_codes, training.item_codes
    centred = training.ratings - training.mean
    user_bias = np.zeros(len(training.users))
    for _ in range(10):
        item_bias = _biases(items, users, centred, user_bias, 10.0)
        user_bias = _biases(users, items, centred, item_bias, 15.0)
    starts, rated, ratings = training.profiles
    return ratings - (np.repeat(training.mean + user_bias, np.diff(starts)) + item_bias[rated])


@jit()
def _fill_ranks(similarities: np.ndarray, ascending: np.ndarray, ranks: np.ndarray) -> None:
    """Rank one item's positive similarities from 1 upwards; equal ones share a rank."""
    rank, previous = 0, 0.0
    for j in ascending:
        rank += similarities[j] > previous
        ranks[j], previous = rank, similarities[j]


@jit(forceinline=True)
def _count_above(ranks: np.ndarray, n: int, bar: np.ndarray, count: np.ndarray) -> None:
    """How many of each column's first n ranks are above its bar, by the differences' sign bits."""
    narrow = ranks.dtype.type
    count[:] = 0
    for batch in range(n // BATCH):
        for i in range(STRIP):
            above = count[i]
            for j in range(BATCH):
                above -= narrow(bar[i] - ranks[BATCH * batch + j, i]) >> 31
            count[i] = above


@jit(forceinline=True)
def kth_best_rank(
    ranks: np.ndarray,
    n: int,
    k: int,
    bits: int,
    kth: np.ndarray,
    count: np.ndarray,
    trial: np.ndarray,
) -> None:
    """For each column, the highest rank that k of the n rows reach, and the count above it.

    It is found bit by bit, as in a game of twenty questions.
    """
    kth[:] = 0
    for bit in range(bits - 1 if n > k else -1, -1, -1):
        step = ranks.dtype.type(1 << bit)
        for i in range(STRIP):
            trial[i] = kth[i] + step - 1
        _count_above(ranks, n, trial, count)
        for i in range(STRIP):
            kth[i] += step if count[i] >= k else 0
    _count_above(ranks, n, kth, count)


@jit(error_model="numpy", fastmath={"contract"})
def _predict(
    users: np.ndarray,
    profiles: Rows,
    k: int,
    rows: np.ndarray,
    means: np.ndarray,
    row_means: np.ndarray,
    similarities: np.ndarray,
    ranks: np.ndarray,
) -> np.ndarray:
    """Users × STRIP predictions.

    Rated items above the k-th rank are neighbours. Those at it fill the places, earliest first.
    """
    scores, narrow = np.empty((len(users), STRIP)), ranks.dtype.type
    own_ranks = np.empty((len(ranks) + BATCH, STRIP), ranks.dtype)
    own, ratings = np.empty(len(own_ranks), np.uint32), np.zeros(len(own_ranks))
    kth = np.empty(STRIP, ranks.dtype)
    taken, scratch = np.empty_like(kth), np.empty_like(kth)
    totals, weights = np.empty(STRIP), np.empty(STRIP)
    bits, places = int(np.log2(max(ranks.max(), 1))) + 1, narrow(k)
    for at, u in enumerate(users):
        if u < 0:
            continue
        n = gather_profile(profiles, u, rows, own, ratings)
        for j in range(n):
            ratings[j] -= row_means[own[j]]
        for batch in range(n // 4):  # One row at a time would be copied number by number.
            j = 4 * batch
            four = own[j], own[j + 1], own[j + 2], own[j + 3]
            for i in range(STRIP):
                for step in range(4):
                    own_ranks[j + step, i] = ranks[four[step], i]
        kth_best_rank(own_ranks, n, places, bits, kth, taken, scratch)
        totals[:] = weights[:] = 0
        for batch in range(n // 4):
            j = 4 * batch
            four = own[j], own[j + 1], own[j + 2], own[j + 3]
            centred = ratings[j], ratings[j + 1], ratings[j + 2], ratings[j + 3]
            for i in range(STRIP):
                total, weight, count, bar = totals[i], weights[i], taken[i], kth[i]
                for step in range(4):
                    rank, similarity = own_ranks[j + step, i], similarities[four[step], i]
                    fills = (rank == bar) & (count < places)
                    count = narrow(count + fills)
                    similarity = similarity if fills | (rank > bar) else 0.0
                    total += similarity * centred[step]
                    weight += similarity
                totals[i], weights[i], taken[i] = total, weight, count
        for i in range(STRIP):
            scores[at, i] = means[i] + (totals[i] / weights[i] if weights[i] > 0 else 0.0)
    return scores


@named("ItemKNN")
class ItemKNN(ItemPairModel):
    """Predicts mean(i) + Σ sim(i, j) · (r(j) − mean(j)) / Σ sim(i, j).

    The sums are over the k items j most similar to i among those the user rated, less any whose
    similarity is not positive. The user's earlier row wins a tie. With no neighbour the prediction
    is the item's mean, and a user unseen in training gets the mean rating.

    `similarity` is "pearson", centred on the common raters' means, or "pearson_baseline", centred
    on user and item biases and shrunk towards 0 when few users rated both items.
    """

    def __init__(self, k: int = 30, similarity: str = "pearson_baseline") -> None:
        if similarity not in SIMILARITIES:
            raise PopbiasError(
                f"similarity must be {' or '.join(SIMILARITIES)}; got {similarity!r}."
            )
        self.k = whole_number("k", k, least=1)
        self.similarity = similarity

    def _fit(self, training: Training) -> None:
        self._means = np.bincount(training.item_codes, training.ratings) / training.raters()
        if self.similarity == "pearson":
            self._measure(training, training.profiles.values, PEARSON)
        else:
            self._measure(training, baseline_residuals(training), SHRUNK_COSINE)

    def _arrange(self, table: np.ndarray) -> tuple:
        positive = np.fmax(table, 0, out=table)
        ranks = np.zeros(table.shape, np.int16 if table.shape[1] <= MOST_SHORT_RANKS else np.int32)
        for similarities, own_ranks in zip(positive, ranks, strict=True):
            alike = np.flatnonzero(similarities > 0)  # Most are 0, and those are slow to sort.
            _fill_ranks(similarities, alike[similarities[alike].argsort()], own_ranks)
        return positive, ranks

    def _score_strip(
        self, users: np.ndarray, items: slice, rows: np.ndarray, arrays: tuple
    ) -> np.ndarray:
        means, row_means = np.resize(self._means[items], STRIP), np.append(0, self._means[rows > 0])
        k = min(self.k, len(row_means))
        return _predict(users, self.training.profiles, k, rows, means, row_means, *arrays)
