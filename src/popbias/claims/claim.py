"""What a claim is, and the one rule that judges all of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from popbias.metrics import MEASURES
from popbias.metrics.uncertainty import jackknife_margin

WHOLE = -1
ALWAYS, USUALLY = 1.0, 2 / 3
HOLDS, IN_PART, MIXED, FAILS, UNTESTED = "holds", "holds in part", "mixed", "fails", "not tested"
EMPIRICAL, BY_CONSTRUCTION, BY_QUIRK = "empirical", "true by construction", "rests on a quirk"
# With less, each of the twenty blocks behind an interval holds only a user or two.
FEWEST = {"users": 50, "ratings": 500}
_NAMING_COLUMNS = ["recommender", "calibration", "aggregation", "method"]


@dataclass(frozen=True)
class Claim:
    """A statement of a paper, in our words, and the effect that would bear it out.

    `cases` measures the effect in each case that the statement covers, such as each aggregation
    and group size: a table with a row for each estimate and a column for each case. A case agrees
    if its effect is above `bound`, or below it when `sign` is −1.

    It is tested only if all the methods and measures that it `needs` are in the table. Its `basis`
    says whether the data could have refuted it.
    """

    key: str
    section: str
    statement: str
    effect: str
    cases: Callable[[pd.DataFrame], pd.DataFrame]
    chapters: tuple[str, ...] = ()
    share_needed: float = ALWAYS
    bound: float = 0
    sign: int = 1
    needs: tuple[str, ...] = ()
    basis: str = EMPIRICAL


def estimates(whole: pd.DataFrame, replicates: pd.DataFrame | None = None) -> pd.DataFrame:
    """The results on all the data, then with each block left out, told apart by `without_block`."""
    return pd.concat([whole.assign(without_block=WHOLE), replicates], ignore_index=True)


def contrast(
    table: pd.DataFrame,
    measure: str,
    across: str,
    first: Iterable,
    second: Iterable,
    by: list[str],
    rival: str | None = None,
) -> pd.DataFrame:
    """`measure` for each of `first` minus each of `second`, two sets of values of `across`.

    There is a case for each such pair within each combination of the columns `by`. Rows that
    these do not tell apart are averaged, and values that the table lacks give no case. A claim to
    be the highest or lowest faces only one `rival`: the `max` or the `min` of `second`.
    """
    means = (
        table.groupby(["without_block", *by, across], dropna=False)[measure].mean().unstack(across)
    )
    ours = [name for name in first if name in means]
    theirs = means.loc[:, means.columns.isin(list(second)) & ~means.columns.isin(ours)]
    if not ours or theirs.empty:
        return pd.DataFrame()
    if rival:
        theirs = theirs.agg(rival, axis=1).to_frame()
    differences = pd.concat([theirs.rsub(means[name], axis=0) for name in ours], axis=1)
    return differences.unstack(by) if by else differences


def evaluate(
    claims: Iterable[Claim], table: pd.DataFrame, counts: Mapping[str, int] | None = None
) -> pd.DataFrame:
    """A row for each claim: its mean effect with a 95% interval, its cases, and the outcome.

    A claim fails if most cases and the interval are against it. If both are for it, it holds when
    enough cases agree (all of them, or two thirds where the paper says "usually"), and otherwise
    holds in part. The rest are mixed. `counts` are the data's numbers of users and ratings.
    """
    rows = []
    for claim in claims:
        reason = _too_little(counts or {}) or _lacking(claim, table)
        row = _judge(claim, pd.DataFrame() if reason else claim.cases(table))
        if row["outcome"] == UNTESTED:
            reason = reason or "It needs a group size, a λ or a kind of user that this run lacks."
        rows.append(row | {"reason": reason or None})
    return pd.DataFrame(rows).astype({"reason": "str"})


def overall(outcomes: pd.Series) -> str:
    """One outcome for a conclusion, from those of its claims on each data set.

    It holds if most do and the rest hold in part, and fails if most do and the rest are mixed.
    """
    tested = outcomes[outcomes != UNTESTED]
    if tested.empty:
        return UNTESTED
    if tested.isin([HOLDS, IN_PART]).all():
        return HOLDS if tested.eq(HOLDS).mean() > 0.5 else IN_PART
    return FAILS if tested.isin([FAILS, MIXED]).all() and tested.eq(FAILS).mean() > 0.5 else MIXED


def _too_little(counts: Mapping[str, int]) -> str:
    if all(counts.get(name, fewest) >= fewest for name, fewest in FEWEST.items()):
        return ""
    return "Too little data to say: a test takes {users} users and {ratings} ratings.".format(
        **FEWEST
    )


def _lacking(claim: Claim, table: pd.DataFrame) -> str:
    for name in claim.needs:
        if name in MEASURES and MEASURES[name].needs == "genres" and table[name].isna().all():
            return f"It is about {MEASURES[name].label}, and the data has no genres."
    ran = {name for _, names in table.filter(_NAMING_COLUMNS).items() for name in names.unique()}
    missing = [name for name in claim.needs if name not in ran and name not in MEASURES]
    return f"It is about {', '.join(missing)}, which did not run." if missing else ""


def _judge(claim: Claim, cases: pd.DataFrame) -> dict[str, object]:
    effect, margin, count, agreeing, outcome = np.nan, np.nan, 0, 0, UNTESTED
    if WHOLE in cases.index and cases.loc[WHOLE].notna().any():
        cases = cases.loc[:, cases.loc[WHOLE].notna().to_numpy()]
        means = cases.mean(axis=1)
        effect, margin = means[WHOLE], jackknife_margin(means.drop(WHOLE))
        lead = (claim.sign * (cases.loc[WHOLE] - claim.bound)).round(9)
        count, agreeing, doubt = len(lead), int((lead > 0).sum()), round(np.nan_to_num(margin), 9)
        if agreeing >= count / 2 and lead.mean() > doubt:
            outcome = HOLDS if agreeing >= claim.share_needed * count else IN_PART
        else:
            outcome = FAILS if agreeing <= count / 2 and lead.mean() <= -doubt else MIXED
    return {
        "claim": claim.key,
        "effect": effect,
        "low": effect - margin,
        "high": effect + margin,
        "cases": count,
        "agreeing": agreeing,
        "outcome": outcome,
    }
