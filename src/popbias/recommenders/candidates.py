"""Each user's best unrated items: the step from a recommender's scores to a re-ranker's input."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from popbias.data.matrix import list_rows
from popbias.errors import PopbiasError
from popbias.recommenders import shortlist
from popbias.recommenders.base import Recommender, Scorer, checked_scores, whole_number
from popbias.recommenders.item_pairs import ItemPairModel
from popbias.recommenders.training import Rows, number_ids, require_columns

BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each training user, the best-scored training items that they have not rated, best first.

    `users` and `items` are the sorted ids. `codes` (users × size) holds positions in `items`, and
    `scores` their scores. A user with fewer candidates has -1 and NaN at the end of the row.
    """

    users: pd.Index
    items: pd.Index
    codes: np.ndarray
    scores: np.ndarray

    def to_frame(self) -> pd.DataFrame:
        """A long table of user, item, score and rank, where 1 is the best."""
        table = list_rows(self.codes, self.users, self.items)
        return table.assign(score=self.scores[self.codes >= 0])[["user", "item", "score", "rank"]]

    @classmethod
    def from_frame(
        cls,
        scores: pd.DataFrame,
        train: pd.DataFrame,
        *,
        size: int = 100,
        seed: int = 0,
        ties_per_user: bool = False,
    ) -> Self:
        """Candidates from a long table of user, item and score, from a model trained elsewhere.

        Ties are broken as in `top_candidates`. Missing scores, pairs rated in `train`, and users
        or items that are not in it are left out. If a pair is repeated, its last score counts.
        """
        require_columns(scores, "scores", "user", "item", "score")
        users, items, lists = _start(train, size, seed, ties_per_user)
        try:
            values = scores["score"].astype(float).to_numpy()
        except (TypeError, ValueError) as error:
            raise PopbiasError(f"Scores must be numbers: {error}.") from error
        rows, columns = _positions(scores["user"], users), _positions(scores["item"], items)
        repeated = pd.DataFrame({"row": rows, "column": columns}).duplicated(keep="last")
        usable = (rows >= 0) & (columns >= 0) & ~repeated.to_numpy()
        shortlist.offer_pairs(lists, rows[usable], columns[usable], values[usable])
        return cls(users, items, *_finish(lists))


def top_candidates(
    model: Scorer,
    train: pd.DataFrame,
    *,
    size: int = 100,
    clip: tuple[float, float] | None = None,
    seed: int = 0,
    ties_per_user: bool = False,
) -> Candidates:
    """For every user in `train`, a fitted model's `size` best items that the user has not rated.

    `clip` is (low, high), applied before ranking. Scores that agree to about ten significant
    digits are tied, and ties go by a random order drawn from `seed`. All users share that order
    unless `ties_per_user`, which spreads them over the tied items and so raises coverage.
    Scores are made in blocks, so memory grows with users × size, not with users × items.
    """
    low, high = (-np.inf, np.inf) if clip is None else map(float, clip)
    if not low <= high:
        raise PopbiasError(f"clip must be (low, high), with low first; got {clip!r}.")
    users, items, lists = _start(train, size, seed, ties_per_user)
    for rows, columns, block in _blocks(model, users, items):
        shortlist.offer(lists, rows, columns, np.ascontiguousarray(block), low, high)
    return Candidates(users, items, *_finish(lists))


def all_scores(model: Scorer, users: pd.Index, items: pd.Index) -> np.ndarray:
    """A fitted model's scores for these users × these items, with NaN where it gives none."""
    scores = np.full((len(users), len(items) + 1), np.nan)  # The last column takes other items.
    for rows, columns, block in _blocks(model, users, items):
        scores[np.ix_(rows, columns)] = block
    _require_finite(scores[:, :-1])
    return scores[:, :-1]


def _blocks(
    model: Scorer, users: pd.Index, items: pd.Index
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Blocks of scores that cover every user, each with its positions in `users` and `items`."""
    everyone = np.arange(len(users))
    # A subclass with a `score` of its own must be asked through it.
    if isinstance(model, ItemPairModel) and type(model).score is Recommender.score:
        _, numbers = model.look_up(users)
        columns = _positions(model.training.items, items)
        for some, strip, block in model.score_blocks(numbers):
            yield everyone[some], columns[strip], block
        return
    step = max(32, BLOCK_CELLS // len(items))
    labels = None
    for first in range(0, len(users), step):
        scores = checked_scores(model, users[first : first + step])
        if labels is None or not scores.columns.equals(labels):
            labels, columns = scores.columns, _positions(scores.columns, items)
        yield everyone[first : first + step], columns, scores.to_numpy()


def _positions(ids: pd.Index | pd.Series, known: pd.Index) -> np.ndarray:
    """Where each id is among those of the training data, or -1."""
    codes, distinct = pd.factorize(ids, use_na_sentinel=False)
    positions = known.get_indexer(distinct)
    if len(positions) and positions.max() < 0:
        raise PopbiasError(
            f"No {known.name} id in the scores is in the training data: the scores have "
            f"{distinct[:3].tolist()}, and the training data has {known[:3].tolist()}. "
            "Use the same ids, of the same type."
        )
    return positions[codes]


def _start(
    train: pd.DataFrame, size: int, seed: int, ties_per_user: bool
) -> tuple[pd.Index, pd.Index, shortlist.Shortlists]:
    require_columns(train, "training ratings", "user", "item")
    size, seed = whole_number("size", size, least=1), whole_number("seed", seed, least=0)
    rows, users = number_ids(train["user"], sort=True)
    columns, items = number_ids(train["item"], sort=True)
    matrix = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)))
    matrix.sort_indices()
    rated = Rows(matrix.indptr, matrix.indices, matrix.data)
    return users, items, shortlist.empty_shortlists(rated, len(items), size, seed, ties_per_user)


def _finish(lists: shortlist.Shortlists) -> tuple[np.ndarray, np.ndarray]:
    _require_finite(lists.scores)
    return shortlist.best_first(lists)


def _require_finite(scores: np.ndarray) -> None:
    if np.isinf(scores).any():
        raise PopbiasError("Some scores are infinite. Give finite scores, or NaN for no score.")
