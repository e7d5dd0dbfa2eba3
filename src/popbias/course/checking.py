"""Try a student's function on small inputs, and say what is wrong with it."""

import math
from copy import deepcopy
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from popbias.course.tasks import TASKS, Case
from popbias.report import joined, note

_passed: set[str] = set()


def check(task: str, function: Any) -> None:
    """Show whether `function` solves the task and, if not, why. It never raises."""
    if fault := find_fault(task, function):
        _passed.discard(task)
        note(f"{task}: not yet.", fault, kind="bad")
    else:
        _passed.add(task)
        note(f"{task}: correct.", "It gives the right answer on every example.", kind="good")


def ready(*tasks: str) -> bool:
    """Whether these tasks passed their latest checks. If not, a note says which are waiting."""
    if waiting := [task for task in tasks if task not in _passed]:
        note("Waiting.", f"Pass the check of {joined(waiting)}, then run this cell again.")
    return not waiting


def find_fault(task: str, function: Any) -> str | None:
    """What goes wrong on the first example that fails, or None if none does."""
    if task not in TASKS:
        return f"There is no such task. The tasks are {joined(TASKS)}."
    if not callable(function):
        return "The check needs the function itself: its name, with no brackets after it."
    return next(filter(None, (_fault_on(case, function) for case in TASKS[task])), None)


def _fault_on(case: Case, function: Any) -> str | None:
    given = "Given " + "; ".join(f"{name} = {_text(value)}" for name, value in case.inputs.items())
    inputs = deepcopy(list(case.inputs.values()))
    try:
        with np.errstate(all="ignore"):
            result = function(*inputs)
        actual = _plain(result, case.expected)
        example = f"{given}, the answer is {_text(case.expected)}, but yours is {_text(actual)}."
        if _same(actual, case.expected):
            if _text(inputs) == _text(list(case.inputs.values())):
                return None
            return "The answer is right, but your function changes its input. Work on a copy."
        for wrong, hint in case.mistakes:
            if _same(actual, wrong):
                return f"{hint} {example}"
    except (Exception, SystemExit) as error:
        return f"{given}, your function stops with {type(error).__name__}: {error}. {case.hint}"
    if result is None:
        return f"It returns None: write the function, and end it with return. {case.hint}"
    if _kind(actual) != _kind(case.expected):
        return f"It must return {_kind(case.expected)}, not {type(result).__name__}. {example}"
    return f"{case.hint} {example}"


def _plain(value: Any, expected: Any) -> Any:
    """A result as a number, a list or a dictionary, which is how the examples are written."""
    if isinstance(value, pd.Series) and not isinstance(expected, list):
        return value.to_dict()
    if isinstance(value, pd.Series | pd.Index | np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _kind(value: Any) -> str | None:
    kinds = {Real: "one number", dict: "a Series with labels", list: "a list"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), None)


def _same(actual: Any, expected: Any) -> bool:
    """Equal to about four figures. In a Series, NaN and a missing label both mean left out."""
    if _kind(actual) != _kind(expected):
        return False
    if isinstance(expected, dict):
        present = {label: value for label, value in actual.items() if not _same(value, math.nan)}
        return present.keys() == expected.keys() and all(
            _same(present[label], value) for label, value in expected.items()
        )
    if isinstance(expected, Real):
        return bool(np.isclose(float(actual), float(expected), rtol=5e-4, equal_nan=True))
    return actual == expected


def _text(value: Any) -> str:
    """A value on one line. A table is shown row by row."""
    if isinstance(value, pd.DataFrame):
        if isinstance(value.index, pd.RangeIndex):
            rows = [f"({', '.join(map(_text, row))})" for row in value.head(12).to_numpy()]
            return f"the ({', '.join(map(str, value.columns))}) rows {', '.join(rows)}"
        return _text(dict(value.iterrows()))
    if isinstance(value, pd.Series | dict):
        pairs = [f"{label}: {_text(each)}" for label, each in value.items()]
        return f"{{{_first(pairs)}}}"
    if isinstance(value, list):
        return f"[{_first([_text(each) for each in value])}]"
    if isinstance(value, Real):
        return f"{float(value):.4g}".replace("nan", "NaN")
    return str(value)[:200]


def _first(parts: list[str]) -> str:
    return ", ".join(parts[:12]) + ", …" * (len(parts) > 12)
