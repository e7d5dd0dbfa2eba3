"""Non-negative matrix factorisation (Luo et al., 2014), with Surprise's updates."""

import numpy as np
from numba import njit

from popbias.errors import PopbiasError
from popbias.recommenders.base import Recommender, generator, non_negative, whole_number
from popbias.recommenders.training import Rows, Training, group_rows


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def nmf_update(rows: Rows, own: np.ndarray, other: np.ndarray, reg: float) -> np.ndarray:
    """New factors for one side, users or items, from the other side's.

    Over a row's n ratings: own ← own · Σ other · rating / (Σ other · estimate + n · reg · own).
    A factor that has reached 0 stays there.
    """
    starts, columns, ratings = rows
    factors = own.shape[1]
    updated = np.zeros_like(own)
    wanted, given = np.empty(factors), np.empty(factors)
    for row in range(len(own)):
        n = starts[row + 1] - starts[row]
        for f in range(factors):
            wanted[f], given[f] = 0, n * reg * own[row, f]
        for entry in range(starts[row], starts[row + 1]):
            column, rating = columns[entry], ratings[entry]
            estimate = 0.0
            for f in range(factors):
                estimate += own[row, f] * other[column, f]
            for f in range(factors):
                wanted[f] += other[column, f] * rating
                given[f] += other[column, f] * estimate
        for f in range(factors):
            if given[f] != 0:
                updated[row, f] = own[row, f] * wanted[f] / given[f]
    return updated


class NMF(Recommender):
    """Predicts p(u) · q(i), where no factor is negative.

    Parameters and starting values are those of Surprise's `NMF` without biases, so the same seed
    gives the same predictions. There is no learning rate. A user unseen in training gets the mean
    rating. Negative ratings are refused.
    """

    predicts_ratings = True

    def __init__(
        self,
        n_factors: int = 15,
        n_epochs: int = 50,
        reg_pu: float = 0.06,
        reg_qi: float = 0.06,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_factors = whole_number("n_factors", n_factors, least=1)
        self.n_epochs = whole_number("n_epochs", n_epochs, least=0)
        self.reg_pu = non_negative("reg_pu", reg_pu)
        self.reg_qi = non_negative("reg_qi", reg_qi)
        self.random_state = random_state

    def _fit(self, training: Training) -> None:
        if training.ratings.min() < 0:
            raise PopbiasError(
                f"NMF cannot predict negative ratings, and the lowest is "
                f"{training.ratings.min():g}. Shift the scale to start at 0."
            )
        rng = generator(self.random_state)
        p = rng.uniform(0, 1, (len(training.users), self.n_factors))
        q = rng.uniform(0, 1, (len(training.items), self.n_factors))
        by_user = training.profiles
        by_item = group_rows(training.item_codes, training.user_codes, training.ratings, len(q))
        for _ in range(self.n_epochs):
            p, q = nmf_update(by_user, p, q, self.reg_pu), nmf_update(by_item, q, p, self.reg_qi)
        if not (p.max() < 1e100 and q.max() < 1e100):
            raise PopbiasError("NMF diverged. Rescale the ratings so that the top is 5.")
        self._users, self._items = p, np.ascontiguousarray(q.T)

    def _score(self, users: np.ndarray) -> np.ndarray:
        scores = self._users[users] @ self._items
        scores[users < 0] = self.training.mean
        return scores
