"""The papers' claims as tested on a run."""

import pandas as pd

from popbias import claims
from popbias.claims.claim import EMPIRICAL, FAILS, HOLDS, IN_PART, MIXED, UNTESTED
from popbias.report.tables import GREEN, ORANGE, YELLOW, show_table, tint
from popbias.report.text import note, signed

# Other data cannot refute a paper, so it gets other words.
_ON_OTHER_DATA = {
    HOLDS: "carries over",
    IN_PART: "carries over in part",
    MIXED: "mixed: may not carry over",
    FAILS: "does not carry over",
}
TINTS = {
    HOLDS: tint(GREEN),
    IN_PART: tint(GREEN, 0.12),
    MIXED: tint(YELLOW),
    FAILS: tint(ORANGE, 0.36),
}


def outcome_words(outcome: str, on_papers_data: bool) -> str:
    """An outcome in the words that the data allows."""
    return outcome if on_papers_data else _ON_OTHER_DATA.get(outcome, outcome)


def show_claims(
    tested: pd.DataFrame, source: str, on_papers_data: bool, folded: bool = False
) -> None:
    """The rows of `claims.evaluate` with all their numbers, and why any claim was not tested.

    `source` names the data, to follow "tested on".
    """
    rows = tested[tested["outcome"] != UNTESTED].reset_index(drop=True)
    if len(rows):
        about = [claims.BY_KEY[key] for key in rows["claim"]]
        table = pd.DataFrame(
            {
                "Claim": [_statement(claim, rows.loc[at]) for at, claim in enumerate(about)],
                "Outcome": [outcome_words(word, on_papers_data) for word in rows["outcome"]],
                "Cases that agree": rows.apply("{0.agreeing} of {0.cases}".format, axis=1),
                "Evidence": [_evidence(claim, rows.loc[at]) for at, claim in enumerate(about)],
            }
        )
        styles = rows["outcome"].map(TINTS).to_frame("Outcome").reindex_like(table)
        caption = f"The paper's claims, tested on {source}. Brackets hold 95% intervals."
        show_table(table, caption, styles=styles, index=False, folded=folded)
    untested = tested[tested["outcome"] == UNTESTED].reindex(columns=["claim", "reason"])
    for reason, keys in untested.fillna("").groupby("reason", sort=False)["claim"]:
        points = [f"{key}. {claims.BY_KEY[key].statement}" for key in keys]
        note(f"Not tested on {source}.", str(reason), points=points)


def _statement(claim: claims.Claim, row: pd.Series) -> str:
    basis = row.get("basis", claim.basis)
    remark = "" if basis == EMPIRICAL else f" ({basis.capitalize()}.)"
    return f"{claim.key}. {claim.statement}{remark}"


def _evidence(claim: claims.Claim, row: pd.Series) -> str:
    low, high = signed(row["low"], 3), signed(row["high"], 3)
    interval = "" if pd.isna(row["low"]) else f" [{low},\N{NO-BREAK SPACE}{high}]"
    side = f"{'above' if claim.sign > 0 else 'below'} {claim.bound:g}".replace("-", "−")
    effect = claim.effect[0].upper() + claim.effect[1:]
    value = signed(row["effect"], 3, plus=claim.bound <= 0)
    return f"{effect}: {value}{interval}. The claim needs it {side}."
