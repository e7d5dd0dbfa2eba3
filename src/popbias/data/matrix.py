"""Ratings by position, for the numerical code."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from popbias.compute.arrays import Floats, ratio


@dataclass(frozen=True)
class RatingMatrix:
    """A sparse users × items matrix with its ids in sorted order. A stored 0 is a real rating."""

    users: pd.Index
    items: pd.Index
    values: csr_array

    @classmethod
    def of(cls, ratings: pd.DataFrame) -> Self:
        """From a table of user, item and rating with no repeated pair."""
        rows, users = pd.factorize(ratings["user"], sort=True)
        columns, items = pd.factorize(ratings["item"], sort=True)
        positions = rows.astype(np.int32), columns.astype(np.int32)
        return cls(users, items, csr_array((ratings["rating"].to_numpy(float), positions)))

    @property
    def rated(self) -> csr_array:
        """1 where there is a rating."""
        values = self.values
        return csr_array((np.ones(values.nnz), values.indices, values.indptr), values.shape)

    @cached_property
    def raters(self) -> NDArray[np.int64]:
        """The number of users who rated each item."""
        return np.bincount(self.values.indices, minlength=len(self.items))

    @cached_property
    def rater_share(self) -> Floats:
        """The share of users who rated each item."""
        return self.raters / np.count_nonzero(np.diff(self.values.indptr))

    @cached_property
    def profile_popularity(self) -> Floats:
        """The mean `rater_share` of each user's items."""
        return self.profile_mean(self.rater_share)

    def profile_mean(self, by_item: ArrayLike) -> Floats:
        """The mean of the items' values over each user's items; NaN for a user with none."""
        return ratio(self.rated @ by_item, np.diff(self.values.indptr))

    @cached_property
    def item_ids(self) -> NDArray[np.object_]:
        """`items` as a plain array, which is far quicker to index."""
        return self.items.to_numpy()

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The ratings as a table of user, item and rating."""
        values = self.values
        users, items = self.users.repeat(np.diff(values.indptr)), self.items[values.indices]
        return pd.DataFrame({"user": users, "item": items, "rating": values.data})

    def aligned(self, ratings: pd.DataFrame) -> Self:
        """Other ratings on these axes, without those of a user or item that is not here."""
        users = self.users.get_indexer(ratings["user"])
        items = self.items.get_indexer(ratings["item"])
        known = (users >= 0) & (items >= 0)
        values = ratings["rating"].to_numpy()[known], (users[known], items[known])
        return type(self)(self.users, self.items, csr_array(values, self.values.shape))


def list_rows(positions: NDArray[np.int32], users: pd.Index, items: pd.Index) -> pd.DataFrame:
    """Each user's list of item positions as rows of user, rank and item."""
    rows, places = np.nonzero(positions >= 0)
    return pd.DataFrame(
        {"user": users[rows], "rank": places + 1, "item": items[positions[rows, places]]}
    )


def list_columns(positions: NDArray[np.int32], items: pd.Index) -> dict[str, pd.Categorical]:
    """Lists of item positions as the columns `item_1`, `item_2`, …, empty after a short list."""
    return {
        f"item_{rank}": pd.Categorical.from_codes(column, items)
        for rank, column in enumerate(positions.T, start=1)
    }
