"""Measures by name, and a user's own function as a measure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from popbias.compute import plugins
from popbias.compute.arrays import Floats
from popbias.data.matrix import list_rows
from popbias.errors import PopbiasError, unknown
from popbias.metrics.measures import LABELS, MEASURES, Measure

if TYPE_CHECKING:
    from popbias.metrics.served import Served

# Columns that say what a row of results is about.
_KEYS = (
    "model user item segment recommender calibration tradeoff repeat aggregation reranker method "
    "alpha group group_size fold without_block"
)


def resolve(measures: Iterable[Any]) -> dict[str, Measure]:
    """Each measure by its column's name, from names in `MEASURES`, `module:name` or functions.

    A function takes `(lists, ratings)`, and `test` if it asks for it. `lists` has the columns
    user, rank and item, `ratings` holds the training ratings, and `test` the held-out ratings
    that are hits. It returns a Series by user, or one number, which gets no interval.
    """
    resolved = plugins.resolve(dict.fromkeys(measures), MEASURES)
    return {
        name: one if isinstance(one, Measure) else _as_measure(name, one)
        for name, one in resolved.items()
    }


def _as_measure(name: str, function: Any) -> Measure:
    if isinstance(function, str):
        raise unknown("measure", function, MEASURES)
    if name in (*_KEYS.split(), *LABELS.values()):
        raise PopbiasError(f"The results already have a column called {name}. Rename your measure.")
    needs = "test" if "test" in plugins.arguments(function) else ""
    plugins.require_call(name, plugins.offer(function, test=None), "lists", "ratings")
    own = _Own(name, function)
    return Measure(name, None, needs, function.__doc__ or "", own.estimate, own.per_user)


@dataclass(frozen=True)
class _Own:
    name: str
    function: Callable[..., Any]

    def per_user(self, served: "Served") -> Floats:
        result = self._result(served)
        return np.where(served.has_list, result if result.ndim else np.nan, np.nan)

    def estimate(self, served: "Served") -> Floats:
        estimate = served.mean(self.per_user(served))
        if not (result := self._result(served)).ndim:
            estimate[0] = result
        return estimate

    def _result(self, served: "Served") -> Floats:
        if self.name not in served.own:
            ratings, test = served.tastes.ratings, served.yardstick.held_out
            train = served.tastes.train
            function = plugins.offer(self.function, test=test.copy(deep=False))
            result = function(
                list_rows(served.lists, train.users, train.items), ratings.copy(deep=False)
            )
            served.own[self.name] = self._checked(result, train.users)
        return served.own[self.name]

    def _checked(self, result: Any, users: pd.Index) -> Floats:
        if isinstance(result, Real):
            return np.array(result, dtype=float)
        is_by_user = (
            isinstance(result, pd.Series)
            and pd.api.types.is_numeric_dtype(result)
            and result.index.is_unique
            and result.index.isin(users).all()
        )
        if not is_by_user:
            raise PopbiasError(
                f"The measure {self.name} must return one number, or a Series of numbers whose "
                f"index holds each user's id once, but it returned {str(result)[:200]}"
            )
        return result.astype(float).reindex(users).to_numpy()
