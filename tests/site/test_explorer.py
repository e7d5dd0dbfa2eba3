"""The explorer answers its controls with the numbers in the chapters' CSVs."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from popbias.report import signed, style_of

CURVES = "Chart.getChart('explorer-chart').data.datasets"


@pytest.fixture(params=["served", "from disk"])
def explorer(request, page, site, site_folder):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{site if request.param == 'served' else site_folder.as_uri()}/book/explorer.html")
    expect(page.locator("#explorer-table tbody tr").first).to_be_visible()
    return page


def results(site_folder, name):
    return pd.read_csv(site_folder / "_static" / "results" / f"{name}.csv")


def assert_shows(page, rows, method, measures):
    """The table has these rows, and the chart has them as its large markers, in their colours."""
    assert len(rows)
    cells = [signed(value, 3) for value in rows[measures].to_numpy().ravel()]
    expect(page.locator("#explorer-table tbody th")).to_have_text(list(rows[method]))
    expect(page.locator("#explorer-table td")).to_have_text(cells)
    for curve, (_, row) in zip(page.evaluate(CURVES), rows.iterrows(), strict=True):
        point = curve["data"][curve["pointRadius"].index(9)]
        assert (point["x"], point["y"]) == pytest.approx((row[measures[0]], row[measures[-1]]))
        assert curve["borderColor"] == style_of([row[method]])[row[method]]["color"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_groups_answer_a_click_and_a_key(explorer, site_folder):
    explorer.get_by_label("Data set").select_option(index=1)
    explorer.get_by_label("Aggregation").select_option("BC")
    explorer.get_by_label("Pure").click()
    explorer.get_by_label("Group size").press("End")
    rows = results(site_folder, "groups/table_10")
    rows = rows.query("aggregation == 'BC' and method != 'Pure' and group_size == 100")
    assert_shows(explorer, rows, "method", ["delta_gap", "ndcg"])


def test_real_groups_have_no_size_to_choose(explorer, site_folder):
    explorer.get_by_label("Data set").select_option(label="CAMRa2011")
    explorer.get_by_label("Pure").click()
    expect(explorer.get_by_label("Group size")).to_be_disabled()
    rows = results(site_folder, "groups/table_12").query("aggregation == 'AU' and method != 'Pure'")
    assert_shows(explorer, rows, "method", ["delta_gap", "ndcg"])


def test_calibration_joins_four_figures_and_names_a_stand_in(explorer, site_folder):
    explorer.get_by_label("Paper", exact=True).select_option("calibration")
    explorer.get_by_label("Data set").select_option(index=2)
    explorer.get_by_label("Recommender").select_option("NMF")
    explorer.get_by_role("slider").press("ArrowRight")
    figures = [results(site_folder, f"calibration/figure_{n}") for n in range(10, 14)]
    rows = figures[0]
    for figure in figures[1:]:
        rows = rows.merge(figure)
    rows = rows.query("recommender == 'NMF' and tradeoff == 0.6")
    assert_shows(explorer, rows, "calibration", ["mrmc_popularity", "mrmc_genre", "ltc", "mrr"])
    warning = explorer.get_by_text("stands in for Yahoo Songs")
    expect(warning).to_be_visible(visible=bool(rows["stands_in_for"].notna().any()))
