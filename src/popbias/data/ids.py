"""Whether two tables' ids are the same ids."""

import numpy as np
import pandas as pd

from popbias.data.cells import texts
from popbias.data.reading import counted
from popbias.errors import PopbiasError

_WHOLE_NUMBER = r"0|[1-9][0-9]{0,17}"


def some(ids: pd.Series) -> str:
    """The first few distinct ids, for a message."""
    distinct = ids.drop_duplicates()
    return ", ".join(map(repr, distinct[:5])) + (", …" if len(distinct) > 5 else "")


def require_same_ids(table: pd.DataFrame, train_ratings: pd.DataFrame, what: str) -> None:
    """Refuse a table whose users or items are not those of the ratings.

    That is so if most of its rows have an unknown id, or if its ids are plainly another spelling
    or numbering. Some new users or items are fine. A table with no column `user` is a catalogue,
    so it may hold any number of other items as long as it covers most ratings. `what` names the
    table in the message.
    """
    for role in table.columns.intersection(["user", "item"]):
        given, known = _distinct(table[role]), _distinct(train_ratings[role])
        unknown = _without(given, known)
        if unknown.empty:
            continue
        theirs, ours = texts(table[role]), texts(train_ratings[role])
        unused = _without(known, given)
        respelt = unknown[_bare(unknown).isin(_bare(unused))]
        covers_ratings = "user" not in table and ours.isin(unused).mean() <= 0.5
        if len(respelt):
            cause = "are spelt in another way"
            unknown, known = respelt, unused[_bare(unused).isin(_bare(respelt))]
        elif theirs.isin(unknown).mean() > 0.5 and not covers_ratings:
            cause = "mostly do not occur in the ratings"
        elif _is_renumbered(given, known):
            cause = "seem to be numbered in another way"
        else:
            continue
        raise PopbiasError(
            f"The {role} ids of {what} {cause}: it has {some(unknown)}, where the ratings have "
            f"{some(known)}. Ids are compared as text, so write them as the ratings do, and not "
            f"as a model's own numbers. If these {role}s really have no ratings, remove their rows."
        )
    if {"user", "item"} <= set(table) and _is_off_by_one(table, train_ratings):
        raise PopbiasError(
            f"The item ids of {what} seem to be off by one: it has {some(table['item'])}, where "
            f"the ratings have {some(train_ratings['item'])}, and only when shifted do they avoid "
            "what each user has rated. Write them as the ratings do, not as a model's numbers."
        )


def require_apart(test: pd.DataFrame, train_ratings: pd.DataFrame, what: str) -> None:
    """Refuse held-out ratings that repeat a pair of the training ratings."""
    if len(shared := test[is_rated(test, train_ratings)]):
        raise PopbiasError(
            f"{counted(len(shared), 'pair')} of {what} are in both the training and the test "
            f"ratings, such as user {shared['user'].iloc[0]!r} with item "
            f"{shared['item'].iloc[0]!r}. Give only the training part as dataset."
        )


def is_rated(table: pd.DataFrame, ratings: pd.DataFrame) -> np.ndarray:
    """For each of the table's rows, which are distinct pairs, whether the ratings have it."""
    pairs = pd.concat([ratings[["user", "item"]], table[["user", "item"]]])
    return pairs.duplicated().to_numpy()[len(ratings) :]


def _distinct(ids: pd.Series) -> pd.Series:
    return texts(ids.drop_duplicates()).drop_duplicates()


def _without(ids: pd.Series, others: pd.Series) -> pd.Series:
    """Many times sooner than `isin`, which turns each of the `others` into a Python object."""
    return ids[pd.Index(others).get_indexer(ids) < 0]


def _is_off_by_one(table: pd.DataFrame, ratings: pd.DataFrame) -> bool:
    """Whether many pairs are rated ones as they stand, but none with the next item's number."""
    sample = table[["user", "item"]].head(20_000).apply(texts).drop_duplicates()
    if not sample["item"].str.fullmatch(_WHOLE_NUMBER).all():
        return False
    rated = ratings[texts(ratings["user"]).isin(sample["user"].unique())]
    rated = rated.assign(user=texts(rated["user"]), item=texts(rated["item"]))
    items = sample["item"].astype("int64")
    below, same, above = (
        is_rated(sample.assign(item=(items + step).astype("str")), rated).sum()
        for step in (-1, 0, 1)
    )
    # If nearly all are rated, the table is simply a copy of the ratings.
    # If the other shift meets far fewer, they are no accident: the model serves rated items.
    by_chance = max(below, above) >= same / 4
    return 20 <= same < 0.9 * len(sample) and min(below, above) == 0 and by_chance


def _bare(ids: pd.Series) -> pd.Series:
    """Ids without what programs add or lose: case, leading zeros and a final .0."""
    return ids.str.casefold().str.replace(r"^0*(\d+?)([.,]0+)?$", r"\1", regex=True)


def _is_renumbered(given: pd.Series, known: pd.Series) -> bool:
    """Whether whole-number ids, of which some are unknown, match the others only by accident."""
    if not all(ids.str.fullmatch(_WHOLE_NUMBER).all() for ids in (given, known)):
        return False
    theirs, ours = given.astype("int64"), known.astype("int64")
    ends_early = theirs.max() < ours.max()
    from_0 = theirs.min() == 0 < ours.min() and ends_early
    is_shifted = ours.min() == 0 < theirs.min() and (theirs - 1).isin(ours).all()
    from_1 = is_shifted and len(theirs) >= max(5, 0.9 * len(ours))
    # A model numbers n ids up to n, and so fills the gaps between the real ones.
    fills_gaps = len(theirs) >= 20 and theirs.isin(ours).mean() < 0.9
    return from_0 or from_1 or (fills_gaps and ends_early and theirs.max() <= len(ours))
