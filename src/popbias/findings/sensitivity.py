"""Change each open choice alone, and measure how far the results move."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from typing import Any, Literal, get_args, get_origin

import numpy as np
import pandas as pd

from popbias import calibration, groups
from popbias.calibration.splits import Split
from popbias.calibration.summary import over_repeats
from popbias.compute.cache import cached
from popbias.compute.parallel import run_jobs
from popbias.data import Dataset
from popbias.runs import Run, make_run
from popbias.settings import CalibrationSettings, GroupSettings
from popbias.settings.base import ExperimentSettings, StudySettings
from popbias.settings.parameters import Request

OTHER_SEEDS = 4
TRADEOFFS = (0, 0.5, 1)
SEED = "another seed"
CLICK_RECOMMENDERS = ("EASE", "MostPopular")
MEASURES = {
    "groups": ["delta_gap", "ndcg"],
    "calibration": ["mrr", "map", "mrmc_genre", "mrmc_popularity", "ltc", "rmse"],
}


def sensitivity_run(cell: Mapping[str, Any] | None = None, **parameters: Any) -> Run:
    """Both experiments under `reported`, by default on MovieLens 100K, with one change at a time.

    Its tables are `moves`, `switch`, `ties` and `erp_mul`. The paper's groups experiment needs
    ratings, so clicks have no moves for it, and no `erp_mul`.
    """
    request = Request.of(StudySettings, cell, **parameters)
    return make_run(
        "sensitivity", "ml-100k", request, lambda data: _study(data.dataset, request.settings)
    )


def ties_run(paper_dataset: str, seed: int) -> Run:
    """The table `ties` alone, for another data set."""
    request = Request.of(StudySettings, seed=seed)
    settings = CalibrationSettings(protocol="reported", seed=seed)
    name = f"ties-{paper_dataset}"
    return make_run(name, paper_dataset, request, lambda d: {"ties": _ties(d.dataset, settings)})


def single_changes(settings: ExperimentSettings) -> list[tuple[str, Any]]:
    """Every other value of every open choice, and then some other seeds."""
    changes = [
        (choice, value)
        for choice in settings.PRESETS["standard"]
        for value in _values(type(settings), choice)
        if value != getattr(settings, choice)
    ]
    return changes + [("seed", (settings.seed + n) % 2**32) for n in range(1, OTHER_SEEDS + 1)]


def _values(kind: type[ExperimentSettings], choice: str) -> list[Any]:
    """A choice's named values; for a number, its presets, and half and double the standard one."""
    annotation, standard = kind.model_fields[choice].annotation, kind.PRESETS["standard"][choice]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if annotation is bool:
        return [False, True]
    presets = [preset[choice] for preset in kind.PRESETS.values()]
    return list(dict.fromkeys([*presets, type(standard)(standard / 2), 2 * standard]))


@cached
def _study(dataset: Dataset, given: StudySettings) -> dict[str, pd.DataFrame]:
    by_group = GroupSettings(protocol="reported", **dict(given))
    by_user = CalibrationSettings(
        protocol="reported", tradeoffs=TRADEOFFS, repeats=1, **dict(given)
    )
    papers: dict[str, Any] = {"groups": by_group, "calibration": by_user}
    if by_group.sees_clicks(dataset):
        by_user = by_user.replace(recommenders=CLICK_RECOMMENDERS)
        papers = {"calibration": by_user}
    # Taken in turn from the two papers, since the groups' runs are mostly Python and hold its lock.
    variants = list(filter(None, chain(*zip_longest(*map(_variants, papers.values())))))
    done = run_jobs(_table, [(dataset, variant) for variant in variants], "Choices")
    by_variant = dict(zip(variants, done, strict=True))
    moves = [row for named in papers.items() for row in _moves(*named, by_variant)]
    tables = {"erp_mul": _erp_mul(dataset, by_group)} if "groups" in papers else {}
    results = calibration.run_experiment(dataset, by_user)
    both_ways = pd.concat([results.curves, over_repeats(results.reversed_runs, results.average)])
    at_full = both_ways.query("tradeoff == 1").drop(columns=["recommender", "tradeoff"])
    return tables | {
        "moves": pd.DataFrame(moves),
        "switch": at_full.groupby("calibration", as_index=False).mean(),
        "ties": _ties(dataset, by_user),
    }


