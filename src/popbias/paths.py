"""Where the book's files and the cache live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent


def bundled_book() -> Path:
    """The book that came with this package: a copy inside the wheel, or else the checkout."""
    in_wheel = PACKAGE / "_book"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parents[1]


def book_root() -> Path:
    """The working copy around the current folder, or else the bundled book."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "_toc.yml").is_file() and (folder / "data" / "published").is_dir():
            return folder
    return bundled_book()


def cache_folder() -> Path:
    """Holds downloads and cached results; `POPBIAS_CACHE` moves it."""
    chosen = os.environ.get("POPBIAS_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("popbias")
