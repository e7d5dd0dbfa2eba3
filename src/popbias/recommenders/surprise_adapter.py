"""Any algorithm of the Surprise library, as one of our recommenders."""

import numpy as np
import pandas as pd
import surprise

from popbias.errors import PopbiasError
from popbias.recommenders.base import Recommender, generator
from popbias.recommenders.training import Training


class SurpriseAdapter(Recommender):
    """Wraps an unfitted Surprise algorithm, as in `SurpriseAdapter(surprise.SVD(random_state=0))`.

    Scores are the algorithm's own unclipped predictions. Surprise makes them one at a time, in
    Python, so this is far slower than the built-in recommenders.
    """

    predicts_ratings = True

    def __init__(self, algorithm: surprise.AlgoBase) -> None:
        if not isinstance(algorithm, surprise.AlgoBase):
            raise PopbiasError(
                f"Give an instance of a Surprise algorithm, such as surprise.SVD(); "
                f"got {algorithm!r}."
            )
        self.algorithm = algorithm

    def _fit(self, training: Training) -> None:
        table = pd.DataFrame(
            {"user": training.user_codes, "item": training.item_codes, "rating": training.ratings}
        )
        reader = surprise.Reader(rating_scale=(training.ratings.min(), training.ratings.max()))
        self.algorithm.fit(surprise.Dataset.load_from_df(table, reader).build_full_trainset())

    def _score(self, users: np.ndarray) -> np.ndarray:
        items = range(len(self.training.items))
        scores = np.empty((len(users), len(items)))
        for row, user in zip(scores, users.tolist(), strict=True):
            row[:] = [self.algorithm.predict(user, item, clip=False).est for item in items]
        if not np.isfinite(scores).all():
            raise PopbiasError(
                f"Surprise's {type(self.algorithm).__name__} diverged: some predictions are not "
                "numbers. Rescale the ratings so that the top is 5, or lower its learning rate."
            )
        return scores


class SeededNormalPredictor(surprise.NormalPredictor):
    """Surprise's own takes no seed, and draws from a generator that all threads share."""

    def __init__(self, random_state: int | None = None) -> None:
        super().__init__()
        self._rng = generator(random_state)

    def estimate(self, *_: object) -> float:
        return self._rng.normal(self.trainset.global_mean, self.sigma)
