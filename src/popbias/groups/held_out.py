"""The usual evaluation: a group is offered unseen items, and judged on ratings that were hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from popbias.compute import seeds
from popbias.compute.arrays import Floats, Lists, min_max
from popbias.data import Dataset, splits
from popbias.data.matrix import RatingMatrix
from popbias.data.scale import MODEL_TOP, Scale
from popbias.groups.formation import Groupings, Positions, form_groups
from popbias.groups.members import Members, ratings_of
from popbias.groups.methods import Offer
from popbias.metrics.tastes import Tastes
from popbias.recommenders import Scorer
from popbias.recommenders.candidates import all_scores
from popbias.settings import GroupSettings

_USERS_AT_ONCE = 256


@dataclass(frozen=True)
class HeldOut:
    """The groups, model and tastes learnt from `train`, and the held-out ratings that are `hits`.

    Users and items are positions in `matrix`. `groupings` has the groups of each size by name,
    and real groups under the size None.
    """

    train: Dataset
    hits: pd.DataFrame
    settings: GroupSettings
    fold: int
    tastes: Tastes
    model: Scorer
    groupings: Groupings

    @classmethod
    def split(
        cls, dataset: Dataset, settings: GroupSettings, fold: int = 0, purpose: str = "split"
    ) -> Self:
        """A random 70/30 split. Another `fold` or `purpose` gives another one."""
        train, test = splits.hold_out(dataset.ratings, settings.seed, purpose, fold)
        return cls.of(replace(dataset, ratings=train), test, settings, fold)

    @classmethod
    def of(
        cls,
        train: Dataset,
        test: pd.DataFrame,
        settings: GroupSettings,
        fold: int = 0,
        groupings: Groupings | None = None,
    ) -> Self:
        """Any split, such as one by time. Of `test`, only the hits are kept."""
        ratings = Scale.of(train, settings.scale).model_ratings(train.ratings)
        tastes = Tastes.of(ratings, train.genres)
        if groupings is None:
            groupings = form_groups(train, settings, fold, tastes.train.users)
        model = settings.new_model(seeds.derive(settings.seed, "model", fold))
        model.fit(ratings)
        return cls(train, settings.hits(test, train), settings, fold, tastes, model, groupings)

    @property
    def matrix(self) -> RatingMatrix:
        """The training ratings."""
        return self.tastes.train

    def cache_key(self) -> Any:
        """What decides the lists."""
        return self.train, self.settings.replace(measures=()), self.fold

    def offers(self, size: int | None) -> Iterator[Offer]:
        """An offer for each group of this size, in the order of `groupings`."""
        return self.offers_to(list(self.groupings[size].values()))

    def offers_to(self, groups: Sequence[Positions]) -> Iterator[Offer]:
        """For each group, the items that no member has rated, and their scores `as_ratings`."""
        matrix = self.matrix
        are_ratings = getattr(self.model, "predicts_ratings", False)
        for members, scores in zip(groups, self._scores(groups), strict=True):
            unseen = np.isnan(ratings_of(members, matrix)).all(0) & ~np.isnan(scores).all(0)
            ties = seeds.generator(self.settings.seed, "ties", self.fold, members.min())
            items = ties.permutation(np.flatnonzero(unseen))
            ratings = scores.take(items, axis=1)
            if len(items):
                ratings = as_ratings(ratings, are_ratings)
            yield Offer(items, ratings, matrix.raters[items])

    def _scores(self, groups: Sequence[Positions]) -> Iterator[Floats]:
        """Members × items for each group. A model answers sooner for many users at once."""
        batch = np.cumsum([len(members) for members in groups]) // _USERS_AT_ONCE
        for number in np.unique(batch):
            some = [groups[at] for at in np.flatnonzero(batch == number).tolist()]
            users = np.unique(np.concatenate(some))
            scores = all_scores(self.model, self.matrix.users[users], self.matrix.items)
            yield from (scores[np.searchsorted(users, members)] for members in some)

    def members(self, groups: Sequence[Positions]) -> Members:
        """What judges any lists for these groups."""
        return Members.of(groups, self.tastes, self.hits)

    def measure(self, groups: Sequence[Positions], lists: Lists) -> tuple[Floats, Floats]:
        """ΔGAP and nDCG, each groups × methods, from lists that are groups × methods × length."""
        members, by_method = self.members(groups), lists.swapaxes(0, 1)
        delta_gap = [members.delta_gap(own) for own in by_method]
        ndcg = [members.mean_by_group(members.ndcg(own)) for own in by_method]
        return np.column_stack(delta_gap), np.column_stack(ndcg)


def as_ratings(scores: Floats, are_ratings: bool) -> Floats:
    """Members × candidates on a scale of 1 to 5, which thresholds and products need.

    Predicted ratings are only kept from falling below 1: cutting them at 5 would tie the best.
    Other scores are stretched, for each member, from 1 for the worst candidate to 5 for the best.
    """
    if are_ratings:
        return np.maximum(scores, 1)
    return 1 + (MODEL_TOP - 1) * min_max(scores, constant=1)
