"""Groups' lists as their members get them, so that the table of measures applies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from popbias import metrics
from popbias.compute.arrays import Floats, Lists
from popbias.compute.jit import jit
from popbias.data.matrix import RatingMatrix
from popbias.groups.formation import Positions
from popbias.metrics.served import Definitions, Served, Yardstick
from popbias.metrics.tastes import Tastes
from popbias.metrics.uncertainty import deal_blocks


@dataclass(frozen=True)
class _SomeUsers(RatingMatrix):
    """Some users' rows, in which items are as popular as they are among `everyone`."""

    everyone: RatingMatrix

    @cached_property
    def raters(self) -> NDArray[np.int64]:
        return self.everyone.raters

    @cached_property
    def rater_share(self) -> Floats:
        return self.everyone.rater_share


@dataclass(frozen=True)
class Members:
    """A row for each member of each group, and in `group` the number of that group.

    A user in two groups has two rows. The methods take one list for each group: groups × length.
    """

    group: NDArray[np.int64]
    yardstick: Yardstick

    @classmethod
    def of(cls, groups: Sequence[Positions], tastes: Tastes, hits: pd.DataFrame) -> Self:
        """`hits` are held-out ratings. Only those that the member's group could be served count."""
        train, users = tastes.train, np.concatenate(groups)
        group = np.repeat(np.arange(len(groups)), [len(members) for members in groups])
        rows = _SomeUsers(train.users[users], train.items, train.values[users], train)
        profiles = {name: profile[users] for name, profile in tastes.profiles.items()}
        own = replace(tastes, train=rows, profiles=profiles, band_shares=tastes.band_shares[users])

        belongs = csr_array((np.ones(len(users)), (group, users)), (len(groups), len(train.users)))
        seen = belongs @ train.rated
        seen.sum_duplicates()  # Sorted rows are searched by bisection.
        relevant = train.aligned(hits).rated[users]
        if relevant.nnz:
            relevant.data[:] = seen[group[relevant.tocoo().row], relevant.indices] == 0
            relevant.eliminate_zeros()
        blocks = deal_blocks(len(groups), seed=0)[group]
        counts = np.diff(relevant.indptr)
        return cls(group, Yardstick(own, relevant, counts, blocks, Definitions(), hits))

    def served(self, lists: Lists) -> Served:
        """Every member with their group's list, for any of `metrics.MEASURES`.

        Coverage counts an item once if any group is shown it; Gini counts it once for each member.
        """
        return Served(lists[self.group], self.yardstick)

    def ndcg(self, lists: Lists) -> Floats:
        """Each member's nDCG: 0 for an empty list, and NaN if there was no hit to find."""
        return metrics.binary_ndcg(self.served(lists).hits, self.yardstick.relevant_counts)

    def delta_gap(self, lists: Lists) -> Floats:
        """Each group's ΔGAP, where popularity is over all training users; NaN without a list."""
        train = self.yardstick.tastes.train
        listed = metrics.mean_present(np.where(lists >= 0, train.rater_share[lists], np.nan))
        return metrics.delta_gap(listed, self.mean_by_group(train.profile_popularity))

    def mean_by_group(self, by_member: Floats) -> Floats:
        """Each group's mean, without the members whose value is NaN."""
        sums = np.bincount(self.group, np.nan_to_num(by_member))
        return metrics.ratio(sums, np.bincount(self.group, ~np.isnan(by_member)))


def ratings_of(members: Positions, matrix: RatingMatrix) -> Floats:
    """Members × items, with NaN where there is no rating."""
    values = matrix.values
    return _dense(members, values.indptr, values.indices, values.data, values.shape[1])


@jit()
def _dense(users: Positions, starts: NDArray, items: NDArray, values: Floats, width: int) -> Floats:
    rows = np.full((len(users), width), np.nan)
    for row, user in enumerate(users):
        for entry in range(starts[user], starts[user + 1]):
            rows[row, items[entry]] = values[entry]
    return rows
