"""Souza and Manzato's claims, from their Section 5. Each lists the figures or tables it is about.

A claim about a figure compares curves by their mean over λ > 0. A claim about a table compares
the rows, each at its chosen λ.

A claim is true by construction if it says that a method does well on the very divergence that it
minimises, for all users or for some: MRMC is built on the KL divergence of Genres and Popularity.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from popbias.claims import published
from popbias.claims.claim import (
    BY_CONSTRUCTION,
    USUALLY,
    WHOLE,
    Claim,
    contrast,
    estimates,
    evaluate,
)
from popbias.metrics import LABELS
from popbias.settings.calibration import CALIBRATION_NAMES as ALL
from popbias.settings.fields import PAPER_RECOMMENDERS

_NAMES = LABELS | {"mrmc_genre": "genre MRMC", "mrmc_popularity": "popularity MRMC"}
_ROW = ["recommender", "calibration"]
PROPOSED = ("Personalized", "Popularity")
# The paper's section, data set, figures and table go together.
_PARTS = {
    "5.1": ("yahoo-movies", range(2, 6), 2),
    "5.2": ("ml-20m", range(6, 10), 3),
    "5.3": ("yahoo-songs", range(10, 14), 4),
}
DATASET_OF_SECTION = {section: dataset for section, (dataset, _, _) in _PARTS.items()}
# The paper's main conclusions, and the claims that test each.
CONCLUSIONS = {
    "Calibrating on popularity gives the most accurate lists.": ("C4",),
    "The two new methods show more of the less-known items.": ("C15", "C22", "C23", "C24"),
    "They match users' tastes better than the baseline CP.": ("C16", "C19", "C20"),
    "The gains that the tables mark as significant are significant.": ("C25", "C26", "C27"),
}
_BUT_SLOPE_ONE = tuple(name for name in PAPER_RECOMMENDERS if name != "SlopeOne")


class _Test(NamedTuple):
    """`cases` sees only the rows of these calibrations and recommenders, and needs them all."""

    cases: Callable[[pd.DataFrame], pd.DataFrame]
    effect: str
    measures: Sequence[str]
    calibrations: Sequence[str] = ALL
    recommenders: Sequence[str] = PAPER_RECOMMENDERS


def _claim(
    key: str,
    statement: str,
    test: _Test,
    figures: Sequence[int] = (),
    tables: Sequence[int] = (),
    **rule: Any,
) -> Claim:
    def cases(table: pd.DataFrame) -> pd.DataFrame:
        named = table["calibration"].isin(test.calibrations)
        return test.cases(table[named & table["recommender"].isin(test.recommenders)])

    sections = [
        section
        for section, (_, its_figures, its_table) in _PARTS.items()
        if its_table in tables or set(its_figures) & set(figures)
    ]
    chapters = (*(f"figure_{n:02}" for n in figures), *(f"table_{n:02}" for n in tables))
    needs = tuple(dict.fromkeys([*test.measures, *test.calibrations, *test.recommenders]))
    return Claim(
        key, ", ".join(sections), statement, test.effect, cases, chapters, needs=needs, **rule
    )


def _in_words(measure: str, first: Sequence[str], second: Sequence[str], rival: Any = None) -> str:
    other = "theirs" if len(second) > 1 else f"{second[0]}'s".replace("s's", "s'")
    other = {"max": "the highest other", "min": "the lowest other"}.get(rival, other)
    return f"{'their' if len(first) > 1 else 'its'} {_NAMES[measure]} minus {other}"


def _curves(
    measure: str,
    first: Sequence[str],
    second: Sequence[str] = ALL,
    rival: str | None = None,
    by: Sequence[str] = ("recommender",),
) -> _Test:
    def cases(table: pd.DataFrame) -> pd.DataFrame:
        calibrated = table[table["tradeoff"] > 0]
        return contrast(calibrated, measure, "calibration", first, second, list(by), rival)

    return _Test(cases, _in_words(measure, first, second, rival), [measure], [*first, *second])


def _rows(measure: str, first: Sequence[str], second: Sequence[str]) -> _Test:
    def cases(table: pd.DataFrame) -> pd.DataFrame:
        chosen = table[table["chosen"].notna()]
        return contrast(chosen, measure, "calibration", first, second, ["recommender"])

    return _Test(cases, _in_words(measure, first, second), [measure], [*first, *second])


def _against_uncalibrated(measure: str, *named: Sequence[str]) -> _Test:
    def cases(table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(on=table["tradeoff"] > 0)
        return contrast(table, measure, "on", [True], [False], ["recommender", "calibration"])

    return _Test(cases, f"{_NAMES[measure]} at λ > 0 minus that at λ = 0", [measure], *named)


def _best_proposal_lead(table: pd.DataFrame) -> pd.DataFrame:
    table = table[table["tradeoff"] > 0]
    means = table.groupby(["without_block", *_ROW], as_index=False)["mrr"].mean()
    means["proposed"] = means["calibration"].isin(PROPOSED)
    best = means.groupby(["without_block", "recommender", "proposed"], as_index=False)["mrr"].max()
    return contrast(best, "mrr", "proposed", [True], [False], ["recommender"])


def _nmf_lead(table: pd.DataFrame) -> pd.DataFrame:
    calibrated = table[table["tradeoff"] > 0]
    return contrast(calibrated, "mrr", "recommender", ["NMF"], PAPER_RECOMMENDERS, [], "max")


def marks_in(table: pd.DataFrame) -> pd.DataFrame:
    """The `*_marks` columns of a table, as a row for each method, measure and baseline."""
    cells = table.melt(_ROW, list(table.filter(regex="_marks$")), "measure", "mark").dropna()
    cells["measure"] = cells["measure"].str.removesuffix("_marks")
    return pd.concat(
        cells.assign(mark=[words.split()[place] for words in cells["mark"]], baseline=baseline)
        for place, baseline in enumerate(("CP", "Genres"))
    )


def _significance(key: str, dataset: str) -> Claim:
    def cases(table: pd.DataFrame) -> pd.DataFrame:
        gains = marks_in(published.calibration(dataset)).query("mark == 'better'")
        tested = marks_in(table[table["without_block"] == WHOLE]).query("mark != 'untested'")
        marks = tested.merge(gains.drop(columns="mark"))["mark"]
        return pd.DataFrame([(marks == "better").to_numpy(float)], index=[WHOLE])

    number = published.CALIBRATION_TABLES[dataset]
    statement = f"The gains over the baselines that Table {number} marks with ▲ are significant."
    effect = "the share of them that a t-test over the repeats confirms, where one is possible"
    test = _Test(cases, effect, ["ltc", "f1", "mrr", "map", "rmse"])
    return _claim(key, statement, test, tables=[number], bound=0.5)


CALIBRATION: tuple[Claim, ...] = (
    _claim(
        "C1",
        "SlopeOne apart, one of the two proposed methods has a higher MRR than both baselines.",
        _Test(
            _best_proposal_lead,
            "MRR of the better proposal minus the better baseline's",
            ["mrr"],
            ALL,
            _BUT_SLOPE_ONE,
        ),
        figures=[2],
    ),
    _claim(
        "C2",
        "Calibration tends to raise MRR above that of the uncalibrated list.",
        _against_uncalibrated("mrr"),
        figures=[2],
        share_needed=USUALLY,
    ),
    _claim(
        "C3",
        "NMF is the best of the four recommenders.",
        _Test(_nmf_lead, "its calibrated MRR minus the highest other", ["mrr"]),
        figures=[2],
    ),
    _claim(
        "C4",
        "Popularity calibration has the highest MRR, for every recommender and λ.",
        _curves("mrr", ["Popularity"], rival="max", by=["recommender", "tradeoff"]),
        figures=[6, 10],
    ),
    _claim(
        "C5",
        "Every calibration lowers genre miscalibration.",
        _against_uncalibrated("mrmc_genre"),
        figures=[3, 11],
        sign=-1,
    ),
    _claim(
        "C6",
        "Genres has the lowest genre miscalibration.",
        _curves("mrmc_genre", ["Genres"], rival="min"),
        figures=[3, 7, 11],
        sign=-1,
        basis=BY_CONSTRUCTION,
    ),
    _claim(
        "C7",
        "Both proposed methods match genres better than CP.",
        _curves("mrmc_genre", PROPOSED, ["CP"]),
        figures=[7],
        sign=-1,
    ),
    _claim(
        "C8",
        "Personalized matches genres better than CP and Popularity.",
        _curves("mrmc_genre", ["Personalized"], ["CP", "Popularity"]),
        figures=[11],
        sign=-1,
        basis=BY_CONSTRUCTION,
    ),
    _claim(
        "C9",
        "Popularity calibration has the lowest popularity miscalibration, below CP's too.",
        _curves("mrmc_popularity", ["Popularity"], rival="min"),
        figures=[4, 8, 12],
        sign=-1,
        basis=BY_CONSTRUCTION,
    ),
    _claim(
        "C10",
        "Personalized matches popularity better than Genres.",
        _curves("mrmc_popularity", ["Personalized"], ["Genres"]),
        figures=[8],
        sign=-1,
        basis=BY_CONSTRUCTION,
    ),
    _claim(
        "C11",
        "Genres and Personalized cover the most of the long tail.",
        _curves("ltc", ["Genres", "Personalized"], rival="max"),
        figures=[5],
    ),
    _claim(
        "C12",
        "Personalized raises long-tail coverage for ItemKNN, NMF and SVD++.",
        _against_uncalibrated("ltc", ["Personalized"], _BUT_SLOPE_ONE),
        figures=[9],
    ),
    _claim(
        "C13",
        "Popularity calibration covers the least of the long tail.",
        _curves("ltc", ["Popularity"], rival="min"),
        figures=[9],
        sign=-1,
    ),
    _claim(
        "C14",
        "CP covers the least of the long tail.",
        _curves("ltc", ["CP"], rival="min"),
        figures=[13],
        sign=-1,
    ),
    _claim(
        "C15",
        "Personalized covers more of the long tail than CP.",
        _rows("ltc", ["Personalized"], ["CP"]),
        tables=[2, 3, 4],
    ),
    _claim(
        "C16",
        "Personalized has a higher F1 than CP.",
        _rows("f1", ["Personalized"], ["CP"]),
        tables=[2, 3, 4],
    ),
    _claim(
        "C17",
        "Personalized is more accurate than Genres.",
        _rows("mrr", ["Personalized"], ["Genres"]),
        tables=[3, 4],
    ),
    _claim(
        "C18",
        "For most recommenders, Popularity treats the three kinds of user more evenly than Genres.",
        _rows("rmse", ["Popularity"], ["Genres"]),
        tables=[2, 3],
        sign=-1,
        share_needed=USUALLY,
    ),
    _claim(
        "C19",
        "For most recommenders, Popularity has a higher F1 than CP.",
        _rows("f1", ["Popularity"], ["CP"]),
        tables=[3],
        share_needed=USUALLY,
    ),
    _claim(
        "C20",
        "For every recommender, Popularity has a higher F1 than CP.",
        _rows("f1", ["Popularity"], ["CP"]),
        tables=[2],
    ),
    _claim(
        "C21",
        "Personalized treats the three kinds of user more evenly than both baselines.",
        _rows("rmse", ["Personalized"], ["CP", "Genres"]),
        tables=[3],
        sign=-1,
    ),
    _claim(
        "C22",
        "Popularity covers more of the long tail than CP.",
        _rows("ltc", ["Popularity"], ["CP"]),
        tables=[4],
    ),
    _claim(
        "C23",
        "Popularity covers more of the long tail than Genres.",
        _rows("ltc", ["Popularity"], ["Genres"]),
        tables=[4],
    ),
    _claim(
        "C24",
        "For most recommenders, Popularity covers more of the long tail than CP.",
        _rows("ltc", ["Popularity"], ["CP"]),
        tables=[3],
        share_needed=USUALLY,
    ),
    _significance("C25", "yahoo-movies"),
    _significance("C26", "ml-20m"),
    _significance("C27", "yahoo-songs"),
)


def made_about(dataset: str) -> list[str]:
    """The keys of the claims that the paper makes about one of its data sets."""
    return [
        claim.key
        for claim in CALIBRATION
        if dataset in map(DATASET_OF_SECTION.get, claim.section.split(", "))
    ]


def chapter_of(claim: Claim, dataset: str) -> str:
    """The figure or table that shows a claim on one of the paper's data sets, or else its first."""
    _, figures, table = next(part for part in _PARTS.values() if part[0] == dataset)
    own = {*(f"figure_{n:02}" for n in figures), f"table_{table:02}"}
    return next((name for name in claim.chapters if name in own), claim.chapters[0])


def judge(
    curves: pd.DataFrame,
    replicates: pd.DataFrame,
    table: pd.DataFrame,
    counts: Mapping[str, int] | None = None,
) -> pd.DataFrame:
    """Every claim, tested on these curves and on the points and marks of `table`."""
    chosen = table[[*_ROW, "tradeoff", *table.filter(regex="_marks$")]].assign(chosen=True)
    return evaluate(CALIBRATION, estimates(curves, replicates).merge(chosen, how="left"), counts)
