"""One call from ratings to a group's list, by the code that the comparison of remedies measured."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from popbias.calibration.footing import BETTER
from popbias.compute import plugins
from popbias.data import Dataset
from popbias.errors import PopbiasError, unknown
from popbias.findings import entrants
from popbias.findings.beyond_groups import group_trial
from popbias.groups.formation import Positions, members_by_group
from popbias.groups.held_out import HeldOut
from popbias.settings.remedies import GroupRemedySettings

# The weights that validation data chose on MovieLens 100K, in the chapter Beyond groups.
WEIGHTS = {"Damping": 0.39, "Prices": 0.12, "Spread": 0.29}


def recommend_for_group(
    ratings: pd.DataFrame | Dataset,
    members: Iterable[Any],
    top_n: int = 5,
    *,
    groups: pd.DataFrame | None = None,
    recommender: Any = "EASE",
    aggregation: Any = "Avg",
    method: Any = None,
    weight: float | None = None,
    seed: int = 0,
) -> list[str]:
    """Up to `top_n` items that no member has rated, best first. Ids are compared as text.

    `ratings` holds everyone's ratings, not only the members', as user, item and rating on any
    scale, or as clicks. `recommender`, `aggregation` and `method` are names or your own, as in the
    chapter Beyond groups. The method is Prices, which serves one group alone. Its `weight` is
    by default the one that kept 95% of the accuracy on MovieLens 100K; 0 is the plain aggregation.

    If you serve a fixed set of groups, give them all as `groups`, a table of group and user, and
    the same table in every call. The method is then Spread, which shares the catalogue among them.

    EASE learns from who rated what, so a low rating also counts as interest. Each call fits the
    recommender anew.
    """
    method = method or ("Prices" if groups is None else "Spread")
    own = (method,) if plugins.is_own(method) else ()
    settings = GroupRemedySettings(
        top_n=top_n, seed=seed, recommender=recommender, aggregation=aggregation, add=own
    )
    settings.check_methods()
    dataset = ratings if isinstance(ratings, Dataset) else Dataset.from_frames(ratings)
    settings.check_data(dataset)
    field = entrants.for_groups(settings, dataset.genres is not None, [])
    known, name = {one.method: one for one in field if one.footing == BETTER}, plugins.label(method)
    if name not in known:
        raise unknown("method", name, known)
    weight = WEIGHTS.get(name) if weight is None else weight
    if not isinstance(weight, Real) or not 0 <= weight <= 1:
        raise PopbiasError(f"{name} needs a weight from 0 to 1, not {weight!r}.")

    fold = HeldOut.of(dataset, dataset.ratings[:0], settings.for_groups, groupings={})
    users = fold.matrix.users
    own_group = tuple(_positions(members, users))
    served = {own_group}
    if name == "Spread":
        table = dataset.groups
        if groups is not None:
            table = Dataset.from_frames(dataset.ratings, groups=groups).groups
        if table is None:
            raise PopbiasError("Spread shares items among the groups that you serve: give groups.")
        served |= {tuple(np.sort(group)) for group in members_by_group(table, users).values()}
    in_order = sorted(served)
    trial = group_trial(fold, [np.array(group) for group in in_order], settings)
    items = known[name].lists(trial, [float(weight)])[0, in_order.index(own_group)]
    return fold.matrix.items[items[items >= 0]].tolist()


def _positions(members: Iterable[Any], users: pd.Index) -> Positions:
    if not pd.api.types.is_list_like(members):
        raise PopbiasError(f"Give members as a list of user ids, such as [{members!r}].")
    names = sorted({str(member) for member in members})
    if not names:
        raise PopbiasError("members is empty. Give at least one user id.")
    if strangers := [name for name in names if name not in users]:
        raise PopbiasError(
            f"There are no ratings by {', '.join(map(repr, strangers[:5]))}. Every member needs "
            f"at least one. The ratings have users such as {', '.join(map(repr, users[:3]))}."
        )
    return np.sort(users.get_indexer(names))
