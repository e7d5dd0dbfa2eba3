"""What surrounds a re-ranker: how many candidates it gets, on what scale, and the list's order."""

from dataclasses import replace

import numpy as np

from popbias.calibration.remedies import above_zero
from popbias.compute.arrays import Lists, mean_present, min_max, ratio
from popbias.compute.jit import jit
from popbias.recommenders import Candidates

PUBLISHED, BETTER = "published", "better"
CANDIDATES = {PUBLISHED: 100, BETTER: 200}
_BEST = 10


def unit_free(candidates: Candidates) -> Candidates:
    """Scale each user's scores to run from 0 to 1, so that λ does not depend on their unit."""
    return replace(candidates, scores=min_max(candidates.scores, constant=1))


def relative_to_best(candidates: Candidates) -> Candidates:
    """Divide each user's scores by the mean of their best ten, which keeps the scores' ratios."""
    scores = above_zero(candidates.scores)
    best = mean_present(scores[:, :_BEST])[:, np.newaxis]
    return replace(candidates, scores=np.where(best > 0, ratio(scores, best), scores + 1))


def first(candidates: Candidates, count: int) -> Candidates:
    """Each user's best `count` candidates."""
    codes, scores = candidates.codes[:, :count].copy(), candidates.scores[:, :count].copy()
    return replace(candidates, codes=codes, scores=scores)


def in_score_order(lists: Lists, candidates: Candidates) -> Lists:
    """The same items in each of λ × users lists, in the recommender's own order."""
    return _in_order(lists, candidates.codes, len(candidates.items))


@jit()
def _in_order(lists: Lists, codes: Lists, items: int) -> Lists:
    ordered, rank = np.full(lists.shape, -1, dtype=np.int32), np.empty(items, dtype=np.int64)
    for user in range(len(codes)):
        for candidate, item in enumerate(codes[user]):
            if item >= 0:
                rank[item] = candidate
        for row in range(len(lists)):
            listed = lists[row, user]
            for item in listed:
                if item >= 0:
                    ahead = 0
                    for other in listed:
                        ahead += other >= 0 and rank[other] < rank[item]
                    ordered[row, user, ahead] = item
    return ordered
