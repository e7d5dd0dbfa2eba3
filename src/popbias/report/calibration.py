"""What the chapters on Souza and Manzato's figures and tables all say around their results."""

import pandas as pd

from popbias import claims
from popbias.claims import published
from popbias.claims.likeness import LEAST_CORRELATION
from popbias.metrics import LABELS, MEASURES
from popbias.report.claims import show_claims
from popbias.report.tables import show_table
from popbias.report.text import joined, note, say, signed
from popbias.runs import Run
from popbias.runs.authors import (
    authors_run,
    claims_on,
    curves_beside,
    has_counterpart,
    likeness_of,
    theirs,
)

_POINT = ["recommender", "calibration", "tradeoff"]
_LEFT_OUT = {
    "without_relevant": ("hidden item to find", "MRR and MAP"),
    "without_training": ("training rating", "everything"),
}
# A choice that departs from the usual definition, the measures it touches, and what it does.
_DEPARTURES = (
    ("head_users_get", "Genres", "", "Personalized gives Genres to the users who like hits."),
    ("clip_scores", True, "", "Scores are cut off at the top of the scale, so the best items tie."),
    ("position_weight", "rank", "", "In a list's mix, the last places count more than the first."),
    ("cp_measure", "distance", "", "CP uses the square root of the Jensen–Shannon divergence."),
    ("genre_mean_over", "own items", "", "The shares in a mix of genres do not add up to 1."),
    ("mrmc_prefixes", "all but last", "mrmc", "MRMC takes the whole list's divergence to be 0."),
    ("map_definition", "mean precision", "map", "MAP averages over all places, not only the hits."),
    ("rmse_definition", "as printed", "rmse", "RMSE is a root mean square divided by √3."),
)


def with_dataset(table: pd.DataFrame, run: Run) -> pd.DataFrame:
    """A table with the data set in its first column and, on a stand-in, what it stands in for."""
    table = table.assign(stands_in_for=run.paper_dataset if run.on_stand_in else None)
    table.insert(0, "dataset", run.dataset)
    return table


def table_csv(run: Run) -> pd.DataFrame:
    """The CSV of Tables 2 to 4."""
    table = with_dataset(run["results"], run)
    table.insert(0, "table", published.CALIBRATION_TABLES[run.paper_dataset])
    return table


def figure_csv(run: Run, measure: str) -> pd.DataFrame:
    """The CSV of a figure: each point's average over the repeats, with their lowest and highest.

    Any other measures that were asked for come last.
    """
    ends = {"": run.parameters["average"], "_min": "min", "_max": "max"}
    asked = [name.rpartition(":")[2] for name in run.parameters["measures"]]
    own, *others = (
        {f"{name}{end}": (name, how) for end, how in ends.items()} for name in [measure, *asked]
    )
    by_point = run["runs"].groupby(_POINT, sort=False)
    table = with_dataset(by_point.agg(**own).reset_index(), run)
    for columns in others:
        table[list(columns)] = by_point.agg(**columns).to_numpy()
    return table


def losses(values: pd.Series, measure: str) -> pd.Series:
    """The values turned so that lower is better; missing if the measure has no best value."""
    best = MEASURES[measure].best if measure in MEASURES else None
    if best is None:
        return values * float("nan")
    return {"highest": -values, "lowest": values, "zero": values.abs()}[best]


def caption(measure: str, *runs: Run) -> str:
    """What a figure of curves draws."""
    run, repeats = runs[0], runs[0]["runs"]["repeat"].nunique()
    best = MEASURES[measure].best if measure in MEASURES else None
    aim = {"highest": "Higher", "lowest": "Lower", "zero": "Nearer 0"}.get(best or "")
    sentences = [f"{LABELS.get(measure, measure)} against λ. Our runs are on "]
    sentences[0] += "; and on ".join(each.label for each in runs) + "."
    if aim:
        sentences.append(f"{aim} is better.")
    if repeats > 1:
        average = run.parameters["average"]
        sentences.append(f"Our lines are {average}s, and bands span the {repeats} repeats.")
    if len(authors := curves_beside(run)) and measure in authors:
        origin = "recorded from" if authors_run().recorded else "computed now from"
        sentences.append(f"The authors' lines are medians of three, {origin} their raw results.")
    return " ".join([*sentences, "Not all panels have the same vertical scale."])


