import base64
import re

from popbias.paths import bundled_book


def test_the_readme_shows_the_landing_pages_figure(site, page):
    page.goto(f"{site}/book/index.html")
    source = page.locator("figure.pb-figure img").first.get_attribute("src")
    built = base64.b64decode(source.partition(",")[2]).decode()
    saved = (bundled_book() / "book" / "verdict.svg").read_text(encoding="utf-8")
    words = re.compile(r">([^<]+)</text>")
    assert words.findall(saved) == words.findall(built) != []
