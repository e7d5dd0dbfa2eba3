"""The groups experiment: form groups, give each a list by every method, and judge the lists."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popbias import metrics
from popbias.compute.arrays import Lists
from popbias.compute.cache import cached
from popbias.compute.parallel import run_jobs
from popbias.data import Dataset
from popbias.data.scale import Scale
from popbias.groups.held_out import HeldOut
from popbias.groups.methods import Methods
from popbias.groups.rated_items import RatedItems
from popbias.groups.summary import CELL, GroupResults, Scored
from popbias.metrics.measures import Measure
from popbias.settings import GroupSettings

Fold = HeldOut | RatedItems

# A held-out fold holds a fitted model, so only a few are kept at a time.
_FOLDS_AT_ONCE = 5


def run_experiment(
    dataset: Dataset, settings: GroupSettings | None = None, **fields: Any
) -> GroupResults:
    """Score every method on every group of every fold.

    Give a `GroupSettings`, or its fields by name. If the data set has real groups, they are used
    unless `group_sizes` asks for clustered ones.
    """
    settings = settings.replace(**fields) if settings else GroupSettings(**fields)
    settings.check_methods()
    settings.check_data(dataset)
    return _experiment(dataset, settings.replace(group_sizes=settings.sizes_for(dataset)))


@cached
def _experiment(dataset: Dataset, settings: GroupSettings) -> GroupResults:
    # A user's files are imported here, since a cluster's workers do not have them.
    methods = Methods.of(settings, Scale.of(dataset, settings.scale))
    names = [name for name in settings.measures if name not in ("delta_gap", "ndcg")]
    measures = metrics.resolve(names)
    scored = []
    for folds in _batches(dataset, settings):
        jobs = [(fold, size, methods, measures) for fold in folds for size in fold.groupings]
        scored += run_jobs(_score, jobs, "Lists")
    return GroupResults.gather(scored, settings.seed)


def _batches(dataset: Dataset, settings: GroupSettings) -> Iterator[Sequence[Fold]]:
    if not settings.is_held_out:
        yield RatedItems.folds(dataset, settings)
        return
    imported = settings.replace(recommender=settings.imported_recommender())
    jobs = [(dataset, imported, fold) for fold in range(settings.fold_count)]
    for first in range(0, len(jobs), _FOLDS_AT_ONCE):
        yield run_jobs(HeldOut.split, jobs[first : first + _FOLDS_AT_ONCE], "Groups")


@cached
def _recommend(fold: Fold, size: int | None, methods: Methods) -> tuple[Lists, NDArray[np.bool_]]:
    """The lists, as groups × methods × length, and which of them score 0 throughout."""
    lists, all_zero = zip(*map(methods.lists, fold.offers(size)), strict=True)
    return np.array(lists, dtype=np.int32), np.array(all_zero)


def _score(fold: Fold, size: int | None, methods: Methods, measures: dict[str, Measure]) -> Scored:
    named, labels = fold.groupings[size], pd.DataFrame(methods.labels, columns=CELL[:2])
    groups = list(named.values())
    lists, all_zero = _recommend(fold, size, methods)
    delta_gap, ndcg = fold.measure(groups, lists)
    if fold.settings.flat_erp_weight == 0:
        collapsed = all_zero & (labels["method"] == "ERP-Mul").to_numpy()
        lists[collapsed], ndcg[collapsed], delta_gap[collapsed] = -1, 0, -1
    more = pd.DataFrame(index=labels.index)
    if measures:
        served = map(fold.members(groups).served, lists.swapaxes(0, 1))
        more[list(measures)] = np.array([each.estimates(measures.values())[0] for each in served])
    users = fold.matrix.users.to_numpy()
    members = {name: users[positions] for name, positions in named.items()}
    return Scored(fold.fold, size, members, labels, fold.matrix.items, lists, delta_gap, ndcg, more)