def say_who_leads(measure: str, *runs: Run) -> None:
    """Which calibration is best in each row of a figure, and how alike the rows are."""
    label, run = LABELS.get(measure, measure), runs[0]
    curves = {}
    if len(authors := curves_beside(run)) and measure in authors:
        spread = authors[f"{measure}_spread"]
        curves["In the authors' runs"] = authors.assign(value=authors[measure], spread=spread)
    for each in runs:
        by_point = each["runs"].groupby(_POINT, sort=False)[measure]
        ours = {"value": by_point.agg(run.parameters["average"])}
        ours["spread"] = by_point.max() - by_point.min()
        curves[f"On {each.title}"] = pd.DataFrame(ours).reset_index()
    leads = [f"{where}: {who}." for where in curves if (who := _leaders(curves[where], measure))]
    if leads:
        rule = "We average over λ above 0. A lead within the spread between repeats is a tie."
        note(f"Which calibration has the best {label}?", rule, points=leads)
    for each in filter(has_counterpart, runs):
        for row in likeness_of(each).dropna().query("measure == @measure").itertuples():
            say(
                f"Our {label} on {each.title} {'follows' if row.follows else 'does not follow'} "
                f"the authors' curves. Their correlation over {row.points} points is "
                f"{signed(row.correlation)}, and our threshold is {LEAST_CORRELATION:.2f}."
            )


def _leaders(curves: pd.DataFrame, measure: str) -> str:
    curves = curves[curves["tradeoff"] > 0].assign(loss=lambda rows: losses(rows["value"], measure))
    means = curves.groupby(_POINT[:2], sort=False)[["loss", "spread"]].mean().dropna()
    led: dict[str, list[str]] = {}
    for recommender, rows in means.reset_index().groupby("recommender", sort=False):
        best = rows.loc[rows["loss"].idxmin()]
        close = rows["loss"] - best["loss"] <= rows["spread"].clip(lower=best["spread"]) + 1e-9
        names = rows.loc[close, "calibration"]
        if len(rows) > 1:
            who = f"{joined(names)} {'tie' if len(names) > 1 else 'leads'}"
            led.setdefault(who, []).append(recommender)
    return "; ".join(f"{who} for {joined(recommenders)}" for who, recommenders in led.items())


def show_likeness(*runs: Run) -> None:
    """How well each run follows the authors' curves, or why it is not set against them."""
    run = runs[0]
    if not (run.on_stand_in or run.is_reproduction):
        departs = f"This run departs from the paper in {joined(run.departures)}."
        other = f"The printed cells are for {run.paper_title}, not {run.title}."
        note("No comparison: this is not a reproduction.", departs if run.on_papers_data else other)
        return
    for each in runs:
        alike = likeness_of(each).dropna().set_index("measure").rename(LABELS).rename_axis(None)
        if alike.empty:
            note("No likeness to measure.", "This run has too few of the authors' points.")
            continue
        table = pd.DataFrame({"Correlation": alike["correlation"]})
        if each.is_reproduction:
            table["Points within the spread"] = alike["within"].map("{:.0%}".format)
            table["Verdict"] = alike["verdict"]
        else:
            table["Follows"] = alike["follows"].map({True: "yes", False: "no"})
        about = f"Our curves on {each.title} against the authors' on {each.paper_title}."
        show_table(table, about, digits=2)


def show_verdicts(chapter: str, *runs: Run) -> None:
    """The chapter's claims: on the authors' runs, which judge the paper, and then on ours."""

    def about_it(tested: pd.DataFrame) -> pd.DataFrame:
        return tested[[chapter in claims.BY_KEY[key].chapters for key in tested["claim"]]]

    if has_counterpart(runs[0]):
        source = f"the authors' own runs on {runs[0].paper_title}"
        show_claims(about_it(theirs("claims", runs[0])), source, on_papers_data=True)
    for run in runs:
        show_claims(about_it(claims_on(run)), run.label, run.is_reproduction)


def show_caveats(run: Run, measure: str | None = None) -> None:
    """Say what and who was left out, and which definitions are not the usual ones."""
    parameters, ran = run.parameters, set(run["runs"]["calibration"])
    if run["runs"]["mrmc_genre"].isna().all():
        asked = (name.rpartition(":")[2] for name in parameters["calibrations"])
        missing = [name for name in asked if name not in ran]
        note(
            "No genres.",
            f"So {joined([*missing, 'genre MRMC', 'F1'])} are left out.",
            "The parameter genres takes a file of them.",
            kind="part",
        )
    say(*_left_out(run["counts"], (measure or "").upper()))
    unusual = [
        text
        for key, value, touched, text in _DEPARTURES
        if parameters[key] == value and (measure is None or measure.startswith(touched))
    ]
    if unusual:
        note("We follow the paper or its code in these unusual choices:", points=unusual)


def _left_out(counts: pd.DataFrame, drawn: str) -> list[str]:
    def span(users: pd.Series) -> str:
        return " to ".join(f"{end:,}" for end in sorted({users.min(), users.max()}))

    by_recommender = counts.groupby("recommender", sort=False)["without_candidates"]
    each = [f"{span(users)} with {name}" for name, users in by_recommender if users.any()]
    sentences = [
        f"Users with no {lack} are left out of {measures}: {span(counts[column])} in each split."
        for column, (lack, measures) in _LEFT_OUT.items()
        if counts[column].any() and (measures == "everything" or drawn in measures)
    ]
    if each:
        sentences.append(f"Users with no candidates, left out of MRMC and ΔGAP: {joined(each)}.")
    return sentences
