"""Every remedy for single users, on one recommender and at equal accuracy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from popbias.calibration import footing
from popbias.calibration.footing import BETTER, CANDIDATES, PUBLISHED
from popbias.calibration.splits import Split
from popbias.compute.arrays import Floats, Lists
from popbias.compute.cache import cached
from popbias.compute.parallel import run_jobs
from popbias.data import Dataset
from popbias.data.splits import Parts
from popbias.findings import contest, entrants
from popbias.findings.contest import Entrant, Trial
from popbias.findings.parts import remedy_runs, split_into_parts
from popbias.metrics import MEASURES
from popbias.metrics.served import Served
from popbias.recommenders import resolve
from popbias.runs import Run
from popbias.runs.preparation import Prepared
from popbias.settings.parameters import Request
from popbias.settings.remedies import RemedySettings

DATASETS = ("ml-100k", "ml-1m", "movietweetings", "lastfm-2k")
MEASURED = (
    "ndcg", "abs_delta_gap", "delta_gap_blockbuster", "delta_gap_diverse", "delta_gap_niche",
    "ltc", "coverage", "gini", "mrmc_popularity", "mrmc_genre",
)  # fmt: skip


def beyond_calibration_runs(cell: Mapping[str, Any] | None = None, **parameters: Any) -> list[Run]:
    """The comparison on each of DATASETS or, if `dataset` names one, on that alone.

    The tables of a run are those of `contest.summarise`. The curves are the first repeat's.
    """
    request = Request.of(RemedySettings, cell, **parameters)
    return remedy_runs("beyond-calibration", DATASETS, request, _compare)


@cached
def _compare(data: Prepared, settings: RemedySettings) -> dict[str, pd.DataFrame]:
    field = entrants.for_users(settings, data.dataset.genres is not None)
    (recommender,) = (data.scores or resolve([settings.recommender])).values()
    jobs = [
        (data, settings, field, recommender, repeat)
        for repeat in range(1 if data.test or settings.split == "time" else settings.repeats)
    ]
    return contest.summarise(run_jobs(_repeat, jobs, "Repeats"))


def _repeat(
    data: Prepared, settings: RemedySettings, field: list[Entrant], recommender: Any, repeat: int
) -> pd.DataFrame:
    validation, test = (
        user_trial(data.dataset, parts, settings, recommender, repeat)
        for parts in split_into_parts(data, settings, repeat)
    )
    return contest.play(field, validation, test, settings.accuracy, MEASURED, curves=repeat == 0)


def user_trial(
    dataset: Dataset, parts: Parts, settings: RemedySettings, recommender: Any, repeat: int
) -> Trial:
    """Fit the recommender on the first of the parts, to be judged on the second."""
    train, held_out = (replace(dataset, ratings=part) for part in parts)
    split = Split(
        train, settings.for_users.replace(candidates=CANDIDATES[BETTER]), repeat, held_out
    )
    best, are_ratings = split.scored(recommender)
    as_published = footing.first(best, CANDIDATES[PUBLISHED])
    candidates = {
        PUBLISHED: as_published if are_ratings else footing.unit_free(as_published),
        BETTER: footing.relative_to_best(best),
    }

    def measure(lists: Lists, names: Sequence[str]) -> Floats:
        return Served(lists, split.yardstick).estimates(MEASURES[name] for name in names)

    return Trial(candidates, split.yardstick.tastes, split.settings, measure)
