"""A data set: ratings, and optionally the items' genres and real groups of users."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from popbias.data.pairs import counted, last_rows, sorted_rows, with_a_genre
from popbias.errors import PopbiasError


@dataclass(frozen=True, eq=False)
class Dataset:
    """What an experiment runs on. Get one from `load` or `Dataset.from_frames`.

    `ratings` has the columns user, item (both text) and rating, one row for each pair, sorted by
    user and then item. `scale` is a named set's known scale, or else the observed range.
    `genres` (item, genre) and `titles` cover rated items only. `groups` has the columns group
    and user. `notes` says what was dropped.
    """

    name: str
    title: str
    ratings: pd.DataFrame = field(repr=False)
    scale: tuple[float, float]
    genres: pd.DataFrame | None = field(default=None, repr=False)
    groups: pd.DataFrame | None = field(default=None, repr=False)
    titles: pd.Series | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()

    @staticmethod
    def from_frames(
        ratings: pd.DataFrame,
        genres: pd.DataFrame | None = None,
        groups: pd.DataFrame | None = None,
        name: str = "your data",
    ) -> "Dataset":
        """Build a data set from DataFrames, which are read and checked just as files are."""
        from popbias.data.loading import from_frames

        return from_frames(ratings, genres, groups, name)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the ratings, genres and groups, whatever file or order they came in."""
        digest = hashlib.sha256()
        ratings = self.ratings
        columns = []
        for column in ("user", "item"):
            codes, ids = pd.factorize(ratings[column], sort=True)
            digest.update(json.dumps(ids.tolist()).encode())
            columns.append(codes.astype("<i8", copy=False))
        order = np.argsort(columns[0] * len(ids) + columns[1], kind="stable")
        columns.append((ratings["rating"].to_numpy() + 0.0).astype("<f8"))  # -0.0 becomes 0.0
        for values in columns:
            digest.update(values[order].data)
        for table in (self.genres, self.groups):
            rows = None if table is None else sorted(table.to_numpy().tolist())
            digest.update(json.dumps(rows).encode())
        return digest.hexdigest()[:12]

    def with_genres_only(self) -> "Dataset":
        """Drop the ratings of items that have no genre, as Souza and Manzato do.

        A data set that has no genres at all is returned whole.
        """
        if self.genres is None:
            return self
        notes = list(self.notes)
        ratings = with_a_genre(self.ratings, self.genres, notes)
        if len(ratings) == len(self.ratings):
            return self
        groups = self.groups
        if groups is not None:
            groups = sorted_rows(groups[groups["user"].isin(ratings["user"].unique())])
        ratings = ratings.reset_index(drop=True)
        return replace(self, ratings=ratings, groups=groups, notes=tuple(notes))


@dataclass
class Parts:
    """A data set's tables as they were read, before they are checked against each other."""

    ratings: pd.DataFrame
    genres: pd.DataFrame | None = None
    titles: pd.Series | None = None
    groups: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)


def assemble(
    parts: Parts, name: str, title: str, scale: tuple[float, float] | None = None
) -> Dataset:
    """Resolve repeated pairs, sort the rows, and check that genres and groups fit the ratings."""
    notes = list(parts.notes)
    if parts.ratings.empty:
        raise PopbiasError(" ".join([f"No ratings are left in {title}.", *notes]))
    ratings = parts.ratings[["user", "item", "rating"]].astype({"rating": "float64"})
    ratings = ratings.take(last_rows(ratings, notes)).reset_index(drop=True)
    items = ratings["item"].drop_duplicates()
    genres, titles, groups = parts.genres, parts.titles, parts.groups
    if genres is not None:
        genres = _genres_of(items, genres)
    if titles is not None:
        titles = titles[titles.index.isin(items)]
    if groups is not None:
        groups = _groups_of(ratings["user"].drop_duplicates(), groups)
    scale = scale or (float(ratings["rating"].min()), float(ratings["rating"].max()))
    return Dataset(name, title, ratings, scale, genres, groups, titles, tuple(notes))


def _some(ids: pd.Series) -> str:
    distinct = ids.drop_duplicates()
    return ", ".join(map(repr, distinct[:5])) + (", …" if len(distinct) > 5 else "")


def _genres_of(items: pd.Series, genres: pd.DataFrame) -> pd.DataFrame:
    rated = genres["item"].isin(items)
    if not rated.any():
        raise PopbiasError(
            f"No rated item has a genre. The ratings have the items {_some(items)}; the genres "
            f"have {_some(genres['item'])}. Ids are compared as text, so write them the same way."
        )
    return sorted_rows(genres[rated])


def _groups_of(users: pd.Series, groups: pd.DataFrame) -> pd.DataFrame:
    strangers = groups["user"][~groups["user"].isin(users)]
    if len(strangers):
        raise PopbiasError(
            f"The groups name {counted(strangers.nunique(), 'user')} with no ratings: "
            f"{_some(strangers)}. Remove them, or write their ids as the ratings do: "
            f"{_some(users)}."
        )
    return sorted_rows(groups)
