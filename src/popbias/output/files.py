"""Write files all or nothing, and never over a file that is not ours to replace.

A ledger has a line for each file that was written: its owner, name and digest. The line is added
before the file moves into place, so neither a crash nor a second run can leave a file unlisted.
"""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from popbias.errors import PopbiasError
from popbias.paths import cache_folder

# The bytes themselves, or a function that writes them to the path that it is given.
Content = bytes | Callable[[Path], object]
LEDGER = ".popbias-written"


def write_whole(folder: Path, files: Mapping[str, Content], remove: Iterable[str] = ()) -> None:
    """Write and remove all of these files or, after an error or Ctrl-C, none of them."""
    with _drafted(folder, files) as drafts:
        _move_in(folder, dict.fromkeys(remove) | drafts)


def write_outputs(
    folder: Path,
    files: Mapping[str, Content],
    owner: str,
    *,
    outdated: Iterable[str] = (),
    ledger: Path | None = None,
) -> None:
    """`write_whole`, but only over what `owner` wrote there and nobody has changed since.

    The `outdated` files are removed on the same condition. Unless a `ledger` is given, it is kept
    in the cache folder, so that `folder` holds nothing but `files`.
    """
    with _drafted(folder, files) as drafts:
        require_free(folder, files, owner, ledger=ledger)
        remove = owned(folder, outdated, owner, ledger)
        ledger = ledger or _usual_ledger(folder)
        lines = {_line(owner, name, path) for name, path in drafts.items()} - _read(ledger)
        ledger.parent.mkdir(parents=True, exist_ok=True)
        with ledger.open("ab") as file:
            file.write(b"".join(line + b"\n" for line in sorted(lines)))
        _move_in(folder, dict.fromkeys(remove) | drafts)


def require_free(
    folder: Path,
    names: Iterable[str],
    owner: str,
    *,
    inputs: Iterable[Path] = (),
    ledger: Path | None = None,
) -> None:
    """Refuse, before any work, what `write_outputs` would refuse, and any file among `inputs`."""
    present = [name for name in names if os.path.lexists(folder / name)]
    for source in filter(Path.exists, inputs):
        if any((folder / name).exists() and source.samefile(folder / name) for name in present):
            raise PopbiasError(f"That would overwrite the input {source}. Choose another folder.")
    if taken := sorted(set(present) - set(owned(folder, present, owner, ledger))):
        others = f" and {len(taken) - 1} more" if len(taken) > 1 else ""
        raise PopbiasError(
            f"That would overwrite {folder / taken[0]}{others}. Only what {owner} is known to have "
            "written there, unchanged since, is replaced. Choose another folder, or move the files."
        )


def owned(folder: Path, names: Iterable[str], owner: str, ledger: Path | None = None) -> list[str]:
    """Those of the files that are just as `owner` wrote them."""
    paths = {name: folder / name for name in names}
    lines = {
        name: _line(owner, name, path)
        for name, path in paths.items()
        if path.is_file() and not path.is_symlink()
    }
    listed = _read(ledger or _usual_ledger(folder))
    return [name for name, line in lines.items() if line in listed]


def _usual_ledger(folder: Path) -> Path:
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
    return cache_folder() / "written" / name


def _line(owner: str, name: str, path: Path) -> bytes:
    with path.open("rb") as file:
        return json.dumps([owner, name, hashlib.file_digest(file, "sha256").hexdigest()]).encode()


def _read(ledger: Path) -> set[bytes]:
    return set(ledger.read_bytes().splitlines()) if ledger.is_file() else set()


def _beside(target: Path, suffix: str) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.{suffix}")


@contextmanager
def _drafted(folder: Path, files: Mapping[str, Content]) -> Iterator[dict[str, Path]]:
    """Each file under a hidden name beside its place. Whatever is still there at the end goes."""
    drafts = {}
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            drafts[name] = _beside(folder / name, "part")
            if callable(content):
                content(drafts[name])
            else:
                drafts[name].write_bytes(content)
        yield drafts
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _move_in(folder: Path, drafts: Mapping[str, Path | None]) -> None:
    """Put each draft in its place, or empty the place. Earlier files wait aside until the end."""
    started = []
    try:
        for name, draft in drafts.items():
            target = folder / name
            if target.is_dir():
                raise PopbiasError(f"Cannot write {target}, which is a folder.")
            earlier = _beside(target, "old")
            started.append((target, draft, earlier))
            with suppress(FileNotFoundError):
                target.replace(earlier)
            if draft:
                draft.replace(target)
    except BaseException:
        for target, draft, earlier in started:
            if os.path.lexists(earlier):
                earlier.replace(target)
            elif draft and not draft.exists():
                target.unlink()
        raise
    for _, _, earlier in started:
        earlier.unlink(missing_ok=True)
