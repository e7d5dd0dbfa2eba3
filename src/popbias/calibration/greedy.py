"""The one greedy re-ranker behind every calibration (Souza and Manzato, Eq. 5).

The kernels share this file because numba's cache notices a change only in a kernel's own file.
In them, `sums` holds the list so far: Eq. 3's numerators in row 0, and its denominators in row 1.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import njit, typeof, types
from numpy.typing import ArrayLike, NDArray

from popbias.calibration.distributions import ItemClasses
from popbias.calibration.divergences import (
    SIGNATURE,
    SMOOTHING,
    Divergence,
    compiled,
    kullback_leibler,
)
from popbias.calibration.kinds import Kinds
from popbias.errors import PopbiasError
from popbias.metrics import Floats

Lists = NDArray[np.int32]
Numbers = NDArray[np.integer]

# Gains that differ only by rounding are tied, and the better-scored candidate wins a tie.
_TIE = 1e-12
_NOT_FINITE = (
    "The divergence returned NaN or infinity. A share in p or q can be 0: smooth it, or leave it "
    "out, before you divide by it or take its logarithm."
)
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def greedy_lists(
    items: ArrayLike,
    scores: ArrayLike,
    classes: ItemClasses,
    profiles: ArrayLike,
    divergence: Divergence,
    tradeoffs: ArrayLike,
    weights: ArrayLike,
) -> Lists:
    """A calibrated list for each trade-off λ and user: an array of λ × users × positions.

    `items` and `scores` hold each user's candidates, best first, with −1 after the last item.
    `profiles` holds each user's p, and `weights` a weight for each position of the list.
    """
    items = np.array(items, dtype=np.int32, order="C")
    numbers = [np.array(a, dtype=float, order="C") for a in (scores, profiles, tradeoffs, weights)]
    shapes = [items.shape, (len(items), len(classes.names))]
    if [array.shape for array in numbers[:2]] != shapes or items.max() >= len(classes.shares):
        raise PopbiasError("Give each item a score and classes, and each user a profile.")
    numbers[0][items < 0] = 0
    if not all(np.isfinite(array).all() for array in numbers):
        raise PopbiasError("Scores, profiles, trade-offs and weights must be finite numbers.")
    smoothing = SMOOTHING if divergence is kullback_leibler else 0.0
    return _run(_greedy, items, *numbers, classes.kinds, smoothing, divergence=divergence)


def prefix_divergences(
    lists: Lists, classes: ItemClasses, profiles: Floats, weights: Floats
) -> Floats:
    """KL of each user's first 0, 1, …, N items from their profile; NaN past a list's end."""
    return _run(_prefixes, lists, profiles, weights, classes.kinds, divergence=kullback_leibler)


def _run(kernel: Callable[..., Any], *arguments: Any, divergence: Divergence) -> Any:
    return _compile(kernel, *map(typeof, arguments))(*arguments, compiled(divergence))


@cache
def _compile(kernel: Callable[..., Any], *signature: Any) -> Any:
    # With the divergence typed by its signature, one cached compilation serves them all.
    return njit((*signature, types.FunctionType(SIGNATURE)), **_OPTIONS)(kernel)


def _greedy(
    items: Lists,
    scores: Floats,
    profiles: Floats,
    tradeoffs: Floats,
    weights: Floats,
    kinds: Kinds,
    kl_smoothing: float,
    divergence: Divergence,
) -> Lists:
    """At each position, add the candidate with the highest (1 − λ) · score − λ · divergence.

    The scores already in the list add the same to every candidate, so they are left out. Two
    short cuts change no result. Candidates of one kind wait in a queue, since only the best of
    them can win. And the next λ meets the same divergences for as long as its list is the same.
    """
    lists = np.full((len(tradeoffs), len(items), len(weights)), -1, dtype=np.int32)
    sums, by_piece = np.empty((2, profiles.shape[1])), np.zeros(len(kinds.piece_class) + 1)
    merits, divergences = np.empty(items.shape[1]), np.empty((len(weights), items.shape[1]))
    for user in range(len(items)):
        p, own, score = profiles[user], items[user][items[user] >= 0], scores[user]
        present, first, queue_of, behind = _queues(kinds.of_item[own], len(kinds.shares))
        pieces, front = _pieces_among(kinds, present), first.copy()
        for row in range(len(tradeoffs)):
            tradeoff, same_so_far = tradeoffs[row], row > 0
            sums[:] = 0
            for queue in range(len(front)):
                front[queue], merits[queue] = first[queue], (1 - tradeoff) * score[first[queue]]
            for position in range(min(len(weights), len(own))):
                weight, costs = weights[position], divergences[position]
                if not same_so_far and kl_smoothing:
                    _kl_by_piece(kinds, pieces, p, sums, weight, kl_smoothing, by_piece)
                    _add_up_pieces(kinds, present, by_piece, costs)
                elif not same_so_far:
                    _divergences_with(kinds, present, p, sums, weight, divergence, costs)
                winner = _best_candidate(front, merits, costs, tradeoff)
                queue, item = queue_of[winner], own[winner]
                front[queue] = following = behind[winner]
                merits[queue] = (1 - tradeoff) * score[following] if following >= 0 else -np.inf
                _append(sums, kinds, present[queue], weight)
                lists[row, user, position] = item
                same_so_far = same_so_far and item == lists[row - 1, user, position]
    return lists


@njit(**_OPTIONS, fastmath={"reassoc", "nnan", "nsz"})
def _best_candidate(front: Numbers, merits: Floats, costs: Floats, tradeoff: float) -> int:
    """The front candidate with the highest gain. Two passes without a branch beat one with."""
    best, winner = -np.inf, 2**31
    for queue in range(len(front)):
        gain = merits[queue] - tradeoff * costs[queue]
        best = gain if gain > best else best
    for queue in range(len(front)):
        gain = merits[queue] - tradeoff * costs[queue]
        winner = min(winner, front[queue] if gain >= best - _TIE else winner)
    return winner


@njit(**_OPTIONS)
def _queues(kind: Numbers, kinds: int) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Each queue's kind and first candidate; each candidate's queue and the one behind it."""
    first, behind = np.full(kinds, -1), np.empty(len(kind), dtype=np.int64)
    for candidate in range(len(kind) - 1, -1, -1):
        behind[candidate], first[kind[candidate]] = first[kind[candidate]], candidate
    leaders = np.flatnonzero(first[kind] == np.arange(len(kind)))
    queue = np.empty(kinds, dtype=np.int64)
    queue[kind[leaders]] = np.arange(len(leaders))
    return kind[leaders], leaders, queue[kind], behind


