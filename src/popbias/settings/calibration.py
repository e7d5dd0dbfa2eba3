"""The settings of Souza and Manzato's experiment."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from popbias.errors import PopbiasError
from popbias.settings.base import (
    Ascending,
    Count,
    ExperimentSettings,
    Finite,
    Listed,
    Share,
    Typed,
    methods,
)

RECOMMENDER_NAMES = ("ItemKNN", "NMF", "SlopeOne", "SVD++")
BASELINE_NAMES = ("EASE", "MostPopular", "Random")
CALIBRATION_NAMES = ("CP", "Genres", "Personalized", "Popularity")

_CHOICES: dict[str, tuple[Any, Any, Any]] = {
    # choice: (stated, reported, standard)
    "head_users_get": ("Popularity", "Genres", "Popularity"),
    "genre_mean_over": ("all items", "own items", "all items"),
    "position_weight": ("rank", "rank", "logarithmic"),
    "clip_scores": (True, True, False),
    "cp_measure": ("divergence", "distance", "divergence"),
    "mrmc_prefixes": ("all", "all but last", "all"),
    "map_definition": ("average precision", "mean precision", "average precision"),
    "knn_similarity": ("pearson", "pearson_baseline", "pearson_baseline"),
    "tie_order": ("shared", "shared", "shared"),
}


class CalibrationSettings(ExperimentSettings):
    """Everything that decides the calibration experiment. The page on protocols explains it."""

    PRESETS: ClassVar = ExperimentSettings.presets(_CHOICES)
    METHOD_FIELDS: ClassVar = ("recommenders", "calibrations")
    PAPER_FIELDS: ClassVar = ("scale", "top_n", "candidates", "relevant_from", "tradeoffs")

    recommenders: Annotated[
        tuple[Any, ...],
        Listed,
        methods("recommender", RECOMMENDER_NAMES + BASELINE_NAMES, prefix="surprise."),
    ] = Field(default=RECOMMENDER_NAMES, description="a list of recommenders")
    calibrations: Annotated[
        tuple[Any, ...], Listed, methods("calibration", (*CALIBRATION_NAMES, "Joint"))
    ] = Field(default=CALIBRATION_NAMES, min_length=1, description="one or more calibrations")
    tradeoffs: Annotated[tuple[Share, ...], Listed, Ascending] = Field(
        default=tuple(step / 10 for step in range(11)),
        min_length=1,
        max_length=201,
        description="1 to 201 numbers, each from 0 to 1",
    )
    repeats: Count = Field(default=3, le=100, description="a whole number from 1 to 100")
    top_n: Count = Field(default=10, le=1000, description="a whole number from 1 to 1000")
    candidates: Count = Field(default=100, le=5000, description="a whole number from 1 to 5000")
    relevant_from: Annotated[Finite | None, Typed] = Field(
        default=None, description="a rating, or null"
    )

    head_users_get: Literal["Popularity", "Genres"] = "Popularity"
    genre_mean_over: Literal["all items", "own items"] = "all items"
    position_weight: Literal["rank", "logarithmic"] = "logarithmic"
    clip_scores: Annotated[bool, Typed] = False
    cp_measure: Literal["divergence", "distance"] = "divergence"
    mrmc_prefixes: Literal["all", "all but last"] = "all"
    map_definition: Literal["average precision", "mean precision"] = "average precision"
    knn_similarity: Literal["pearson", "pearson_baseline"] = "pearson_baseline"
    tie_order: Literal["shared", "per user"] = "shared"

    @model_validator(mode="after")
    def _check_list_length(self) -> Self:
        if self.top_n > self.candidates:
            raise PopbiasError(
                f"top_n must be from 1 to candidates ({self.candidates}), not {self.top_n}."
            )
        return self
