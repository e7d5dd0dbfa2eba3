"""Compare remedies at equal accuracy: tune each on validation data, and then test it once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from popbias.calibration.footing import BETTER, in_score_order
from popbias.compute.arrays import Floats, Lists, ratio
from popbias.errors import PopbiasError
from popbias.metrics.distributions import BANDS
from popbias.metrics.tastes import Tastes
from popbias.metrics.uncertainty import jackknife_margin, mean_margin
from popbias.recommenders import Candidates
from popbias.settings import CalibrationSettings
from popbias.settings.remedies import PLAIN

# The methods act at very different weights, so the curves look closely at both ends.
CURVE_WEIGHTS = (0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 1)
HALVINGS = 8
KEY = ["method", "footing"]


@dataclass(frozen=True)
class Trial:
    """One split, ready for lists: a row for each user or group.

    `measure` gives some lists' measures by name: a column each, with a row for all the users and
    then for each block of them left out. For groups, `market` holds single users' candidates, from
    which prices are learnt, and `aggregated` the lists of other aggregations.
    """

    candidates: dict[str, Candidates]
    tastes: Tastes
    settings: CalibrationSettings
    measure: Callable[[Lists, Sequence[str]], Floats]
    market: Candidates | None = None
    aggregated: dict[str, Lists] = field(default_factory=dict)


@dataclass(frozen=True)
class Entrant:
    """A method on one footing. `fixed` is the weight of one that has none to tune."""

    method: str
    footing: str
    remedy: Callable[[Trial], Any]
    fixed: float | None = None

    def lists(self, trial: Trial, weights: Sequence[float]) -> Lists:
        """Weights × rows × places. The weights must rise."""
        candidates = trial.candidates[self.footing]
        settings = trial.settings.replace(tradeoffs=weights)
        lists = self.remedy(trial).lists(candidates, trial.tastes, settings)
        return in_score_order(lists, candidates) if self.footing == BETTER else lists


def plain_lists(trial: Trial) -> Lists:
    """The recommender's own lists."""
    return np.ascontiguousarray(trial.candidates[BETTER].codes[:, : trial.settings.top_n])


def tune(entrant: Entrant, validation: Trial, least_ndcg: float) -> float:
    """The strongest weight that keeps `least_ndcg`, found by halving the range from 0 to 1."""

    def keeps(weight: float) -> bool:
        (lists,) = entrant.lists(validation, [weight])
        return validation.measure(lists, ["ndcg"])[0, 0] >= least_ndcg

    if keeps(1):
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if keeps(middle) else (low, middle)
    return low


def play(
    entrants: Sequence[Entrant],
    validation: Trial,
    test: Trial,
    accuracy: float,
    measures: Sequence[str],
    curves: bool = True,
) -> pd.DataFrame:
    """One repeat. `part` is `validation` or `test` at the chosen weight, or `curve` on the test."""
    rows: list[tuple[Any, ...]] = []

    def record(part: str, key: Sequence[str], weight: float, lists: Lists) -> None:
        trial = validation if part == "validation" else test
        values = trial.measure(lists, measures)[: None if part == "test" else 1]
        within = band_ratios(lists, trial.tastes)
        rows.extend((part, *key, weight, at - 1, *row, *within) for at, row in enumerate(values))

    plain_ndcg = validation.measure(plain_lists(validation), ["ndcg"])[0, 0]
    if not plain_ndcg > 0:
        raise PopbiasError(
            "The plain lists have no hit on the validation ratings, so there is no accuracy to "
            "keep. The comparison needs more ratings, or a better recommender."
        )
    record("validation", (PLAIN, ""), 0, plain_lists(validation))
    record("test", (PLAIN, ""), 0, plain_lists(test))
    for entrant in entrants:
        key, weight = (entrant.method, entrant.footing), entrant.fixed
        curve: Sequence[float] = ()
        if weight is None:
            weight = tune(entrant, validation, accuracy * plain_ndcg)
            curve = CURVE_WEIGHTS if curves else ()
        record("validation", key, weight, entrant.lists(validation, [weight])[0])
        weights = sorted({weight, *curve})
        for each, lists in zip(weights, entrant.lists(test, weights), strict=True):
            if each == weight:
                record("test", key, weight, lists)
            if each in curve:
                record("curve", key, each, lists)
    names = [*measures, *(f"within_{band}" for band in BANDS)]
    table = pd.DataFrame(rows, columns=["part", *KEY, "weight", "without_block", *names])
    plain = table[table["method"] == PLAIN].set_index(["part", "without_block"])["ndcg"]
    parts = pd.MultiIndex.from_arrays(
        [table["part"].replace("curve", "test"), table["without_block"]]
    )
    table.insert(5, "ndcg_kept", ratio(table["ndcg"], plain.reindex(parts)))
    return table


def band_ratios(lists: Lists, tastes: Tastes) -> Floats:
    """For head, mid and tail: how many times as popular the listed items are as the rated ones."""
    raters, listed = tastes.train.raters, lists[lists >= 0]

    def mean_raters(weights: Any) -> Floats:
        total, count = (
            np.bincount(tastes.bands, w, len(BANDS)) for w in (weights * raters, weights)
        )
        return ratio(total, count)

    return ratio(mean_raters(np.bincount(listed, minlength=len(raters))), mean_raters(raters))


def summarise(repeats: Sequence[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables `results` and `validation`, a row for each entrant, and `curves`.

    A `*_margin` is half the width of a 95% interval: over the repeats or, with one, over users.
    """
    table = pd.concat(repeats, ignore_index=True)
    is_whole = table.pop("without_block") < 0

    def means(part: str, *by: str) -> pd.DataFrame:
        rows = table[is_whole & (table["part"] == part)].drop(columns="part")
        return rows.groupby([*KEY, *by], sort=False).mean()

    rows = table[(table["part"] == "test") & (is_whole == (len(repeats) > 1))]
    measures = rows.drop(columns=["part", "weight", *rows.filter(like="within_")])
    margins = measures.groupby(KEY).agg(mean_margin if len(repeats) > 1 else jackknife_margin)
    return {
        "results": means("test").join(margins.add_suffix("_margin")).reset_index(),
        "validation": means("validation").reset_index(),
        "curves": means("curve", "weight").reset_index(),
    }


def best_remedy(
    validations: Sequence[pd.DataFrame], reach: str, accuracy: float
) -> tuple[str, str]:
    """The method and footing to recommend, from validation data alone; PLAIN if none helps.

    Each remedy that keeps the accuracy gets its cut in bias and its gain in `reach`, each as a
    share of the largest. The highest sum wins, over all the tables.
    """
    points = []
    for table in validations:
        table = table.set_index(KEY)[["ndcg_kept", "abs_delta_gap", reach]]
        gains = (table - table.loc[PLAIN].iloc[0]).drop(columns="ndcg_kept") * [-1, 1]
        gains = gains[table["ndcg_kept"] >= accuracy - 1e-9]
        points.append((gains / gains.max().where(gains.max() > 0)).sum(axis=1))
    return pd.concat(points, axis=1).dropna().sum(axis=1).idxmax()
