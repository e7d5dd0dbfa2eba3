"""Slope One (Lemire and Maclachlan, 2005), in the unweighted form that Surprise uses."""

import numpy as np

from popbias.compute.jit import jit
from popbias.recommenders.base import named
from popbias.recommenders.item_pairs import BATCH, DEVIATION, STRIP, ItemPairModel, gather_profile
from popbias.recommenders.training import Rows, Training


@jit(error_model="numpy")
def slope_one_scores(
    users: np.ndarray, profiles: Rows, means: np.ndarray, rows: np.ndarray, deviations: np.ndarray
) -> np.ndarray:
    """For a strip of items: the user's mean, plus the mean deviation from the items they rated."""
    scores = np.empty((len(users), STRIP))
    total, count = np.empty(STRIP), np.empty(STRIP)
    own, ratings = np.empty(len(deviations) + BATCH, np.uint32), np.empty(len(deviations) + BATCH)
    for place, u in enumerate(users):
        if u < 0:
            continue
        total[:] = count[:] = 0
        for j in range(0, gather_profile(profiles, u, rows, own, ratings), 4):
            four = own[j], own[j + 1], own[j + 2], own[j + 3]
            for i in range(STRIP):
                summed, counted = total[i], count[i]
                for step in range(4):
                    deviation = deviations[four[step], i]
                    summed += 0.0 if np.isnan(deviation) else deviation
                    counted += 0.0 if np.isnan(deviation) else 1.0
                total[i], count[i] = summed, counted
        for i in range(STRIP):
            scores[place, i] = means[u] + total[i] / max(count[i], 1.0)
    return scores


@named("SlopeOne")
class SlopeOne(ItemPairModel):
    """Predicts the user's mean plus the mean of dev(i, j), over the items j that the user rated.

    dev(i, j) is the mean of r(i) − r(j) among those who rated both; a pair with no common rater
    takes no part. A user unseen in training gets the mean rating. On whole stars this is Surprise's
    `SlopeOne`. Surprise cuts other ratings down to whole numbers in dev, and we do not.
    """

    def _fit(self, training: Training) -> None:
        users = training.user_codes
        self._means = np.bincount(users, training.ratings) / np.bincount(users)
        self._measure(training, training.profiles.values, DEVIATION)

    def _score_strip(
        self, users: np.ndarray, items: slice, rows: np.ndarray, arrays: tuple
    ) -> np.ndarray:
        return slope_one_scores(users, self.training.profiles, self._means, rows, *arrays)
