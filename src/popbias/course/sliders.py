"""Both papers' re-rankers on one recommender's candidates, quick enough to follow a slider."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from popbias.calibration import Calibration
from popbias.calibration.splits import Split
from popbias.compute.arrays import Lists
from popbias.data import Dataset
from popbias.groups import adapted_var
from popbias.metrics import LABELS, MEASURES
from popbias.metrics.served import Served
from popbias.settings import CalibrationSettings

_SHOWN = ["mrr", "mrmc_genre", "mrmc_popularity", "ltc", "delta_gap"]


class Playground:
    """SVD++ on one 70/30 split under the standard protocol, on a data set with genres and titles.

    Each user's candidates are scored again by AdaptedVaR with weight α, where an item's raters are
    all its training users, and are then calibrated with weight λ.
    """

    def __init__(self, dataset: Dataset, seed: int = 0) -> None:
        self.split = Split(dataset.with_genres_only(), CalibrationSettings(seed=seed))
        self.candidates = self.split.candidates("SVD++")

    def lists(self, alpha: float, tradeoff: float, to: Any = "popularity") -> Lists:
        """Item positions, users × 10. `to` is `popularity` or `genres`."""
        tastes, codes = self.split.yardstick.tastes, self.candidates.codes
        raters = tastes.train.raters[codes]
        scores = adapted_var(self.candidates.scores, raters, alpha, lone_weight=0)
        best_first = np.argsort(-scores, axis=1, kind="stable")
        scores, codes = (np.take_along_axis(each, best_first, axis=1) for each in (scores, codes))
        candidates = replace(self.candidates, codes=codes, scores=scores)
        settings = self.split.settings.replace(tradeoffs=[tradeoff])
        return Calibration(to, to).lists(candidates, tastes, settings)[0]

    def measure(self, lists: Lists) -> pd.Series:
        """MRR, both MRMCs, LTC and ΔGAP of these lists, over all users."""
        estimates = Served(lists, self.split.yardstick).estimates(MEASURES[name] for name in _SHOWN)
        return pd.Series(estimates[0], _SHOWN).rename(LABELS)
