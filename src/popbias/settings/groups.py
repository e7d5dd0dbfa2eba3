"""The settings of Yalcin and Bilge's experiment."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from popbias.settings.base import (
    Ascending,
    Count,
    ExperimentSettings,
    Listed,
    Number,
    Share,
    methods,
)

AGGREGATION_NAMES = ("Avg", "AV", "AU", "Mul", "LM", "MP", "AwM", "BC")
PAPER_GROUP_SIZES = (10, 50, 100)
RERANKER_NAMES = ("AdaptedVaR", "ERP-Mul", "ERP-Aug")

_CHOICES: dict[str, tuple[Any, Any, Any]] = {
    # choice: (stated, reported, standard)
    "clustered_rows": ("filled", "predictions", "predictions"),
    "kmeans_start": ("greedy", "plain", "plain"),
    "flat_erp_weight": (1, 0, 1),
    "gain": ("prediction", "prediction", "rating"),
    "ideal_list": ("reordered", "catalogue", "fold"),
}


class GroupSettings(ExperimentSettings):
    """Everything that decides the groups experiment. The page on protocols explains the choices.

    Without `group_sizes`, the data's real groups are used or, if it has none, the paper's sizes.
    """

    PRESETS: ClassVar = ExperimentSettings.presets(_CHOICES)
    METHOD_FIELDS: ClassVar = ("aggregations", "rerankers")
    PAPER_FIELDS: ClassVar = ("scale", "folds", "top_n")

    group_sizes: Annotated[tuple[Count, ...], Listed, Ascending] = Field(
        default=(), description="whole numbers from 1 to the number of users"
    )
    folds: Count = Field(default=5, ge=2, le=100, description="a whole number from 2 to 100")
    top_n: Count = Field(default=5, le=1000, description="a whole number from 1 to 1000")
    alphas: Annotated[tuple[Share, ...], Listed, Ascending] = Field(
        default=(0.25, 0.5, 0.75), min_length=1, description="one or more numbers from 0 to 1"
    )
    aggregations: Annotated[tuple[Any, ...], Listed, methods("aggregation", AGGREGATION_NAMES)] = (
        Field(default=AGGREGATION_NAMES, min_length=1, description="one or more aggregations")
    )
    rerankers: Annotated[
        tuple[Any, ...], Listed, methods("re-ranker", (*RERANKER_NAMES, "VaR"))
    ] = Field(default=RERANKER_NAMES, description="a list of re-rankers")

    clustered_rows: Literal["filled", "predictions"] = "predictions"
    kmeans_start: Literal["greedy", "plain"] = "plain"
    flat_erp_weight: Annotated[Literal[0, 1], Number] = 1
    gain: Literal["prediction", "rating"] = "rating"
    ideal_list: Literal["reordered", "catalogue", "fold"] = "fold"
