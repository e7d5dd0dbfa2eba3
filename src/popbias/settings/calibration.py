"""The settings of Souza and Manzato's experiment."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, model_validator

from popbias.compute import plugins
from popbias.data.catalogue import STANDS_IN_FOR
from popbias.errors import PopbiasError
from popbias.settings import fields
from popbias.settings.base import Checked, ExperimentSettings
from popbias.settings.fields import (
    PAPER_RECOMMENDERS,
    Ascending,
    Count,
    Finite,
    Listed,
    Share,
    Text,
    Typed,
    choice,
    each,
    parameter,
)
from popbias.settings.rerankers import arguments_of

if TYPE_CHECKING:
    import pandas as pd

    from popbias.data import Dataset

# A hair above half of the last printed digit.
ROUNDING = 0.00051
CALIBRATION_NAMES = ("CP", "Genres", "Personalized", "Popularity")
NEW_REMEDIES = ("AdaptedVaR", "ERP", "xQuAD", "Damping", "Prices")
ALL_CALIBRATIONS = (*CALIBRATION_NAMES, "Joint", *NEW_REMEDIES)
_NEED_GENRES = {"Genres", "Personalized", "Joint"}
# Where the authors' scripts give ItemKNN 5 neighbours, and not the paper's 30.
_FIVE_NEIGHBOURS = ("ml-20m", "yahoo-songs")


class CalibrationSettings(ExperimentSettings):
    """Everything that decides the calibration experiment. The page on protocols explains it."""

    INPUTS: ClassVar[tuple[str, ...]] = (
        "dataset",
        "columns",
        "genres",
        "sample",
        "test",
        "scores",
        "export",
    )
    EXPORTS: ClassVar = ("lists", "per_user")
    GENRES_ONLY: ClassVar = True
    METHOD_FIELDS: ClassVar = ("recommenders", "calibrations", "measures")
    PAPER_FIELDS: ClassVar = ("scale", "top_n", "candidates", "relevant_from", "tradeoffs")

    recommenders: Annotated[tuple[Any, ...], Listed, each(fields.recommender)] = parameter(
        PAPER_RECOMMENDERS,
        "Any of the paper's four, EASE, MostPopular, Random, surprise.NAME, or your own as "
        "module:name. Give one arguments as {EASE: {regularization: 100}}.",
        "a list of recommenders",
    )
    calibrations: Annotated[
        tuple[Any, ...], Listed, each(fields.method("calibration", ALL_CALIBRATIONS))
    ] = parameter(
        CALIBRATION_NAMES,
        "Any of the paper's four, Joint, xQuAD, Damping, Prices, AdaptedVaR, ERP, or your own as "
        "module:name.",
        "one or more calibrations",
        min_length=1,
    )
    tradeoffs: Annotated[tuple[Share, ...], Listed, Ascending] = parameter(
        tuple(step / 10 for step in range(11)),
        "The values of λ, each from 0 (score alone) to 1 (calibration alone).",
        "1 to 201 numbers, each from 0 to 1",
        min_length=1,
        max_length=201,
    )
    repeats: Count = parameter(
        3,
        "The number of random 70/30 splits. With a test file there is just one.",
        "a whole number from 1 to 100",
        le=100,
    )
    top_n: Count = parameter(10, "The length of a list.", "a whole number from 1 to 1000", le=1000)
    candidates: Count = parameter(
        100,
        "How many of a user's best-scored items a list is picked from.",
        "a whole number from 1 to 5000",
        le=5000,
    )
    relevant_from: Annotated[Finite | None, Typed] = parameter(
        None,
        "The lowest test rating that is a hit. Unset: any rating or, under standard, one above "
        "60% of the top of the scale.",
        "a rating, or null",
    )
    measures: Annotated[tuple[Any, ...], Listed, each(fields.measure)] = parameter(
        (), "More measures to add to the paper's, such as [gini, ndcg].", "a list of measures"
    )

    # Each open choice under the protocols stated, reported and standard.
    head_users_get: Literal["Popularity", "Genres"] = choice("Popularity", "Genres", "Popularity")
    genre_mean_over: Literal["all items", "own items"] = choice(
        "all items", "own items", "all items"
    )
    position_weight: Literal["rank", "logarithmic"] = choice("rank", "rank", "logarithmic")
    clip_scores: Annotated[bool, Typed] = choice(True, True, False)
    cp_measure: Literal["divergence", "distance"] = choice("divergence", "distance", "divergence")
    mrmc_prefixes: Literal["all", "all but last"] = choice("all", "all but last", "all")
    map_definition: Literal["average precision", "mean precision"] = choice(
        "average precision", "mean precision", "average precision"
    )
    knn_similarity: Literal["pearson", "pearson_baseline"] = choice(
        "pearson", "pearson_baseline", "pearson_baseline"
    )
    tie_order: Literal["shared", "per user"] = choice("shared", "shared", "shared")
    knn_neighbours: Count | Literal["by data set"] = choice(30, "by data set", 30)
    hits: Literal["any rating", "above threshold"] = choice(
        "any rating", "any rating", "above threshold"
    )
    rmse_definition: Literal["as printed", "root mean square"] = choice(
        "as printed", "as printed", "root mean square"
    )
    average: Literal["mean", "median"] = choice("mean", "median", "mean")
    uncalibrated_row: Annotated[bool, Typed] = choice(False, False, True)

    @model_validator(mode="after")
    def _check_list_length(self) -> Self:
        if self.top_n > self.candidates:
            raise PopbiasError(
                f"top_n must be from 1 to candidates ({self.candidates}), not {self.top_n}."
            )
        return self

    def neighbours_on(self, dataset: "Dataset") -> int:
        """How many neighbours ItemKNN has on this data."""
        if self.knn_neighbours != "by data set":
            return self.knn_neighbours
        is_users = any(reading.kind == "ratings" for reading in dataset.readings)
        like = STANDS_IN_FOR.get(dataset.name, dataset.name)
        return 5 if like in _FIVE_NEIGHBOURS and not is_users else 30

    def relevant(
        self, ratings: "pd.DataFrame", dataset: "Dataset", test: "Dataset | None" = None
    ) -> "pd.DataFrame":
        """Those of these test ratings that are hits. They are from `test`, or else `dataset`."""
        from popbias.data.hits import hits_among

        if self.hits == "any rating" and self.relevant_from is None:
            return ratings
        return hits_among(ratings, dataset, test, self.scale, self.relevant_from)[0]

    def check_methods(self) -> None:
        fields.check_measures(self.measures)
        known = dict.fromkeys(ALL_CALIBRATIONS)
        for name, method in plugins.resolve(self.calibrations, known).items():
            if name not in known and not hasattr(method, "lists"):
                arguments_of(method)
        if not all(isinstance(one, str) and ":" not in one for one in self.recommenders):
            self._models()

    def check_data(self, dataset: "Dataset", test: "Dataset | None" = None) -> None:
        from popbias.data.hits import require_hits

        if dataset.is_clicks:
            for name, model in self._models().items():
                if getattr(model, "predicts_ratings", False):
                    dataset.require_ratings(f"{name}, which predicts ratings,", self.scale)
        super().check_data(dataset)
        asked = plugins.resolve(self.calibrations, dict.fromkeys(ALL_CALIBRATIONS))
        need = (getattr(one, "needs_genres", name in _NEED_GENRES) for name, one in asked.items())
        if dataset.genres is None and all(need):
            raise PopbiasError(f"{', '.join(asked)} cannot run without genres. Give a genres file.")
        ratings = (test or dataset).ratings
        require_hits(self.relevant(ratings, dataset, test), ratings, self.relevant_from)

    def _models(self) -> dict[str, Any]:
        from popbias.recommenders import create, resolve

        return {name: create(one, self.seed) for name, one in resolve(self.recommenders).items()}


class AuthorsSettings(Checked):
    """The one parameter of the chapter that checks the printed tables against the authors' runs."""

    tolerance: Share = parameter(
        ROUNDING,
        "How far a printed cell may lie from the runs, and still count as the same.",
        "a number from 0 to 1",
    )


class WalkthroughSettings(CalibrationSettings):
    """The experiment for one user, with one recommender and one λ."""

    INPUTS: ClassVar[tuple[str, ...]] = ("dataset", "columns", "genres")

    user: Text = parameter(None, "The id of the user to follow. Unset: the first.")
    recommender: Annotated[Any, AfterValidator(fields.recommender)] = parameter(
        "SVD++", "SVD++, NMF, ItemKNN, SlopeOne, EASE, surprise.NAME, or your own as module:name."
    )
    tradeoff: Share = parameter(
        0.5, "λ, from 0 (score alone) to 1 (calibration alone).", "a number from 0 to 1"
    )

    @model_validator(mode="after")
    def _narrow_the_grid(self) -> Self:
        vars(self).update(recommenders=(self.recommender,), tradeoffs=(self.tradeoff,))
        return self

    def check_data(self, dataset: "Dataset", test: "Dataset | None" = None) -> None:
        super().check_data(dataset)
        users = dataset.ratings["user"].drop_duplicates()
        if self.user is not None and not (users == self.user).any():
            raise PopbiasError(
                f"user {self.user!r} has no ratings in {dataset.title}. Its users include "
                f"{', '.join(map(repr, users[:5]))}."
            )
