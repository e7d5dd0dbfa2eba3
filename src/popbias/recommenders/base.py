"""What a recommender is, and the part that all of ours share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any, Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from popbias.errors import PopbiasError
from popbias.recommenders.training import Training


class Scorer(Protocol):
    """All that a recommender of your own needs; it does not have to inherit from anything.

    Give it the attribute `predicts_ratings = True` if its scores are on the rating scale.
    """

    def fit(self, ratings: pd.DataFrame) -> Any:
        """Learn from a table with the columns user, item and rating."""

    def score(self, users: Any) -> pd.DataFrame:
        """A row for each user and a column for each item, labelled by id; higher is better.

        Columns may come in any order. An item that is left out, or NaN, is not a candidate.
        """


class Recommender(ABC):
    """Turns ids into numbers and back, so that a subclass holds only its method."""

    predicts_ratings = False
    training: Training

    def fit(self, ratings: pd.DataFrame) -> Self:
        """Learn from a table of user, item and rating, in the order and on the scale given."""
        training = Training.from_frame(ratings)
        if self.predicts_ratings and np.ptp(training.ratings) == 0:
            raise PopbiasError(
                f"Every rating is {training.mean:g}, so these are clicks, and "
                f"{type(self).__name__} has no ratings to predict. Use EASE or MostPopular, "
                "which need only who chose what."
            )
        # A fit that fails must not leave the model answering from an earlier one.
        for earlier in ("training", "_user_numbers"):
            vars(self).pop(earlier, None)
        self._fit(training)
        self.training = training
        return self

    def score(self, users: Iterable) -> pd.DataFrame:
        """Unclipped scores, labelled by id: a row for each user, a column for each training item.

        Items that the user has rated are scored too, and so are users unseen in training.
        """
        index, codes = self.look_up(users)
        return pd.DataFrame(self._score(codes), index, self.training.items, copy=False)

    @abstractmethod
    def _fit(self, training: Training) -> None: ...

    @abstractmethod
    def _score(self, users: np.ndarray) -> np.ndarray:
        """Users × items, for users given by number; -1 is a user unseen in training."""

    @cached_property
    def _user_numbers(self) -> dict:
        # For ten users, a dictionary answers many times sooner than Index.get_indexer.
        return {user: number for number, user in enumerate(self.training.users.tolist())}

    def look_up(self, users: Iterable) -> tuple[pd.Index, np.ndarray]:
        """These users' ids, and their numbers in training: -1 for an unseen one."""
        if not hasattr(self, "training"):
            raise PopbiasError(f"{type(self).__name__} is not fitted: call fit(ratings) first.")
        if not pd.api.types.is_list_like(users):
            raise PopbiasError(f"Give a list of users, such as [{users!r}].")
        index = pd.Index(users, name="user")
        numbers = self._user_numbers
        codes = np.array([numbers.get(user, -1) for user in index.tolist()], dtype=np.int64)
        if len(codes) and codes.max() < 0:
            self._refuse_other_kind_of_id(index[0])
        return index, codes

    def _refuse_other_kind_of_id(self, user: object) -> None:
        """The number 7 for the id "7" would otherwise pass for a new user."""
        known = self.training.users[:1].tolist()[0]
        if self.training.users.inferred_type in ("string", "integer") and (
            isinstance(user, str) != isinstance(known, str) and str(user).isdecimal()
        ):
            raise PopbiasError(
                f"User ids in training look like {known!r}, but got {user}, of type "
                f"{type(user).__name__}. Give ids of the same type."
            )


Model = TypeVar("Model", bound=type[Recommender])
REGISTRY: dict[str, Callable[..., Recommender]] = {}


def named(name: str, **settings: Any) -> Callable[[Model], Model]:
    """Let chapters ask for a model by this name, with these settings in place of its defaults."""

    def register(model: Model) -> Model:
        REGISTRY[name] = partial(model, **settings)
        return model

    return register


def checked_scores(model: Scorer, users: pd.Index) -> pd.DataFrame:
    """`model.score(users)` as floats, with rows in the order asked, or else a clear error."""
    scores = model.score(users)
    method = f"{type(model).__name__}.score(users)"
    if not isinstance(scores, pd.DataFrame):
        raise PopbiasError(
            f"{method} returned {type(scores).__name__}. It must return a pandas DataFrame with "
            "a row for each user and a column for each item, labelled by id."
        )
    if not (scores.index.is_unique and scores.columns.is_unique):
        raise PopbiasError(f"{method} repeats a user or an item. Give each one row or column.")
    if not scores.index.equals(users):
        missing = users[~users.isin(scores.index)].tolist()
        if missing:
            raise PopbiasError(
                f"{method} has no row for user {missing[0]!r}; its rows start "
                f"{scores.index[:3].tolist()}. Label the rows by id: index=users."
            )
        scores = scores.loc[users]
    try:
        return scores.astype(float)
    except (TypeError, ValueError) as error:
        raise PopbiasError(f"{method} must return numbers: {error}.") from error


def whole_number(name: str, value: Any, least: int) -> int:
    """The value of a parameter that must be a whole number."""
    if not isinstance(value, Integral) or int(value) < least:
        raise PopbiasError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def non_negative(name: str, value: Any) -> float:
    """The value of a parameter that must be a finite number, 0 or more."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise PopbiasError(f"{name} must be a number, 0 or more; got {value!r}.")
    return float(value)


def surprise_rng(random_state: Any) -> np.random.RandomState:
    """The generator that Surprise makes from this seed."""
    if isinstance(random_state, np.random.RandomState):
        return random_state
    try:
        return np.random.RandomState(random_state)
    except (TypeError, ValueError) as error:
        raise PopbiasError(
            f"random_state must be None or a whole number from 0 to 2**32 - 1; "
            f"got {random_state!r}."
        ) from error
