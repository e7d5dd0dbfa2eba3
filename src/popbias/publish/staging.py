"""The files that Jupyter Book renders: the book's sources, with executed chapters laid out."""

import json
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat
import yaml

from popbias.errors import PopbiasError
from popbias.publish.chapters import Chapter, tags
from popbias.publish.execute import Execution, read_notebook
from popbias.publish.files import BOOK_PARTS, read_files
from popbias.publish.layout import lay_out
from popbias.publish.markup import with_book_links
from popbias.publish.outputs import outputs_html

# On a line of its own in a prose page, this places the outputs of the cell tagged `export-NAME`.
EXPORT = re.compile(r"^<!-- *(export-[\w-]+) *--> *\r?$", re.MULTILINE)


def stage(
    root: Path, executions: Mapping[Chapter, Execution], repository: Mapping[str, str], draft: bool
) -> dict[str, bytes]:
    files = read_files(root, *BOOK_PARTS)
    files["_config.yml"] = _configure(files["_config.yml"], repository)
    exports = {
        tag: (_source_name(chapter), outputs_html(cell, execution.notebook))
        for chapter, execution in executions.items()
        for cell in execution.notebook.cells
        for tag in tags(cell)
        if tag.startswith("export-")
    }
    for name in files:
        if name.endswith(".md"):
            # Bytes that are not UTF-8 pass through, for Sphinx to report with their line.
            text = _place_exports(
                name, files[name].decode(errors="surrogateescape"), exports, draft
            )
            files[name] = text.encode(errors="surrogateescape")
    for chapter, execution in executions.items():
        files[_source_name(chapter)] = _page(chapter, execution)
    return files


def downloads(executions: Mapping[Chapter, Execution]) -> dict[str, bytes]:
    """Each chapter's source notebook and table, by their addresses in the site."""
    files = {}
    for chapter, execution in executions.items():
        files[f"_static/notebooks/{chapter.name}.ipynb"] = chapter.path.read_bytes()
        if result := execution.result:
            files[f"_static/results/{chapter.name}.csv"] = result["csv"].encode()
    return files


def result_scripts(executions: Mapping[Chapter, Execution]) -> dict[str, bytes]:
    """Each table again as a script: a page opened from disk may load those, but not fetch a CSV."""
    return {
        f"_static/results/{chapter.name}.csv.js": (
            f"(window.popbiasResults ??= {{}})[{json.dumps(chapter.name)}] = "
            f"{json.dumps(execution.result['csv'])};\n"
        ).encode()
        for chapter, execution in executions.items()
        if execution.result
    }


def _source_name(chapter: Chapter) -> str:
    return f"notebooks/{chapter.name}.ipynb"


def _page(chapter: Chapter, execution: Execution) -> bytes:
    links = "".join(
        f'<a download href="../../{quote(name)}">{"Table" if ".csv" in name else "Notebook"} '
        f"({Path(name).suffix})</a>"
        for name in downloads({chapter: execution})
    )
    top = f'<p class="pb-downloads"><span>Download</span>{links}</p>'
    notebook = execution.notebook
    if execution.failure:
        top += (
            '<div class="pb-note pb-part">This notebook is shown without its outputs, because it '
            f"could not be executed here. {escape(execution.failure.message)}</div>"
        )
        notebook = read_notebook(chapter.path)

    page = nbformat.v4.new_notebook(metadata={"kernelspec": execution.notebook.metadata.kernelspec})
    name = _source_name(chapter)
    for number, (kind, text) in enumerate(lay_out(chapter, notebook, top)):
        source = text if kind == "markdown" else _raw(with_book_links(text, name, name))
        cell = nbformat.v4.new_markdown_cell(source)
        # Random ids would make every page look changed.
        cell.id = f"cell-{number}"
        page.cells.append(cell)
    return nbformat.writes(page).encode()


def _place_exports(name: str, text: str, exports: dict[str, tuple[str, str]], draft: bool) -> str:
    def place(marker: re.Match[str]) -> str:
        if marker[1] not in exports:
            if draft:
                return marker[0]
            raise PopbiasError(f"{name} places {marker[1]}, but no chapter has a cell so tagged.")
        source, html = exports[marker[1]]
        return _raw(with_book_links(html, source, name))

    return EXPORT.sub(place, text)


def _raw(html: str) -> str:
    """MyST for HTML that must pass through untouched, in a fence that no output can close."""
    fence = "~~~" + max(re.findall("~+", html), key=len, default="")
    return f"{fence}{{raw}} html\n{html}\n{fence}"


def _configure(text: bytes, repository: Mapping[str, str]) -> bytes:
    """Switch on the repository and Binder buttons if, and only if, there is an address."""
    try:
        config = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise PopbiasError(f"_config.yml is not valid YAML: {error}") from error
    config["repository"] = {**config.get("repository", {}), **repository}
    if config["repository"].get("url"):
        config.setdefault("html", {}).setdefault("use_repository_button", True)
    else:
        config.pop("launch_buttons", None)
    return yaml.safe_dump(config, sort_keys=False).encode()
