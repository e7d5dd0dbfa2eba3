"""The groups experiment's results, and the tables made from them."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popbias.compute.arrays import Floats, Lists, mean_present
from popbias.data.matrix import list_columns
from popbias.metrics.uncertainty import BLOCKS, deal_blocks, significantly_lower
from popbias.settings.groups import PURE

CELL = ["aggregation", "method", "group_size"]


class Scored(NamedTuple):
    """One fold's groups of one size. `lists` holds positions in `items`."""

    fold: int
    size: int | None
    members: dict[str, NDArray[np.object_]]
    methods: pd.DataFrame
    items: pd.Index
    lists: Lists
    delta_gap: Floats
    ndcg: Floats
    more_measures: pd.DataFrame


@dataclass(frozen=True)
class GroupResults:
    """Every method's list, ΔGAP and nDCG for every group. `group_size` is empty for real groups.

    The arrays have a row for each row of `groups`, and a column for each row of `methods`.
    `more_measures` has the other measures that were asked for, as means over the folds.
    """

    groups: pd.DataFrame
    members: pd.DataFrame
    methods: pd.DataFrame
    delta_gap: Floats
    ndcg: Floats
    item_positions: Lists
    items: pd.Index
    more_measures: pd.DataFrame

    @classmethod
    def gather(cls, parts: list[Scored], seed: int) -> Self:
        """Join the folds' scored groups."""
        rows = [(part.fold, part.size, *group) for part in parts for group in part.members.items()]
        groups = pd.DataFrame(rows, columns=["fold", "group_size", "group", "user"])
        groups = groups.astype({"group_size": "Int64"})
        members = groups.explode("user", ignore_index=True).astype({"user": "str"})
        groups["members"] = groups.pop("user").map(len)
        # A real group recurs in every fold, so it has to stay in one block.
        real = groups["group_size"].isna().all()
        unit = pd.factorize(groups["group"])[0] if real else np.arange(len(groups))
        items = reduce(pd.Index.union, (part.items for part in parts))
        lists = [np.append(items.get_indexer(part.items), -1)[part.lists] for part in parts]
        more = pd.concat(
            part.methods.assign(group_size=part.size).join(part.more_measures) for part in parts
        ).astype({"group_size": "Int64"})
        return cls(
            groups.assign(block=deal_blocks(unit.max() + 1, seed)[unit]),
            members,
            parts[0].methods,
            np.concatenate([part.delta_gap for part in parts]),
            np.concatenate([part.ndcg for part in parts]),
            np.concatenate(lists, dtype=np.int32),
            items,
            more.groupby(CELL, dropna=False, as_index=False).mean(),
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each cell of the paper's tables: means, σ, marks, and the groups behind it."""
        parts = [self._cells(size, rows) for size, rows in self._rows_by_size()]
        table = pd.concat(parts).sort_index(kind="stable").astype({"group_size": "Int64"})
        return table.merge(self.more_measures, on=CELL, how="left")

    def replicates(self) -> pd.DataFrame:
        """`table` again with each block of groups left out, for intervals."""
        block = self.groups["block"].to_numpy()
        parts = [
            self._cells(size, rows[block[rows] != without_block], marks=False).assign(
                without_block=without_block
            )
            for without_block in range(min(BLOCKS, block.max() + 1))
            for size, rows in self._rows_by_size()
        ]
        return pd.concat(parts, ignore_index=True).astype({"group_size": "Int64"})

    def per_group(self) -> pd.DataFrame:
        """A row for each group and method, with ΔGAP and nDCG; both are empty without a list."""
        return self._keys().assign(delta_gap=self.delta_gap.ravel(), ndcg=self.ndcg.ravel())

    def lists(self) -> pd.DataFrame:
        """A row for each group and method, with its list in `item_1`, `item_2`, …"""
        positions = self.item_positions.reshape(-1, self.item_positions.shape[-1])
        return self._keys().assign(**list_columns(positions, self.items))

    def _keys(self) -> pd.DataFrame:
        return self.groups.drop(columns="block").merge(self.methods, how="cross")

    def _rows_by_size(self) -> list[tuple[int | None, NDArray[np.int64]]]:
        sizes = self.groups["group_size"].fillna(0).to_numpy()
        return [(size or None, np.flatnonzero(sizes == size)) for size in np.unique(sizes)]

    def _cells(self, size: int | None, rows: NDArray[np.int64], marks: bool = True) -> pd.DataFrame:
        delta_gap, ndcg = self.delta_gap[rows], self.ndcg[rows]
        cells = self.methods.assign(
            group_size=size,
            delta_gap=mean_present(delta_gap, axis=0),
            ndcg=mean_present(ndcg, axis=0),
            ndcg_std=pd.DataFrame(ndcg).std().to_numpy(),
        )
        if not marks:
            return cells
        below = {
            "delta_gap": _below_rivals(cells, delta_gap, cells["delta_gap"]),
            "ndcg": _below_rivals(cells, ndcg, -cells["ndcg"]),
        }
        for measure, flags in below.items():
            cells[f"{measure}_marked"] = flags.max(axis=1)
        for measure, flags in below.items():
            cells[[f"{measure}_below_pure", f"{measure}_below_var"]] = flags
        without_list = np.isnan(delta_gap).sum(axis=0)
        return cells.assign(groups=len(rows) - without_list, groups_without_list=without_list)


def _below_rivals(cells: pd.DataFrame, by_group: Floats, loss: pd.Series) -> NDArray[np.int64]:
    """Whether each method is significantly below Pure, and below the AdaptedVaR of least loss."""
    means = mean_present(by_group, axis=0)

    def is_below(row: int, rival: int) -> bool:
        # The test sees only the groups that have both lists, so it could go against the cells.
        return means[row] < means[rival] and significantly_lower(*by_group.T[[row, rival]])

    flags = np.zeros((len(cells), 2), dtype=np.int64)
    is_var = cells["method"].str.startswith("AdaptedVaR-")
    for _, rows in cells.groupby("aggregation"):
        pure = rows.index[rows["method"] == PURE][0]
        var_losses = loss[rows.index][is_var].dropna()
        for row in rows.index.drop(pure):
            flags[row, 0] = is_below(row, pure)
            if not is_var[row] and len(var_losses):
                flags[row, 1] = is_below(row, int(var_losses.idxmin()))
    return flags
