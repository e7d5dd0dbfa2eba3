"""The calibrations by name, and the ways to add one."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from popbias.calibration.greedy import greedy_lists
from popbias.calibration.remedies import Prices, adapted_var, damping, erp, xquad
from popbias.calibration.reranker import Reranker
from popbias.compute import plugins
from popbias.compute.arrays import Lists
from popbias.errors import PopbiasError
from popbias.metrics.distributions import position_weights
from popbias.metrics.divergences import (
    Divergence,
    compiled,
    jensen_shannon,
    jensen_shannon_distance,
    kullback_leibler,
)
from popbias.metrics.tastes import Tastes
from popbias.recommenders import Candidates
from popbias.settings import CalibrationSettings
from popbias.settings.rerankers import arguments_of


@dataclass(frozen=True)
class Calibration:
    """Greedy calibration to each user's `popularity` profile, their `genres`, or `both`.

    With `both`, `genre_weight` is the genres' share of the divergence, from 0 to 1.
    """

    name: str
    to: Literal["popularity", "genres", "both"] = "popularity"
    divergence: Divergence = field(default=kullback_leibler, repr=False)
    genre_weight: float = 0.5

    def __post_init__(self) -> None:
        if self.to not in ("popularity", "genres", "both") or not 0 <= self.genre_weight <= 1:
            raise PopbiasError(
                f"{self.name}: `to` must be popularity, genres or both, "
                "and genre_weight from 0 to 1."
            )

    @property
    def needs_genres(self) -> bool:
        """Whether it is left out on data without genres."""
        return self.to != "popularity"

    def lists(self, candidates: Candidates, tastes: Tastes, settings: CalibrationSettings) -> Lists:
        """Item positions, λ × users × `top_n`, padded with −1."""
        if self.to == "both":
            genres, popularity = tastes.classes["genres"], tastes.classes["popularity"]
            classes = genres.joined(popularity, self.genre_weight)
            shares = {"genres": self.genre_weight, "popularity": 1 - self.genre_weight}
            profiles = np.hstack([share * tastes.profiles[of] for of, share in shares.items()])
        else:
            classes, profiles = tastes.classes[self.to], tastes.profiles[self.to]
        weights = position_weights(settings.top_n, settings.position_weight)
        own = candidates.codes, candidates.scores
        return greedy_lists(*own, classes, profiles, self.divergence, settings.tradeoffs, weights)


GENRES = Calibration("Genres", "genres")
POPULARITY = Calibration("Popularity")


@dataclass(frozen=True)
class Switch:
    """Personalized: Popularity for the users on one side of Eq. 1, and Genres for the rest."""

    head_users_get: str
    needs_genres = True

    def gets_popularity(self, tastes: Tastes) -> NDArray[np.bool_]:
        """Which users get Popularity."""
        return tastes.prefers_head == (self.head_users_get == "Popularity")

    def reversed(self) -> "Switch":
        """The switch the other way round."""
        return Switch("Genres" if self.head_users_get == "Popularity" else "Popularity")

    def lists(self, candidates: Candidates, tastes: Tastes, settings: CalibrationSettings) -> Lists:
        """Item positions, λ × users × `top_n`, padded with −1."""
        gets_popularity = self.gets_popularity(tastes)[:, np.newaxis]
        sides = (
            side.lists(
                replace(candidates, codes=np.where(own, candidates.codes, -1)), tastes, settings
            )
            for side, own in ((POPULARITY, gets_popularity), (GENRES, ~gets_popularity))
        )
        return np.where(gets_popularity, *sides)


Method = Calibration | Switch | Reranker | Prices


def resolve(settings: CalibrationSettings) -> dict[str, Method]:
    """The calibrations of a run, by label.

    A user's function of (p, q) is a divergence for popularity calibration, and any other is a
    re-ranker.
    """
    cp = jensen_shannon if settings.cp_measure == "divergence" else jensen_shannon_distance
    known = {
        "CP": Calibration("CP", divergence=cp),
        "Genres": GENRES,
        "Personalized": Switch(settings.head_users_get),
        "Popularity": POPULARITY,
        "Joint": Calibration("Joint", "both"),
        "AdaptedVaR": Reranker(adapted_var),
        "ERP": Reranker(erp),
        "xQuAD": Reranker(xquad),
        "Damping": Reranker(damping),
        "Prices": Prices(),
    }
    named = plugins.resolve(settings.calibrations, known)
    return {name: _as_method(name, method) for name, method in named.items()}


def _as_method(name: str, method: Any) -> Method:
    if isinstance(method, Calibration):
        return replace(method, divergence=compiled(method.divergence))
    if isinstance(method, Switch | Reranker | Prices):
        return method
    if arguments_of(method):
        return Reranker(method)
    return Calibration(name, divergence=compiled(method))
