"""Tables 9 to 12 and the sensitivity chapter still run, and read true, with other parameters."""

import re

import pandas as pd
import pytest

from popbias.claims import published
from popbias.findings.sensitivity import SEED
from popbias.settings import CalibrationSettings, GroupSettings


@pytest.fixture
def clicks(tmp_path, invent_ratings):
    invent_ratings()[["user", "item"]].to_csv(tmp_path / "clicks.csv", index=False)
    return "clicks.csv"


def test_the_default_run_is_set_against_the_printed_table(run_chapter, real_data):
    real_data("camra2011")
    text, table, _ = run_chapter("groups/table_12")
    keys = ["aggregation", "method"]
    printed = table[keys].merge(published.groups("camra2011"), on=keys)
    for measure in ("delta_gap", "ndcg", "ndcg_std"):
        pd.testing.assert_series_equal(
            table[f"{measure}_printed"], printed[measure], check_names=False
        )
    for words in ("within the tolerance", "Mean error for each method", "ERP-Aug keeps"):
        assert words in text


def test_a_held_out_run_on_the_papers_data_is_no_reproduction(run_chapter, real_data):
    real_data("ml-100k")
    values = {"protocol": "standard", "group_sizes": [50], "measures": ["coverage"]}
    text, table, _ = run_chapter("groups/table_09", recommender="SVD++", **values)
    assert "departs from the paper in evaluation" in text
    assert "ERP-Aug keeps" not in text
    assert table.filter(like="_printed").isna().all(axis=None)
    assert table["coverage"].between(0, 1).all()


@pytest.mark.parametrize("protocol", ["reported", "standard"])
def test_a_table_with_one_of_everything(run_chapter, files, protocol):
    one = {"group_sizes": 5, "aggregations": "AwM", "rerankers": [], "top_n": 1, "folds": 2}
    text, table, page = run_chapter("groups/table_10", protocol=protocol, **files, **one)
    assert len(table) == 1
    assert "No comparison" in text
    assert ("is a held-out test" in text) == (protocol == "standard")
    assert "<i>mine" not in page


def test_a_table_on_clicks(run_chapter, clicks):
    text, table, _ = run_chapter("groups/table_11", dataset=clicks)
    assert "is a held-out test" in text
    assert table["ndcg"].max() > 0


def test_sensitivity_tries_every_choice_of_both_experiments(run_chapter, files):
    text, table, page = run_chapter("findings/sensitivity", **files)
    for paper, kind in (("groups", GroupSettings), ("calibration", CalibrationSettings)):
        assert set(table[table["paper"] == paper]["choice"]) == {*kind.PRESETS["standard"], SEED}
    moves = table.groupby(["choice", "measure"])["move"].max()
    assert moves["judge_rate", "ndcg"] > moves["judge_rate", "delta_gap"] == 0
    assert moves["average", "mrr"] > 0
    assert "printed Table 9" not in text
    assert "<i>mine" not in page


def test_sensitivity_on_clicks_without_genres(run_chapter, clicks):
    text, table, _ = run_chapter("findings/sensitivity", dataset=clicks)
    assert set(table["paper"]) == {"calibration"}
    assert "No groups to test" in text
    assert "No switch to test" in text
    assert "ERP-Mul" not in text


def test_table_9_lists_the_printed_cells_that_break_the_order_of_erp(run_chapter, files):
    text = run_chapter("groups/table_09", **files, group_sizes=[5], aggregations=["Avg"]).text
    rows = re.findall(r"^ *(\d+) +(\w+) +(\d+) .* (below|above) ", text, re.MULTILINE)
    assert [" ".join(row) for row in rows] == [
        *("9 BC 50 below", "9 BC 100 below", "10 Mul 50 below", "10 Mul 100 below"),
        *("11 AV 100 below", "9 AwM 10 above", "10 AwM 10 above"),
    ]
