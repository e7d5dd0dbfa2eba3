"""Execute one chapter with papermill, in a kernel of this very Python."""

import ast
import atexit
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from tqdm import tqdm

from popbias.errors import PopbiasError
from popbias.publish.chapters import Chapter, tags
from popbias.publish.failures import KERNEL_DIED, Failure, find_failure

# A progress bar redraws its line after a carriage return, and climbs to it with an escape code.
BAR = re.compile(r"\r([^\r\n\x1b]*)|\x1b\[A")
# Most of a short run is imports, and at its default pace the garbage collector slows them down.
# As in ipykernel's own launcher, the user's folder must not shadow a module while it starts.
LAUNCH = (
    "import gc, sys; gc.set_threshold(100_000); sys.path[:] = filter(None, sys.path); "
    "from ipykernel import kernelapp; kernelapp.launch_new_instance()"
)


@dataclass(frozen=True)
class Execution:
    """A notebook as far as it ran, and what stopped it, if anything did."""

    notebook: NotebookNode
    failure: Failure | None = None

    @property
    def result(self) -> dict[str, Any] | None:
        """The `csv` and `provenance` that the chapter handed over. A lab has none."""
        outputs = [output for cell in self.notebook.cells for output in cell.get("outputs", [])]
        results = [output.get("metadata", {}).get("popbias") for output in outputs]
        return next(filter(None, reversed(results)), None)

    def to_bytes(self) -> bytes:
        return (nbformat.writes(self.notebook) + "\n").encode()


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_bytes(), as_version=4)


def execute(
    chapter: Chapter, values: Mapping[str, Any], folder: Path, environment: Mapping[str, str]
) -> Execution:
    """Run the chapter in `folder`, with these parameters and extra environment variables."""
    notebook = _with_parameters(read_notebook(chapter.path), values)
    with (
        tempfile.TemporaryDirectory(prefix="pb", ignore_cleanup_errors=True) as private,
        _Progress(chapter.name, len(notebook.cells)) as progress,
    ):
        manager = NotebookExecutionManager(notebook, progress_bar=False)
        kernel = _ThisPython(**_connection(Path(private)))
        client = PapermillNotebookClient(
            manager,
            km=kernel,
            stderr_file=progress,
            on_cell_start=lambda **_: progress.update(),
            record_timing=False,
        )
        manager.notebook_start()
        # Ctrl-C stops only the main thread, so other threads' kernels are stopped on the way out.
        atexit.register(kernel.kill)
        try:
            client.execute(cwd=str(folder), env=_variables(environment, private), cleanup_kc=True)
            failure = find_failure(notebook)
        except DeadKernelError:
            failure = KERNEL_DIED
        atexit.unregister(kernel.kill)
        manager.notebook_complete()
    for warning in _remove_bars(notebook):
        tqdm.write(f"{chapter.name}: {warning}", file=sys.stderr)
    return Execution(notebook, failure)


def _with_parameters(notebook: NotebookNode, values: Mapping[str, Any]) -> NotebookNode:
    """Inject values where papermill would, but as exact Python literals."""
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in tags(cell)]
    notebook.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    notebook.metadata.papermill = {"parameters": dict(values)}
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    for name, value in values.items():
        try:
            ast.literal_eval(repr(value))
        except (SyntaxError, ValueError):
            raise PopbiasError(
                f"{name} cannot be {value}: give text, a finite number, or a list of those."
            ) from None
    if values:
        source = "\n".join(f"{name} = {value!r}" for name, value in values.items())
        cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["injected-parameters"]})
        if notebook.nbformat_minor < 5:
            del cell["id"]
        place = next(i for i, other in enumerate(notebook.cells) if "parameters" in tags(other))
        notebook.cells.insert(place + 1, cell)
    return notebook


class _ThisPython(AsyncKernelManager):
    """Ignores installed kernelspecs, which may belong to other environments."""

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(
            argv=[sys.executable, "-c", LAUNCH, "-f", "{connection_file}"],
            language="python",
            metadata={"supported_encryption": ["curve"]},
        )

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        """The usual way starts with an interrupt, of which a finished kernel may complain."""
        await self.request_shutdown()
        await self.finish_shutdown(waittime=2, pollinterval=0.02)

    def kill(self) -> None:
        if process := getattr(self.provisioner, "process", None):
            process.kill()


def _connection(private: Path) -> dict[str, str]:
    """Sockets in a private folder, or encrypted TCP where there are none, as on Windows."""
    file = {"connection_file": str(private / "kernel.json")}
    if os.name == "posix" and len(os.fsencode(private / "k-9")) < zmq.IPC_PATH_MAX_LEN:
        return {**file, "transport": "ipc", "ip": str(private / "k")}
    return {**file, "transport_encryption": "auto"}


def _variables(extra: Mapping[str, str], private: str) -> dict[str, str]:
    # The kernel may work in another folder, and should not run the user's IPython start-up files.
    folders = {
        name: str(Path(os.environ[name]).expanduser().resolve())
        for name in ("POPBIAS_DATA", "POPBIAS_CACHE")
        if os.environ.get(name)
    }
    return {**os.environ, **folders, "IPYTHONDIR": private, **extra}


class _Progress:
    """One line in a terminal: the cells done, then whatever bar the kernel is drawing."""

    def __init__(self, name: str, cells: int) -> None:
        layout = "{desc}: cell {n}/{total} [{elapsed}]{postfix}"
        self.bar = tqdm(desc=name, total=cells, bar_format=layout, leave=False, disable=None)

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()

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
