"""Execute one chapter with papermill."""

import ast
import base64
import logging
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from popbias.errors import PopbiasError
from popbias.publish.chapters import HEADING, Chapter, tags
from popbias.publish.failures import KERNEL_DIED, Failure, find_failure

# A progress bar redraws its line after a carriage return, and climbs to it with an escape code.
BAR = re.compile(r"\r([^\r\n\x1b]*)|\x1b\[A")
# What Markdown would read as markup. An underscore inside a word is harmless.
MARKDOWN = re.compile(r"[\\`*\[\]<>&$~#{}^\r\n]|(?<![^\W_])_|_(?![^\W_])")
PDF = "application/pdf"
# For the figures that a cell leaves to the notebook to show.
INLINE_PDF = (
    "--InlineBackend.figure_formats=png",
    "--InlineBackend.figure_formats=pdf",
    "--InlineBackend.rc={'pdf.fonttype': 42}",
)

# We report failures ourselves.
logging.getLogger("papermill").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Execution:
    """A notebook as far as it ran, and what stopped it, if anything did."""

    notebook: NotebookNode
    failure: Failure | None = None
    pdfs: tuple[bytes, ...] = ()

    @property
    def offered(self) -> list[dict[str, Any]]:
        """The `name`, `csv` and `provenance` of each table that the chapter handed over."""
        about = (output.get("metadata", {}) for output in _outputs(self.notebook))
        return [each["popbias"] for each in about if "popbias" in each]

    @property
    def result(self) -> dict[str, Any] | None:
        """The chapter's own table is the last that it offers. A lab has none."""
        return next(reversed(self.offered), None)

    def to_bytes(self) -> bytes:
        return (nbformat.writes(self.notebook) + "\n").encode()


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_bytes(), as_version=4)


def execute(
    chapter: Chapter,
    values: Mapping[str, Any],
    folder: Path,
    environment: Mapping[str, str],
    *,
    with_pdfs: bool = False,
    once_started: Callable[[], object] = lambda: None,
) -> Execution:
    """Run the chapter in `folder`, with these parameters and extra environment variables."""
    # Slow to import, and a build that is up to date needs none of them.
    import papermill
    from nbclient.exceptions import DeadKernelError

    from popbias.publish.kernel import kernel_manager

    source = _with_parameters(read_notebook(chapter.path), values)
    environment = {**environment, "POPBIAS_PDF": "1" if with_pdfs else ""}
    started, failure, progress = [], None, _Progress(chapter.name, len(source.cells))

    def on_start(notebook: NotebookNode) -> None:
        # papermill works on a copy, and does not return it after a failure.
        started.append(notebook)
        once_started()

    with (
        tempfile.TemporaryDirectory(prefix="pb", ignore_cleanup_errors=True) as private,
        progress.bar,
        suppress(papermill.PapermillExecutionError),
    ):
        try:
            papermill.execute_notebook(
                source,
                None,
                progress_bar=False,
                stderr_file=progress,
                kernel_manager_class=kernel_manager(Path(private), environment),
                extra_arguments=[*INLINE_PDF] if with_pdfs else [],
                resources={"metadata": {"path": str(folder)}},
                on_notebook_start=on_start,
                on_cell_start=lambda **_: progress.update(),
                record_timing=False,
            )
        except DeadKernelError:
            failure = KERNEL_DIED
    (notebook,) = started
    notebook.metadata.papermill = source.metadata.papermill
    notebook.cells = [c for c in notebook.cells if "papermill-error-cell-tag" not in tags(c)]
    for warning in _remove_bars(notebook):
        tqdm.write(f"{chapter.name}: {warning}", file=sys.stderr)
    figures = [output.data for output in _outputs(notebook) if PDF in output.get("data", {})]
    pdfs = tuple(base64.b64decode(data.pop(PDF)) for data in figures if with_pdfs)
    execution = Execution(notebook, failure or find_failure(notebook), pdfs)
    if execution.result and execution.result["provenance"].get("title"):
        _name_the_data(notebook, execution.result["provenance"])
    return execution


def _outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def _name_the_data(notebook: NotebookNode, provenance: Mapping[str, Any]) -> None:
    """Put the data that was used in the heading, in place of the chapter's usual data."""
    name, usual = provenance["title"], provenance.get("usual_title")

    def titled(heading: str, data: str) -> str:
        return heading.replace(usual, data) if usual and usual in heading else f"{heading} ({data})"

    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (heading := HEADING.search(cell.source)):
            as_text = MARKDOWN.sub(lambda sign: f"&#{ord(sign[0])};", name)
            before, after = cell.source[: heading.start(1)], cell.source[heading.end(1) :]
            cell.source = before + titled(heading[1], as_text) + after
            notebook.metadata.title = titled(heading[1], name)
            return


def _with_parameters(notebook: NotebookNode, values: Mapping[str, Any]) -> NotebookNode:
    """Inject values where papermill would, but as exact Python literals."""
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in tags(cell)]
    notebook.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    notebook.metadata.papermill = {"parameters": dict(values)}
    for name, value in values.items():
        try:
            ast.literal_eval(repr(value))
        except (SyntaxError, ValueError):
            raise PopbiasError(
                f"{name} cannot be {value}: give text, a finite number, or a list of those."
            ) from None
    if values:
        lines = [f"{name} = {value!r}" for name, value in values.items()]
        source = "\n".join(["# Set for this run", *lines])
        cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["injected-parameters"]})
        if notebook.nbformat_minor < 5:
            del cell["id"]
        place = next(i for i, other in enumerate(notebook.cells) if "parameters" in tags(other))
        notebook.cells.insert(place + 1, cell)
    return notebook


class _Progress:
    """One line in a terminal: the cells done, then whatever bar the kernel is drawing."""

    def __init__(self, name: str, cells: int) -> None:
        layout = "{desc}: cell {n}/{total} [{elapsed}]{postfix}"
        self.bar = tqdm(desc=name, total=cells, bar_format=layout, leave=False, disable=None)

    def update(self) -> None:
        self.bar.set_postfix_str("", refresh=False)
        self.bar.update()

    def write(self, stderr: str) -> None:
        if drawn := [line for line in BAR.findall(stderr) if line.strip()]:
            # Keep its counts and times: the strip of blocks would not fit.
            self.bar.set_postfix_str(re.sub(r"\|.*\|", "", drawn[-1]).strip(), refresh=False)

    def flush(self) -> None:
        self.bar.refresh()


def _remove_bars(notebook: NotebookNode) -> list[str]:
    """Take progress bars out of the notebook, and return whatever else went to stderr."""
    warnings = []
    for cell in notebook.cells:
        stderr = [output for output in cell.get("outputs", []) if output.get("name") == "stderr"]
        if stderr:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            if rest := BAR.sub("", "".join(output.text for output in stderr)).strip():
                cell.outputs.append(nbformat.v4.new_output("stream", name="stderr", text=rest))
                warnings.append(rest)
    return warnings
