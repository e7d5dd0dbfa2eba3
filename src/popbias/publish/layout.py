"""Lay out an executed chapter: its prose as it stands, and everything else as HTML.

The book and the page that `popbias run` writes both start from this, so they look alike.
"""

from collections.abc import Iterator
from html import escape
from typing import Literal, NamedTuple

from nbformat import NotebookNode

from popbias.publish.chapters import Chapter, as_typed, tags
from popbias.publish.markup import PLAIN, python_html
from popbias.publish.outputs import outputs_html

BOXES = {
    None: ("", ""),
    "exercise": ('<div class="pb-exercise">', "</div>"),
    "solution": ('<details class="pb-solution"><summary>Solution</summary>', "</details>"),
}


class Block(NamedTuple):
    kind: Literal["markdown", "html"]
    text: str


def lay_out(chapter: Chapter, notebook: NotebookNode, under_title: str = "") -> list[Block]:
    """The page from top to bottom. `under_title` is HTML to put below the first heading."""
    blocks = [block for block in _boxed(chapter, notebook) if block.text]
    if blocks and blocks[0].kind == "markdown" and blocks[0].text.startswith("# "):
        title, _, rest = blocks.pop(0).text.partition("\n")
    else:
        title, rest = f"# {chapter.title}", ""
    top = [Block("markdown", title), Block("html", under_title), Block("markdown", rest)]
    return [block for block in [*top, *blocks] if block.text.strip()]


def _boxed(chapter: Chapter, notebook: NotebookNode) -> Iterator[Block]:
    """Consecutive cells of one exercise, or of one solution, share a box."""
    current = None
    for cell in notebook.cells:
        box = next((tag for tag in ("solution", "exercise") if tag in tags(cell)), None)
        if box != current or (box == "exercise" and cell.source.startswith("**Exercise")):
            yield Block("html", BOXES[current][1] + BOXES[box][0])
            current = box
        if cell.cell_type == "markdown":
            yield Block("markdown", cell.source.strip())
        elif "parameters" in tags(cell):
            yield Block("html", _parameters(chapter, notebook))
        elif cell.cell_type == "code" and "injected-parameters" not in tags(cell):
            yield Block("html", _code(cell) + outputs_html(cell, notebook))
    yield Block("html", BOXES[current][1])


def _code(cell: NotebookNode) -> str:
    if not cell.source.strip():
        return ""
    html = python_html(cell.source)
    if "hide-input" in tags(cell):
        return f'<details class="pb-code"><summary>Code</summary>{html}</details>'
    return html


def _parameters(chapter: Chapter, notebook: NotebookNode) -> str:
    if not chapter.parameters:
        return ""
    given = notebook.metadata.get("papermill", {}).get("parameters", {})
    rows = []
    for parameter in chapter.parameters:
        value = given.get(parameter.name, parameter.default)
        shown = "<i>unset</i>" if value is None else f"<code>{escape(as_typed(value))}</code>"
        if parameter.name in given:
            shown = f"<mark>{shown}</mark>"
        rows.append(
            f"<dt><code>{parameter.name}</code> = {shown}</dt>"
            f"<dd>{PLAIN.renderInline(parameter.meaning)}</dd>"
        )
    names = f"you set {', '.join(given)}" if given else ", ".join(chapter.defaults)
    return (
        f'<details class="pb-parameters"{" open" if given else ""}>'
        f"<summary><b>Parameters</b> <span>{names}</span></summary>"
        f"<dl>{''.join(rows)}</dl></details>"
    )