@njit(**_OPTIONS, forceinline=True)
def _share_with(sums: Floats, t: int, share: float, counted: float, weight: float) -> float:
    """Eq. 3's q(t) after one more item, which has this share of class t."""
    denominator = sums[1, t] + weight * counted
    return (sums[0, t] + weight * share) / denominator if denominator > 0 else 0.0


@njit(**_OPTIONS, forceinline=True)
def _distribution_with(sums: Floats, kinds: Kinds, kind: int, weight: float, q: Floats) -> None:
    for t in range(len(q)):
        q[t] = _share_with(sums, t, kinds.shares[kind, t], kinds.counted[kind, t], weight)


@njit(**_OPTIONS, forceinline=True)
def _append(sums: Floats, kinds: Kinds, kind: int, weight: float) -> None:
    for t in range(sums.shape[1]):
        sums[0, t] += weight * kinds.shares[kind, t]
        sums[1, t] += weight * kinds.counted[kind, t]


@njit(**_OPTIONS, inline="always")
def _divergences_with(
    kinds: Kinds,
    present: Numbers,
    p: Floats,
    sums: Floats,
    weight: float,
    divergence: Divergence,
    out: Floats,
) -> None:
    """The list's divergence after one more item of each present kind."""
    q = np.empty(len(p))
    for at, kind in enumerate(present):
        _distribution_with(sums, kinds, kind, weight, q)
        out[at] = divergence(p, q)
        if not np.isfinite(out[at]):
            raise PopbiasError(_NOT_FINITE)


@njit(**_OPTIONS)
def _pieces_among(kinds: Kinds, present: Numbers) -> Numbers:
    seen = np.zeros(len(kinds.piece_class) + 1, dtype=np.bool_)
    for kind in present:
        for piece in kinds.pieces[kind]:
            seen[piece] = True
    return np.flatnonzero(seen[:-1]).astype(np.uint32)


@njit(**_OPTIONS, forceinline=True)
def _kl_by_piece(
    kinds: Kinds,
    pieces: Numbers,
    p: Floats,
    sums: Floats,
    weight: float,
    smoothing: float,
    out: Floats,
) -> None:
    """What each piece adds to KL, against an item without it.

    KL is a sum over classes, so the kinds can be compared by the sums of their pieces. That
    takes one logarithm a piece, where `_divergences_with` takes one for each class of each kind.
    """
    for piece in pieces:
        t = kinds.piece_class[piece]
        floor = smoothing / (1 - smoothing) * p[t]
        without = _share_with(sums, t, 0, kinds.counted_if_absent[t], weight)
        added = _share_with(sums, t, kinds.piece_share[piece], 1, weight)
        out[piece] = (without + floor) / (added + floor)
    for piece in pieces:
        share = p[kinds.piece_class[piece]]
        out[piece] = share * math.log2(out[piece]) if share > 0 else 0


@njit(**_OPTIONS, forceinline=True)
def _add_up_pieces(kinds: Kinds, present: Numbers, by_piece: Floats, out: Floats) -> None:
    for at in range(len(present)):
        total = 0.0
        for piece in kinds.pieces[present[at]]:
            total += by_piece[piece]
        out[at] = total


def _prefixes(
    lists: Lists, profiles: Floats, weights: Floats, kinds: Kinds, divergence: Divergence
) -> Floats:
    divergences = np.full((len(lists), len(weights) + 1), np.nan)
    p, q = np.empty(profiles.shape[1]), np.empty(profiles.shape[1])
    sums = np.empty((2, len(q)))
    for user in range(len(lists)):
        p[:], q[:], sums[:] = profiles[user], 0, 0
        divergences[user, 0] = divergence(p, q)
        for position, item in enumerate(lists[user]):
            if item >= 0:
                _distribution_with(sums, kinds, kinds.of_item[item], weights[position], q)
                _append(sums, kinds, kinds.of_item[item], weights[position])
                divergences[user, position + 1] = divergence(p, q)
    return divergences
