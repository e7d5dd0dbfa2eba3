"""Seeded, long-tailed ratings with genres. They measure cost only, and never support a finding.

    python benchmarks/synthetic.py DIR

writes DIR/ml-20m, from which the real loader prepares a set of the size that the paper used.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq

GENRES = np.array([f"Genre {number}" for number in range(1, 20)])
PAPER_SHAPE = (12_603, 10_417, 3_984_599)
TASTES = 8


def _item_genres(items: int, seed: int) -> np.ndarray:
    """Items × genres: a main genre, some far more common than others, and about one more."""
    rng = np.random.default_rng([seed, 0])
    common = 1 / np.arange(2, len(GENRES) + 2)
    common /= common.sum()
    has = rng.random((items, len(GENRES))) < 1.2 * common
    has[np.arange(items), rng.choice(len(GENRES), items, p=common)] = True
    return has


def genres(items: int, seed: int = 0) -> pd.Series:
    """Each item's genres, joined by "|", for the ratings with this many items and this seed."""
    names = ["|".join(GENRES[row]) for row in _item_genres(items, seed)]
    return pd.Series(names, pd.RangeIndex(1, items + 1, name="item").astype(str), name="genres")


def _share_out(total: int, weights: np.ndarray, least: int, most: int) -> np.ndarray:
    """Whole numbers from `least` to `most` that follow `weights` and sum to `total`."""

    def shares(scale: float) -> np.ndarray:
        return np.minimum(least + scale * weights, most)

    scale = brentq(lambda scale: shares(scale).sum() - total, 0, most / weights.min())
    return np.diff(np.rint(np.cumsum(shares(scale))), prepend=0).astype(int)


def _choices(
    lengths: np.ndarray, items: int, per_item: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each user's distinct items: a few that give every item `per_item` raters, then by appeal."""
    users, dealt = len(lengths), np.repeat(rng.permutation(items), per_item)
    rank = rng.permutation(items) / items
    # About as skewed as MovieLens 20M, where a tenth of the films have nine tenths of the ratings.
    appeal = (rank + 0.012) ** -1.9
    fading = [(appeal**-power).astype(np.float32) for power in (0.8, 1.0, 1.2)]
    chosen = []
    for user, length in enumerate(lengths):
        # The first to finish in a race of exponential times are a weighted sample.
        times = rng.standard_exponential(items, np.float32) * fading[user % len(fading)]
        times[dealt[user::users]] = -1
        chosen.append(np.sort(np.argpartition(times, length - 1)[:length]))
    return chosen


def ratings(
    users: int,
    items: int,
    count: int,
    seed: int = 0,
    *,
    per_user: int = 20,
    per_item: int = 1,
    liked: bool = False,
) -> pd.DataFrame:
    """Exactly `count` half-star ratings, with text ids, from biases, tastes for genres and noise.

    Every user has at least `per_user` ratings and every item at least `per_item`, where `count`
    leaves room for that. With `liked`, the ratings are 4, 4.5 or 5.
    """
    if not max(users, items * per_item) <= count <= users * items:
        raise ValueError(f"{count:,} ratings cannot cover {users:,} users and {items:,} items.")
    rng = np.random.default_rng([seed, 1])
    least = min(max(per_user, -(-items * per_item // users)), count // users)
    lengths = _share_out(count, rng.lognormal(0, 1.1, users), least, items)
    item = np.concatenate(_choices(lengths, items, per_item, rng))
    user = np.repeat(np.arange(users), lengths)

    traits = _item_genres(items, seed) @ rng.normal(0, 0.3, (len(GENRES), TASTES))
    traits += rng.normal(0, 0.2, traits.shape)
    value = rng.normal(3.5, 0.4, users)[user] + rng.normal(0, 0.45, items)[item]
    for trait in traits.T:
        value += rng.normal(0, 0.35, users)[user] * trait[item]
    value += rng.normal(0, 0.7, count)
    if liked:
        value = 4 + (value - 3.5) * 0.7
    return pd.DataFrame(
        {
            "user": pd.RangeIndex(1, users + 1).astype(str)[user],
            "item": pd.RangeIndex(1, items + 1).astype(str)[item],
            "rating": np.clip(np.rint(2 * value) / 2, 4 if liked else 0.5, 5),
        }
    )


def write_ml_20m(folder: Path, seed: int = 0, shape: tuple[int, int, int] = PAPER_SHAPE) -> None:
    """Write ratings.csv and movies.csv, in GroupLens's format, that prepare to `shape`.

    The preparation keeps ratings of 4 and above, then users with 180, then films with 10. Light
    users bring the file to five times the prepared count, as in the real one, and are dropped.
    """
    users, items, count = shape
    kept = ratings(users, items, count, seed, per_user=180, per_item=10, liked=True)
    light = ratings(10 * users, items, 4 * count, seed)
    light["user"] = (light["user"].astype(int) + users).astype(str)
    # No light user may reach 180 liked films.
    liked_so_far = (light["rating"] >= 4).groupby(light["user"]).cumsum()
    light.loc[liked_so_far >= 180, "rating"] = light["rating"].clip(upper=3.5)

    folder.mkdir(parents=True, exist_ok=True)
    rows = pd.concat([kept, light]).assign(timestamp=0)
    rows.columns = ["userId", "movieId", "rating", "timestamp"]
    rows.to_csv(folder / "ratings.csv", index=False, encoding="utf-8")
    films = genres(items, seed).rename_axis("movieId").reset_index()
    films.insert(1, "title", "Invented film " + films["movieId"])
    films.to_csv(folder / "movies.csv", index=False, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write an invented ml-20m folder inside DIR.")
    parser.add_argument("DIR", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if (arguments.DIR / "ml-20m").exists():
        parser.error(f"{arguments.DIR / 'ml-20m'} exists, and may hold the real data.")
    write_ml_20m(arguments.DIR / "ml-20m", arguments.seed)
