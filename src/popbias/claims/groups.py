"""Yalcin and Bilge's claims. All are made in their Section 5.3, about Tables 9 to 12."""

from collections.abc import Iterable, Mapping
from functools import partial

import pandas as pd

from popbias.claims.claim import (
    BY_CONSTRUCTION,
    BY_QUIRK,
    EMPIRICAL,
    HOLDS,
    IN_PART,
    USUALLY,
    Claim,
    contrast,
    estimates,
    evaluate,
)
from popbias.compute.arrays import ratio
from popbias.settings.groups import AGGREGATION_NAMES

# The paper puts no number on these words. Its tables mark losses from about 0.03 in 0.75 up.
# They are shares of Pure's nDCG, so that they also suit a held-out nDCG of 0.1.
NEGLIGIBLE, DRAMATIC = 0.04, 0.06
SMALL_GROUP = 10

COUNTING, AVOIDING_MISERY = ("AV", "AU", "Mul"), ("AwM", "LM")
SUMMING = (*COUNTING, "BC")
VAR = ("AdaptedVaR-0.25", "AdaptedVaR-0.50", "AdaptedVaR-0.75")
ERP = ("ERP-Mul", "ERP-Aug")
# The paper's main conclusions, and the claims that test each.
CONCLUSIONS = {
    "Adding up members' ratings favours popular items, and avoiding misery does not.": ("G1", "G2"),
    "The paper's two re-rankers lower the bias more than the baseline does.": ("G11",),
    "The stronger re-ranker, ERP-Mul, loses much accuracy in small groups.": ("G13",),
    "The gentler re-ranker, ERP-Aug, costs no accuracy worth mentioning.": ("G15",),
}


def _others(names: Iterable[str]) -> list[str]:
    return [name for name in AGGREGATION_NAMES if name not in names]


def _only(table: pd.DataFrame, aggregations: Iterable[str] = AGGREGATION_NAMES) -> pd.DataFrame:
    """The paper's own aggregations, or some of them. Real groups count as size 0."""
    return table[table["aggregation"].isin(aggregations)].fillna({"group_size": 0})


def _small(table: pd.DataFrame) -> pd.DataFrame:
    """The paper's small groups are its smallest clusters. It does not say this of households."""
    return table[table["group_size"].fillna(0).between(1, SMALL_GROUP)]


def _relative(table: pd.DataFrame, by_size: bool = True) -> pd.DataFrame:
    """nDCG and its σ as shares of Pure's nDCG, averaged over the aggregations."""
    table = _only(table)
    keys = [table["without_block"], table["group_size"] if by_size else table["without_block"]]
    level = table["ndcg"].where(table["method"] == "Pure").groupby(keys).transform("mean")
    return table.assign(ndcg=ratio(table["ndcg"], level), ndcg_std=ratio(table["ndcg_std"], level))


def _aggregations(
    table: pd.DataFrame, measure: str, first: Iterable[str], rival: str
) -> pd.DataFrame:
    pure = _only(table[table["method"] == "Pure"])
    return contrast(pure, measure, "aggregation", first, AGGREGATION_NAMES, ["group_size"], rival)


def _methods(
    table: pd.DataFrame, measure: str, first: Iterable[str], second: Iterable[str] = ("Pure",)
) -> pd.DataFrame:
    return contrast(_only(table), measure, "method", first, second, ["aggregation", "group_size"])


def _largest_minus_smallest(table: pd.DataFrame, measure: str, method: str) -> pd.DataFrame:
    table = _only(table[table["method"] == method])
    sizes = sorted(table["group_size"].unique())
    return contrast(table, measure, "group_size", sizes[-1:], sizes[:1], ["aggregation"])


def _size_trend(table: pd.DataFrame) -> pd.DataFrame:
    direction = table["aggregation"].isin(SUMMING) * 2 - 1
    return _largest_minus_smallest(table.assign(x=direction * table["delta_gap"]), "x", "Pure")


def _var_by_size(table: pd.DataFrame) -> pd.DataFrame:
    table = _only(table, _others(AVOIDING_MISERY))
    with_var, pure = (_largest_minus_smallest(table, "delta_gap", m) for m in (VAR[-1], "Pure"))
    return pd.DataFrame() if with_var.empty or pure.empty else with_var - pure


_claim = partial(Claim, section="5.3")
_lower = partial(_claim, sign=-1)

