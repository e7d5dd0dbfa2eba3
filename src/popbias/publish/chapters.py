"""Find chapters, and read their titles and parameters without running or importing much."""

import ast
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

from popbias.errors import PopbiasError, suggestion
from popbias.paths import book_root
from popbias.publish.failures import explained

PARTS = ("groups", "calibration", "findings", "labs")
HEADING = re.compile(r"^#+ +(.+)$", re.MULTILINE)

Cell = dict[str, Any]


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    comment: str
    study: str

    @property
    def meaning(self) -> str:
        """The comment above it in the notebook, or else what its declaration says."""
        from popbias.settings.parameters import meaning

        return self.comment or meaning(self.name, self.study)


@dataclass(frozen=True, eq=False)
class Chapter:
    """A notebook. Its name is `part/stem` inside a book, and otherwise its path.

    Its metadata may name the `study` that checks its parameters, and its usual `dataset`.
    """

    name: str
    path: Path
    title: str
    parameters: tuple[Parameter, ...]
    study: str = ""
    dataset: str | None = None

    @property
    def is_lab(self) -> bool:
        return self.name.startswith("labs/")

    @property
    def defaults(self) -> dict[str, Any]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    def parse(
        self, given: dict[str, str], meanwhile: Callable[[], object] = tuple
    ) -> dict[str, Any]:
        """The values of parameters as typed at the command line, or a refusal.

        `meanwhile` is called once the quick checks are passed, before those against the data.
        """
        from popbias.settings.parameters import STUDIES, Request, typed_values

        values = typed_values(given, self.defaults, self.study)
        # Checking imports any `module:name`, so the user's own code may fail here.
        with explained():
            kind = STUDIES.get(self.study)
            request = Request.of(kind, self.defaults | values) if kind else None
            meanwhile()
            name = request and (self.dataset or request.inputs.dataset)
            if request and name and not request.is_default:
                from popbias.runs.preparation import prepare  # Slow to import.

                prepare(request, name)
        return values

    def named_files(self, values: Mapping[str, Any], folder: Path) -> list[Path]:
        """The files that the parameters name, in a run in `folder` with these values."""
        paths = (folder / expanduser(text) for text in texts(self.defaults | dict(values)))
        return list(filter(isfile, paths))


def texts(value: Any) -> list[str]:
    """The strings in a value, however deep."""
    if isinstance(value, dict):
        return texts(list(value.values()))
    if isinstance(value, list | tuple):
        return [text for part in value for text in texts(part)]
    return [value] if isinstance(value, str) else []


def tags(cell: Cell) -> list[str]:
    return cell["metadata"].get("tags", [])


def notebook_paths(root: Path) -> dict[str, Path]:
    """The notebooks of a book by name, in reading order."""

    def place(path: Path) -> tuple[int, Path]:
        part = path.parent.name
        return (PARTS.index(part) if part in PARTS else len(PARTS), path)

    paths = sorted(root.glob("notebooks/[!.]*/[!.]*.ipynb"), key=place)
    return {f"{path.parent.name}/{path.stem}": path for path in paths}


def all_chapters(root: Path) -> list[Chapter]:
    return [read_chapter(name, path) for name, path in notebook_paths(root).items()]


def find_chapter(name: str) -> Chapter:
    """The chapter called `groups/table_09`, say, or the notebook at that path."""
    if name.lower().endswith(".ipynb") and Path(name).is_file():
        return read_chapter(name, Path(name).resolve())
    return book_chapter(name)


def book_chapter(name: str) -> Chapter:
    known = notebook_paths(book_root())
    wanted = name.replace("\\", "/").removeprefix("notebooks/").removesuffix(".ipynb")
    if wanted in known:
        return read_chapter(wanted, known[wanted])
    in_a_part = next((other for other in known if other.endswith(f"/{wanted}")), None)
    padded = re.sub(r"[_ -]?(\d+)$", lambda number: f"_{number[1]:0>2}", wanted.lower())
    hint = suggestion(in_a_part or padded, known)
    raise PopbiasError(f"There is no chapter {name}.{hint} `popbias list` shows them all.")


def read_chapter(name: str, path: Path) -> Chapter:
    try:
        notebook = json.loads(path.read_bytes())
        cells, about = notebook["cells"], notebook["metadata"].get("popbias", {})
        prose = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
        code = ["".join(cell["source"]) for cell in cells if "parameters" in tags(cell)]
    except (ValueError, KeyError, TypeError) as error:
        raise PopbiasError(f"{path} is not a Jupyter notebook ({error}).") from error
    if len(code) > 1:
        raise PopbiasError(f"{path} has {len(code)} cells tagged `parameters`. Keep one.")
    heading = HEADING.search(prose)
    title = heading[1].strip() if heading else path.stem
    study = about.get("study", "")
    parameters = _read_parameters("".join(code), path, study)
    return Chapter(name, path, title, parameters, study, about.get("dataset"))


def _read_parameters(code: str, path: Path, study: str) -> tuple[Parameter, ...]:
    lines = code.split("\n")
    found = []
    try:
        for statement in ast.parse(code).body:
            match statement:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    above = reversed(lines[: statement.lineno - 1])
                    comment = list(takewhile(lambda line: line.startswith("#"), above))
                    meaning = " ".join(line[1:].strip() for line in reversed(comment))
                    found.append(Parameter(name, ast.literal_eval(value), meaning, study))
                case _:
                    raise ValueError(f"line {statement.lineno} does something else")
    except (SyntaxError, ValueError) as error:
        raise PopbiasError(
            f"The parameters cell of {path} may hold only comments and lines of the form "
            f"`name = plain value` ({error})."
        ) from error
    return tuple(found)


def as_typed(value: Any) -> str:
    """A value as it would be typed after `-p NAME`."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
