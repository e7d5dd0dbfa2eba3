"""EASE (Steck, 2019): a linear model of who rated what, solved in closed form."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from popbias.errors import PopbiasError
from popbias.recommenders.base import Recommender, non_negative
from popbias.recommenders.training import Training

BAND = 256


def inverse_gram(x: sparse.sparray, regularization: float) -> np.ndarray:
    """(XᵀX + regularization · I)⁻¹, made in bands so that only one such matrix is ever held."""
    n = x.shape[1]
    by_row, by_column = x.tocsr(), x.T.tocsr()
    gram = np.empty((n, n))
    for first in range(0, n, BAND):
        (by_column[first : first + BAND] @ by_row).toarray(out=gram[first : first + BAND])
    gram[np.diag_indices(n)] += regularization
    factor, failed = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)
    if failed:
        raise PopbiasError(f"EASE has no solution at regularization {regularization:g}: raise it.")
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
    for first in range(0, n, BAND):  # LAPACK fills one triangle
        band = slice(first, first + BAND)
        inverse[band, :first] = inverse[:first, band].T
        inverse[band, band] += np.triu(inverse[band, band], 1).T
    return inverse


class EASE(Recommender):
    """Scores X B, where X is 1 for a rated item, whatever the rating, and 0 otherwise.

    B minimises ‖X − X B‖² + regularization · ‖B‖² with a zero diagonal. With
    P = (XᵀX + regularization · I)⁻¹, it is B(j, i) = −P(j, i) / P(i, i).

    `damping` divides each item's score by its number of raters to that power; it can be changed
    after the fit. A user unseen in training scores 0 everywhere. B takes 8 bytes for each pair of
    items, and a fit that would need more than `max_gib` GiB is refused (32,768 items by default).
    """

    def __init__(
        self, regularization: float = 500, damping: float = 0.0, max_gib: float = 8
    ) -> None:
        self.regularization = non_negative("regularization", regularization)
        self.damping = non_negative("damping", damping)
        self.max_gib = non_negative("max_gib", max_gib)

    def _fit(self, training: Training) -> None:
        n_items = len(training.items)
        needed = 8 * n_items**2 / 2**30
        if needed > self.max_gib:
            raise PopbiasError(
                f"EASE would need {needed:,.1f} GiB of memory for {n_items:,} items, and its limit "
                f"is {self.max_gib:g} GiB. Drop rarely rated items, or raise EASE's max_gib."
            )
        self._rated, self._popularity = training.rated(), training.popularity()
        weights = inverse_gram(self._rated, self.regularization)
        weights /= -weights.diagonal()
        np.fill_diagonal(weights, 0)
        self._weights = weights

    def _score(self, users: np.ndarray) -> np.ndarray:
        scores = self._rated[users] @ self._weights
        scores[users < 0] = 0
        scores /= self._popularity ** non_negative("damping", self.damping)
        return scores
