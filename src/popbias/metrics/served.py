"""Users' lists together with all that is needed to measure them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from popbias.compute.arrays import Floats, Lists, ratio
from popbias.compute.jit import jit
from popbias.metrics.measures import Measure
from popbias.metrics.tastes import Tastes
from popbias.metrics.uncertainty import BLOCKS

# Row 0 keeps every block of users; row b + 1 leaves out block b.
_KEPT = np.vstack([np.ones(BLOCKS), 1 - np.eye(BLOCKS)])


@dataclass(frozen=True)
class Definitions:
    """The measures that have more than one definition. The page on protocols explains each."""

    position_weight: str = "logarithmic"
    mrmc_prefixes: str = "all"
    map_definition: str = "average precision"
    rmse_definition: str = "root mean square"


@dataclass(frozen=True)
class Yardstick:
    """What lists are measured against: users' tastes, and the held-out ratings that are hits.

    `blocks` deals the users into blocks, for intervals. `held_out` is `relevant` as a table.
    """

    tastes: Tastes
    relevant: csr_array
    relevant_counts: NDArray[np.int64]
    blocks: NDArray[np.int64]
    definitions: Definitions
    held_out: pd.DataFrame

    @classmethod
    def of(
        cls,
        tastes: Tastes,
        relevant: pd.DataFrame,
        blocks: NDArray[np.int64],
        definitions: Definitions | None = None,
    ) -> Self:
        """A relevant item that is not in the training ratings still counts as one to find."""
        train = tastes.train
        users = train.users.get_indexer(relevant["user"])
        counts = np.bincount(users[users >= 0], minlength=len(train.users))
        matrix = train.aligned(relevant).values
        return cls(tastes, matrix, counts, blocks, definitions or Definitions(), relevant)


@dataclass(frozen=True)
class Served:
    """A list of item positions for each training user. `known` keeps their measures by name.

    `own` keeps those of a user's functions, which hold only for these lists as a whole.

    An *estimate* is a vector: a value over all users, then that value with each block left out.
    """

    lists: Lists
    yardstick: Yardstick
    known: dict[str, Floats] = field(default_factory=dict)
    own: dict[str, Floats] = field(default_factory=dict)

    @property
    def tastes(self) -> Tastes:
        return self.yardstick.tastes

    @property
    def has_list(self) -> NDArray[np.bool_]:
        return self.lists[:, 0] >= 0

    @cached_property
    def hits(self) -> NDArray[np.bool_]:
        """Whether each listed item is relevant to its user."""
        return found_in(self.yardstick.relevant, self.lists)

    @cached_property
    def exposure(self) -> Floats:
        """For each item, an estimate of the number of lists that hold it: estimates × items."""
        width = len(self.tastes.bands) + 1  # The first column takes the −1s.
        cells = self.yardstick.blocks[:, np.newaxis] * width + self.lists + 1
        by_block = np.bincount(cells.ravel(), minlength=BLOCKS * width).reshape(BLOCKS, width)
        return _KEPT @ by_block[:, 1:]

    def measured(self, measures: Iterable[Measure]) -> Self:
        """These lists with their users' values known, and without what went into those."""
        for measure in measures:
            if measure.per_user:
                measure.per_user(self)
        return replace(self)

    def estimates(self, measures: Iterable[Measure]) -> Floats:
        """A column for each measure, and a row for all users and then for each block left out."""
        scratch = replace(self)  # Its exposures are large, and need not outlive this call.
        return np.column_stack([measure.estimate(scratch) for measure in measures])

    def where(self, users: NDArray[np.bool_], other: Self) -> Self:
        """These users' lists, and the other's for the rest."""
        shared = self.known.keys() & other.known.keys()
        known = {name: np.where(users, self.known[name], other.known[name]) for name in shared}
        lists = np.where(users[:, np.newaxis], self.lists, other.lists)
        return replace(self, lists=lists, known=known, own={})

    def only(self, users: NDArray[np.bool_]) -> Self:
        """These users' lists. For the rest, what is known becomes NaN, so they enter no mean."""
        known = {name: np.where(users, values, np.nan) for name, values in self.known.items()}
        own = {} if (self.has_list & ~users).any() else self.own
        lists = np.where(users[:, np.newaxis], self.lists, -1)
        return replace(self, lists=lists, known=known, own=own)

    def list_mean(self, by_item: Any) -> Floats:
        """The mean of the items' values in each user's list; NaN for an empty list."""
        return _list_means(self.lists, np.asarray(by_item, dtype=float))

    def if_tested(self, by_user: Floats) -> Floats:
        """These values, with NaN for the users who have no relevant item."""
        return np.where(self.yardstick.relevant_counts, by_user, np.nan)

    def mean(self, by_user: Floats, among: Any = True) -> Floats:
        """An estimate of the mean over these users, without those whose value is NaN."""
        counted = among & ~np.isnan(by_user)
        blocks = self.yardstick.blocks[counted]
        sums = np.bincount(blocks, by_user[counted], BLOCKS)
        return ratio(_KEPT @ sums, _KEPT @ np.bincount(blocks, minlength=BLOCKS))


def found_in(pairs: csr_array, lists: Lists) -> NDArray[np.bool_]:
    """Whether each listed item is in its user's row of `pairs`, and was not listed before."""
    return _hits(lists, pairs.indptr, pairs.indices, pairs.shape[1])


@jit(error_model="numpy")
def _list_means(lists: Lists, by_item: Floats) -> Floats:
    means = np.empty(len(lists))
    for user in range(len(lists)):
        total, count = 0.0, 0.0
        for item in lists[user]:
            if item >= 0:
                total, count = total + by_item[item], count + 1
        means[user] = total / count
    return means


@jit()
def _hits(
    lists: Lists, starts: NDArray[np.int64], relevant: NDArray[np.int64], items: int
) -> NDArray[np.bool_]:
    hits = np.zeros(lists.shape, dtype=np.bool_)
    relevant_to = np.full(items, -1)
    for user in range(len(lists)):
        for item in relevant[starts[user] : starts[user + 1]]:
            relevant_to[item] = user
        for position, item in enumerate(lists[user]):
            if item >= 0 and relevant_to[item] == user:
                hits[user, position], relevant_to[item] = True, -1  # A repeat is no second hit.
    return hits
