"""The data of a comparison of remedies: which data sets, and their validation and test parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from popbias.data import splits
from popbias.data.splits import Parts
from popbias.errors import PopbiasError
from popbias.runs import Run, make_run
from popbias.runs.preparation import Prepared
from popbias.settings.parameters import Request
from popbias.settings.remedies import RemedySettings

# Validation learns from most of the training part, so that its weights suit the final model.
VALIDATION_FIT = 0.85


def remedy_runs(
    study: str, usual: Sequence[str], request: Request[Any], compare: Callable[..., Any]
) -> list[Run]:
    """A run of `compare` on each of the `usual` data sets, or on the one that the user named."""
    inputs = request.inputs
    if not inputs.dataset and (given := inputs.changes()):
        raise PopbiasError(f"{min(given)} describes one data set: give dataset too.")
    names = [name for name in usual if inputs.dataset in (None, name)] or usual[:1]
    runs = (
        make_run(f"{study}-{name}", name, request, lambda data: compare(data, request.settings))
        for name in names
    )
    # These studies are our own, so here no data set stands in for a paper's.
    return [replace(run, on_stand_in=False) for run in runs]


def split_into_parts(data: Prepared, settings: RemedySettings, repeat: int) -> tuple[Parts, Parts]:
    """The parts for validation, which lie within the training ratings, and those for the test.

    Scores from elsewhere cannot be fitted again, so their test ratings are halved instead.
    """
    ratings = data.dataset.ratings
    if data.scores and data.test:
        halves = splits.hold_out(data.test.ratings, settings.seed, "validation", repeat, share=0.5)
        return (ratings, halves[0]), (ratings, halves[1])
    if settings.split == "time":
        train, test = splits.by_time(ratings, data.times, settings.seed)
        return splits.by_time(train, data.times, settings.seed, VALIDATION_FIT), (train, test)
    if data.test:
        train, test = ratings, data.test.ratings
    else:
        train, test = splits.hold_out(ratings, settings.seed, "split", repeat)
    validation = splits.hold_out(train, settings.seed, "validation", repeat, VALIDATION_FIT)
    return validation, (train, test)