def _before_and_after(settings: Any, choice: str, value: Any) -> tuple[Any, Any]:
    # One split is enough for the rest, but it has no mean or median to choose between.
    start = settings.replace(repeats=3) if choice == "average" else settings
    return start, start.replace(**{choice: value})


def _variants(settings: Any) -> list[Any]:
    pairs = (_before_and_after(settings, *change) for change in single_changes(settings))
    return list(dict.fromkeys(chain(*pairs)))


def _table(dataset: Dataset, settings: Any) -> pd.DataFrame:
    if isinstance(settings, GroupSettings):
        return groups.run_experiment(dataset, settings).table
    return calibration.run_experiment(dataset, settings).curves


def _moves(paper: str, settings: Any, tables: Mapping[Any, pd.DataFrame]) -> list[dict[str, Any]]:
    """For each change and measure, the mean absolute change in the method that moves most."""
    measures, rows = MEASURES[paper], []
    method = "method" if paper == "groups" else "calibration"
    for choice, value in single_changes(settings):
        baseline, changed = (tables[one] for one in _before_and_after(settings, choice, value))
        keys = baseline.filter(["aggregation", "recommender", method, "group_size", "tradeoff"])
        changed = keys.merge(changed, how="left")
        # A mean over all the cells would hide a choice that touches only one method.
        distance = (changed[measures] - baseline[measures]).abs().groupby(baseline[method]).mean()
        key = {"paper": paper, "choice": SEED if choice == "seed" else choice, "value": str(value)}
        rows += [key | {"measure": n, "move": move} for n, move in distance.max().dropna().items()]
    return rows


def _smallest(table: pd.DataFrame) -> pd.DataFrame:
    sizes = table["group_size"].fillna(0)
    return table[sizes == sizes.min()]


def erp_mul_symptoms(cells: pd.DataFrame) -> dict[str, float]:
    """ERP-Mul in the smallest groups, averaged over the aggregations."""
    means = _smallest(cells).groupby("method")[["ndcg", "ndcg_std", "delta_gap"]].mean()
    return {
        "ndcg": means.loc["ERP-Mul", "ndcg"],
        "pure_ndcg": means.loc["Pure", "ndcg"],
        "ndcg_std": means.loc["ERP-Mul", "ndcg_std"],
        "pure_ndcg_std": means.loc["Pure", "ndcg_std"],
        "delta_gap_against_aug": means.loc["ERP-Mul", "delta_gap"]
        - means.loc["ERP-Aug", "delta_gap"],
    }


def _erp_mul(dataset: Dataset, settings: GroupSettings) -> pd.DataFrame:
    results = groups.run_experiment(dataset, settings)
    company = results.per_group().query("members > 1")
    without_singles = company.groupby(["aggregation", "method", "group_size"], dropna=False).agg(
        ndcg=("ndcg", "mean"), ndcg_std=("ndcg", "std"), delta_gap=("delta_gap", "mean")
    )
    tables = {
        "reported": results.table,
        "without_singles": without_singles.reset_index(),
        "weight_one": groups.run_experiment(dataset, settings, flat_erp_weight=1).table,
    }
    rows = [{"case": case} | erp_mul_symptoms(t) for case, t in tables.items() if len(t)]
    return pd.DataFrame(rows).assign(alone=(_smallest(results.groups)["members"] == 1).mean())


@cached
def _ties(dataset: Dataset, settings: CalibrationSettings) -> pd.DataFrame:
    """How much of each recommender's uncalibrated top ten the order of ties decides."""
    split = Split(dataset.with_genres_only(), settings)
    rows = []
    for recommender in settings.recommenders:
        scores = split.candidates(recommender).scores
        # A place is open to the tie order if its score is also that of the first item left out.
        listed, first_out = scores[:, : settings.top_n], scores[:, [settings.top_n]]
        rows.append(
            {
                "recommender": recommender,
                "whole_list_tied": np.mean(listed[:, 0] == listed[:, -1]),
                "places_by_lot": np.mean(listed == first_out),
            }
        )
    return pd.DataFrame(rows)
