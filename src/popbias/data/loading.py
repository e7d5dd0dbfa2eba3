"""From a name, files or DataFrames to a `Dataset`."""

import os
from pathlib import Path

import pandas as pd

from popbias.data import columns as kinds
from popbias.data.catalogue import CATALOGUE, name_hint
from popbias.data.columns import Chosen, Layout, find_layout
from popbias.data.dataset import Dataset, Parts, assemble
from popbias.data.files import genres_in, groups_in, ratings_in
from popbias.data.named import prepare
from popbias.data.sheets import Sheet, frame_sheet, open_sheets
from popbias.data.store import obtain
from popbias.errors import PopbiasError


def load(
    dataset: str | Path,
    *,
    genres: str | Path | None = None,
    groups: str | Path | None = None,
    columns: Chosen | None = None,
    sample: int | None = None,
) -> Dataset:
    """Load a named data set, or the ratings file at a path.

    A named set is looked for in `POPBIAS_DATA`, then among the cache's downloads, and is then
    downloaded if that is allowed. If it cannot be had, `DataUnavailableError` says which files
    to put where.

    `genres` and `groups` are files (see `read_genres` and `read_groups`); they replace a named
    set's own. `columns` names the columns of a ratings file (see `read_ratings`). `sample` is the
    number of Yahoo Songs' users to draw, always with the same seed; by default the paper's 2,817.
    """
    if not isinstance(dataset, str | Path):
        raise PopbiasError(
            f"`dataset` must be a name or a path, not {type(dataset).__name__}. "
            "For DataFrames, use Dataset.from_frames."
        )
    if sample is not None and dataset != "yahoo-songs":
        raise PopbiasError("`sample` is the number of users of yahoo-songs. Leave it unset here.")
    if sample is not None and (type(sample) is not int or sample < 1):
        raise PopbiasError(f"`sample` must be a whole number of at least 1, not {sample!r}.")
    # The small files come first, so that a mistake in them is reported before a long read.
    extras = _extras(
        open_sheets(genres, bars=False) if genres else None,
        open_sheets(groups, bars=False) if groups else None,
    )
    if isinstance(dataset, str) and dataset in CATALOGUE:
        if columns:
            raise PopbiasError(f"`columns` is for a file of your own, not for {dataset}.")
        entry = CATALOGUE[dataset]
        parts = prepare(dataset, obtain(dataset), **({"sample": sample} if sample else {}))
        return assemble(_joined(parts, extras), dataset, entry.title, entry.scale)
    path = Path(os.path.expanduser(dataset))
    if not os.path.exists(path):
        raise PopbiasError(
            f"{str(dataset)!r} is neither a named data set nor a file (looked for "
            f"{path.absolute()}). {name_hint(str(dataset))}"
        )
    parts = _own_ratings(find_layout(open_sheets(dataset), kinds.RATINGS, columns), columns)
    return assemble(_joined(parts, extras), path.name, path.name)


def from_frames(
    ratings: pd.DataFrame, genres: pd.DataFrame | None, groups: pd.DataFrame | None, name: str
) -> Dataset:
    extras = _extras(
        None if genres is None else [frame_sheet(genres, "`genres`")],
        None if groups is None else [frame_sheet(groups, "`groups`")],
    )
    parts = _own_ratings(find_layout([frame_sheet(ratings, "`ratings`")], kinds.RATINGS))
    return assemble(_joined(parts, extras), name, name)


def _own_ratings(layout: Layout, columns: Chosen | None = None) -> Parts:
    return Parts(ratings_in(layout, columns), notes=layout.notes)


def _extras(genres: list[Sheet] | None, groups: list[Sheet] | None) -> Parts:
    extras = Parts(pd.DataFrame())
    if genres:
        layout = find_layout(genres, kinds.GENRES)
        extras.genres, extras.titles = genres_in(layout)
        extras.notes += layout.notes
    if groups:
        layout = find_layout(groups, kinds.GROUPS)
        extras.groups = groups_in(layout)
        extras.notes += layout.notes
    return extras


def _joined(parts: Parts, extras: Parts) -> Parts:
    for table in ("genres", "titles", "groups"):
        if getattr(extras, table) is not None:
            setattr(parts, table, getattr(extras, table))
    parts.notes += extras.notes
    return parts


def describe(path: str | Path, columns: Chosen | None = None) -> str:
    """How a ratings file is read: its columns, counts and scale, what is dropped, and some rows."""
    layout = find_layout(open_sheets(path), kinds.RATINGS, columns)
    parts = _own_ratings(layout, columns)
    dataset = assemble(parts, str(path), str(path))
    ratings, (low, high) = dataset.ratings, dataset.scale
    taken = [
        f"{role} = {layout.header[at]!r}" if layout.header else f"{role} = column {at + 1}"
        for role, at in layout.positions.items()
    ]
    facts = {
        "File": f"{layout.sheet.source} ({layout.sheet.form})",
        "Columns": ", ".join(taken),
        "Ratings": f"{len(ratings):,}",
        "Users": f"{ratings['user'].nunique():,}",
        "Items": f"{ratings['item'].nunique():,}",
        "Scale": f"{low:g} to {high:g}",
        "Notes": f"\n{'':9}".join(dataset.notes) or "Nothing was dropped.",
    }
    lines = [f"{label:9}{fact}" for label, fact in facts.items()]
    return "\n".join([*lines, "", "First rows:", parts.ratings.head().to_string(index=False)])
