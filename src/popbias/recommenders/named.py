"""Recommenders by name, with Souza and Manzato's settings."""

import inspect
from collections.abc import Callable

import surprise

from popbias.errors import PopbiasError
from popbias.recommenders.base import Recommender
from popbias.recommenders.baselines import MostPopular, Random
from popbias.recommenders.ease import EASE
from popbias.recommenders.item_knn import ItemKNN
from popbias.recommenders.nmf import NMF
from popbias.recommenders.slope_one import SlopeOne
from popbias.recommenders.surprise_adapter import SeededNormalPredictor, SurpriseAdapter
from popbias.recommenders.svdpp import SVDpp

_OURS: dict[str, Callable[[int, str], Recommender]] = {
    "SVD++": lambda seed, _: SVDpp(lr_all=0.005, random_state=seed),
    "NMF": lambda seed, _: NMF(random_state=seed),
    "ItemKNN": lambda _, similarity: ItemKNN(similarity=similarity),
    "SlopeOne": lambda *_: SlopeOne(),
    "EASE": lambda *_: EASE(),
    "MostPopular": lambda *_: MostPopular(),
    "Random": lambda seed, _: Random(seed),
}
_SURPRISE = {
    f"surprise.{name}": member
    for name, member in inspect.getmembers(surprise, inspect.isclass)
    if issubclass(member, surprise.AlgoBase) and member is not surprise.AlgoBase
}
_SURPRISE["surprise.NormalPredictor"] = SeededNormalPredictor
NAMES = (*_OURS, *_SURPRISE)


def build(name: str, *, seed: int, similarity: str = "pearson_baseline") -> Recommender:
    """A fresh, unfitted recommender: one of `NAMES`.

    The paper's four have its settings, and `similarity` is ItemKNN's. An algorithm named as in
    "surprise.CoClustering" has Surprise's defaults, and the seed if it takes one.
    """
    if name in _OURS:
        return _OURS[name](seed, similarity)
    if name not in _SURPRISE:
        raise PopbiasError(f"There is no recommender {name!r}. Choose from {', '.join(NAMES)}.")
    accepted = inspect.signature(_SURPRISE[name]).parameters
    options = {"random_state": seed, "verbose": False, "sim_options": {}}
    return SurpriseAdapter(_SURPRISE[name](**{k: v for k, v in options.items() if k in accepted}))
