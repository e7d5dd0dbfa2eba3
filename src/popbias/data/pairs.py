"""Operations on tables with one row for each (user, item) pair."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def counted(number: int, noun: str) -> str:
    """The count with its noun: "1 rating", "2,000 ratings"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def last_rows(table: pd.DataFrame, notes: list[str]) -> NDArray[np.intp]:
    """The position of each pair's last row, ordered by user and then item, as text."""
    users, _ = pd.factorize(table["user"], sort=True)
    items, item_ids = pd.factorize(table["item"], sort=True)
    pair = users.astype(np.int64, copy=False) * len(item_ids) + items
    order = np.argsort(pair, kind="stable")
    rows = order[np.diff(pair[order], append=-1) != 0]
    if repeats := len(table) - len(rows):
        notes.append(
            f"Dropped {counted(repeats, 'row')} whose user and item came again; the last counts."
        )
    return rows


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


NO_GENRE = ("", "(no genres listed)", "unknown", "n/a", "\\n")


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
