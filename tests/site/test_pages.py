# ruff: noqa: E501
"""Open every page of the built book once, at the width of a phone and then of a desktop."""

import re
import subprocess
import sys
from collections import defaultdict
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

INSPECT = r"""async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const article = document.querySelector("article, main") ?? document.body;
  for (const folded of article.querySelectorAll("details")) folded.open = true;
  for (const folded of all(".toggle-hidden")) folded.classList.remove("toggle-hidden");
  await document.fonts.ready;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const root = document.documentElement;
  // The theme clips what overflows the article, which hides it just as badly.
  const overflow = Math.max(...[root, article].map((e) => e.scrollWidth - e.clientWidth));

  const prose = article.cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, .katex, .sig").forEach((e) => e.remove());
  const commands = prose.textContent.match(/\\[a-zA-Z]{2,}|\\[([]/g) ?? [];
  prose.querySelectorAll(".cell_output").forEach((e) => e.remove());
  const dollars = prose.textContent.match(/\$\$|\$[^\s$][^$\n]*\$/g) ?? [];
  return {
    links: all("a[href]").map((a) => a.href),
    ids: all("[id]").map((e) => e.id),
    tex: [...commands, ...dollars],
    alt: all("img").filter((i) => !i.alt.trim()).map((i) => i.src.slice(0, 60)),
    images: all("img").filter((i) => !i.naturalWidth).map((i) => i.src.slice(0, 60)),
    sideways: overflow > 1 ? [`${overflow} px`] : [],
    slips: article.textContent.match(/(?<![\d,.])1 rows|CPUDispatcher/g) ?? [],
    bare: all(".cell_output :is(.stream, .text_plain, td, .pb-say, .pb-note)")
      .flatMap((e) => e.textContent.match(/array\(|\[ ?-?\d+\.\d* |\bnan\b/gi) ?? []),
    cut: all(".katex-display, .stream pre, .pb-command, .highlight-bash pre")
      .filter((e) => e.scrollWidth > e.clientWidth + 2).map((e) => e.textContent.slice(0, 60)),
    small: [...article.querySelectorAll("img:not(.pb-enlargeable)")].map((i) => i.alt),
  };
}"""
# Scrolls each table to its end, and says what is then wrong with it.
TABLES = r"""() => [...document.querySelectorAll("main table:not([class*=indextable])")].flatMap((table) => {
  const frame = table.parentElement, box = (e) => e.getBoundingClientRect();
  if (!table.offsetWidth || table.offsetWidth <= frame.clientWidth + 1) return [];
  const shown = (selector) => [...table.querySelectorAll(selector)].filter((e) => e.offsetWidth);
  const cells = shown("th, td"), before = new Map(cells.map((cell) => [cell, box(cell).left]));
  frame.scrollLeft = frame.scrollWidth;
  const kept = cells.filter((cell) => Math.abs(box(cell).left - before.get(cell)) < 1);
  const hints = [getComputedStyle(frame, "::before"), getComputedStyle(table.caption ?? table, "::after")];
  const faults = {
    "loses labels": shown("tbody th, tbody tr > :first-child").some((cell) => !kept.includes(cell)),
    "has no room for numbers": kept.some((cell) => box(cell).right - box(frame).left > 0.6 * frame.clientWidth),
    "overprints": kept.some((cell) => getComputedStyle(cell).backgroundColor.startsWith("rgba"))
      || cells.some((cell) => cell.scrollWidth > cell.clientWidth + 1),
    "hides that it scrolls": !hints.some((hint) => hint.content.includes("Scroll")),
  };
  return Object.keys(faults).filter((fault) => faults[fault]).map((fault) => `${table.innerText.slice(0, 50)}: ${fault}`);
})"""
WIDE = r"""() => [...document.querySelectorAll("main table")]
  .filter((table) => table.offsetWidth > table.parentElement.clientWidth + 1 || table.closest(".pb-stacked, .pb-cards"))
  .map((table) => `${table.innerText.slice(0, 70)}: ${table.offsetWidth} px`)"""
FAULTS = ["console", "outside", "requests", "tex", "alt", "images", "slips"]
FAULTS += ["bare", "cut", "sideways", "small", "tables", "wide"]


def inspect(context, address, home):
    """What is on a page, and what went wrong as it loaded. Only `home` may be asked for files."""
    seen = defaultdict(list)

    def note(kind, happened, detail):
        if happened:
            seen[kind].append(detail)

    page = context.new_page()
    page.on("console", lambda message: note("console", message.type == "error", message.text))
    page.on("pageerror", lambda error: note("console", True, str(error)))
    page.on("request", lambda r: note("outside", not r.url.startswith((home, "blob:")), r.url))
    page.on("response", lambda response: note("requests", response.status >= 400, response.url))
    page.goto(address)
    seen.update(page.evaluate(INSPECT), tables=page.evaluate(TABLES))
    page.set_viewport_size(DESKTOP)
    page.evaluate(SETTLED)
    seen["wide"] = page.evaluate(WIDE)
    page.close()
    return seen


