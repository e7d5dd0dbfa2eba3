"""What the chapters on Yalcin and Bilge's Tables 9 to 12 share: labels, notes and verdicts."""

import pandas as pd

from popbias import claims
from popbias.claims import published
from popbias.claims.agreement import NOT_REPRODUCED, PATTERN_ONLY, REPRODUCED
from popbias.claims.claim import BY_QUIRK, UNTESTED
from popbias.claims.groups import CONCLUSIONS, judge
from popbias.metrics import LABELS
from popbias.report.claims import TINTS
from popbias.report.tables import show_table
from popbias.report.text import Kind, joined, note, signed
from popbias.runs import Run

_MARKS = {
    "delta_gap": {"†": "delta_gap_below_pure", "‡": "delta_gap_below_var"},
    "ndcg": {"*": "ndcg_below_pure", "+": "ndcg_below_var"},
}
_UNUSUAL = {
    (
        "ideal_list",
        "catalogue",
    ): "nDCG's ideal list is a member's best items in the whole data set.",
    ("ideal_list", "catalogue gains"): "nDCG's ideal list has the catalogue's best gains.",
    ("ideal_list", "reordered"): "nDCG's ideal list is the same list reordered, so nDCG is near 1.",
    ("gain", "prediction"): "nDCG uses a predicted rating, even where the member gave a real one.",
    ("flat_erp_weight", 0): "An ERP-Mul list whose scores are all 0 counts as nDCG 0 and ΔGAP −1.",
}
_KINDS: dict[str, Kind] = {REPRODUCED: "good", PATTERN_ONLY: "part", NOT_REPRODUCED: "bad"}


def size_label(size: int) -> str:
    """`P = 10`, or `Real groups` for a missing size."""
    return "Real groups" if pd.isna(size) else f"P = {size}"


def labelled(results: pd.DataFrame) -> pd.DataFrame:
    """With a label `size` for the groups. Labels keep the paper's order when they are sorted."""
    cells = results.assign(size=results["group_size"].astype(object).map(size_label))
    labels = ("aggregation", "method", "size")
    return cells.astype({name: pd.CategoricalDtype(cells[name].unique()) for name in labels})


def as_printed(cells: pd.DataFrame, measure: str) -> tuple[pd.Series, pd.Series]:
    """Our cells and the printed ones as text: two digits, our marks, and nDCG's σ in brackets."""
    ours = cells[measure].map(signed)
    printed = cells[f"{measure}_printed"].map(signed, na_action="ignore").astype("str")
    for mark, column in _MARKS[measure].items():
        ours += cells[column].map({0: "", 1: mark})
    if measure == "ndcg":
        spread = cells[["ndcg_std", "ndcg_std_printed"]].map(signed).replace("^0", "", regex=True)
        ours += " (" + spread["ndcg_std"] + ")"
        printed += " (" + spread["ndcg_std_printed"] + ")"
    return ours, printed


def result_table(run: Run) -> pd.DataFrame:
    """The chapter's CSV: the run's results, after the number of the table and the data's name."""
    table = run["results"].copy()
    table.insert(0, "table", published.GROUP_TABLES[run.paper_dataset])
    table.insert(1, "dataset", published.label(run.dataset))
    return table


def show_design(run: Run) -> None:
    """Which evaluation the run used, what is unusual about it, and how large the groups are."""
    given, results = run.parameters, run["results"]
    if given["evaluation"] == "held-out":
        lead, points = "This run is a held-out test, and not the paper's design.", []
        without = "An empty list has nDCG 0, and no ΔGAP."
    else:
        lead = "This run has the paper's design: groups are offered items that they have rated."
        points = [text for (key, value), text in _UNUSUAL.items() if given[key] == value]
        without = "Such a group is left out of that cell."
    listless = results["groups_without_list"] / results.filter(regex="^groups").sum(axis=1)
    if listless.any():
        aggregations = joined(results["aggregation"][listless > 0].unique())
        points.append(
            f"With {aggregations}, some groups get no list: up to {listless.max():.1%} in one "
            f"cell, as the CSV counts. {without}"
        )
    note(lead, points=points)
    sizes = run["sizes"].set_index("group_size").rename(index=size_label).rename_axis(None)
    sizes["alone"] = sizes["alone"].map("{:.0%}".format)
    sizes.columns = pd.Index(["Groups", "Median size", "Largest", "With one member"])
    show_table(sizes, f"The groups of {run.title}, over all the folds.", digits=None)


def show_agreement(run: Run) -> None:
    """The verdict on each measure, or why the run cannot be set against the printed table."""
    if not run.on_papers_data:
        note("No comparison.", f"The printed cells are for {run.paper_title}, not {run.title}.")
    elif run.departures:
        note("No comparison.", f"This run departs from the paper in {joined(run.departures)}.")
    elif run["agreement"].empty:
        note("No comparison.", "Fewer than three of this run's cells are in the printed table.")
    for row in run["agreement"].to_dict("records"):
        note(
            f"{LABELS[row['measure']]}: {row['verdict']}.",
            f"{row['within']:.0%} of the {row['cells']} cells are within the tolerance of "
            f"{row['tolerance']:.3f}. The mean error is {row['error']:.3f}, and the correlation "
            f"{signed(row['correlation'])}. Allowing an offset of {signed(row['offset'], 3, True)}"
            f", our cells explain {max(row['explained'], 0):.0%} of the printed cells' variance.",
            kind=_KINDS[row["verdict"]],
        )


def show_conclusions(run: Run, held_out: Run) -> None:
    """The claims behind the paper's main conclusions: in print, in our run, and held out."""
    sources = {
        "Printed table": judge(published.groups(run.paper_dataset)),
        "Our reproduction": run["claims"],
        "Held-out test": held_out["claims"],
    }
    keys = [key for keys in CONCLUSIONS.values() for key in keys]
    rows = pd.concat({name: t.set_index("claim").loc[keys] for name, t in sources.items()})
    rows = rows[rows["outcome"] != UNTESTED]
    quirk = rows["basis"].map({BY_QUIRK: " through a quirk"}).fillna("")
    counts = " (" + rows["agreeing"].astype(str) + " of " + rows["cases"].astype(str) + ")"
    table = (rows["outcome"] + quirk + counts).unstack(0, sort=False)
    styles = rows["outcome"].map(TINTS).unstack(0, sort=False)
    table.insert(0, "Claim", [f"{key}. {claims.BY_KEY[key].statement}" for key in table.index])
    caption = f"The paper's main claims on {run.title}. Brackets count the cases that agree."
    show_table(table, caption, styles=styles.reindex_like(table), index=False)
