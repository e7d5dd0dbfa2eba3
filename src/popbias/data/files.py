"""Users' own files of ratings, scores, genres and groups."""

import re
from pathlib import Path

import pandas as pd

from popbias.data.cells import check_ids, numbers, texts
from popbias.data.columns import (
    GENRES,
    GROUPS,
    RATINGS,
    SCORES,
    Chosen,
    Layout,
    find_layout,
    plain,
)
from popbias.data.pairs import counted, genre_pairs, sorted_rows, titles_by_item, without_repeats
from popbias.data.sheets import open_sheets, trimmed
from popbias.errors import PopbiasError

# No rating is this large, and every Unix time since 1973 is.
TIMESTAMP = 1e8


def read_ratings(path: str | Path, columns: Chosen | None = None) -> pd.DataFrame:
    """Read a file as the columns user, item (both text, as typed) and rating.

    The file is delimited text, a workbook or Parquet. Columns are found by their usual names, or
    taken in that order if there is no header. Otherwise `columns` gives their names or their
    positions from 1, as in `{"user": "Kunde", "item": "Film", "rating": 3}`. A file with no
    rating column holds clicks, which all get the rating 1.

    Rows keep the file's order. Of a repeated pair the last counts, and a row with no rating is
    skipped; `attrs["notes"]` of the result counts both.
    """
    layout = find_layout(open_sheets(path), RATINGS, columns)
    return _noted(without_repeats(ratings_in(layout, columns), layout.notes), layout)


def read_scores(path: str | Path) -> pd.DataFrame:
    """Read another model's scores, any finite numbers, as the columns user, item and score.

    The formats, and the handling of repeated pairs and empty cells, are those of `read_ratings`.
    """
    layout = find_layout(open_sheets(path), SCORES)
    return _noted(without_repeats(_values_in(layout, "score"), layout.notes), layout)


def read_genres(path: str | Path) -> pd.DataFrame:
    """Read a file as the columns item and genre, sorted, with one row for each pair.

    The file has a row for each pair, or a row for each item with its genres joined by `|` (or,
    if no cell has one, by commas or semicolons). With no header, the columns are item and genres,
    or item, title and genres. "(no genres listed)" and "unknown" are not genres.
    """
    layout = find_layout(open_sheets(path, bars=False), GENRES)
    return _noted(genres_in(layout)[0], layout)


def read_groups(path: str | Path) -> pd.DataFrame:
    """Read a file as the columns group and user, sorted, with one row for each member.

    The file has a row for each member, or a row for each group: its name and then its members,
    in a cell each, or in one cell and joined by commas, semicolons or `|`.
    """
    layout = find_layout(open_sheets(path, bars=False), GROUPS)
    return _noted(groups_in(layout), layout)


