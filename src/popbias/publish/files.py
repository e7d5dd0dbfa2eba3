"""Which files make up a book, and how to write files without ever leaving half of one."""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path

# The wheel carries the same list: see the hatch section of pyproject.toml.
BOOK_PARTS = (
    "_config.yml",
    "_toc.yml",
    "CITATION.cff",
    "LICENSE",
    "book",
    "notebooks",
    "data/README.md",
    "data/published",
    "data/recorded",
)


def read_files(root: Path, *parts: str) -> dict[str, bytes]:
    """The content of these files and folders, by path from `root`, without hidden files."""
    found = {}
    for part in parts or (".",):
        start = root / part
        for path in sorted(start.rglob("*")) if start.is_dir() else [start]:
            name = path.relative_to(root)
            hidden = any(step.startswith(".") or step == "__pycache__" for step in name.parts)
            if path.is_file() and not hidden:
                found[name.as_posix()] = path.read_bytes()
    return found


def write_whole(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write every file under a temporary name, and only then move them all into place."""
    drafts = {}
    try:
        for name, content in files.items():
            target = folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{uuid.uuid4().hex}.part")
            drafts[target].write_bytes(content)
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def mirror(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make a folder hold just these files. Unchanged ones keep their dates, which Sphinx reads."""
    present = read_files(folder)
    for name in present.keys() - files.keys():
        (folder / name).unlink()
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    write_whole(folder, {name: new for name, new in files.items() if present.get(name) != new})


def digest(*things: object) -> str:
    """A short fingerprint of plain values."""
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]