GROUPS: tuple[Claim, ...] = (
    _claim(
        "G1",
        statement="AV, AU and Mul usually favour popular items more than the other aggregations.",
        effect="their ΔGAP minus the highest other",
        cases=lambda t: _aggregations(t, "delta_gap", COUNTING, "max"),
        needs=AGGREGATION_NAMES,
        share_needed=USUALLY,
    ),
    _lower(
        "G2",
        statement="AwM and LM favour popular items least, in every setting.",
        effect="their ΔGAP minus the lowest other",
        cases=lambda t: _aggregations(t, "delta_gap", AVOIDING_MISERY, "min"),
        needs=AGGREGATION_NAMES,
    ),
    _claim(
        "G3",
        statement="BC is the most accurate aggregation.",
        effect="its nDCG minus the highest other",
        cases=lambda t: _aggregations(t, "ndcg", ["BC"], "max"),
        needs=AGGREGATION_NAMES,
    ),
    _lower(
        "G4",
        statement="Group size has no marked effect on nDCG.",
        effect="size of the change from the smallest groups to the largest, as a share of nDCG",
        cases=lambda t: _largest_minus_smallest(_relative(t, by_size=False), "ndcg", "Pure").abs(),
        bound=NEGLIGIBLE,
    ),
    _claim(
        "G5",
        statement="In larger groups, ΔGAP usually rises for AV, AU, Mul and BC, and falls for the "
        "rest.",
        effect="change in ΔGAP in the claimed direction, smallest groups to largest",
        cases=_size_trend,
        needs=AGGREGATION_NAMES,
        share_needed=USUALLY,
    ),
    _lower(
        "G6",
        statement="AdaptedVaR usually lowers ΔGAP.",
        effect="its ΔGAP minus Pure's",
        cases=lambda t: _methods(t, "delta_gap", VAR),
        needs=VAR,
        share_needed=USUALLY,
    ),
    _lower(
        "G7",
        statement="AdaptedVaR lowers ΔGAP most at α = 0.75.",
        effect="ΔGAP at 0.75 minus that at the lower α",
        cases=lambda t: _methods(t, "delta_gap", VAR[-1:], VAR),
        needs=VAR,
        share_needed=USUALLY,
    ),
    _claim(
        "G8",
        statement="LM and AwM apart, AdaptedVaR's gain is clearer in small groups than in large.",
        effect="fall in ΔGAP in the smallest groups minus the fall in the largest",
        cases=_var_by_size,
        needs=VAR[-1:],
        share_needed=USUALLY,
    ),
    _claim(
        "G9",
        statement="At α = 0.75, AdaptedVaR costs Avg, LM, MP and AwM a negligible amount of nDCG.",
        effect="its nDCG minus Pure's, as a share of nDCG",
        cases=lambda t: _methods(_only(_relative(t), _others(SUMMING)), "ndcg", VAR[-1:]),
        needs=(*_others(SUMMING), VAR[-1]),
        bound=-NEGLIGIBLE,
    ),
    _lower(
        "G10",
        statement="Both ERP methods lower ΔGAP for almost every aggregation and group size.",
        effect="their ΔGAP minus Pure's",
        cases=lambda t: _methods(t, "delta_gap", ERP),
        needs=ERP,
        basis=BY_CONSTRUCTION,
        share_needed=USUALLY,
    ),
    _lower(
        "G11",
        statement="Both ERP methods usually reach a lower ΔGAP than AdaptedVaR at α = 0.75.",
        effect="their ΔGAP minus AdaptedVaR's",
        cases=lambda t: _methods(t, "delta_gap", ERP, VAR[-1:]),
        needs=(*ERP, VAR[-1]),
        share_needed=USUALLY,
    ),
    _lower(
        "G12",
        statement="ERP-Mul usually reaches a lower ΔGAP than ERP-Aug.",
        effect="its ΔGAP minus ERP-Aug's",
        cases=lambda t: _methods(t, "delta_gap", ["ERP-Mul"], ["ERP-Aug"]),
        needs=ERP,
        basis=BY_CONSTRUCTION,
        share_needed=USUALLY,
    ),
    _lower(
        "G13",
        statement="In small groups, ERP-Mul's nDCG falls dramatically for almost all aggregations.",
        effect="its nDCG minus Pure's, as a share of nDCG",
        cases=lambda t: _methods(_small(_relative(t)), "ndcg", ["ERP-Mul"]),
        needs=("ERP-Mul",),
        basis=BY_QUIRK,
        share_needed=USUALLY,
        bound=-DRAMATIC,
    ),
    _claim(
        "G14",
        statement="ERP-Mul's nDCG varies far more from group to group, at all group sizes.",
        effect="its σ minus Pure's, as a share of nDCG",
        cases=lambda t: _methods(_relative(t), "ndcg_std", ["ERP-Mul"]),
        needs=("ERP-Mul",),
        basis=BY_QUIRK,
        share_needed=USUALLY,
        bound=DRAMATIC,
    ),
    _claim(
        "G15",
        statement="ERP-Aug loses no nDCG worth mentioning.",
        effect="its nDCG minus Pure's, as a share of nDCG",
        cases=lambda t: _methods(_relative(t), "ndcg", ["ERP-Aug"]),
        needs=("ERP-Aug",),
        bound=-NEGLIGIBLE,
    ),
)


def judge(
    table: pd.DataFrame,
    replicates: pd.DataFrame | None = None,
    counts: Mapping[str, int] | None = None,
    with_quirk: bool = False,
) -> pd.DataFrame:
    """`evaluate` on a table of cells, ours or printed, with the `basis` of each outcome.

    An outcome rests on a quirk only if the run had that quirk, and the claim came out true.
    """
    rows = evaluate(GROUPS, estimates(table, replicates), counts)
    basis = pd.Series([claim.basis for claim in GROUPS])
    is_helped = rows["outcome"].isin([HOLDS, IN_PART]) & with_quirk
    return rows.assign(basis=basis.mask((basis == BY_QUIRK) & ~is_helped, EMPIRICAL))


# This one needs a table with all four data sets, so only the verdict tests it.
ACROSS_DATASETS = _claim(
    "G16",
    statement="nDCG is usually higher on MovieLens 1M than on the other data sets.",
    effect="its mean nDCG minus the others'",
    cases=lambda t: contrast(t, "ndcg", "dataset", ["ml-1m"], t["dataset"].unique(), []),
    share_needed=USUALLY,
)
