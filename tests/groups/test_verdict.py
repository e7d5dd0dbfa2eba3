"""The first paper's cells and claims, against ours."""

import numpy as np
import pandas as pd
import pytest

from popbias.claims import published
from popbias.claims.agreement import agreement, tolerance
from popbias.claims.claim import BY_CONSTRUCTION, BY_QUIRK, EMPIRICAL
from popbias.claims.groups import judge
from popbias.paths import bundled_book
from popbias.runs import groups_run, recorded


def verdict(ours, printed, allowed=0.1):
    cells = pd.DataFrame({"x": ours, "x_printed": printed})
    return agreement(cells, {"x": allowed})["verdict"].item()


def test_reproduced_takes_nine_cells_in_ten():
    printed = np.arange(10.0)
    assert verdict(printed + (printed < 1), printed) == "reproduced"
    assert verdict(printed + (printed < 2), printed) == "pattern only"
    assert verdict(np.where(printed < 2, np.nan, printed), printed) == "pattern only"
    assert verdict(printed + 50, printed) == "pattern only"
    assert verdict(printed[::-1], printed) == "not reproduced"
    assert verdict(np.full(10, 4.5), printed) == "not reproduced"


def test_another_seed_is_within_the_tolerance_and_a_shift_is_not():
    rng = np.random.default_rng(0)
    *ours, other = rng.random(400) + rng.normal(0, 0.02, (6, 400))
    allowed = tolerance(ours, digits=2)
    assert allowed == pytest.approx(0.005 + 1.96 * 0.02 * 2**0.5, rel=0.05)
    assert verdict(ours[0], other.round(2), allowed) == "reproduced"
    assert verdict(ours[0] + 0.05, other.round(2), allowed) == "pattern only"


@pytest.mark.parametrize("name", published.GROUP_TABLES)
def test_the_rule_rejects_no_reranking_and_a_quarter_of_each_value(name):
    run = recorded.read(bundled_book() / "data" / "recorded" / f"groups-{name}-reported")
    cells, allowed = run["results"], run["agreement"].set_index("measure")["tolerance"].to_dict()
    measures = ["delta_gap", "ndcg"]
    all_pure = cells.groupby(["aggregation", "group_size"], dropna=False)[measures].transform(
        "first"
    )
    for fake in (all_pure, cells[measures] / 4):
        assert (
            agreement(cells.assign(**fake), allowed)["verdict"].tolist() == ["not reproduced"] * 2
        )


@pytest.mark.parametrize(
    ("name", "gap_error", "ndcg_correlation"),
    [("ml-100k", 0.06, 0.85), ("ml-1m", 0.12, 0.8), ("ciao", 0.19, 0.8), ("camra2011", 0.115, 0.7)],
)
def test_reported_stays_near_the_printed_tables(real_data, name, gap_error, ndcg_correlation):
    real_data(name)
    run = groups_run(name)
    found = run["agreement"].set_index("measure")
    assert found["cells"].tolist() == [len(run["results"])] * 2
    assert found.loc["delta_gap", "error"] <= gap_error
    assert found.loc["ndcg", "correlation"] >= ndcg_correlation


def test_two_claims_hold_only_through_the_quirk(real_data):
    real_data("ml-100k")
    with_it, without = (
        groups_run("ml-100k", choices={"flat_erp_weight": weight})["claims"].set_index("claim")
        for weight in (0, 1)
    )
    assert with_it.index[with_it["basis"] == BY_QUIRK].tolist() == ["G13", "G14"]
    rows = without.loc[["G13", "G14"], ["outcome", "basis"]]
    assert rows.to_numpy().tolist() == [["fails", EMPIRICAL]] * 2


def test_claims_on_the_printed_tables():
    rows = judge(published.groups("ml-100k")).set_index("claim")
    # Read off the printed table: BC leads by 0.01 at each size; ERP-Mul's σ is 0.24 or more.
    assert rows.loc["G3", "effect"] == pytest.approx(0.01)
    assert rows.loc[["G1", "G3", "G13", "G14"], "outcome"].eq("holds").all()
    assert rows.loc["G8", "outcome"] == "fails"
    assert rows.loc[["G4", "G14"], ["outcome", "cases"]].to_numpy().tolist() == [
        ["holds in part", 8],
        ["holds", 24],
    ]
    assert rows.index[rows["basis"] != EMPIRICAL].tolist() == ["G10", "G12"]
    assert rows.loc["G10", "basis"] == BY_CONSTRUCTION
    households = judge(published.groups("camra2011")).set_index("claim")
    assert households.loc["G13", "outcome"] == "not tested"


def test_a_loss_of_ndcg_is_judged_whatever_its_level():
    printed = published.groups("ml-100k")
    low = printed.assign(ndcg=np.where(printed["method"] == "ERP-Aug", 0.08, 0.1))
    row = judge(low).set_index("claim").loc["G15"]
    assert (row["outcome"], row["effect"]) == ("fails", pytest.approx(-0.2))