def _noted(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    table.attrs["notes"] = tuple(layout.notes)
    return table


def _cells_in(layout: Layout) -> pd.DataFrame:
    table = layout.sheet.columns(layout.start, list(layout.positions.values()), layout.width)
    return table.set_axis(list(layout.positions), axis="columns")


def _require_rows(table: pd.DataFrame, layout: Layout, noun: str) -> None:
    if table.empty:
        raise PopbiasError(" ".join([f"{layout.sheet.source} holds no {noun}s.", *layout.notes]))


def _values_in(layout: Layout, value: str) -> pd.DataFrame:
    table = _cells_in(layout)
    table = table.assign(user=texts(table["user"]), item=texts(table["item"]))
    no_ids = (table["user"] == "") & (table["item"] == "")
    if value in table:
        table[value] = numbers(table[value], layout, value)
    else:
        table[value] = pd.Series(1.0, table.index).mask(no_ids)
        layout.notes.append("There is no rating column, so each row is a click, with rating 1.")
    missing = table[value].isna()
    if empty := int((missing & no_ids).sum()):
        layout.notes.append(f"Skipped {counted(empty, 'empty row')}.")
    if unrated := int((missing & ~no_ids).sum()):
        layout.notes.append(f"Skipped {counted(unrated, 'row')} with no {value}.")
    table = table[~missing] if missing.any() else table
    _require_rows(table, layout, value)
    for role in ("user", "item"):
        check_ids(table[role], layout, role)
    return table[["user", "item", value]]


def ratings_in(layout: Layout, columns: Chosen | None = None) -> pd.DataFrame:
    """The ratings in file order, repeats included. Notes are added to the layout's."""
    table = _values_in(layout, "rating")
    ratings = table["rating"]
    if not layout.header and "rating" not in (columns or {}):
        like_ids = layout.width > 3 and ratings.nunique() > 101 and (ratings % 1 == 0).all()
        if like_ids or ratings.max() >= TIMESTAMP:
            raise layout.error(
                ratings.idxmax(),
                "rating",
                f"{ratings.max():.0f} looks like a timestamp or an id, and there is no header. "
                "Set `columns` to positions, as in {user: 1, item: 2, rating: 4}. "
                "For clicks, give rating: null.",
            )
    return table


def genres_in(layout: Layout) -> tuple[pd.DataFrame, pd.Series | None]:
    """The (item, genre) pairs, and the items' titles if there are any."""
    cells = _cells_in(layout)
    table = pd.DataFrame({role: texts(cells[role]) for role in cells})
    table = table[(table["item"] != "") | (table["genre"] != "")]
    check_ids(table["item"], layout, "item")
    if not layout.header and "title" in table:
        genre_as_title = table["title"].isin(table["genre"].unique()) & (table["title"] != "")
        if layout.width > 3 or genre_as_title.mean() > 0.2 or table["genre"].str.isdecimal().all():
            raise PopbiasError(
                f"{layout.sheet.source} has no header, and its columns do not look like item, "
                "title and genres. Use the header item,genres, and join an item's genres by |."
            )
    # A list that Python or JSON wrote: ['Comedy', 'Drama'].
    listed = table["genre"].str.fullmatch(r"\[.*\]")
    unlisted = table["genre"].str.replace(r"""^\[['"]?|['"]?\]$""", "", regex=True)
    joined = table["genre"].mask(listed, unlisted.str.replace(r"""['"], *['"]""", "|", regex=True))
    between = r"\|" if joined.str.contains("|", regex=False).any() else "[,;]"
    pairs = genre_pairs(table["item"], joined, between)
    _require_rows(pairs, layout, "genre")
    spellings = (
        pairs["genre"].value_counts().sort_index().sort_values(kind="stable", ascending=False)
    )
    commonest = {name.casefold(): name for name in reversed(spellings.index)}
    pairs["genre"] = pairs["genre"].str.casefold().map(commonest)
    titles = titles_by_item(table["item"], table["title"]) if "title" in table else None
    return sorted_rows(pairs), titles


def groups_in(layout: Layout) -> pd.DataFrame:
    """The (group, user) pairs."""
    name_at, member_at = layout.positions["group"], layout.positions["user"]
    # Members may run on past the header's last column, or over all columns if there is none.
    runs_on = not layout.header or member_at == layout.width - 1
    more = [
        at
        for at, name in enumerate(layout.header)
        if re.fullmatch(r"(member|user)\d+", plain(name))
    ]
    rows = []
    for number, row in layout.sheet.rows():
        if number >= layout.start and (cells := trimmed(row)):
            cells += [""] * (layout.width - len(cells))
            places = {member_at, *more, *range(member_at, len(cells) if runs_on else 0)}
            rows += [(number, cells[name_at], cells[at]) for at in sorted(places - {name_at})]
    table = pd.DataFrame(rows, columns=["row", "group", "user"]).set_index("row")
    table["group"] = texts(table["group"])
    _require_rows(table, layout, "group")
    check_ids(table["group"], layout, "group")
    if not table["group"].duplicated().any():
        table = table.assign(user=table["user"].str.split("[,;|]", regex=True)).explode("user")
    table["user"] = texts(table["user"])
    members = table[table["user"] != ""]
    check_ids(members["user"], layout, "user")
    check_ids(table["user"][~table["group"].isin(members["group"].unique())], layout, "user")
    return sorted_rows(members)
