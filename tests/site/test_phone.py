"""Figures and tables at 390 pixels, in the book and in the page that `popbias run` writes."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

TABLES = """
import numpy as np
import pandas as pd
from matplotlib import pyplot

from popbias import report

pyplot.plot([1, 2])
report.show_figure(pyplot.gca(), "A line.", "A rising line.")
labels = pd.MultiIndex.from_product([["North", "South"], [f"shop {n}" for n in range(25)]])
table = pd.DataFrame(np.random.default_rng(0).random((50, 12)), labels).add_prefix("m")
report.show_table(table, "Indexed")
flat = table.reset_index(names=["region", "shop"])
report.show_table(flat.style.background_gradient(), "Without an index", index=False)
report.show_table(table.rename(index=lambda name: f"{name} Uninterruptedlylongname"), "Long")
flat
"""
MORE_TABLES = """
said = "A sentence that is too long to be read through a narrow window."
claims = {"Claim": [said, said.upper()], "Outcome": ["holds", "fails"], "Evidence": [said, None]}
report.show_table(pd.DataFrame(claims), "Sentences", index=False)
long = flat.assign(region=flat["region"] + " Uninterruptedlylongname")
report.show_table(long.assign(shop=range(1, 51)), "Numbered shops", index=False)
long.head()
"""
PROSE = "\n".join(
    ["## Prose", "|region|shop|" + "measured|" * 9, "|-" * 11 + "|"]
    + [f"|{r}|shop {n}|" + "0.123|" * 9 for r in ("North", "South") for n in range(25)]
)
# The text of the cells that can be seen along a line across the screen.
ACROSS = """(y) => [...new Set([...Array(78).keys()].map((n) =>
  document.elementFromPoint(5 * n, y)?.closest("th, td")))].map((e) => e?.innerText).join(" ")"""


@pytest.fixture(scope="module")
def single_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phone")
    cells = [
        new_markdown_cell("# Shops\n## Outputs"),
        new_code_cell(TABLES),
        new_markdown_cell(PROSE),
        new_code_cell(MORE_TABLES),
    ]
    cells.append(new_markdown_cell("Room to scroll.\n\n" * 30))
    nbformat.write(new_notebook(cells=cells), folder / "shops.ipynb")
    command = [sys.executable, "-m", "popbias", "run", "shops.ipynb", "--out", "out"]
    subprocess.run(command, cwd=folder, check=True)
    return (folder / "out" / "shops.html").as_uri()


@pytest.fixture
def phone(browser):
    with browser.new_page(viewport={"width": 390, "height": 600}, has_touch=True) as page:
        yield page


@pytest.fixture(params=["book", "single page"])
def chapter(request, phone):
    if request.param == "book":
        phone.goto(f"{request.getfixturevalue('site')}/notebooks/groups/table_09.html")
    else:
        phone.goto(request.getfixturevalue("single_page"))
    return phone


def test_a_figure_opens_at_full_size_and_closes(chapter):
    figure = chapter.locator("figure.pb-figure:visible").first
    large = chapter.get_by_role("dialog", name="The figure at full size")
    figure.locator("img").tap()
    image = large.locator("img")
    assert image.bounding_box()["width"] >= image.evaluate("(e) => e.naturalWidth") > 390
    assert image.bounding_box()["x"] >= 0
    large.get_by_role("button", name="Close").tap()
    expect(large).to_be_hidden()

    hint = figure.get_by_role("button", name="Open at full size")
    hint.press("Enter")
    expect(large).to_be_visible()
    chapter.keyboard.press("Escape")
    expect(large).to_be_hidden()
    expect(hint).to_be_focused()


def test_a_header_stays_under_the_top_bar(chapter):
    tables = chapter.locator(".pb-scrolls table:visible").all()
    table = max(tables, key=lambda table: table.bounding_box()["height"])
    table.evaluate(
        "(e) => scrollBy({top: e.getBoundingClientRect().top + 300, behavior: 'instant'})"
    )
    expect(table.locator("thead th:visible").first).to_be_in_viewport(ratio=1)
    bar = chapter.locator(".bd-header-article, .pb-bar").bounding_box()
    assert table.locator("thead").bounding_box()["y"] == pytest.approx(bar["height"], abs=2)


@pytest.mark.parametrize("at", range(5), ids=["indexed", "no index", "long", "plain", "prose"])
def test_a_table_scrolled_both_ways_shows_all_labels_beside_numbers(phone, single_page, at):
    phone.goto(single_page)
    table = phone.locator("table").nth(at)
    row = table.locator("tbody tr").nth(35)
    row.evaluate("(e) => { e.closest('.pb-table').scrollLeft = 9999; }")
    row.evaluate("(e) => scrollBy(0, e.getBoundingClientRect().top - 150)")
    expect(table.locator("thead th").last).to_be_in_viewport(ratio=0.9)
    seen = phone.evaluate(ACROSS, row.bounding_box()["y"] + 8)
    for text in ("South", "shop 10", row.locator("td").last.inner_text()):
        assert text in seen
    # A label that spans many rows is written once, and must follow the reader.
    if spanning := table.locator("th > .pb-spanning:visible").all():
        expect(spanning[-1]).to_be_in_viewport(ratio=1)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_table_of_sentences_becomes_cards_and_then_a_table_again(chapter):
    table = chapter.locator("table:visible", has_text="Evidence").first
    claim, outcome, *_, evidence = table.locator("tbody tr").first.locator("td").all()
    boxes = [cell.bounding_box() for cell in (claim, outcome, evidence)]
    assert boxes[0]["y"] < boxes[1]["y"] < boxes[2]["y"]
    assert all(0 <= box["x"] < box["x"] + box["width"] <= 390 for box in boxes)
    assert outcome.inner_text() == "holds"
    assert "Outcome" in outcome.evaluate("(e) => getComputedStyle(e, '::before').content")

    chapter.set_viewport_size({"width": 1280, "height": 800})
    expect(table.locator("thead")).to_be_visible()
    assert claim.bounding_box()["y"] == evidence.bounding_box()["y"]


def test_a_number_among_stacked_labels_says_what_it_is(phone, single_page):
    phone.goto(single_page)
    label = phone.locator("table", has_text="Numbered shops").locator("tbody th:visible").first
    expect(label).to_contain_text("shop 1")


def test_the_first_rows_of_a_data_frame_keep_their_columns_apart(phone, single_page):
    phone.goto(single_page)
    cells = phone.locator("table").last.locator("tbody tr").first.locator(":is(th, td):visible")
    assert cells.all_inner_texts()[:3] == ["0", "North Uninterruptedlylongname", "shop 0"]


def test_a_single_page_has_contents(phone, single_page):
    phone.goto(single_page)
    phone.get_by_role("button", name="Contents").tap()
    phone.get_by_role("link", name="Prose", exact=True).first.tap()
    expect(phone.locator("h2", has_text="Prose")).to_be_in_viewport()
