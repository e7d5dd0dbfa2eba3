"""Where the named data sets' files are: in `POPBIAS_DATA`, or among the cache's downloads."""

import hashlib
import os
from pathlib import Path

from popbias.data.catalogue import CATALOGUE, Entry, entry_for
from popbias.errors import DataUnavailableError
from popbias.paths import cache_folder


def downloads_folder() -> Path:
    return cache_folder() / "downloads"


def _folders(entry: Entry) -> list[Path]:
    own = os.environ.get("POPBIAS_DATA")
    roots = [Path(own).expanduser().resolve()] if own else []
    return [root / entry.folder for root in (*roots, downloads_folder())]


def _folder_of(entry: Entry) -> Path:
    """Where a set's files are, or else where to put them."""
    return next(filter(entry.files_in, _folders(entry)), _folders(entry)[0])


def _offline() -> bool:
    return os.environ.get("POPBIAS_OFFLINE", "").lower() not in ("", "0", "false", "no")


def at_hand(name: str) -> list[Path]:
    """A data set's files in the catalogue's order, or an empty list if any is missing."""
    entry = entry_for(name)
    return next(filter(None, map(entry.files_in, _folders(entry))), [])


def files_of(
    name: str, requested: bool = False, dead_hosts: dict[str, str] | None = None
) -> list[Path]:
    """A data set's files, downloaded first if they are missing and that is allowed."""
    if files := at_hand(name):
        return files
    entry = CATALOGUE[name]
    if not entry.sources:
        cause = entry.terms
    elif entry.on_request and not requested:
        cause = f"It is large, so it is downloaded only on request: run `popbias data {name}`."
    elif _offline():
        cause = "POPBIAS_OFFLINE forbids downloading it."
    else:
        from popbias.data.download import DownloadError, download

        try:
            download(
                entry, downloads_folder() / entry.folder, {} if dead_hosts is None else dead_hosts
            )
            return at_hand(name)
        except DownloadError as error:
            cause = str(error)
    raise DataUnavailableError(f"{entry.title} is not at hand. {cause} {_by_hand(entry)}")


def _by_hand(entry: Entry) -> str:
    origins = {
        s.address if s.file.endswith(".zip") else s.address.removesuffix(s.file)
        for s in entry.sources
    }
    origin = "".join(f" (from {address})" for address in origins)
    files = ", ".join(entry.files) if len(entry.files) < 10 else f"its {len(entry.files)} files"
    return f"To add it by hand, put {files}{origin} in {_folders(entry)[0]}"


def fetch(name: str) -> Path:
    """Get one named data set, MovieLens 20M included, and return the folder of its files."""
    files_of(name, requested=True)
    return _folder_of(entry_for(name))


def prefetch() -> list[str]:
    """Get every set that downloads unasked, and return a message for each failure.

    A host that does not answer is waited for only once.
    """
    failures = []
    dead_hosts: dict[str, str] = {}
    first_name = {entry.folder: name for name, entry in reversed(CATALOGUE.items())}
    for name, entry in CATALOGUE.items():
        if entry.downloads_unasked and name == first_name[entry.folder]:
            try:
                files_of(name, dead_hosts=dead_hosts)
            except DataUnavailableError as error:
                failures.append(str(error))
    return failures


def state(name: str) -> str:
    """Whether a data set is at hand and where, or else how it can be had. Nothing is downloaded."""
    entry = CATALOGUE[name]
    if at_hand(name):
        return f"at hand\n    It is in {_folder_of(entry)}"
    if not entry.sources:
        return f"add by hand\n    Put its files in {_folder_of(entry)}"
    if _offline():
        return "missing (offline)"
    return "downloads on request" if entry.on_request else "downloads when needed"


def stamp() -> str:
    """A digest of the paths, sizes and times of all named data at hand. It reads no file."""
    files = [file for name in CATALOGUE for file in at_hand(name)]
    facts = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
