"""From a name or files to a `Dataset`, and the files that are read against one."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd

from popbias.data.catalogue import CATALOGUE, name_hint
from popbias.data.columns import find_layout, layout_in
from popbias.data.dataset import Dataset, assemble, from_layout, read_extras
from popbias.data.files import scores_in
from popbias.data.ids import is_rated, require_apart, require_same_ids
from popbias.data.kinds import LISTS, RATINGS, SCORES, TEST, Columns, chosen_for
from popbias.data.lists import names_ranks, ranks_as_scores
from popbias.data.named import prepare
from popbias.data.pairs import last_rows, sizes
from popbias.data.reading import Reading, counted
from popbias.data.sheets import Source, open_sheets
from popbias.data.stars import checked_scale
from popbias.data.store import files_of
from popbias.errors import PopbiasError


def load(
    dataset: str | Path,
    *,
    genres: str | Path | None = None,
    groups: str | Path | None = None,
    columns: Columns | None = None,
    sample: int | None = None,
    scale: tuple[float, float] | None = None,
) -> Dataset:
    """Load a named data set, or the ratings file at a path.

    A named set is looked for in `POPBIAS_DATA`, then among the cache's downloads, and is then
    downloaded if that is allowed. If it cannot be had, `DataUnavailableError` says which files
    to put where.

    `genres` and `groups` are files (see `read_genres` and `read_groups`); they replace a named
    set's own. `columns` names the columns of a ratings file (see `read_ratings`) and, under the
    keys `genres` and `groups`, of those files. `sample` is the number of Yahoo Songs' users to
    draw, always with the same seed; by default the paper's 2,817. `scale` is the lowest and
    highest possible rating. It must hold every rating, and settles any `Dataset.scale_doubt`.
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
    chosen = chosen_for(RATINGS, columns)
    # The small files come first, so that a mistake in them is reported before a long read.
    extras = read_extras(genres or None, groups or None, columns)
    if isinstance(dataset, str) and dataset in CATALOGUE:
        if chosen:
            raise PopbiasError(f"`columns` is for a file of your own, not for {dataset}.")
        return extras(_named(dataset, sample, scale))
    path = Path(os.path.expanduser(dataset))
    if not os.path.exists(path):
        raise PopbiasError(
            f"{str(dataset)!r} is neither a named data set nor a file (looked for "
            f"{path.absolute()}). {name_hint(str(dataset))}"
        )
    return extras(from_layout(find_layout(dataset, RATINGS, chosen), path.name, scale))


def _named(name: str, sample: int | None, scale: tuple[float, float] | None) -> Dataset:
    entry = CATALOGUE[name]
    if entry.scale is None:
        raise PopbiasError(f"{entry.title} holds no ratings, so it cannot be the `dataset`.")
    parts = prepare(name, files_of(name), **({"sample": sample} if sample else {}))
    if parts.ratings.empty:
        raise PopbiasError(" ".join([f"No ratings are left in {entry.title}.", *parts.notes]))
    ratings = parts.ratings[["user", "item", "rating"]].astype({"rating": "float64"})
    ratings = ratings.take(last_rows(ratings, parts.notes)).reset_index(drop=True)
    if scale is not None:
        scale = checked_scale(scale, ratings["rating"], lambda _: entry.title)
    dataset = Dataset(name, entry.title, ratings, scale or entry.scale, notes=tuple(parts.notes))
    return assemble(dataset, parts.genres, parts.titles, parts.groups)


def load_test(path: Source, train: Dataset, columns: Columns | None = None) -> Dataset:
    """Load held-out ratings, which must have the ids and scale of `train` and none of its pairs."""
    layout = find_layout(path, TEST, chosen_for(TEST, columns))
    is_given = "rating" in layout.positions and any(one.scale_given for one in train.readings)
    test = from_layout(layout, layout.sheet.name, train.scale if is_given else None)
    require_same_ids(test.ratings, train.ratings, layout.sheet.source)
    require_apart(test.ratings, train.ratings, layout.sheet.source)
    doubt = test.scale_doubt or test.not_stars
    if doubt and not train.is_clicks and not test.ratings["rating"].between(*train.scale).all():
        raise PopbiasError(doubt)
    return replace(test, scale_doubt="")


def load_scores(
    path: Source, train: Dataset, columns: Columns | None = None
) -> tuple[pd.DataFrame, Reading]:
    """Load a model's scores for the users and items of `train`, and say how they were read.

    Scores of items that the user has rated, and of unknown users and items, are dropped. A
    file of lists will do: where it has only ranks, each item's score is minus its rank.
    """
    sheets = open_sheets(path, "`scores`")
    chosen, of_lists = chosen_for(SCORES, columns), chosen_for(LISTS, columns)
    if not chosen and (of_lists or names_ranks(sheets)):
        layout = layout_in(sheets, LISTS, of_lists)
    else:
        layout = layout_in(sheets, SCORES, chosen)
    scores = scores_in(layout) if "score" in layout.positions else ranks_as_scores(layout)
    require_same_ids(scores, train.ratings, layout.sheet.source)
    users, items = (scores[role].isin(train.ratings[role].unique()) for role in ("user", "item"))
    rated, unknown = is_rated(scores, train.ratings), ~(users & items)
    for rows, which in (
        (rated, "items that the user has already rated"),
        (unknown, "users or items that have no training ratings"),
    ):
        if rows.any():
            layout.notes.append(f"Dropped {counted(int(rows.sum()), 'score')} of {which}.")
    scores = scores[~rated & ~unknown].reset_index(drop=True)
    if scores.empty:
        raise PopbiasError(" ".join([f"No score of {layout.sheet.source} is left.", *layout.notes]))
    scores.attrs["notes"] = tuple(layout.notes)
    return scores, layout.reading(sizes(scores, "scores"))
