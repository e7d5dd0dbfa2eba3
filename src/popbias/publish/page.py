"""One chapter as a single HTML file that needs nothing else, made by nbconvert."""

import base64
import re
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import pass_context
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

from popbias.paths import bundled_book
from popbias.publish.chapters import Chapter
from popbias.publish.reading import CHAPTER_LINK, for_reading, passages

BOXES = {
    "": ("", ""),
    "exercise": ('<div class="pb-exercise">', "</div>"),
    "solution": ('<details class="pb-more"><summary>Solution</summary>', "</details>"),
}


class _Prose(IPythonRenderer):
    """Marks mathematics as Sphinx does, for popbias.js. Links into the book become plain text."""

    def inline_math(self, body: str) -> str:
        return rf'<span class="math">\({escape(body)}\)</span>'

    def block_math(self, body: str) -> str:
        return rf'<span class="math">\[{escape(body)}\]</span>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url, title) if re.match(r"[\w+.-]+:|#", url) else text


@pass_context
def _markdown(context: Any, source: str) -> Any:
    renderer = _Prose(
        escape=False,
        embed_images=True,
        anchor_link_text=" ",
        path=context["resources"]["metadata"]["path"],
        attachments=context["cell"].get("attachments"),
    )
    return MarkdownWithMath(renderer=renderer).render(source)


@cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(
        template_name="classic",
        raw_template=Path(__file__).with_suffix(".html.j2").read_text(encoding="utf-8"),
        filters={"markdown2html": _markdown},
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )


def page_html(chapter: Chapter, executed: NotebookNode) -> str:
    notebook = for_reading(chapter, executed)
    boxed = []
    for kind, cells in passages(notebook):
        start, end = BOXES[kind]
        boxed += [new_raw_cell(start), *cells, new_raw_cell(end)]
    notebook.cells = boxed
    has_math = any("$" in cell.source for cell in boxed if cell.cell_type == "markdown")
    resources = {
        "metadata": {"path": str(chapter.path.parent)},
        "title": notebook.metadata.get("title", chapter.title),
        **_assets(has_math),
    }
    return CHAPTER_LINK.sub(r"\2", _exporter().from_notebook_node(notebook, resources)[0])


def _assets(has_math: bool) -> dict[str, str]:
    static = bundled_book() / "book" / "_static"

    def read(name: str) -> str:
        return (static / name).read_text(encoding="utf-8")

    def embed(font: re.Match[str]) -> str:
        content = base64.b64encode((static / "katex" / font[1]).read_bytes()).decode()
        return f"src:url(data:font/woff2;base64,{content})"

    style, script = read("popbias.css"), read("popbias.js")
    if has_math:
        script = read("katex/katex.min.js") + "\n" + script
        style += re.sub(
            r"src:url\((fonts/[^)]+\.woff2)\)[^;}]*", embed, read("katex/katex.min.css")
        )
    return {"style": style, "script": script}
