"""The settings of the two comparisons of remedies at equal accuracy."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator

from popbias.compute import plugins
from popbias.errors import PopbiasError
from popbias.settings import fields
from popbias.settings.base import CountSettings, SeedSettings
from popbias.settings.calibration import ALL_CALIBRATIONS, CalibrationSettings
from popbias.settings.fields import Ascending, Count, Listed, Share, each, parameter
from popbias.settings.groups import ALL_AGGREGATIONS, GroupSettings
from popbias.settings.rerankers import arguments_of

if TYPE_CHECKING:
    from popbias.data import Dataset

PLAIN = "No remedy"
_TAKEN = (*ALL_CALIBRATIONS, PLAIN, "ERP-Mul", "ERP-Aug", "GFAR", "Spread")
LONGEST_LIST = 50


class RemedySettings(CountSettings, SeedSettings):
    """The comparison of remedies for single users."""

    INPUTS: ClassVar[tuple[str, ...]] = ("dataset", "columns", "genres", "test", "scores")
    GENRES_ONLY: ClassVar = True
    METHOD_FIELDS: ClassVar[tuple[str, ...]] = ("recommender", "add")

    recommender: Annotated[Any, AfterValidator(fields.recommender)] = parameter(
        "EASE",
        "The recommender that every remedy works on: a name, module:name, or one with arguments, "
        "as {EASE: {regularization: 100}}. A file of scores takes its place.",
    )
    add: Annotated[tuple[Any, ...], Listed, each(fields.method("method of your own", ()))] = (
        parameter(
            (), "Your own methods to compare with the rest, as module:name.", "a list of methods"
        )
    )
    accuracy: Share = parameter(
        0.95,
        "The share of the plain lists' nDCG that each remedy must keep.",
        "a number from 0 to 1",
    )
    split: Literal["random", "time"] = parameter(
        "random", "Hold out ratings at random, or by time: each user's latest 30%."
    )
    repeats: Count = parameter(
        5,
        "The number of random splits. A split by time, or your own test file, is used once.",
        "a whole number from 1 to 100",
        le=100,
    )
    top_n: Count = parameter(
        10, "The length of a list.", f"a whole number from 1 to {LONGEST_LIST}", le=LONGEST_LIST
    )

    @property
    def for_users(self) -> CalibrationSettings:
        """The calibration experiment's settings under the protocol `standard`."""
        shared = {name: getattr(self, name) for name in ("seed", "scale", "top_n")}
        return CalibrationSettings(recommenders=(self.recommender,), **shared)

    def added(self) -> dict[str, Any]:
        """The user's own methods by label."""
        return plugins.resolve(self.add, dict.fromkeys(_TAKEN))

    def check_methods(self) -> None:
        self.for_users.check_methods()
        for method in self.added().values():
            if not hasattr(method, "lists"):
                arguments_of(method)

    def check_data(self, dataset: "Dataset", test: "Dataset | None" = None) -> None:
        if test is not None and self.split == "time":
            raise PopbiasError("Give test, your own split, or split: time, but not both.")
        self.for_users.check_data(dataset, test)


class GroupRemedySettings(RemedySettings):
    """The comparison of remedies for groups."""

    INPUTS: ClassVar[tuple[str, ...]] = ("dataset", "columns", "genres", "groups")
    GENRES_ONLY: ClassVar = False
    METHOD_FIELDS: ClassVar = ("recommender", "add", "aggregation")

    top_n: Count = parameter(
        5, "The length of a list.", f"a whole number from 1 to {LONGEST_LIST}", le=LONGEST_LIST
    )
    group_sizes: Annotated[tuple[Count, ...], Listed, Ascending] = parameter(
        (),
        "The mean sizes to cluster users into. Unset: [10], or real groups if any.",
        "whole numbers from 1 to the number of users",
    )
    aggregation: Annotated[Any, AfterValidator(fields.method("aggregation", ALL_AGGREGATIONS))] = (
        parameter(
            "Avg", "How members' scores are combined before a remedy: a name, or module:name."
        )
    )

    @property
    def for_groups(self) -> GroupSettings:
        """The groups experiment's settings under the protocol `standard`."""
        shared = ("seed", "scale", "top_n", "group_sizes", "recommender")
        return GroupSettings(aggregations=(self.aggregation,), **vars(self.only(*shared)))

    def check_methods(self) -> None:
        self.for_groups.check_methods()
        for method in self.added().values():
            if not hasattr(method, "lists") and not is_aggregation(method):
                arguments_of(method)

    def check_data(self, dataset: "Dataset", test: "Dataset | None" = None) -> None:
        self.for_groups.check_data(dataset)


def is_aggregation(method: Any) -> bool:
    """Whether a user's function takes the members' scores, and not a group's."""
    if hasattr(method, "lists"):
        return False
    required = set(plugins.required_arguments(method)) - {"threshold", "top_n"}
    return len(required) == 1 and required != {"scores"}
