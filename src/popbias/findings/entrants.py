"""Who takes part in the comparisons of remedies, and what each aims at."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from popbias.calibration import methods
from popbias.calibration.footing import BETTER, PUBLISHED
from popbias.calibration.remedies import Prices
from popbias.compute.arrays import Lists
from popbias.findings.contest import Entrant, Trial
from popbias.groups.spread import spread_lists
from popbias.metrics.tastes import Tastes
from popbias.recommenders import Candidates
from popbias.settings import CalibrationSettings
from popbias.settings.calibration import ALL_CALIBRATIONS, CALIBRATION_NAMES
from popbias.settings.remedies import RemedySettings, is_aggregation

# The measures that each method's own objective is closest to. There it plays at home.
AIMS = {
    **dict.fromkeys(["CP", "Popularity", "xQuAD"], ("mrmc_popularity",)),
    "Genres": ("mrmc_genre",),
    **dict.fromkeys(["Personalized", "Joint"], ("mrmc_popularity", "mrmc_genre")),
    **dict.fromkeys(["AdaptedVaR", "ERP", "ERP-Mul", "ERP-Aug", "Damping"], ("abs_delta_gap",)),
    "Prices": ("gini",),
    "Spread": ("coverage", "ltc"),
    "GFAR": ("least_satisfied",),
}


class Spread:
    """`spread_lists`, as a remedy."""

    def lists(self, candidates: Candidates, tastes: Tastes, settings: CalibrationSettings) -> Lists:
        shortlists, top_n = (candidates.codes, candidates.scores), settings.top_n
        return np.array([spread_lists(*shortlists, weight, top_n) for weight in settings.tradeoffs])


@dataclass(frozen=True)
class Given:
    """The lists of an aggregation, which need no re-ranking."""

    given: Lists

    def lists(self, *_: Any) -> Lists:
        return self.given[np.newaxis]


def remedies(settings: RemedySettings, has_genres: bool) -> dict[str, Callable[[Trial], Any]]:
    """The re-rankers that serve one user or group at a time: the book's, and then the user's."""
    own = [method for method in settings.added().values() if not is_aggregation(method)]
    found = methods.resolve(settings.for_users.replace(calibrations=[*ALL_CALIBRATIONS, *own]))
    usable = {n: _always(one) for n, one in found.items() if has_genres or not one.needs_genres}
    return usable | {"Prices": lambda trial: Prices(trial.market)}


def for_users(settings: RemedySettings, has_genres: bool) -> list[Entrant]:
    """Souza and Manzato's four as published, and every remedy on the better footing."""
    by_name = remedies(settings, has_genres)
    published = [Entrant(n, PUBLISHED, by_name[n]) for n in CALIBRATION_NAMES if n in by_name]
    return published + [Entrant(name, BETTER, remedy) for name, remedy in by_name.items()]


def for_groups(
    settings: RemedySettings, has_genres: bool, aggregations: list[str]
) -> list[Entrant]:
    """Yalcin and Bilge's as published, every remedy on the better footing, and aggregations."""
    by_name = remedies(settings, has_genres) | {"Spread": _always(Spread())}

    def its_own_lists(name: str) -> Entrant:
        return Entrant(name, PUBLISHED, lambda trial: Given(trial.aggregated[name]), fixed=0)

    return [
        Entrant("ERP-Mul", PUBLISHED, by_name["ERP"], fixed=1),
        Entrant("ERP-Aug", PUBLISHED, by_name["ERP"], fixed=0.5),
        *(Entrant(name, PUBLISHED, by_name[name]) for name in ("AdaptedVaR", "ERP")),
        *map(its_own_lists, aggregations),
        *(Entrant(name, BETTER, remedy) for name, remedy in by_name.items()),
    ]


def _always(remedy: Any) -> Callable[[Trial], Any]:
    return lambda _: remedy
