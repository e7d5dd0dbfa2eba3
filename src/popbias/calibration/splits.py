"""One repeat's training and test ratings, and each recommender's candidates on them."""

from dataclasses import dataclass, fields
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from popbias.calibration.footing import unit_free
from popbias.compute import seeds
from popbias.compute.cache import cached
from popbias.data import Dataset, splits
from popbias.data.scale import Scale
from popbias.metrics.distributions import SEGMENTS
from popbias.metrics.served import Definitions, Yardstick
from popbias.metrics.tastes import Tastes
from popbias.metrics.uncertainty import deal_blocks
from popbias.recommenders import Candidates, create, top_candidates
from popbias.settings import CalibrationSettings


@dataclass(frozen=True)
class Split:
    """A 70/30 split of `dataset` or, with `own_test`, all of `dataset` against those ratings."""

    dataset: Dataset
    settings: CalibrationSettings
    repeat: int = 0
    own_test: Dataset | None = None

    @cached_property
    def scale(self) -> Scale:
        """The data set's scale, or the one in the settings."""
        return Scale.of(self.dataset, self.settings.scale)

    @cached_property
    def parts(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The training and the test ratings, on their own scale."""
        if self.own_test is not None:
            return self.dataset.ratings, self.own_test.ratings
        return splits.hold_out(self.dataset.ratings, self.settings.seed, "split", self.repeat)

    @cached_property
    def train(self) -> pd.DataFrame:
        """The training ratings, on the recommenders' scale."""
        return self.scale.model_ratings(self.parts[0])

    @cached_property
    def yardstick(self) -> Yardstick:
        """What lists are measured against on this split."""
        settings = self.settings
        relevant = settings.relevant(self.parts[1], self.dataset, self.own_test)
        tastes = Tastes.of(self.train, self.dataset.genres, settings.genre_mean_over)
        # Dealt over all users, so that a user stays in one block through the repeats.
        everyone = pd.Index(self.dataset.ratings["user"].unique())
        blocks = deal_blocks(len(everyone), settings.seed)[everyone.get_indexer(tastes.train.users)]
        definitions = {part.name: getattr(settings, part.name) for part in fields(Definitions)}
        return Yardstick.of(tastes, relevant, blocks, Definitions(**definitions))

    def cache_key(self) -> Any:
        """What decides `train`."""
        return self.dataset, self.settings.only("seed", "scale"), self.repeat, self.own_test

    def candidates(self, recommender: Any) -> Candidates:
        """Each user's best unrated items, from a name, a class, a model or a table of scores."""
        best, are_ratings = self.scored(recommender)
        return best if are_ratings else unit_free(best)

    def scored(self, recommender: Any) -> tuple[Candidates, bool]:
        """The same with the recommender's own scores, and whether those are predicted ratings."""
        needed = ("seed", "candidates", "clip_scores", "knn_similarity", "tie_order")
        neighbours = self.settings.neighbours_on(self.dataset)
        return _candidates(self, self.settings.only(*needed), neighbours, recommender)

    def counts(self, candidates: Candidates) -> dict[str, int]:
        """Who took part, and who was left out."""
        tastes = self.yardstick.tastes
        tested = self.parts[1]["user"].drop_duplicates()
        return {
            "users": len(tastes.train.users),
            "without_training": int((tastes.train.users.get_indexer(tested) < 0).sum()),
            "without_relevant": int((self.yardstick.relevant_counts == 0).sum()),
            "without_candidates": int((candidates.codes[:, 0] < 0).sum()),
            **dict(zip(SEGMENTS, np.bincount(tastes.segments, minlength=3), strict=True)),
        }


@cached
def _candidates(
    split: Split, settings: SimpleNamespace, neighbours: int, recommender: Any
) -> tuple[Candidates, bool]:
    ranking: dict[str, Any] = {
        "size": settings.candidates,
        "seed": seeds.derive(settings.seed, "ties", split.repeat),
        "ties_per_user": settings.tie_order == "per user",
    }
    if isinstance(recommender, pd.DataFrame):
        return Candidates.from_frame(recommender, split.train, **ranking), False
    seed = seeds.derive(settings.seed, "model", split.repeat)
    knn = {"k": neighbours, "similarity": settings.knn_similarity}
    model = create(recommender, seed, {"ItemKNN": knn})
    model.fit(split.train.copy(deep=False))
    predicts_ratings = getattr(model, "predicts_ratings", False)
    clip = split.scale.model_range if predicts_ratings and settings.clip_scores else None
    return top_candidates(model, split.train, clip=clip, **ranking), predicts_ratings
