import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from popbias.paths import bundled_book

PARAMETERS = """# The data set's name.
dataset = None
# Members in a group,
# as a `list`.
group_sizes = [2, 3]
# Anything at all.
note = "plain"
"""

RESULT = """
import json, os, pathlib
from IPython.display import HTML, display
table = "dataset,size\\n" + "".join(f"Amélie,{size}\\n" for size in group_sizes)
if folder := os.environ.get("POPBIAS_RECORD"):
    pathlib.Path(folder, "toy").mkdir()
    pathlib.Path(folder, "toy", "table.csv").write_text(table, encoding="utf-8")
    pathlib.Path(folder, "toy", "run.json").write_text('{"tables": {"table": {}}}')
origin = "computed" if os.environ.get("POPBIAS_RECOMPUTE") else "recorded"
provenance = {"origin": origin, "parameters": {"note": note, "dataset": dataset}}
display(HTML("<p>Saved.</p>"), metadata={"popbias": {"csv": table, "provenance": provenance}})
"""


class Book:
    """A small invented book, and the `popbias` command as its owner would run it."""

    def __init__(self, root):
        self.root = root
        self.environment = {}
        self.program = [sys.executable, "-m", "popbias"]
        (root / "data" / "published").mkdir(parents=True)
        shutil.copy(bundled_book() / "_config.yml", root)
        shutil.copytree(bundled_book() / "book" / "_static", root / "book" / "_static")
        self.write("data/published/toy.csv", "a\n1\n")
        self.write("book/references.bib", "")
        self.write("book/index.md", "# Home\n")
        self.contents()
        self.chapter("groups/table_01")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def contents(self, *more):
        files = "".join(f"- file: {name}\n" for name in ("notebooks/groups/table_01", *more))
        self.write("_toc.yml", f"format: jb-book\nroot: book/index\nchapters:\n{files}")

    def chapter(self, name, *cells, parameters=PARAMETERS, result=True, **about):
        """Each cell is its text or (text, tag); Markdown starts with `md:`."""
        cells = [f"md:# Toy {name}\n\nA toy.", (parameters, "parameters"), *cells]
        notebook = new_notebook(metadata={"popbias": about})
        for cell in [*cells, (RESULT, "hide-input")] if result else cells:
            text, *tags = (cell,) if isinstance(cell, str) else cell
            make = new_markdown_cell if text.startswith("md:") else new_code_cell
            notebook.cells.append(make(text.removeprefix("md:"), metadata={"tags": tags}))
        self.write(f"notebooks/{name}.ipynb", nbformat.writes(notebook))

    def start(self, *arguments):
        return subprocess.Popen(
            [*self.program, *arguments],
            cwd=self.root,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def popbias(self, *arguments, fails=False):
        process = self.start(*arguments)
        said = process.communicate()[0]
        assert (process.returncode != 0) == fails, said
        assert "Traceback" not in said, said
        return said


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "my book")


@pytest.fixture(scope="module")
def shared_book(tmp_path_factory):
    return Book(tmp_path_factory.mktemp("shared") / "my book")
