"""Operations on tables with one row for each (user, item) pair."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popbias.data.reading import counted

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n")
NO_GENRE = (*MISSING, "(no genres listed)", "unknown", "-", "?")
# MovieLens 100K's genres, in the order of its flags.
FILM_GENRES = (
    "unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary",
    "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi",
    "Thriller", "War", "Western",
)  # fmt: skip


def sizes(table: pd.DataFrame, rows: str = "ratings") -> dict[str, int]:
    """The numbers of users, items, genres and groups in a table, and of its `rows` if named."""
    roles = table.columns.intersection(["user", "item", "genre", "group"])
    counts = {f"{role}s": table[role].nunique() for role in roles}
    return counts | {rows: len(table)} if rows else counts


def last_rows(table: pd.DataFrame, notes: list[str] | None = None) -> NDArray[np.intp]:
    """The position of each pair's last row, ordered by user and then item, as text."""
    users, _ = pd.factorize(table["user"], sort=True)
    items, item_ids = pd.factorize(table["item"], sort=True)
    pair = users.astype(np.int64, copy=False) * len(item_ids) + items
    order = np.argsort(pair, kind="stable")
    rows = order[np.diff(pair[order], append=-1) != 0]
    if notes is not None and len(rows) < len(table):
        notes.append(repeats_note(len(table) - len(rows), "last"))
    return rows


def repeats_note(repeats: int, winner: str) -> str:
    return f"Dropped {counted(repeats, 'row')} whose user and item came again; the {winner} counts."


def without_repeats(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Each pair's last row, in the table's own order."""
    rows = last_rows(table, notes)
    kept = table if len(rows) == len(table) else table.take(np.sort(rows))
    return kept.reset_index(drop=True)


def rows_per(ids: pd.Series) -> NDArray[np.intp]:
    """For each row, the number of rows that have its id."""
    codes, _ = pd.factorize(ids)
    return np.bincount(codes)[codes]


def keep(
    ratings: pd.DataFrame, wanted: pd.Series | NDArray[np.bool_], others: str, notes: list[str]
) -> pd.DataFrame:
    """The wanted rows. A note counts the `others`, as in "Dropped 7 ratings below 4."."""
    if dropped := len(ratings) - int(wanted.sum()):
        notes.append(f"Dropped {counted(dropped, 'rating')} {others}.")
        return ratings[wanted]
    return ratings


def at_least(ratings: pd.DataFrame, minimum: int, per: str, notes: list[str]) -> pd.DataFrame:
    """One pass that keeps the users or items (`per`) with at least `minimum` ratings."""
    enough = rows_per(ratings[per]) >= minimum
    return keep(ratings, enough, f"of {per}s with fewer than {minimum}", notes)


def with_a_genre(ratings: pd.DataFrame, genres: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The ratings of items that have at least one genre."""
    known = ratings["item"].isin(genres["item"].unique())
    items = counted(ratings["item"][~known].nunique(), "item")
    return keep(ratings, known, f"of {items} with no genre", notes)


def genre_pairs(items: pd.Series, genres: pd.Series, between: str = r"\|") -> pd.DataFrame:
    """One row for each item and genre, from cells that join genres by the pattern `between`.

    Placeholders such as "(no genres listed)" and "unknown" are not genres.
    """
    pairs = pd.DataFrame({"item": items, "genre": genres.str.split(between, regex=True)})
    pairs = pairs.explode("genre").dropna().astype("str")
    pairs["genre"] = pairs["genre"].str.strip()
    return sorted_rows(pairs[~pairs["genre"].str.lower().isin(NO_GENRE)])


def sorted_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The distinct rows, in order."""
    return table.drop_duplicates().sort_values(list(table.columns), ignore_index=True)


def titles_by_item(items: pd.Series, titles: pd.Series) -> pd.Series:
    """Each item's last title that is not empty."""
    by_item = pd.Series(titles.array, pd.Index(items, name="item"), name="title")
    by_item = by_item[by_item.fillna("") != ""]
    return by_item[~by_item.index.duplicated(keep="last")].sort_index()
