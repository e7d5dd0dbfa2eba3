"""Two recommenders that know nothing of taste, to measure the others against."""

import zlib
from collections.abc import Iterable

import numpy as np
import pandas as pd

from popbias.recommenders.base import Recommender, named, surprise_rng
from popbias.recommenders.training import Training


@named("MostPopular")
class MostPopular(Recommender):
    """Scores an item by the number of users who rated it, for every user alike."""

    def _fit(self, training: Training) -> None:
        self._raters = training.raters()

    def _score(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self._raters, (len(users), 1))


@named("Random")
class Random(Recommender):
    """Scores drawn uniformly from 0 to 1.

    Each user has a stream of their own, seeded by their id, so their scores depend neither on
    who else is asked for nor on the order of the ratings.
    """

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state

    def _fit(self, training: Training) -> None:
        self._seed = int(surprise_rng(self.random_state).randint(2**31 - 1))
        self._sorted_place = np.argsort(training.items.astype(str).argsort())

    def score(self, users: Iterable) -> pd.DataFrame:
        """A row of draws for each user, seen in training or not."""
        index, _ = self.look_up(users)
        streams = np.array([zlib.crc32(str(user).encode("utf-8")) for user in index])
        return pd.DataFrame(self._score(streams), index, self.training.items, copy=False)

    def _score(self, users: np.ndarray) -> np.ndarray:
        draws = np.empty((len(users), len(self._sorted_place)))
        for row, stream in zip(draws, users, strict=True):
            np.random.default_rng([self._seed, stream]).random(out=row)
        return draws[:, self._sorted_place]
