"""What all settings share: errors that give the range, presets, and the checks against data."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from popbias.compute import plugins
from popbias.errors import PopbiasError, unknown
from popbias.settings.fields import Finite, Number, Typed, from_text, parameter

if TYPE_CHECKING:
    from popbias.data import Dataset


class Checked(BaseModel):
    """Frozen parameters that reject unknown names. `INPUTS` are the files that go with them."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    INPUTS: ClassVar[tuple[str, ...]] = ()
    # The tables that `export` writes.
    EXPORTS: ClassVar[tuple[str, ...]] = ()
    # Whether items with no genre are dropped first, as Souza and Manzato do.
    GENRES_ONLY: ClassVar = False
    # Fields that the paper fixes: with another value, a run is no reproduction.
    PAPER_FIELDS: ClassVar[tuple[str, ...]] = ()
    METHOD_FIELDS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise self._explain(error, values) from None

    @classmethod
    def _explain(cls, error: ValidationError, values: dict[str, Any]) -> PopbiasError:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), PopbiasError):
            return cause
        name = str(first["loc"][0])
        if name not in cls.model_fields:
            return unknown("setting", name, cls.model_fields)
        allowed = cls.model_fields[name].description
        if allowed is None:
            return PopbiasError(f"{name} cannot be {values[name]!r}. {first['msg']}.")
        return PopbiasError(f"{name} must be {allowed}, not {values[name]!r}.")

    @classmethod
    def parameter_names(cls) -> list[str]:
        """What a chapter with these settings takes from its parameters cell."""
        return [*cls.INPUTS, *cls.model_fields]

    @classmethod
    def from_parameters(cls, own_data: bool = False, **parameters: Any) -> Self:
        """Settings from a chapter's parameters."""
        return cls(**parameters)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**(dict(self) | changes))

    def only(self, *fields: str) -> SimpleNamespace:
        """Just these fields: the cache key of a step, which fails if it reads any other."""
        return SimpleNamespace(**{field: getattr(self, field) for field in fields})

    def changes(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        defaults = self._defaults()
        return {name: value for name, value in self if value != getattr(defaults, name)}

    def departures(self) -> list[str]:
        """The fields that make a run no reproduction of the paper."""
        return [name for name in self.PAPER_FIELDS if name in self.changes()]

    def _defaults(self) -> Self:
        return type(self)()

    def record(self) -> dict[str, Any]:
        """Every field as plain data, with a user's methods by name."""
        return {name: _plain(value) for name, value in self}

    def own_methods(self) -> list[Any]:
        """The methods that the user supplied, as objects or as `module:name`."""
        values = (getattr(self, field) for field in self.METHOD_FIELDS)
        given = (each for value in values for each in (value if type(value) is tuple else [value]))
        return [method for method in given if method is not None and plugins.is_own(method)]

    def cache_key(self) -> Any:
        # A user's method is no plain data, even when it is named by text.
        return object() if self.own_methods() else (type(self).__name__, dict(self))

    def check_methods(self) -> None:
        """Import the user's methods, and refuse those that cannot be called as they will be."""

    def check_data(self, dataset: "Dataset", test: "Dataset | None" = None) -> None:
        """Refuse data that these settings do not fit."""


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    return value if value is None or isinstance(value, int | float) else plugins.describe(value)


class SeedSettings(Checked):
    """The one parameter of a lab."""

    seed: Annotated[int, Number] = parameter(
        0,
        "Decides the splits, the models' starting points and the order of ties.",
        "a whole number from 0 to 4294967295",
        ge=0,
        lt=2**32,
    )


class CountSettings(Checked):
    """The parameters of the chapters that only count a data set."""

    INPUTS: ClassVar[tuple[str, ...]] = ("dataset", "columns", "groups")

    scale: Annotated[tuple[Finite, Finite] | None, Typed] = parameter(
        None, "The rating scale, as [low, high]. Unset: the data's own.", "[low, high], two numbers"
    )

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if self.scale and self.scale[0] >= self.scale[1]:
            raise PopbiasError(f"scale must be [low, high] with low below high, not {self.scale}.")
        return self


class StudySettings(CountSettings, SeedSettings):
    """What both experiments take. A study that makes their choices itself takes no more."""

    INPUTS: ClassVar[tuple[str, ...]] = ("dataset", "columns", "genres")

    def check_data(self, dataset: "Dataset", test: "Dataset | None" = None) -> None:
        from popbias.data.scale import Scale

        Scale.of(dataset, self.scale)


class ExperimentSettings(StudySettings):
    """Settings whose open choices are filled by a preset; any of them can be overridden."""

    PRESETS: ClassVar[dict[str, dict[str, Any]]]
    CHOICES_MEANING: ClassVar = "Single choices that override the protocol's, as {name: value}."

    protocol: Literal["stated", "reported", "standard"] = parameter(
        "standard",
        "stated, reported or standard. Unset: reported, or standard with your own data or method.",
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        declared: Any = {name: field.json_schema_extra for name, field in cls.model_fields.items()}
        cls.PRESETS = {
            protocol: {name: values[protocol] for name, values in declared.items() if values}
            for protocol in ("stated", "reported", "standard")
        }

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return cls.PRESETS.get(str(values.get("protocol")), {}) | values

    @classmethod
    def parameter_names(cls) -> list[str]:
        choices = cls.PRESETS["standard"]
        return [*(name for name in super().parameter_names() if name not in choices), "choices"]

    @classmethod
    def from_parameters(cls, own_data: bool = False, **parameters: Any) -> Self:
        """Settings from a chapter's parameters, where `choices` overrides the preset's fields.

        An unset protocol is `reported`, or `standard` with a user's own data or method.
        """
        choices = _choices(parameters.pop("choices", None), cls.PRESETS["standard"])
        protocol = parameters.pop("protocol", None)
        if protocol in (None, "None", "null", ""):
            own = own_data or cls(**parameters).own_methods()
            protocol = "standard" if own else "reported"
        return cls(protocol=protocol, **parameters | choices)

    def _defaults(self) -> Self:
        return type(self)(protocol=self.protocol)


def _choices(given: Any, known: dict[str, Any]) -> dict[str, Any]:
    try:
        choices = from_text(given) or {}
    except ValueError:
        choices = None
    if not isinstance(choices, dict):
        raise PopbiasError(f"choices must look like {{name: value}}, not {given!r}.")
    for name in choices.keys() - known.keys():
        raise unknown("choice", str(name), known)
    return choices
