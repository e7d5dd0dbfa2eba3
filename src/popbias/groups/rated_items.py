"""Yalcin and Bilge's evaluation: a group is offered items that its members have rated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import call
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from popbias import metrics
from popbias.compute import seeds
from popbias.compute.arrays import Floats, Lists
from popbias.compute.cache import cached
from popbias.compute.parallel import run_jobs
from popbias.data import Dataset
from popbias.data.matrix import RatingMatrix
from popbias.data.scale import MODEL_TOP, Scale
from popbias.groups.formation import Groupings, Positions, form_groups
from popbias.groups.members import Members, ratings_of
from popbias.groups.methods import Offer
from popbias.metrics.tastes import Tastes
from popbias.recommenders import SVDpp
from popbias.settings import GroupSettings

_CELLS_AT_ONCE = 2_000_000
_JUDGING = ("gain", "ideal_list", "judge_rate", "measures")


@dataclass(frozen=True)
class Gains:
    """What each item is worth to each user, by a second SVD++ that has seen all the ratings.

    `ideal` holds each user's ideal list, unless that is the served list reordered.
    """

    matrix: RatingMatrix
    user_factors: Floats
    item_factors: Floats
    scale: Scale
    settings: GroupSettings
    ideal: Floats | None = None

    @classmethod
    def fit(cls, dataset: Dataset, settings: GroupSettings, matrix: RatingMatrix) -> Self:
        """Fit that SVD++. `matrix` holds the data set's ratings."""
        factors = _factors(dataset, settings.only("seed", "scale", "judge_rate"))
        gains = cls(matrix, *factors, Scale.of(dataset, settings.scale), settings)
        catalogue = np.arange(len(matrix.items))
        if settings.ideal_list == "catalogue":
            return gains.with_ideal(catalogue, "rating")
        if settings.ideal_list == "catalogue gains":
            return gains.with_ideal(catalogue)
        return gains

    def of(self, users: Positions, items: Positions | Lists, kind: str | None = None) -> Floats:
        """Users × items: the clipped prediction or, for kind `rating`, a rating if there is one."""
        predicted = self.user_factors[users] @ self.item_factors[items].T
        predicted = predicted.clip(*self.scale.model_range)
        if (kind or self.settings.gain) == "prediction":
            return predicted
        own = self.scale.for_model(ratings_of(users, self.matrix)[:, items])
        return np.where(np.isnan(own), predicted, own)

    def with_ideal(self, items: Positions, kind: str | None = None) -> Self:
        """These gains, with every user's best among `items` as the ideal."""
        users = np.arange(len(self.matrix.users))
        blocks = min(len(users), 1 + len(users) * len(self.matrix.items) // _CELLS_AT_ONCE)
        ideal = [
            metrics.best_gains(self.of(block, items, kind), self.settings.top_n).copy()
            for block in np.array_split(users, blocks)
        ]
        return replace(self, ideal=np.vstack(ideal))

    def ndcg(self, members: Positions, lists: Lists) -> Floats:
        """The members' mean nDCG for each list; NaN for an empty one."""
        items, places = np.unique(lists, return_inverse=True)
        listed = np.where(lists >= 0, self.of(members, items)[:, places], 0)
        if self.ideal is None:
            best = metrics.best_gains(listed, lists.shape[1])
        else:
            best = self.ideal[members, np.newaxis]
        ndcg = metrics.mean_present(metrics.ndcg(listed, best), axis=0)
        return np.where(lists[:, 0] < 0, np.nan, ndcg)


@cached
def _factors(dataset: Dataset, settings: SimpleNamespace) -> tuple[Floats, Floats]:
    """The judging SVD++, as a row for each user and for each item, in the order of their ids."""
    model = SVDpp(lr_all=settings.judge_rate, random_state=seeds.derive(settings.seed, "judge"))
    model.fit(Scale.of(dataset, settings.scale).model_ratings(dataset.ratings))
    return model.factors(model.training.users.sort_values(), model.training.items.sort_values())


@dataclass(frozen=True)
class RatedItems:
    """One fold of the items, with groups formed on the other folds."""

    dataset: Dataset
    settings: GroupSettings
    fold: int
    judge: Gains
    items: Positions
    groupings: Groupings

    @classmethod
    def folds(cls, dataset: Dataset, settings: GroupSettings) -> list[Self]:
        """Deal the items into folds. The judge is fitted while their groups are formed."""
        matrix, count = RatingMatrix.of(dataset.ratings), settings.fold_count
        shuffled = seeds.generator(settings.seed, "folds").permutation(len(matrix.items))
        dealt = [shuffled[fold::count] for fold in range(count)]
        forming = [
            (form_groups, dataset, settings, fold, matrix.users, matrix.items[items])
            for fold, items in enumerate(dealt)
        ]
        fitting = (Gains.fit, dataset, settings, matrix)
        *groupings, judge = run_jobs(call, [*forming, fitting], "Groups")
        return [
            cls(dataset, settings, fold, judge, dealt[fold], formed)
            for fold, formed in enumerate(groupings)
        ]

    @property
    def matrix(self) -> RatingMatrix:
        """The ratings whose positions the groups and lists hold."""
        return self.judge.matrix

    @cached_property
    def gains(self) -> Gains:
        """The judge's gains, with this fold's own ideal lists if the settings ask for them."""
        is_own = self.settings.ideal_list == "fold"
        return self.judge.with_ideal(self.items) if is_own else self.judge

    @cached_property
    def _in_fold(self) -> RatingMatrix:
        """The ratings of `items`, in their order."""
        whole = self.matrix
        return RatingMatrix(whole.users, whole.items[self.items], whole.values[:, self.items])

    def cache_key(self) -> Any:
        """What decides the lists."""
        usual = {name: GroupSettings.model_fields[name].default for name in _JUDGING}
        return self.dataset, self.settings.replace(**usual), self.fold

    def offers(self, size: int | None) -> Iterator[Offer]:
        """For each group, the fold's items that a member rated. Popularity is the group's own."""
        scale = self.judge.scale
        ties = seeds.generator(self.settings.seed, "ties", self.fold, size or 0)
        for members in self.groupings[size].values():
            ratings, order = ratings_of(members, self._in_fold), ties.permutation(len(self.items))
            raters = (~np.isnan(ratings)).sum(axis=0)
            order = order[raters[order] > 0]
            ratings = scale.shifted(ratings[:, order])
            if self.settings.rating_unit == "out of 5":
                ratings = np.round(ratings * MODEL_TOP / scale.shifted(scale.high), 9)
            yield Offer(self.items[order], ratings, raters[order])

    def measure(self, groups: Sequence[Positions], lists: Lists) -> tuple[Floats, Floats]:
        """ΔGAP and nDCG, each groups × methods, from lists that are groups × methods × length."""
        delta_gap, ndcg = np.empty((2, *lists.shape[:2]))
        in_fold = np.full(len(self.matrix.items) + 1, -1)  # The padding, −1, stays.
        in_fold[self.items] = np.arange(len(self.items))
        for group, (members, own) in enumerate(zip(groups, lists, strict=True)):
            rated = ~np.isnan(ratings_of(members, self._in_fold))
            delta_gap[group] = group_delta_gap(in_fold[own], rated)
            ndcg[group] = self.gains.ndcg(members, own)
        return delta_gap, ndcg

    def members(self, groups: Sequence[Positions]) -> Members:
        """For further measures: tastes and popularity from all the ratings, and no hits."""
        ratings = self.judge.scale.model_ratings(self.dataset.ratings)
        return Members.of(groups, Tastes.of(ratings, self.dataset.genres), ratings[:0])


def group_delta_gap(lists: Lists, rated: NDArray[np.bool_]) -> Floats:
    """ΔGAP for each list, where an item's popularity is the share of members who rated it.

    `rated` is members × items. A member who rated none of them is left out of the profiles.
    """
    popularity = rated.mean(axis=0)
    profiles = metrics.ratio(rated @ popularity, rated.sum(axis=1))
    listed = metrics.mean_present(np.where(lists >= 0, popularity[lists], np.nan))
    return metrics.delta_gap(listed, metrics.mean_present(profiles))
