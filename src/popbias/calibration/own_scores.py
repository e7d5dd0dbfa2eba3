"""Calibrate the candidates of any model, outside the experiment."""

from typing import Any

import pandas as pd

from popbias.calibration import methods
from popbias.calibration.footing import (
    BETTER,
    CANDIDATES,
    PUBLISHED,
    in_score_order,
    relative_to_best,
    unit_free,
)
from popbias.data import Dataset
from popbias.data.matrix import list_rows
from popbias.data.scale import Scale
from popbias.errors import PopbiasError, unknown
from popbias.metrics.tastes import Tastes
from popbias.recommenders import Candidates
from popbias.settings import CalibrationSettings
from popbias.settings.calibration import NEW_REMEDIES


def calibrate(
    scores: pd.DataFrame,
    ratings: pd.DataFrame,
    method: Any = "Popularity",
    tradeoff: float = 0.5,
    *,
    genres: pd.DataFrame | None = None,
    footing: str | None = None,
    **fields: Any,
) -> pd.DataFrame:
    """Each scored user's calibrated list, as a table of user, rank and item. Ids become text.

    `scores` is a table of user, item and score, or users × items as `model.score` returns it.
    Items that the user has rated in `ratings`, or that nobody has, are left out. `genres` is a
    table of item and genre. Further arguments, such as `top_n`, are fields of
    `CalibrationSettings`.

    On the `published` footing, the best 100 scores are stretched to run from 0 to 1, and a list is
    in the order that it was picked. On the `better` footing, the best 200 are divided by the mean
    of the best ten, and a list is in the order of its scores. That is the default for all but the
    calibrations. Prices learns from all the lists together, so give it all your users.
    """
    is_new = str(method).casefold() in map(str.casefold, NEW_REMEDIES)
    footing = footing or (BETTER if is_new else PUBLISHED)
    if footing not in CANDIDATES:
        raise unknown("footing", footing, CANDIDATES)
    fields = {"candidates": CANDIDATES[footing]} | fields
    settings = CalibrationSettings(calibrations=(method,), tradeoffs=(tradeoff,), **fields)
    settings.check_methods()
    ((name, calibration),) = methods.resolve(settings).items()
    if calibration.needs_genres and genres is None:
        raise PopbiasError(f"{name} needs genres: a table with the columns item and genre.")
    dataset = Dataset.from_frames(ratings, genres)
    if calibration.needs_genres:
        dataset = dataset.with_genres_only()
    train = Scale.of(dataset, settings.scale).model_ratings(dataset.ratings)
    if not {"user", "item", "score"} <= set(scores.columns):
        scores = scores.rename_axis(index="user", columns="item").stack().reset_index(name="score")
    scores = scores.astype({"user": "str", "item": "str"}).dropna(subset="score")
    candidates = Candidates.from_frame(
        scores,
        train,
        size=settings.candidates,
        seed=settings.seed,
        ties_per_user=settings.tie_order == "per user",
    )
    tastes = Tastes.of(train, dataset.genres, settings.genre_mean_over)
    candidates = relative_to_best(candidates) if footing == BETTER else unit_free(candidates)
    picked = calibration.lists(candidates, tastes, settings)
    (lists,) = in_score_order(picked, candidates) if footing == BETTER else picked
    return list_rows(lists, candidates.users, candidates.items)
