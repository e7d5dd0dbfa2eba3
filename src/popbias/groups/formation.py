"""Predict&Cluster: groups of users whose predicted ratings are alike (Yalcin and Bilge, 5.2)."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popbias.compute import seeds
from popbias.compute.arrays import Floats
from popbias.compute.cache import cached
from popbias.compute.parallel import one_thread
from popbias.data import Dataset
from popbias.data.matrix import RatingMatrix
from popbias.data.scale import Scale
from popbias.errors import PopbiasError
from popbias.groups.kmeans import k_means
from popbias.recommenders import SVDpp
from popbias.settings import GroupSettings

Positions = NDArray[np.int64]
# Each group's members by its name, for each group size. Real groups have the size None.
Groupings = dict[int | None, dict[str, Positions]]

LARGEST_FILLED_MATRIX = 200_000_000
_CLICK_FACTORS = 20


def form_groups(
    dataset: Dataset,
    settings: GroupSettings,
    fold: int,
    users: pd.Index,
    hidden_items: pd.Index | None = None,
) -> Groupings:
    """Real or clustered groups, as positions in `users`, the sorted ids of those with a rating.

    Clustering does not see the ratings of `hidden_items`.
    """
    if sizes := settings.sizes_for(dataset):
        needed = settings.only("seed", "scale", "clustered_rows", "kmeans_start")
        hidden = [] if hidden_items is None else hidden_items.tolist()
        numbers = _clusters(dataset, needed, fold, sizes, hidden, settings.sees_clicks(dataset))
        return {
            size: members_by_group(pd.DataFrame({"group": group, "user": users}), users)
            for size, group in zip(sizes, numbers, strict=True)
        }
    if real := members_by_group(dataset.groups, users):
        return {None: real}
    raise PopbiasError("No member of any group has a rating left to train on. Give more ratings.")


@cached
def _clusters(
    dataset: Dataset,
    settings: SimpleNamespace,
    fold: int,
    sizes: tuple[int, ...],
    hidden_items: list[str],
    clicks: bool,
) -> list[NDArray[np.int64]]:
    """For each size, a group number for each user."""
    scale = Scale.of(dataset, settings.scale)
    users = pd.Index(dataset.ratings["user"].unique()).sort_values()
    train = scale.model_ratings(dataset.ratings[~dataset.ratings["item"].isin(hidden_items)])
    seed = seeds.derive(settings.seed, "model", fold)
    if clicks:
        rows = click_rows(train, seed)
    elif settings.clustered_rows == "filled":
        rows = filled_rows(SVDpp(random_state=seed).fit(train), train, users, scale.model_range)
    else:
        rows = SVDpp(random_state=seed).fit(train).coordinates(users)
    start = settings.kmeans_start
    return [
        cluster(rows, size, seeds.derive(settings.seed, "k-means", fold, size), start)
        for size in sizes
    ]


def click_rows(clicks: pd.DataFrame, seed: int) -> Floats:
    """Without ratings to predict: each user's direction in a truncated SVD of who chose what."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    users, weights, _ = randomized_svd(
        RatingMatrix.of(clicks).rated, _CLICK_FACTORS, random_state=seed
    )
    return normalize(users * weights)


def filled_rows(
    model: SVDpp, ratings: pd.DataFrame, users: pd.Index, clip: tuple[float, float]
) -> Floats:
    """The users' ratings, with the gaps filled by the model's predictions."""
    cells = len(users) * ratings["item"].nunique()
    if cells > LARGEST_FILLED_MATRIX:
        raise PopbiasError(
            f"Clustering the filled matrix needs {cells:,} cells; the limit is "
            f"{LARGEST_FILLED_MATRIX:,}. Use the protocol standard, which has no such limit."
        )
    predictions = model.score(users)
    rows = predictions.to_numpy().clip(*clip)
    known = users.get_indexer(ratings["user"]), predictions.columns.get_indexer(ratings["item"])
    rows[known] = ratings["rating"]
    return rows


def cluster(rows: Floats, size: int, seed: int, start: str = "plain") -> NDArray[np.int64]:
    """A group number for each row, by k-means with k = round(rows / size).

    `size` is only the mean: some groups have one member, others several times `size`. The
    `plain` start is k-means++; `greedy`, scikit-learn's default, also tries several centres at
    each step, and so favours outliers.
    """
    with one_thread():
        return k_means(rows, max(1, round(len(rows) / size)), seed, greedy=start == "greedy")


def members_by_group(groups: pd.DataFrame, users: pd.Index) -> dict[str, Positions]:
    """Each group's members that are in `users`, as positions, from a table of group and user."""
    positions = users.get_indexer(groups["user"])
    known = positions[positions >= 0]
    rows = groups[positions >= 0].groupby("group").indices
    return {str(group): known[members] for group, members in rows.items()}
