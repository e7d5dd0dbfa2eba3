"""SVD++ (Koren, 2008), with Surprise's updates at a cost of O(factors) a rating."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from popbias.compute.jit import jit
from popbias.errors import PopbiasError
from popbias.recommenders.base import Recommender, named, non_negative, surprise_rng, whole_number
from popbias.recommenders.training import Rows, Training


@jit(fastmath={"reassoc", "contract"})
def svdpp_epoch(
    profiles: Rows,
    mean: float,
    user_bias: np.ndarray,
    item_bias: np.ndarray,
    p: np.ndarray,
    q: np.ndarray,
    y: np.ndarray,
    rate: float,
    reg: float,
) -> None:
    """One pass of stochastic gradient descent, user by user, in place.

    Each rating moves the y of all n items in the profile by the same rule. So it is enough to
    follow z = Σ y / √n, and to hand each y its share of z's change after the last rating.
    """
    starts, items, ratings = profiles
    factors = p.shape[1]
    keep = 1 - rate * reg
    z, z_before = np.empty(factors), np.empty(factors)
    for u in range(len(p)):
        profile = items[starts[u] : starts[u + 1]]
        n = len(profile)
        z[:] = 0
        for j in profile:
            for f in range(factors):
                z[f] += y[j, f]
        for f in range(factors):
            z[f] = z_before[f] = z[f] / np.sqrt(n)

        for row, i in enumerate(profile):
            estimate = mean + user_bias[u] + item_bias[i]
            for f in range(factors):
                estimate += q[i, f] * (p[u, f] + z[f])
            step = rate * (ratings[starts[u] + row] - estimate)
            user_bias[u] = keep * user_bias[u] + step
            item_bias[i] = keep * item_bias[i] + step
            for f in range(factors):
                p_f, q_f, z_f = p[u, f], q[i, f], z[f]
                p[u, f] = keep * p_f + step * q_f
                q[i, f] = keep * q_f + step * (p_f + z_f)
                z[f] = keep * z_f + step * q_f

        kept = keep**n
        for f in range(factors):
            z[f] = (z[f] - kept * z_before[f]) / np.sqrt(n)
        for j in profile:
            for f in range(factors):
                y[j, f] = kept * y[j, f] + z[f]


@named("SVD++", lr_all=0.005)  # Souza and Manzato's rate
class SVDpp(Recommender):
    """Predicts mean + b(u) + b(i) + q(i) · (p(u) + Σ y(j) / √n), over the n items j that u rated.

    Parameters, starting values and the order of updates are those of Surprise's `SVDpp`, so the
    same seed gives the same predictions. A user unseen in training gets mean + b(i). The default
    rate suits ratings up to about 5; a fit that diverges is refused.
    """

    predicts_ratings = True

    def __init__(
        self,
        n_factors: int = 20,
        n_epochs: int = 20,
        lr_all: float = 0.007,
        reg_all: float = 0.02,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_factors = whole_number("n_factors", n_factors, least=1)
        self.n_epochs = whole_number("n_epochs", n_epochs, least=0)
        self.lr_all = non_negative("lr_all", lr_all)
        self.reg_all = non_negative("reg_all", reg_all)
        self.random_state = random_state

    def _fit(self, training: Training) -> None:
        n_users, n_items = len(training.users), len(training.items)
        rng = surprise_rng(self.random_state)
        p, q, y = (rng.normal(0, 0.1, (n, self.n_factors)) for n in (n_users, n_items, n_items))
        user_bias, item_bias = np.zeros(n_users), np.zeros(n_items)
        learnt = (user_bias, item_bias, p, q, y)
        for _ in range(self.n_epochs):
            svdpp_epoch(training.profiles, training.mean, *learnt, self.lr_all, self.reg_all)
        # The bound also catches NaN, and leaves room to multiply two factors without overflow.
        if not all(np.abs(values).max() < 1e100 for values in learnt):
            raise PopbiasError(
                f"SVD++ diverged on ratings from {training.ratings.min():g} to "
                f"{training.ratings.max():g}. Rescale them so that the top is 5, or lower "
                f"lr_all from {self.lr_all:g}."
            )

        taste = p + training.rated() @ y / np.sqrt(np.diff(training.profiles.starts))[:, None]
        # With the biases as two more factors, a prediction is one dot product. The extra last
        # row, which the number -1 selects, is the user with no ratings.
        self._users = np.zeros((n_users + 1, self.n_factors + 2))
        self._users[:-1, :-1] = np.column_stack([taste, user_bias])
        self._users[:, -1] = 1
        self._items = np.vstack([q.T, np.ones(n_items), training.mean + item_bias])
        self._axes = np.linalg.qr(self._items.T).R.T

    def _score(self, users: np.ndarray) -> np.ndarray:
        return self._users[users] @ self._items

    def factors(self, users: Iterable, items: pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """A row for each user and for each of these training items; a score is their product."""
        _, codes = self.look_up(users)
        return self._users[codes], self._items.T[self.training.items.get_indexer(items)]

    def coordinates(self, users: Iterable) -> np.ndarray:
        """Points, in at most factors + 2 dimensions, as far apart as the users' rows of scores.

        Scores are U Vᵀ. With V = QR, Q's columns are orthonormal, so U Rᵀ has the same distances.
        """
        _, codes = self.look_up(users)
        return self._users[codes] @ self._axes
