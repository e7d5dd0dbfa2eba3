"""What separates our cells from Yalcin and Bilge's: the reading of the text, and the judge."""

from itertools import product

import pandas as pd

from popbias.claims.agreement import agreement, group_cells
from popbias.data import Dataset
from popbias.runs import Run, make_run
from popbias.settings import GroupSettings
from popbias.settings.parameters import Request

IDEAL_LISTS = ("catalogue", "catalogue gains")
JUDGE_RATES = (0.003, 0.007, 0.02, 0.04)
_CHOICES = ["lone_items", "ideal_list", "judge_rate"]
_MEASURES = ["delta_gap", "ndcg", "ndcg_std"]


def readings_run(paper_dataset: str, seed: int) -> Run:
    """Readings against one printed table. Its table `errors` has a row for each, and each measure.

    They are `reported` with each ideal list and each learning rate of the judging SVD++, and with
    AdaptedVaR's lone items left out.
    """
    request = Request.of(GroupSettings, seed=seed)
    return make_run(
        f"readings-{paper_dataset}",
        paper_dataset,
        request,
        lambda data: {"errors": _errors(data.dataset, request.settings, paper_dataset)},
    )


def _errors(dataset: Dataset, reported: GroupSettings, paper_dataset: str) -> pd.DataFrame:
    from popbias.groups import run_experiment  # A recorded run can do without numba.

    readings = [
        reported.replace(ideal_list=ideal, judge_rate=rate)
        for ideal, rate in product(IDEAL_LISTS, JUDGE_RATES)
    ]
    parts = []
    for reading in [*readings, reported.replace(lone_items="left out")]:
        cells = group_cells(run_experiment(dataset, reading).table, paper_dataset)
        errors = agreement(cells, dict.fromkeys(_MEASURES, 0))
        errors = errors[["measure", "error", "offset", "error_left", "correlation"]]
        level = cells[errors["measure"]].mean().to_numpy()
        parts.append(errors.assign(level=level, **vars(reading.only(*_CHOICES))))
    return pd.concat(parts)
