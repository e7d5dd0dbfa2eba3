"""Build the book: execute what has changed, then render it with Jupyter Book."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from popbias.compute.fingerprints import source_digest
from popbias.errors import PopbiasError
from popbias.output.files import LEDGER, require_free, write_outputs
from popbias.paths import book_root
from popbias.publish.chapters import all_chapters
from popbias.publish.executions import Executions, origin
from popbias.publish.failures import COLOURS
from popbias.publish.files import BOOK_PARTS, digest, mirror, read_files
from popbias.publish.staging import downloads, shown_elsewhere, stage

OWNER = "popbias build"
PAGE = re.compile(r"\.(md|ipynb)$")
WORK_FOLDERS = ("executed", "source", "sphinx")
# The same two savings of time as in our own command and kernel.
JUPYTER_BOOK = (
    "import gc, sys; gc.set_threshold(100_000); sys.modules['rfc3987_syntax'] = None; "
    "from jupyter_book.cli.main import main; main()"
)
ORIGINS = {
    "computed": "computed from real data",
    "stand-in": "computed from a stand-in",
    "recorded": "shown from a recorded run",
    "example": "worked on an example",
    "lab": "executed as a lab",
}


@contextmanager
def open_build() -> Iterator[Executions]:
    """Locks `_build`, which is in the book if the user is, and otherwise in the current folder."""
    root, here = book_root(), Path.cwd()
    folder = (root if here.is_relative_to(root) else here) / "_build"
    if not (folder / ".lock").exists() and not (folder / LEDGER).exists():
        require_free(folder, WORK_FOLDERS, OWNER, ledger=folder / LEDGER)
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise PopbiasError(f"Another build is using {folder}. Wait for it to end.") from None
    with lock:
        yield Executions(root, folder)


def build(
    *,
    recompute: bool,
    draft: bool,
    repository: Mapping[str, str],
    environment: Mapping[str, str],
    jobs: int,
) -> None:
    """Replace `_build/html`, unless a chapter fails or a page has a warning."""
    with open_build() as store:
        site, ledger = store.build / "html", store.build / LEDGER
        sources = [name for name in read_files(store.root, *BOOK_PARTS) if PAGE.search(name)]
        expected = ["index.html", *(PAGE.sub(".html", name) for name in sources)]
        require_free(site, expected, OWNER, ledger=ledger)
        chapters = all_chapters(store.root)
        executions = store.update(chapters, recompute, environment, jobs)
        if not draft:
            store.raise_failures(executions)

        print("Rendering the pages.", flush=True)
        files = stage(store.root, executions, repository)
        pages, warnings = _render(files, shown_elsewhere(executions), store.build)
        if warnings and not (draft and "index.html" in pages):
            raise PopbiasError(f"The pages did not render cleanly:\n{warnings}")
        pages |= downloads(executions)
        present = read_files(site)
        changed = {name: page for name, page in pages.items() if present.get(name) != page}
        write_outputs(site, changed, OWNER, outdated=present.keys() - pages.keys(), ledger=ledger)

        print(f"The book is at {site / 'index.html'}")
        counts = Counter(origin(chapter, execution) for chapter, execution in executions.items())
        for kind in dict.fromkeys([*ORIGINS, *counts]):
            print(f"{counts[kind]:4} {ORIGINS.get(kind, kind)}")
        if warnings:
            print(warnings, file=sys.stderr)
        store.raise_failures(executions)
        if warnings:
            raise PopbiasError("This draft has the warnings above.")


def _render(
    files: dict[str, bytes], shared: list[object], build: Path
) -> tuple[dict[str, bytes], str]:
    """The site's files, and any warnings."""
    source, work = build / "source", build / "sphinx"
    mirror(source, files)

    # Sphinx renews only the pages that changed, and forgets their warnings. So start afresh after
    # a warning, or a change to anything that other pages show, such as a title in the sidebar.
    frame = digest(
        {name: None if name.endswith(".ipynb") else text for name, text in files.items()},
        shared,
        source_digest(),
    )
    last_clean = work / "frame"
    if last_clean.is_file() and last_clean.read_text(encoding="utf-8") == frame:
        last_clean.unlink()
    elif work.exists():
        shutil.rmtree(work)

    program = [sys.executable, "-P", "-c", JUPYTER_BOOK]
    options = ["--path-output", str(work), "--warningiserror", "--keep-going", "--quiet"]
    sphinx = subprocess.run(
        [*program, "build", str(source), *options],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1"},
    )
    pages = read_files(work / "_build" / "html")
    if sphinx.returncode == 0:
        last_clean.write_text(frame, encoding="utf-8")
        return pages, ""
    # Name the author's files, without line numbers that only fit the staged copies.
    stderr = re.sub(r"(?<=\.ipynb):\d+", "", sphinx.stderr.replace(f"{source}{os.sep}", ""))
    return pages, _cause(stderr)


def _cause(stderr: str) -> str:
    """Jupyter Book follows Sphinx's warnings with a traceback of its own, which adds nothing."""
    before, _, traceback = COLOURS.sub("", stderr).partition("Traceback (most recent call last)")
    ending = [line for line in traceback.splitlines()[1:] if line.strip("= ") and line[0] != " "]
    return before.strip() or "\n".join(ending) or "Jupyter Book stopped without saying why."
