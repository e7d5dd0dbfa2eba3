"""Both papers' re-rankers on one recommender's candidates, quick enough to follow a slider."""

import numpy as np
import pandas as pd

from popbias import metrics, report
from popbias.calibration import greedy_lists, kullback_leibler, position_weights
from popbias.calibration.distributions import BANDS
from popbias.calibration.greedy import Lists
from popbias.calibration.judging import MEASURES
from popbias.calibration.splits import Split
from popbias.data import Dataset
from popbias.groups import adapted_var
from popbias.report.labels import MEASURES as LABELS
from popbias.settings import CalibrationSettings

_SHOWN = ["mrr", "mrmc_genre", "mrmc_popularity", "ltc"]


class Playground:
    """SVD++ on one 70/30 split under the standard protocol, on a data set with genres and titles.

    Each user's candidates are scored again by AdaptedVaR with weight α, where an item's raters are
    all its training users, and are then calibrated with weight λ. As in the paper, AdaptedVaR
    leaves out the items that have one rater.
    """

    def __init__(self, dataset: Dataset, seed: int = 0) -> None:
        self.split = Split(dataset.with_genres_only(), CalibrationSettings(seed=seed))
        self.candidates = self.split.candidates("SVD++")

    def lists(self, alpha: float, tradeoff: float, to: str = "popularity") -> Lists:
        """Item positions, users × 10. `to` is `popularity` or `genres`."""
        audience, codes = self.split.judge.audience, self.candidates.codes
        scores = adapted_var(self.candidates.scores, audience.train.raters[codes], alpha)
        best_first = np.argsort(-scores, axis=1, kind="stable")
        scores = np.take_along_axis(scores, best_first, axis=1)
        codes = np.where(np.isnan(scores), -1, np.take_along_axis(codes, best_first, axis=1))
        weights = position_weights(self.split.settings.top_n, self.split.settings.position_weight)
        classes, profiles = audience.classes[to], audience.profiles[to]
        return greedy_lists(
            codes, scores, classes, profiles, kullback_leibler, [tradeoff], weights
        )[0]

    def measure(self, lists: Lists) -> pd.Series:
        """MRR, both MRMCs, LTC and ΔGAP of these lists, over all users."""
        judge = self.split.judge
        per_user = judge.per_user(lists)
        measures = pd.Series(judge.summarise(lists, per_user)[0], MEASURES)[_SHOWN]
        gaps = np.nanmean(per_user[:, -1]), judge.audience.profile_popularity.mean()
        measures["delta_gap"] = float(metrics.delta_gap(*gaps))
        return measures.rename(LABELS)

    def show(self, user: str, alpha: float, tradeoff: float, to: str = "popularity") -> None:
        """The measures over all users, and one user's list, before and after."""
        before, after = self.lists(0, 0), self.lists(alpha, tradeoff, to)
        setting = f"α = {alpha:g}, λ = {tradeoff:g}"
        rows = {"Before": self.measure(before), setting: self.measure(after)}
        report.show_table(pd.DataFrame(rows).T, f"All users, calibrated to their {to}.")
        audience = self.split.judge.audience
        row = audience.train.users.get_loc(user)
        titles = audience.train.items.map(self.split.dataset.titles)
        films = {
            name: [f"{titles[item]}, {BANDS[audience.bands[item]]}" for item in lists[row]]
            for name, lists in {"Before": before, setting: after}.items()
        }
        taste = zip(audience.profiles["popularity"][row], BANDS, strict=True)
        profile = report.joined(f"{share:.0%} {band}" for share, band in taste)
        report.show_table(
            pd.DataFrame(films), f"User {user}, whose profile is {profile}.", index=False
        )
