"""Whether a stand-in behaves enough like the paper's data to say anything about a claim."""

import numpy as np
import pandas as pd

from popbias.claims import BY_KEY
from popbias.claims.claim import UNTESTED
from popbias.metrics import LABELS
from popbias.settings.calibration import ROUNDING

# At this correlation our points account for half of the variance of the authors'.
LEAST_CORRELATION = np.sqrt(0.5)
FEWEST_POINTS = 12
_POINT = ["recommender", "calibration", "tradeoff"]


def likeness(runs: pd.DataFrame, theirs: pd.DataFrame, average: str = "median") -> pd.DataFrame:
    """Our runs against the authors' curves, in a row for each of the paper's measures.

    `correlation` is Pearson's, over the `points` (recommenders, calibrations and λ) that both have.
    It decides whether ours `follows`, and is missing if they are too few or one side is flat.

    `within` is the share of points that differ by no more than rounding and the two spreads between
    repeats. It and the `verdict`, which takes nine in ten, mean something only on the paper's data.
    """
    by_point = runs.groupby(_POINT)
    ours, spreads = by_point.agg(average), by_point.max() - by_point.min()
    theirs, rows = theirs.set_index(_POINT), []
    for measure in theirs.columns.intersection(list(LABELS)):
        slack = spreads[measure] + theirs[f"{measure}_spread"] + ROUNDING
        both = pd.DataFrame({"ours": ours[measure], "theirs": theirs[measure], "slack": slack})
        both = both.dropna()
        within = ((both["ours"] - both["theirs"]).abs() <= both["slack"]).mean()
        correlation = both.corr(min_periods=FEWEST_POINTS).loc["ours", "theirs"]
        rows.append((measure, len(both), correlation, within))
    table = pd.DataFrame(rows, columns=["measure", "points", "correlation", "within"])
    table["follows"] = table["correlation"] >= LEAST_CORRELATION
    missed = np.where(table["follows"], "pattern only", "not reproduced")
    return table.assign(verdict=np.where(table["within"] >= 0.9, "reproduced", missed))


def gated(tested: pd.DataFrame, alike: pd.DataFrame) -> pd.DataFrame:
    """A stand-in's tested claims, less those about a measure in which it does not follow.

    Those become `not tested`, with that reason and no numbers.
    """
    unlike = alike.loc[~alike["follows"], "measure"]

    def reason(key: str) -> str | None:
        names = " or ".join(LABELS[name] for name in unlike if name in BY_KEY[key].needs)
        return f"This stand-in is not shown to follow the authors' {names}." if names else None

    reasons = tested["claim"].map(reason)
    dropped = reasons.notna() & (tested["outcome"] != UNTESTED)
    tested = tested.assign(reason=tested["reason"].mask(dropped, reasons))
    tested.loc[dropped, ["effect", "low", "high"]] = np.nan
    tested.loc[dropped, ["cases", "agreeing", "outcome"]] = 0, 0, UNTESTED
    return tested
