"""Souza and Manzato's experiment: recommenders × calibrations × trade-offs × repeats."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from popbias import metrics
from popbias.calibration import methods
from popbias.calibration.methods import GENRES, POPULARITY, Method, Switch
from popbias.calibration.splits import Split
from popbias.calibration.summary import PAPER_MEASURES, REVERSED, UNCALIBRATED, CalibrationResults
from popbias.compute.cache import cached
from popbias.compute.parallel import run_jobs
from popbias.data import Dataset
from popbias.data.ids import require_apart, require_same_ids
from popbias.data.matrix import list_columns
from popbias.errors import PopbiasError
from popbias.metrics.distributions import SEGMENTS
from popbias.metrics.measures import MEASURES, Measure
from popbias.metrics.served import Served
from popbias.recommenders import resolve
from popbias.settings import CalibrationSettings


def run_experiment(
    dataset: Dataset,
    settings: CalibrationSettings | None = None,
    *,
    test: Dataset | None = None,
    scores: dict[str, pd.DataFrame] | None = None,
    details: bool = False,
    **fields: Any,
) -> CalibrationResults:
    """Calibrate every recommender's candidates in every way, and score the lists.

    Give a `CalibrationSettings`, or its fields by name. With `test`, all of `dataset` is the
    training part and there is one repeat. `scores` adds models trained elsewhere on that part: a
    table of user, item and score under each name. `details` keeps every user's lists and metrics.
    """
    settings = settings.replace(**fields) if settings else CalibrationSettings(**fields)
    dataset = dataset.with_genres_only()
    if not settings.recommenders and not scores:
        raise PopbiasError("recommenders is empty: name one or more, or give a file of scores.")
    if test is not None:
        settings = settings.replace(repeats=1)
        for name, table in {"the test ratings": test.ratings, **(scores or {})}.items():
            require_same_ids(table, dataset.ratings, name)
        require_apart(test.ratings, dataset.ratings, "the test ratings")
    elif scores:
        raise PopbiasError("scores needs the test ratings that the model did not see, as test.")
    settings.check_methods()
    settings.check_data(dataset, test)
    # The cache knows the data by its content, and this choice goes by its name.
    settings = settings.replace(knn_neighbours=settings.neighbours_on(dataset))
    experiment = _experiment.__wrapped__ if details else _experiment  # type: ignore[attr-defined]
    return experiment(dataset, settings, test, scores or None, details)


@cached
def _experiment(
    dataset: Dataset,
    settings: CalibrationSettings,
    test: Dataset | None,
    scores: dict[str, pd.DataFrame] | None,
    details: bool,
) -> CalibrationResults:
    recommenders = resolve(settings.recommenders)
    for name in recommenders.keys() & (scores or {}).keys():
        raise PopbiasError(f"Two recommenders are called {name!r}. Rename your scores.")
    recommenders |= scores or {}
    asked = methods.resolve(settings)
    usable = {n: m for n, m in asked.items() if dataset.genres is not None or not m.needs_genres}
    left_out = tuple(name for name in asked if name not in usable)
    if UNCALIBRATED in usable:
        raise PopbiasError(f"{UNCALIBRATED} is the recommender's own list. Rename your method.")
    if isinstance(switch := usable.get("Personalized"), Switch):
        usable[REVERSED] = switch.reversed()
    measures = metrics.resolve([*PAPER_MEASURES, *settings.measures])
    # A repeat's jobs share its split, which is let go when they are done.
    splits = (Split(dataset, settings, repeat, test) for repeat in range(settings.repeats))
    jobs = (
        (split, *named, usable, measures, details)
        for split in splits
        for named in recommenders.items()
    )
    count = len(recommenders)
    done = run_jobs(_run_job, jobs, "Recommenders × repeats", count * settings.repeats)
    done = [tables for first in range(count) for tables in done[first::count]]
    return CalibrationResults.gather(done, left_out, settings.average)


def _run_job(
    split: Split,
    name: str,
    recommender: Any,
    calibrations: dict[str, Method],
    measures: dict[str, Measure],
    details: bool,
) -> dict[str, pd.DataFrame]:
    settings, repeat, candidates = split.settings, split.repeat, split.candidates(recommender)
    tastes = split.yardstick.tastes

    @cache
    def served_by(method: Method) -> list[Served]:
        """The method's lists at each trade-off."""
        if isinstance(method, Switch):  # Each user's measures are known from their side.
            sides = zip(served_by(POPULARITY), served_by(GENRES), strict=True)
            return [one.where(method.gets_popularity(tastes), other) for one, other in sides]
        by_tradeoff = method.lists(candidates, tastes, settings)
        return [Served(lists, split.yardstick).measured(measures.values()) for lists in by_tradeoff]

    keys, values, users = [], [], []
    for calibration, method in calibrations.items():
        for tradeoff, served in zip(settings.tradeoffs, served_by(method), strict=True):
            key = {"recommender": name, "calibration": calibration, "tradeoff": tradeoff}
            keys.append(key | {"repeat": repeat})
            values.append(served.estimates(measures.values()))
            if details and calibration != REVERSED:
                users.append(_user_rows(keys[-1], served, measures))
    if settings.uncalibrated_row:
        keys.append(keys[-1] | {"calibration": UNCALIBRATED, "tradeoff": 0.0})
        own_order = np.ascontiguousarray(candidates.codes[:, : settings.top_n])
        values.append(Served(own_order, split.yardstick).estimates(measures.values()))
    omitted = pd.DataFrame({"without_block": range(-1, len(values[0]) - 1)})
    table = pd.DataFrame(keys).merge(omitted, how="cross")
    table[list(measures)] = np.vstack(values)
    counts = pd.DataFrame([{"recommender": name, "repeat": repeat, **split.counts(candidates)}])
    return {"measures": table, "counts": counts} | ({"users": pd.concat(users)} if users else {})


def _user_rows(key: dict[str, Any], served: Served, measures: dict[str, Measure]) -> pd.DataFrame:
    tastes, shown = served.tastes, measures | {"list_popularity": MEASURES["list_popularity"]}
    return pd.DataFrame(
        key
        | {"user": tastes.train.users, "segment": np.array(SEGMENTS)[tastes.segments]}
        | {name: measure.per_user(served) for name, measure in shown.items() if measure.per_user}
        | {"profile_popularity": tastes.train.profile_popularity}
        | list_columns(served.lists, tastes.train.items)
    )
