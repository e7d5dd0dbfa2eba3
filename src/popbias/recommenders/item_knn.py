"""Item-based nearest neighbours: Surprise's `KNNWithMeans` with `user_based=False`.

Sorting a user's items anew for every prediction is what makes this method slow. Here similarities
are ranked once. The k-th best rank in a profile is then found by counting, which the processor
does for a whole strip of items at a time.
"""

import numpy as np
from numba import njit

from popbias.errors import PopbiasError
from popbias.recommenders.base import whole_number
from popbias.recommenders.item_pairs import PEARSON, SHRUNK_COSINE, STRIP, ItemPairModel
from popbias.recommenders.training import Rows, Training

SIMILARITIES = ("pearson_baseline", "pearson")


@njit(cache=True, nogil=True)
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
    users, items, centred = (
        training.user_codes,
        training.item_codes,
        training.ratings - training.mean,
    )
    user_bias = np.zeros(len(training.users))
    for _ in range(10):
        item_bias = _biases(items, users, centred, user_bias, 10.0)
        user_bias = _biases(users, items, centred, item_bias, 15.0)
    starts, rated, ratings = training.profiles
    return ratings - (np.repeat(training.mean + user_bias, np.diff(starts)) + item_bias[rated])


@njit(cache=True, nogil=True)
def _fill_ranks(similarities: np.ndarray, ascending: np.ndarray, ranks: np.ndarray) -> None:
    """Rank each item's positive similarities from 1 upwards; equal ones share a rank."""
    for i in range(STRIP):
        rank, previous = 0, 0.0
        for j in ascending[i]:
            rank += similarities[i, j] > previous
            ranks[i, j], previous = rank, similarities[i, j]


@njit(cache=True, nogil=True, inline="always")
def _count_above(ranks: np.ndarray, n: int, bar: np.ndarray, count: np.ndarray) -> None:
    count[:] = 0
    for j in range(n):
        for i in range(STRIP):
            count[i] += ranks[j, i] > bar[i]


@njit(cache=True, nogil=True, error_model="numpy")
def neighbour_offsets(
    users: np.ndarray,
    profiles: Rows,
    means: np.ndarray,
    k: int,
    rows: np.ndarray,
    similarities: np.ndarray,
    ranks: np.ndarray,
) -> np.ndarray:
    """For a strip of items: Σ sim · (rating − mean) / Σ sim, over each user's k nearest items."""
    offsets = np.zeros((len(users), STRIP))
    own_ranks = np.empty_like(ranks)
    own_rows, centred = np.empty(len(ranks), np.uint32), np.empty(len(ranks))
    kth, trial = np.empty(STRIP, ranks.dtype), np.empty(STRIP, ranks.dtype)
    count = np.empty(STRIP, ranks.dtype)
    total, weight = np.empty(STRIP), np.empty(STRIP)
    bits = int(np.log2(max(ranks.max(), 1))) + 1
    for place, u in enumerate(users):
        if u < 0:
            continue
        n = 0
        for entry in range(profiles.starts[u], profiles.starts[u + 1]):
            j = profiles.columns[entry]
            row = rows[j]
            if row >= 0:
                own_rows[n], centred[n] = row, profiles.values[entry] - means[j]
                for i in range(STRIP):
                    own_ranks[n, i] = ranks[row, i]
                n += 1

        # The k-th best rank is the highest that k of the user's items reach: find it bit by bit.
        kth[:] = 0
        for bit in range(bits - 1 if n > k else -1, -1, -1):
            for i in range(STRIP):
                trial[i] = kth[i] + (1 << bit) - 1
            _count_above(own_ranks, n, trial, count)
            for i in range(STRIP):
                kth[i] += (count[i] >= k) << bit

        # Items above it are neighbours. Those level with it fill the places left, earliest first.
        _count_above(own_ranks, n, kth, count)
        total[:] = weight[:] = 0
        for j in range(n):
            row, difference = own_rows[j], centred[j]
            for i in range(STRIP):
                fills = (own_ranks[j, i] == kth[i]) & (count[i] < k)
                count[i] += fills
                similarity = similarities[row, i] * (fills | (own_ranks[j, i] > kth[i]))
                total[i] += similarity * difference
                weight[i] += similarity
        for i in range(STRIP):
            offsets[place, i] = total[i] / weight[i] if weight[i] > 0 else 0.0
    return offsets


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
        self._means = np.bincount(training.item_codes, training.ratings) / training.popularity()
        if self.similarity == "pearson":
            self._measure(training, training.profiles.values, PEARSON)
        else:
            self._measure(training, baseline_residuals(training), SHRUNK_COSINE)

    def _arrange(self, table: np.ndarray) -> tuple:
        positive = np.maximum(table, 0, out=table)
        ranks = np.empty(table.shape, np.int16 if table.shape[1] < 2**15 else np.int32)
        _fill_ranks(positive, np.argsort(positive, axis=1), ranks)
        return np.ascontiguousarray(positive.T), np.ascontiguousarray(ranks.T)

    def _score_strip(
        self, users: np.ndarray, items: slice, rows: np.ndarray, arrays: tuple
    ) -> np.ndarray:
        means = self._means
        scores = neighbour_offsets(users, self.training.profiles, means, self.k, rows, *arrays)
        scores[:, : len(means[items])] += means[items]
        return scores
