"""What `popbias data` prints."""

import textwrap
from pathlib import Path
from typing import Any

import yaml

from popbias import data
from popbias.data.store import at_hand, state
from popbias.errors import PopbiasError, unknown


def answer(source: str | None, **options: str | None) -> str:
    """The named sets' states, where one of them is once fetched, or how a file is read."""
    given = {name: text for name, text in options.items() if text is not None}
    if given and (source is None or source in data.CATALOGUE):
        raise PopbiasError(f"--{next(iter(given))} goes with a file of your own.")
    if source is None:
        return "\n".join(map(_state, data.CATALOGUE))
    if source in data.CATALOGUE:
        return f"{source} is in {data.fetch(source)}\n{_indented(data.CATALOGUE[source].terms)}"
    if source.replace("-", "").isalnum() and not Path(source).exists():
        raise unknown("file or data set", source, data.CATALOGUE)
    return data.describe(source, **{name: _typed(name, text) for name, text in given.items()})


def _state(name: str) -> str:
    text = f"{name}  {data.CATALOGUE[name].title}: {state(name)}"
    if name in data.STAND_INS and not at_hand(name):
        text += f"\n    Without it, the book uses {data.STAND_INS[name]} as a stand-in."
    return text


def _indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 76), "    ")


def _typed(name: str, text: str) -> Any:
    try:
        return text if name == "kind" else yaml.safe_load(text)
    except yaml.YAMLError:
        raise PopbiasError(f"--{name} cannot be read: {text!r}. See popbias data --help.") from None