@pytest.fixture(scope="module")
def pages(site, site_folder, browser):
    names = [path.relative_to(site_folder).as_posix() for path in site_folder.rglob("*.html")]
    # The top index.html only forwards to the landing page.
    names = [name for name in names if name != "index.html" and not name.startswith("_static/")]
    assert any(name.startswith("notebooks/") for name in names)
    context = browser.new_context(viewport=PHONE)
    yield {name: inspect(context, f"{site}/{name}", site) for name in sorted(names)}
    context.close()


@pytest.mark.parametrize("fault", FAULTS)
def test_no_page_has_this_fault(pages, fault):
    assert {name: seen[fault] for name, seen in pages.items() if seen[fault]} == {}


def test_no_link_is_broken(pages, site, site_folder):
    def works(link):
        address = urlsplit(link)
        name, anchor = unquote(address.path[1:]), unquote(address.fragment)
        if anchor and name in pages:
            return anchor in pages[name]["ids"]
        return (site_folder / name).is_file()

    links = [(name, link) for name, seen in pages.items() for link in seen["links"]]
    inside = [(name, link) for name, link in links if link.startswith(site)]
    assert inside
    assert {(name, link) for name, link in inside if not works(link)} == set()


def test_every_chapter_offers_its_notebook_and_table(pages, site):
    for name, seen in pages.items():
        if name.startswith("notebooks/"):
            chapter = name.removeprefix("notebooks/").removesuffix(".html")
            assert f"{site}/_static/notebooks/{chapter}.ipynb" in seen["links"]
            if not chapter.startswith("labs/"):
                assert f"{site}/_static/results/{chapter}.csv" in seen["links"]


@pytest.mark.parametrize(
    ("name", "title", "host"),
    [
        ("groups", "Investigating and counteracting popularity bias", "www.sciencedirect.com"),
        ("calibration", "Enhancing Calibration and Reducing Popularity Bias", "github.com"),
    ],
)
def test_a_papers_page_opens_with_its_title_and_a_link(site, page, name, title, host):
    page.goto(f"{site}/book/{name}.html")
    reference = page.locator("article blockquote").first
    expect(reference).to_contain_text(title)
    expect(reference.locator(f'a[href^="https://{host}/"]')).to_be_in_viewport()


def test_the_first_screen_gives_the_findings_with_evidence_and_no_abbreviation(site, page):
    page.set_viewport_size(DESKTOP)
    page.goto(f"{site}/book/index.html")
    expect(page.locator("article p").first).to_contain_text("That is popularity bias")
    findings = page.locator("article ul").first.locator("li").all()
    assert len(findings) == 3
    for finding in findings:
        expect(finding).to_be_in_viewport(ratio=1)
        assert finding.locator('a[href*="notebooks/"]').count() >= 1
        assert not re.search("[A-Z]{2}|[α-ωΔ]", finding.inner_text())


def test_a_headings_hidden_link_takes_no_room(site, page):
    page.set_viewport_size(DESKTOP)
    page.goto(f"{site}/notebooks/calibration/table_04.html")
    title = page.locator("article h1")
    height = title.bounding_box()["height"]
    title.locator(".headerlink").evaluate("(e) => e.remove()")
    assert title.bounding_box()["height"] == pytest.approx(height, abs=2)


def test_the_inspection_notices_faults(browser, tmp_path):
    bad = tmp_path / "bad.html"
    bad.write_text(
        '<main><p>$x$ has 1 rows</p><img src="gone.png"><script>oops()</script>'
        '<div class="cell_output"><p class="pb-say">nan</p></div>'
        f'<pre class="pb-command">{"popbias " * 99}</pre>'
        '<table style="width: 2000px"><tr><th>a</th><td>1</td></tr></table></main>',
        encoding="utf-8",
    )
    seen = inspect(browser.new_context(viewport=PHONE), bad.as_uri(), bad.as_uri())
    assert [fault for fault in FAULTS if not seen[fault]] == ["requests"]


def test_the_page_of_a_single_run_needs_nothing_else(browser, tmp_path):
    command = [sys.executable, "-m", "popbias", "run", "groups/table_02", "--out", tmp_path]
    subprocess.run(command, check=True)
    address = (tmp_path / "table_02.html").as_uri()
    seen = inspect(browser.new_context(viewport=PHONE), address, address)
    assert {fault: seen[fault] for fault in FAULTS if seen[fault]} == {}
    assert [a for a in seen["links"] if a.startswith("file:") and not a.startswith(address)] == []


def test_solutions_and_hidden_code_are_folded_until_clicked(site, page):
    page.goto(f"{site}/notebooks/groups/table_09.html")
    solution = page.locator(".solution").first
    expect(solution.locator("section")).to_have_css("height", "0px")
    solution.locator(".admonition-title").click()
    expect(solution.locator("section")).not_to_have_css("height", "0px")
    code = page.locator(".tag_hide-input").first
    expect(code.locator(".cell_input")).to_be_hidden()
    code.locator("summary").first.click()
    expect(code.locator(".cell_input")).to_be_visible()


def test_a_phone_reaches_the_chapters_from_the_front_door(site, page):
    page.set_viewport_size(PHONE)
    page.goto(site)
    page.wait_for_url("**/book/*.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav a[href*='notebooks/']:visible").first.click()
    expect(page.locator(".pb-downloads")).to_be_visible()
