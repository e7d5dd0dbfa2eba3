"""The one greedy re-ranker behind every calibration (Souza and Manzato, Eq. 5)."""

from functools import cache
from typing import Any

import numpy as np
from numba import float64, int32, int64, njit, types
from numpy.typing import ArrayLike, NDArray

from popbias.calibration.distributions import ItemClasses
from popbias.calibration.divergences import SIGNATURE, Divergence, compiled, kullback_leibler
from popbias.errors import PopbiasError
from popbias.metrics import Floats

Lists = NDArray[np.int32]

# Gains that differ only by rounding are tied, and the better-scored candidate wins a tie.
_TIE = 1e-12


def greedy_lists(
    items: Lists,
    scores: Floats,
    classes: ItemClasses,
    profiles: Floats,
    divergence: Divergence,
    tradeoffs: ArrayLike,
    weights: Floats,
) -> Lists:
    """A calibrated list for each trade-off λ and user: an array of λ × users × positions.

    `items` and `scores` hold each user's candidates, best first, with −1 after the last item.
    `profiles` holds each user's p, and `weights` a weight for each position of the list.
    """
    arrays = (scores, classes.shares, classes.counted, profiles, tradeoffs, weights)
    return _kernel()(
        np.array(items, dtype=np.int32, order="C"),
        classes.kinds,
        *(np.array(array, dtype=float, order="C") for array in arrays),
        compiled(divergence),
    )


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _extend(q: Floats, sums: Floats, shares: Floats, counted: Floats, item: int, w: float) -> None:
    """Set q to Eq. 3 for a list with these running sums, followed by `item` at weight w."""
    for t in range(len(q)):
        denominator = sums[1, t] + w * counted[item, t]
        q[t] = (sums[0, t] + w * shares[item, t]) / denominator if denominator > 0 else 0.0


@njit(cache=True, nogil=True, inline="always")
def _append(sums: Floats, shares: Floats, counted: Floats, item: int, w: float) -> None:
    """Add an item to the running numerators and denominators of Eq. 3."""
    for t in range(sums.shape[1]):
        sums[0, t] += w * shares[item, t]
        sums[1, t] += w * counted[item, t]


def _greedy(
    items: Lists,
    kinds: NDArray[np.int64],
    scores: Floats,
    shares: Floats,
    counted: Floats,
    profiles: Floats,
    tradeoffs: Floats,
    weights: Floats,
    divergence: Divergence,
) -> Lists:
    """At each position, add the candidate with the highest (1 − λ) · score − λ · divergence.

    The scores already in the list add the same to every candidate, so they are left out. Two
    short cuts change no result: items of one kind have the same divergence, and so has the next
    λ for as long as its list is the same.
    """
    lists = np.full((len(tradeoffs), len(items), len(weights)), -1, dtype=np.int32)
    q, sums = np.empty(shares.shape[1]), np.empty((2, shares.shape[1]))
    taken = np.empty(items.shape[1], dtype=np.bool_)
    known = np.empty((len(weights), kinds.max() + 1))
    known_for = np.full(known.shape, -1)  # Which list so far each known divergence belongs to.
    list_number = np.zeros(len(weights), dtype=np.int64)
    for user in range(len(items)):
        p, candidates = profiles[user], (items[user] >= 0).sum()
        for row, tradeoff in enumerate(tradeoffs):
            sums[:], taken[:] = 0, False
            same_so_far = row > 0
            for position in range(min(len(weights), candidates)):
                list_number[position] += not same_so_far
                best, best_gain = -1, -np.inf
                for candidate in range(candidates):
                    if taken[candidate]:
                        continue
                    item = items[user, candidate]
                    kind = kinds[item]
                    if known_for[position, kind] != list_number[position]:
                        _extend(q, sums, shares, counted, item, weights[position])
                        known[position, kind] = divergence(p, q)
                        known_for[position, kind] = list_number[position]
                        if not np.isfinite(known[position, kind]):
                            raise PopbiasError(_NOT_FINITE)
                    gain = (1 - tradeoff) * scores[user, candidate]
                    gain -= tradeoff * known[position, kind]
                    if gain > best_gain + _TIE:
                        best, best_gain = candidate, gain
                item, taken[best] = items[user, best], True
                _append(sums, shares, counted, item, weights[position])
                lists[row, user, position] = item
                same_so_far = same_so_far and item == lists[row - 1, user, position]
    return lists


_NOT_FINITE = (
    "The divergence returned NaN or infinity. A share in p or q can be 0: smooth it, or leave it "
    "out, before you divide by it or take its logarithm."
)


@cache
def _kernel() -> Any:
    # The fixed signature lets one cached compilation serve every divergence.
    matrix, vector = float64[:, ::1], float64[::1]
    signature = (int32[:, ::1], int64[::1], *[matrix] * 4, vector, vector)
    return njit(
        (*signature, types.FunctionType(SIGNATURE)), cache=True, nogil=True, error_model="numpy"
    )(_greedy)


@njit(cache=True, nogil=True, error_model="numpy")
def prefix_divergences(
    lists: Lists, shares: Floats, counted: Floats, profiles: Floats, weights: Floats
) -> Floats:
    """KL of each user's first 0, 1, …, N items from their profile; NaN past a list's end."""
    divergences = np.full((len(lists), len(weights) + 1), np.nan)
    q, sums = np.empty(shares.shape[1]), np.empty((2, shares.shape[1]))
    for user, p in enumerate(profiles):
        q[:], sums[:] = 0, 0
        divergences[user, 0] = kullback_leibler(p, q)
        for position, item in enumerate(lists[user]):
            if item >= 0:
                _extend(q, sums, shares, counted, item, weights[position])
                _append(sums, shares, counted, item, weights[position])
                divergences[user, position + 1] = kullback_leibler(p, q)
    return divergences
