"""Copy the book out of the package, whole or as a student's edition."""

import json
import os
import re
from pathlib import Path
from typing import Any

from popbias.output.files import write_whole
from popbias.publish.chapters import tags
from popbias.publish.files import BOOK_PARTS, read_files

INSTRUCTORS = "book/course/instructors"


def copy_book(root: Path, folder: Path, student: bool) -> tuple[list[str], list[str]]:
    """Returns the files written, and those that were already there and so left alone."""
    files = read_files(root, *BOOK_PARTS)
    if student:
        files.pop(f"{INSTRUCTORS}.md", None)
        files = {name: _for_students(name, content) for name, content in files.items()}
    kept = [name for name in files if os.path.lexists(folder / name)]
    new = {name: content for name, content in files.items() if name not in kept}
    write_whole(folder, new)
    return list(new), kept


def without_solutions(cells: list[Any]) -> list[Any]:
    return [cell for cell in cells if "solution" not in tags(cell)]


def _for_students(name: str, content: bytes) -> bytes:
    if name == "_toc.yml":
        return re.sub(rf".*{INSTRUCTORS}.*\n".encode(), b"", content)
    if name.endswith(".ipynb"):
        notebook = json.loads(content)
        notebook["cells"] = without_solutions(notebook["cells"])
        return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
    return content
