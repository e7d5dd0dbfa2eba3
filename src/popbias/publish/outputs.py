"""A cell's outputs as static HTML."""

import base64
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from nbformat import NotebookNode

from popbias.publish.failures import COLOURS
from popbias.publish.markup import PLAIN

WIDGET = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
WIDGET_NOTE = (
    '<div class="pb-note pb-info">The controls here need a running Python. '
    "Open this notebook in JupyterLab to move them.</div>"
)


def outputs_html(cell: NotebookNode, notebook: NotebookNode) -> str:
    """Everything that the cell displayed, apart from stderr."""
    widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    html = "\n".join(_render(cell.get("outputs", []), widgets))
    return f'<div class="pb-output">\n{html}\n</div>' if html else ""


def _render(outputs: list[Any], widgets: dict[str, Any]) -> Iterator[str]:
    shown = (output for output in outputs if output.get("name") != "stderr")
    for kind, run in groupby(shown, key=lambda output: output["output_type"]):
        if kind == "stream":
            yield _text("".join("".join(output["text"]) for output in run))
        elif kind == "error":
            yield from (_text("\n".join(output["traceback"])) for output in run)
        else:
            yield from (_display(output, widgets) for output in run)


def _display(output: Any, widgets: dict[str, Any]) -> str:
    data = output["data"]
    plain = "".join(data.get("text/plain", ""))
    if WIDGET in data:
        return "\n".join([WIDGET_NOTE, *_snapshot(data[WIDGET]["model_id"], widgets)])
    if "text/html" in data:
        return "".join(data["text/html"])
    if "text/markdown" in data:
        return PLAIN.render("".join(data["text/markdown"]))
    for mime in ("image/svg+xml", "image/png", "image/jpeg"):
        if mime in data:
            image = "".join(data[mime])
            encoded = base64.b64encode(image.encode()).decode() if "svg" in mime else image.strip()
            alt = (
                output.get("metadata", {}).get(mime, {}).get("alt", "The plot that this cell drew")
            )
            return (
                f'<figure class="pb-figure"><img src="data:{mime};base64,{encoded}" '
                f'alt="{escape(alt)}"></figure>'
            )
    return _text(plain) if plain else ""


def _snapshot(model: str, widgets: dict[str, Any]) -> Iterator[str]:
    """What a widget and its children showed when the notebook ended."""
    state = widgets.get(model, {}).get("state", {})
    yield from _render(state.get("outputs", []), widgets)
    for child in state.get("children", []):
        yield from _snapshot(child.removeprefix("IPY_MODEL_"), widgets)


def _text(text: str) -> str:
    return f'<pre class="pb-text">{escape(COLOURS.sub("", text).rstrip())}</pre>'
