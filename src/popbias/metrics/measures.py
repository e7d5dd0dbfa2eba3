"""The table of measures, which every chapter can ask for by name. One that is undefined is NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import TYPE_CHECKING, Literal

import numpy as np

from popbias.compute.arrays import Floats, ratio
from popbias.metrics import formulas
from popbias.metrics.distributions import HEAD, SEGMENTS, position_weights

if TYPE_CHECKING:  # It loads numba, which looking up a label should not.
    from popbias.metrics.served import Served

Compute = Callable[["Served"], Floats]
Best = Literal["highest", "lowest", "zero"] | None


@dataclass(frozen=True)
class Measure:
    """`estimate` measures all the lists; `per_user` gives each user's value, if there is one.

    `best` is the value to aim for, and `needs` is `genres`, `test` or nothing. `meaning` is a
    line in plain words, and then the formula with its source.
    """

    label: str
    best: Best
    needs: str
    meaning: str
    estimate: Compute
    per_user: Compute | None = None


# A new measure is a function in this file, with one of the two decorators below.
MEASURES: dict[str, Measure] = {}


def overall(label: str, best: Best, needs: str = "") -> Callable[[Compute], Compute]:
    """Add a measure of all the lists together. The function returns an estimate: see `Served`."""

    def add(function: Compute) -> Compute:
        MEASURES[function.__name__] = Measure(label, best, needs, function.__doc__ or "", function)
        return function

    return add


def for_each_user(label: str, best: Best, needs: str = "") -> Callable[[Compute], Compute]:
    """Add a measure that is the mean of a value for each user, which the function returns."""

    def add(function: Compute) -> Compute:
        @wraps(function)
        def remembered(served: "Served") -> Floats:
            if function.__name__ not in served.known:
                served.known[function.__name__] = function(served)
            return served.known[function.__name__]

        def mean(served: "Served") -> Floats:
            return served.mean(remembered(served))

        meaning = function.__doc__ or ""
        MEASURES[function.__name__] = Measure(label, best, needs, meaning, mean, remembered)
        return remembered

    return add


@for_each_user("List popularity", None)
def list_popularity(served: "Served") -> Floats:
    """The share of users who rated an item, averaged over a list.

    Σ raters(i) / users, over the items i of a list L, divided by |L|. Its mean is the lists' GAP
    in Yalcin and Bilge's Eq. 12.
    """
    return served.list_mean(served.tastes.train.rater_share)


@for_each_user("ARP", None)
def arp(served: "Served") -> Floats:
    """Average recommendation popularity: an item's number of raters, averaged over a list.

    Σ raters(i) / |L| for a list L, averaged over users, as RecBole's AveragePopularity.
    """
    return served.list_mean(served.tastes.train.raters)


@for_each_user("APLT", "highest")
def aplt(served: "Served") -> Floats:
    """Average percentage of long-tail items: the share of a list that is mid or tail.

    |L ∩ (mid ∪ tail)| / |L|, averaged over users, as RecBole's TailPercentage. The bands are
    those of Souza and Manzato's Section 3.1.
    """
    return served.list_mean(served.tastes.bands != HEAD)


@overall("Coverage", "highest")
def coverage(served: "Served") -> Floats:
    """The share of the rated items that are in at least one list.

    |⋃ L| / |I| over the rated items I, as RecBole's ItemCoverage.
    """
    return formulas.coverage(served.exposure, served.tastes.train.raters > 0)


@overall("LTC", "highest")
def ltc(served: "Served") -> Floats:
    """Long-tail coverage: the share of the mid and tail items that are in at least one list.

    |⋃ L ∩ (mid ∪ tail)| / |mid ∪ tail| over the rated items (Souza and Manzato, Section 4.2).
    """
    tastes = served.tastes
    return formulas.coverage(served.exposure, (tastes.bands != HEAD) & (tastes.train.raters > 0))


@overall("Gini", "lowest")
def gini(served: "Served") -> Floats:
    """How unevenly the lists' places fall on the rated items, from 0 (evenly) to nearly 1.

    Σ (2k − n − 1) xₖ / (n Σ xₖ), where x₁ ≤ … ≤ xₙ are the places of all n rated items, shown or
    not, as RecBole's GiniIndex and LensKit's ListGini.
    """
    return formulas.gini(served.exposure[:, served.tastes.train.raters > 0])


@overall("ΔGAP", "zero")
def delta_gap(served: "Served") -> Floats:
    """How much more popular the lists are than their users' own items: 1 is twice as popular.

    (GAP of lists − GAP of profiles) / GAP of profiles, where GAP is the mean over users of their
    items' mean popularity (Yalcin and Bilge, Eq. 12).
    """
    return _delta_gap(served, None)


def _delta_gap(served: "Served", segment: str | None) -> Floats:
    listed = list_popularity(served)
    among = ~np.isnan(listed) & _in_segment(served, segment)
    profiles = served.tastes.train.profile_popularity
    return formulas.delta_gap(served.mean(listed, among), served.mean(profiles, among))


@for_each_user("Mean |ΔGAP|", "lowest")
def abs_delta_gap(served: "Served") -> Floats:
    """The size of each user's own ΔGAP, so that too popular and too obscure do not cancel.

    |ΔGAP| of one user's list and profile, averaged over users. It is this book's own.
    """
    profiles = served.tastes.train.profile_popularity
    return np.abs(formulas.delta_gap(list_popularity(served), profiles))


@overall("RMSE", "lowest")
def rmse(served: "Served") -> Floats:
    """The three segments' ΔGAP, joined into one number. It is no error of prediction.

    √(Σ ΔGAP² / 3), or √(Σ ΔGAP²) / 3 as in Souza and Manzato's Eq. 7, by protocol.
    """
    gaps = np.column_stack([_delta_gap(served, name) for name in SEGMENTS])
    definition = served.yardstick.definitions.rmse_definition
    return formulas.gap_rmse(gaps, root_mean_square=definition == "root mean square")


@for_each_user("UPD", "lowest")
def upd(served: "Served") -> Floats:
    """User popularity deviation: Jensen–Shannon between a profile's bands and the list's.

    JS(p, q) in bits, where p is the profile's mix of head, mid and tail, weighted by rating, and q
    the list's, by count (Abdollahpouri et al., 2021). They average within groups of users and then
    over the groups. Here every user counts once, which is the same only for groups of equal size.
    """
    from popbias.metrics.divergences import jensen_shannon_by_row

    tastes = served.tastes
    shares = np.column_stack(
        [served.list_mean(band) for band in tastes.classes["popularity"].shares.T]
    )
    divergences = jensen_shannon_by_row(tastes.profiles["popularity"], shares)
    return np.where(served.has_list & _in_segment(served, None), divergences, np.nan)


@for_each_user("MRMC popularity", "lowest")
def mrmc_popularity(served: "Served") -> Floats:
    """Mean rank miscalibration: how far a list's mix of head, mid and tail is from the user's.

    The mean over k of KL(p, q of the first k items) / KL(p, q of no items), averaged over users
    (Souza and Manzato, Section 4.2, with p, q and KL from their Eqs. 2 to 4).
    """
    return _mrmc(served, "popularity")


@for_each_user("MRMC genres", "lowest", needs="genres")
def mrmc_genre(served: "Served") -> Floats:
    """Mean rank miscalibration: how far a list's mix of genres is from the user's.

    As for popularity, over genres. An item with no genre fills a place and adds to no genre.
    """
    return _mrmc(served, "genres")


@overall("F1", "highest", needs="genres")
def f1(served: "Served") -> Floats:
    """The harmonic mean of 1 − MRMC for genres and for popularity.

    2gp / (g + p), where g and p are 1 − MRMC of each kind (Souza and Manzato, Eq. 6).
    """
    return formulas.fairness_f1(*(served.mean(of(served)) for of in (mrmc_genre, mrmc_popularity)))


@for_each_user("nDCG", "highest", needs="test")
def ndcg(served: "Served") -> Floats:
    """The hits, each worth less the further down it is, over what the best list would earn.

    Σ hitₖ / log₂(1 + k), over that sum for min(N, R) hits in a row, where a list has N places and
    the user R relevant items, as ranx's ndcg. LensKit discounts by max(1, log₂ k) by default.
    """
    return formulas.binary_ndcg(served.hits, served.yardstick.relevant_counts)


@for_each_user("Recall", "highest", needs="test")
def recall(served: "Served") -> Floats:
    """The share of a user's relevant items that are in their list.

    hits / R for a user with R relevant items, as ranx's recall. LensKit divides by min(N, R).
    """
    return ratio(served.hits.sum(axis=1), served.yardstick.relevant_counts)


@for_each_user("Precision", "highest", needs="test")
def precision(served: "Served") -> Floats:
    """The share of a list's places that hold a hit. An empty place is a miss.

    hits / N for a list with N places, as ranx's precision.
    """
    return served.if_tested(served.hits.mean(axis=1))


@for_each_user("MRR", "highest", needs="test")
def mrr(served: "Served") -> Floats:
    """Mean reciprocal rank: 1 over the position of a list's first hit, or 0 without one.

    1 / min{k: hitₖ}, averaged over users, as ranx's mrr.
    """
    return served.if_tested(formulas.reciprocal_rank(served.hits))


@for_each_user("MAP", "highest", needs="test")
def map(served: "Served") -> Floats:
    """Mean average precision: like MRR, but every hit counts.

    Σ hitₖ × precision at k / min(N, R), for N places and R relevant items, as LensKit's
    AveragePrecision does for a full list. ranx divides by R.
    """
    if served.yardstick.definitions.map_definition == "mean precision":
        return served.if_tested(formulas.mean_precision(served.hits))
    return formulas.average_precision(served.hits, served.yardstick.relevant_counts)


def _mrmc(served: "Served", of: str) -> Floats:
    from popbias.metrics.divergences import prefix_divergences

    tastes, definitions = served.tastes, served.yardstick.definitions
    if of not in tastes.classes:
        return np.full(len(served.lists), np.nan)
    weights = position_weights(served.lists.shape[1], definitions.position_weight)
    classes = tastes.classes[of]
    by_prefix = prefix_divergences(
        served.lists, classes.shares, classes.counted, tastes.profiles[of], weights
    )
    skip_last = definitions.mrmc_prefixes == "all but last"
    return formulas.rank_miscalibration(by_prefix[:, 1:], by_prefix[:, 0], skip_last)


def _in_segment(served: "Served", segment: str | None) -> np.ndarray:
    segments = served.tastes.segments
    return segments >= 0 if segment is None else segments == SEGMENTS.index(segment)


def _segment_mean(per_user: Compute, served: "Served", segment: str) -> Floats:
    return served.mean(per_user(served), _in_segment(served, segment))


BY_SEGMENT: set[str] = set()
for _name, _whole in list(MEASURES.items()):
    if _name == "delta_gap" or _whole.needs == "test":
        _estimate: Callable[..., Floats] = (
            partial(_segment_mean, _whole.per_user) if _whole.per_user else _delta_gap
        )
        for _segment in SEGMENTS:
            BY_SEGMENT.add(f"{_name}_{_segment}")
            MEASURES[f"{_name}_{_segment}"] = Measure(
                f"{_whole.label} {_segment}",
                _whole.best,
                _whole.needs,
                f"{_whole.label} over the {_segment} users alone.",
                partial(_estimate, segment=_segment),
            )

LABELS = {name: measure.label for name, measure in MEASURES.items()}
