"""The papers' claims as tested on a run."""

import pandas as pd

from popbias import claims
from popbias.claims.claim import FAILS, HOLDS, IN_PART, UNTESTED
from popbias.report.tables import GREEN, ORANGE, YELLOW, show_table, tint
from popbias.report.text import Kind, note, signed
from popbias.runs import Run

# Other data cannot refute a paper, so it gets other words.
_ON_OTHER_DATA = {
    HOLDS: "carries over",
    IN_PART: "carries over in part",
    FAILS: "does not carry over",
    UNTESTED: UNTESTED,
}
_KINDS: dict[str, Kind] = {HOLDS: "good", IN_PART: "part", FAILS: "bad", UNTESTED: "info"}
TINTS = {HOLDS: tint(GREEN), IN_PART: tint(YELLOW), FAILS: tint(ORANGE, 0.36), UNTESTED: ""}


def outcome_words(outcome: str, is_reproduction: bool) -> str:
    """An outcome in the words that the data allows."""
    return outcome if is_reproduction else _ON_OTHER_DATA[outcome]


def effect_text(row: pd.Series, digits: int = 3) -> str:
    """An effect with its 95% interval, if it has one."""
    effect = signed(row["effect"], digits, plus=True)
    if pd.isna(row["low"]):
        return effect
    return f"{effect} [{signed(row['low'], digits)}, {signed(row['high'], digits)}]".replace(
        " ", "\N{NO-BREAK SPACE}"
    )


def show_claims(run: Run, chapter: str) -> None:
    """A box for each claim that the paper makes about this figure or table."""
    for _, row in run["claims"].iterrows():
        claim = claims.BY_KEY[row["claim"]]
        if chapter not in claim.chapters:
            continue
        evidence = "This run lacks the methods, trade-offs or genres that it is about."
        if row["outcome"] != UNTESTED:
            evidence = f"On {run.title}, {claim.effect} is {effect_text(row)}"
            cases = f" on average; {row['agreeing']} of {row['cases']} comparisons agree"
            evidence += cases * (row["cases"] > 1) + "."
        words = outcome_words(row["outcome"], run.is_reproduction).capitalize()
        note(f"{words}: {claim.statement}", evidence, kind=_KINDS[row["outcome"]])


def show_claims_table(run: Run) -> None:
    """The claims that this run can test, as one table."""
    rows = run["claims"].set_index("claim").query("outcome != @UNTESTED")
    if rows.empty:
        note("Not tested.", "This run lacks the methods that the paper's claims are about.")
        return
    table = pd.DataFrame(
        {
            "Claim": [claims.BY_KEY[key].statement for key in rows.index],
            "Outcome": [outcome_words(outcome, run.is_reproduction) for outcome in rows["outcome"]],
            "Cases": rows["agreeing"].astype(str) + " of " + rows["cases"].astype(str),
            "Effect [95%]": rows.apply(effect_text, axis=1),
        }
    ).rename_axis(None)
    styles = pd.DataFrame({"Outcome": rows["outcome"].map(TINTS)}).reindex(columns=table.columns)
    show_table(table, f"The paper's claims, tested on {run.label}.", styles=styles)
