"""Remedies for popularity bias besides calibration, each with a weight from 0 (off) to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popbias.calibration.reranker import for_many_users
from popbias.compute.arrays import Floats, Lists, min_max
from popbias.compute.jit import jit
from popbias.groups.reranking import var
from popbias.metrics.tastes import Tastes
from popbias.recommenders import Candidates
from popbias.settings import CalibrationSettings

Positions = NDArray[np.int64]

ROUNDS = 12
# Added to every exposure, as a share of the mean, so that an unseen item has a finite price.
CUSHION = 0.3


@for_many_users
def damping(scores: Floats, raters: Positions, tradeoff: float) -> Floats:
    """Damping: the score over the item's number of raters to the power λ.

    If any of a user's scores is negative, all are first raised so that the lowest is 0.
    """
    return above_zero(scores) / raters**tradeoff


@for_many_users
def xquad(
    scores: Floats, bands: Positions, profile: Floats, chosen: Positions, tradeoff: float
) -> Floats:
    """Smooth xQuAD (Abdollahpouri, Burke and Mobasher, 2019), over head, mid and tail.

    A candidate earns a bonus of its band's share of the user's profile, times the share of the
    list so far that is not in that band.
    """
    listed = np.take_along_axis(bands, chosen, axis=-1)
    covered = (listed[..., np.newaxis] == np.arange(3)).sum(axis=-2) / max(chosen.shape[-1], 1)
    bonus = np.take_along_axis(profile * (1 - covered), bands, axis=-1)
    return (1 - tradeoff) * scores + tradeoff * bonus


@for_many_users
def adapted_var(scores: Floats, raters: Positions, tradeoff: float) -> Floats:
    """Yalcin and Bilge's AdaptedVaR, with λ as its α."""
    return var(scores, raters, tradeoff, lone_weight=0)


@for_many_users
def erp(scores: Floats, raters: Positions, tradeoff: float) -> Floats:
    """Their ERP with a weight: at λ = 1 it is ERP-Mul, and at λ = ½ it has ERP-Aug's order."""
    return scores * (1 - tradeoff * min_max(np.where(np.isnan(scores), np.nan, raters), constant=0))


def above_zero(scores: Floats) -> Floats:
    """Each row as it is, or raised so that its lowest score is 0."""
    return scores - np.fmin(np.fmin.reduce(scores, axis=-1, keepdims=True), 0)


def exposure_prices(candidates: Candidates, tradeoff: float, top_n: int) -> Floats:
    """A price for each item: the logarithm of the number of lists that hold it, plus a cushion.

    Lists are the best items by (1 − λ) · score − λ · price. Prices change the lists and the lists
    the prices, so the two are worked out in turn, with the exposures averaged over the rounds.
    """
    items = len(candidates.items)
    prices, exposure = np.zeros(items), np.zeros(items)
    for done in range(ROUNDS):
        lists = _best_at(candidates.codes, candidates.scores, prices, tradeoff, top_n)
        exposure += (np.bincount(lists[lists >= 0], minlength=items) - exposure) / (done + 1)
        prices = np.log(exposure + CUSHION * (exposure.mean() or 1))
    return prices


@dataclass(frozen=True)
class Prices:
    """Charge each item for how often it is shown: see `exposure_prices`.

    The prices come from the lists that are being made, or else from those of `market`.
    """

    market: Candidates | None = None
    needs_genres = False

    def lists(self, candidates: Candidates, tastes: Tastes, settings: CalibrationSettings) -> Lists:
        """Item positions, λ × users × `top_n`, padded with −1."""
        market, top_n = self.market or candidates, settings.top_n
        prices = {weight: exposure_prices(market, weight, top_n) for weight in settings.tradeoffs}
        own = candidates.codes, candidates.scores
        return np.array([_best_at(*own, prices[weight], weight, top_n) for weight in prices])


@jit()
def _best_at(codes: Lists, scores: Floats, prices: Floats, tradeoff: float, top_n: int) -> Lists:
    lists, merits = np.full((len(codes), top_n), -1, dtype=np.int32), np.empty(top_n)
    for user in range(len(codes)):
        merits[:] = -np.inf
        for candidate, item in enumerate(codes[user]):
            merit = (1 - tradeoff) * scores[user, candidate] - tradeoff * prices[item]
            if item >= 0 and merit > merits[-1]:
                place = top_n - 1
                while place > 0 and merit > merits[place - 1]:
                    merits[place], lists[user, place] = merits[place - 1], lists[user, place - 1]
                    place -= 1
                merits[place], lists[user, place] = merit, item
    return lists
