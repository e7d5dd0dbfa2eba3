"""k-means with scikit-learn's draws and stopping rule, so the same seed gives the same clusters.

With a cluster for every ten users, comparing each user with each centre in every round would be
most of the groups experiment. Here a block of centres is passed over until it may be close enough.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from popbias.compute.arrays import Floats

Labels = NDArray[np.int64]

MOST_ROUNDS, TOLERANCE = 300, 1e-4
MOST_BLOCKS, _USUAL_BLOCK, _CELLS_AT_ONCE = 64, 48, 2**18


def k_means(rows: Floats, count: int, seed: int, greedy: bool = False) -> Labels:
    """The cluster of each row. Identical rows can leave some of the `count` clusters empty."""
    centres = rows[_spread_out(rows, count, seed, 2 + int(np.log(count)) if greedy else 1)]
    variances, norms = rows.var(axis=0), _squared_norms(rows)
    # Centres that are close along the widest axis share a block, which keeps most blocks far away.
    in_order = np.argsort(centres[:, variances.argmax()])
    blocks = np.array_split(in_order, min(1 + count // _USUAL_BLOCK, MOST_BLOCKS))
    labels, floors = np.zeros(len(rows), np.int64), np.zeros((len(blocks), len(rows)))
    _reassign(rows, norms, centres, blocks, floors, labels)
    for _ in range(MOST_ROUNDS):
        before, centres = centres, _means(rows, labels, centres)
        steps = _squared_norms(centres - before)
        floors -= np.sqrt([[steps[block].max()] for block in blocks])
        _reassign(rows, norms, centres, blocks, floors, labels)
        if steps.sum() <= TOLERANCE * variances.mean():
            break
    return labels


def _spread_out(rows: Floats, count: int, seed: int, trials: int) -> list[int]:
    """k-means++: draw rows by their squared distance from those so far, and keep the best draw."""
    rng, norms, ones = np.random.RandomState(seed), _squared_norms(rows), np.ones(len(rows))
    chosen, nearest, columns = [], np.full(len(rows), np.inf), np.ascontiguousarray(rows.T)
    drawn = rng.choice(len(rows), 1, p=ones / len(rows))
    for _ in range(count):
        options = (-2 * rows[drawn] @ columns + norms[drawn, np.newaxis] + norms).clip(0, nearest)
        totals = options @ ones
        chosen.append(drawn[best := totals.argmin()])
        nearest = options[best]
        drawn = np.searchsorted(nearest.cumsum()[:-1], rng.uniform(size=trials) * totals[best])
    return chosen


def _means(rows: Floats, labels: Labels, centres: Floats) -> Floats:
    """Each cluster's mean. An empty cluster first takes the row that is furthest from its own."""
    if len(empty := np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0)):
        squares, labels = _squared_norms(rows - centres[labels]), labels.copy()
        furthest = np.argsort(-squares)[: min(len(empty), (squares > 1e-12).sum())]
        labels[furthest] = empty[: len(furthest)]
    members = csr_array(
        (np.ones(len(rows)), labels, np.arange(len(rows) + 1)), (len(rows), len(centres))
    ).T
    sizes = np.bincount(labels, minlength=len(centres))[:, np.newaxis]
    return np.divide(members @ rows, sizes, out=centres.copy(), where=sizes > 0)


def _reassign(
    rows: Floats,
    norms: Floats,
    centres: Floats,
    blocks: list[Labels],
    floors: Floats,
    labels: Labels,
) -> None:
    """Give each row its nearest centre. No centre of a block is nearer than the block's floor."""
    best = np.sqrt(_squared_norms(rows - centres[labels]))
    for block, floor in zip(blocks, floors, strict=True):
        in_doubt, step = np.flatnonzero(floor < best), _CELLS_AT_ONCE // len(block)
        for some in np.split(in_doubt, range(step, len(in_doubt), step)):
            squares = rows.take(some, axis=0) @ (-2 * centres[block].T)
            squares += _squared_norms(centres[block])
            nearest = squares.argmin(axis=1)
            floor[some] = np.sqrt(abs(squares[np.arange(len(some)), nearest] + norms[some]))
            is_nearer = floor[some] < best[some]
            won = some[is_nearer]
            best[won], labels[won] = floor[won], block[nearest[is_nearer]]


def _squared_norms(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)
