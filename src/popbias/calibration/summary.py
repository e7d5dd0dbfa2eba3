"""The calibration experiment's results, and the tables made from them."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from popbias.errors import PopbiasError
from popbias.metrics.distributions import SEGMENTS
from popbias.metrics.uncertainty import significant_sign

ROW = ["recommender", "calibration"]
POINT = [*ROW, "tradeoff"]
PAPER_MEASURES = (
    "ltc",
    "mrmc_genre",
    "mrmc_popularity",
    "f1",
    "mrr",
    "map",
    *(f"delta_gap_{segment}" for segment in SEGMENTS),
    "rmse",
)
REVERSED = "Personalized, switch reversed"
UNCALIBRATED = "Uncalibrated"
BASELINES = ("CP", "Genres")
# The measures that carry marks: 1 if higher is better, −1 if lower is.
MARKED = {"ltc": 1, "f1": 1, "mrr": 1, "map": 1, "rmse": -1}
_WORDS = {1: "better", 0: "same", -1: "worse"}


@dataclass(frozen=True)
class CalibrationResults:
    """The measures of every recommender, calibration, trade-off and repeat.

    `runs` has a row for each. `reversed_runs` has Personalized's again with its switch the other
    way round, and `uncalibrated_runs` the recommenders' own lists, if the protocol shows them.
    `replicates` has the curves with each block of users left out, for intervals. `counts` says who
    took part, `left_out` which calibrations lacked genres, and `average` how repeats are joined.
    `details` holds what `per_user` and `lists` return, if it was asked for.
    """

    runs: pd.DataFrame
    reversed_runs: pd.DataFrame
    uncalibrated_runs: pd.DataFrame
    replicates: pd.DataFrame
    counts: pd.DataFrame
    left_out: tuple[str, ...]
    average: str
    details: pd.DataFrame | None

    @classmethod
    def gather(
        cls, jobs: list[dict[str, pd.DataFrame]], left_out: tuple[str, ...], average: str
    ) -> Self:
        """Join the tables of the jobs."""
        joined = {
            name: pd.concat([job[name] for job in jobs], ignore_index=True) for name in jobs[0]
        }
        measures = joined["measures"]
        is_whole, names = measures["without_block"] < 0, measures["calibration"]
        asked = ~names.isin([REVERSED, UNCALIBRATED])

        def whole(rows: pd.Series) -> pd.DataFrame:
            return measures[is_whole & rows].drop(columns="without_block").reset_index(drop=True)

        return cls(
            whole(asked),
            whole(names == REVERSED),
            whole(names == UNCALIBRATED),
            over_repeats(measures[~is_whole & asked], average, "without_block"),
            joined["counts"],
            left_out,
            average,
            joined.get("users"),
        )

    @property
    def curves(self) -> pd.DataFrame:
        """The average of every measure for each recommender, calibration and trade-off."""
        return over_repeats(self.runs, self.average)

    @property
    def table(self) -> pd.DataFrame:
        """The paper's table: each row at its chosen trade-off, with marks."""
        runs = pd.concat([self.uncalibrated_runs, self.runs], ignore_index=True)
        return comparison_table(runs, self.average)

    def per_user(self) -> pd.DataFrame:
        """A row for each user in each run, with their own metrics. Needs `details=True`."""
        users = self._details()
        return users.drop(columns=users.filter(regex="^item_").columns)

    def lists(self) -> pd.DataFrame:
        """A row for each user in each run, with the list in `item_1`, … Needs `details=True`."""
        users = self._details()
        return users[[*POINT, "repeat", "user", *users.filter(regex="^item_")]]

    def _details(self) -> pd.DataFrame:
        if self.details is None:
            raise PopbiasError("Run the experiment with details=True to keep each user's results.")
        return self.details


def over_repeats(runs: pd.DataFrame, average: str = "mean", *also_by: str) -> pd.DataFrame:
    """Each measure's `mean` or `median` at each point, over the repeats in which it is defined."""
    by_point = runs.drop(columns="repeat").groupby([*POINT, *also_by], sort=False)
    return by_point.agg(average).reset_index()


def at_best_coverage(curves: pd.DataFrame) -> pd.DataFrame:
    """Each curve's point with the highest LTC, and the smallest λ in a tie: the paper's rule."""
    coverage = curves["ltc"].round(12).fillna(0)
    ranked = curves.assign(coverage=coverage).sort_values(
        ["coverage", "tradeoff"], ascending=[False, True]
    )
    return curves.loc[ranked.drop_duplicates(ROW).index.sort_values()]


def comparison_table(runs: pd.DataFrame, average: str = "mean") -> pd.DataFrame:
    """A row for each recommender and calibration at its chosen λ, as in Tables 2 to 4."""
    table = at_best_coverage(over_repeats(runs, average))
    order = {name: at for at, name in enumerate(runs["calibration"].unique())}
    table = table.sort_values("calibration", key=lambda names: names.map(order), kind="stable")
    return with_marks(table.reset_index(drop=True), runs)


def with_marks(table: pd.DataFrame, runs: pd.DataFrame, least_spread: float = 0) -> pd.DataFrame:
    """The table with a `*_marks` column for each marked measure, by a t-test over the repeats.

    A cell has two words, against CP and then against Genres: better, same or worse. It is untested
    without that baseline or a second repeat, or if both sides vary by less than `least_spread`.
    The baselines' own cells are empty.
    """
    samples = dict(list(runs.merge(table[POINT]).groupby(ROW)))

    def word(recommender: str, calibration: str, baseline: str, measure: str) -> str:
        if (recommender, baseline) not in samples:
            return "untested"
        sides = [samples[recommender, name][measure] for name in (calibration, baseline)]
        sign = significant_sign(*sides)
        if sign is None or all(side.max() - side.min() < least_spread for side in sides):
            return "untested"
        return _WORDS[sign * MARKED[measure]]

    def marks(measure: str) -> list[str | None]:
        return [
            " ".join(word(recommender, name, baseline, measure) for baseline in BASELINES)
            if name not in (*BASELINES, UNCALIBRATED)
            else None
            for recommender, name in table[ROW].to_numpy()
        ]

    return table.assign(**{f"{name}_marks": pd.array(marks(name), dtype="str") for name in MARKED})
