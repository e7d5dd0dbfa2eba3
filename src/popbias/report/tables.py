"""Tables that scroll on a phone, with tints that work on light and dark pages."""

import copy
import re
from collections.abc import Mapping
from functools import partial
from html import escape, unescape
from typing import Any, Self

import numpy as np
import pandas as pd
from IPython import get_ipython
from pandas.io.formats.style import Styler

from popbias.report.text import as_text, show_html, signed

ORANGE, BLUE, GREEN, YELLOW = "213,94,0", "0,114,178", "0,158,115", "230,159,0"

# pandas' own template, but every cell and label passes through `shown`.
_TEMPLATE = Styler.env.from_string(
    Styler.loader.get_source(Styler.env, "html_table.tpl")[0].replace("c.display_value", "shown(c)")
)
_TINTED = re.compile(r"\{(?=[^{}]*?background-color: ([#\w]+);)")


class Link(str):
    """A cell's text that leads to a chapter, such as `groups/table_09`."""

    chapter: str

    def __new__(cls, text: str, chapter: str = "") -> Self:
        """Copying passes only the text, and then restores the chapter."""
        link = super().__new__(cls, text)
        link.chapter = chapter
        return link


def tint(colour: str, strength: float = 0.28) -> str:
    """A see-through cell background, as CSS."""
    return f"background-color: rgba({colour},{strength:.2f})"


def diverging(value: float, limit: float = 1) -> str:
    """Orange above 0 and blue below, at full strength from `limit` on."""
    if pd.isna(value):
        return ""
    return tint(ORANGE if value > 0 else BLUE, 0.45 * min(abs(value) / limit, 1))


def with_margins(rows: pd.DataFrame, measures: list[str], aims: Mapping[str, Any]) -> pd.DataFrame:
    """The measures as text with their margins, and ◆ where the row's method `aims` at one."""
    cells = rows[measures].dropna(axis="columns", how="all").map(signed, digits=3)
    for name in cells:
        marks = ["◆ " if name in aims.get(method, ()) else "" for method in rows["method"]]
        margins = rows[f"{name}_margin"].map(" ±{:.3f}".format, na_action="ignore").fillna("")
        cells[name] = marks + cells[name] + margins
    return cells


def show_table(
    table: pd.DataFrame | Styler,
    caption: str,
    *,
    digits: int | None = 3,
    styles: pd.DataFrame | None = None,
    index: bool = True,
    folded: bool = False,
) -> None:
    """Show a table or a Styler with its caption. Cells and labels show as text, never as HTML.

    Numbers that the Styler does not format get `digits`; with `None`, as few as each needs. A
    missing value is a dash. `styles` has the table's shape, and CSS for each cell. A `folded`
    table shows only its caption until it is clicked.
    """
    styler = copy.deepcopy(table) if isinstance(table, Styler) else table.style
    if styles is not None:
        styler.apply(lambda _: styles.astype(object).fillna("").to_numpy(), axis=None)
    if not index:
        styler.hide()
    html = _html(styler.set_caption("" if folded else caption), caption, digits)
    if folded:
        html = f'<details class="pb-more"><summary>{escape(caption)}</summary>{html}</details>'
    show_html(html, f"{caption}\n{_texts(styler, digits).to_string(index=index)}")


def _html(styler: Styler, label: str, digits: int | None) -> str:
    styler.template_html_table = _TEMPLATE
    styler.set_caption(escape(str(styler.caption or "")))
    styler.set_table_styles(_layout(styler, digits), overwrite=False)
    style, end, table = styler.to_html(shown=partial(_shown, digits=digits)).partition("</style>")
    return (
        f'<div class="pb-table" tabindex="0" role="region" aria-label="{escape(label)}">'
        f"{_TINTED.sub(_with_ink, style)}{end}{table}</div>"
    )


def _text(value: Any, digits: int | None) -> str:
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return f"{value:,}".replace("-", "−")
    if isinstance(value, float | np.floating):
        return f"{value:z.4g}".replace("-", "−") if digits is None else signed(float(value), digits)
    return str(value)


def _texts(styler: Styler, digits: int | None) -> pd.DataFrame:
    return styler.data.astype(object).map(_text, digits=digits)


def _shown(cell: dict[str, Any], digits: int | None) -> str:
    """A cell or label as the Styler formats it or, where it has no format, in the book's way."""
    value, text = cell["value"], str(cell["display_value"])
    if "blank" in cell["class"].split():
        return ""
    if isinstance(value, Link):
        return f'<a class="pb-link" href="../{escape(value.chapter)}.ipynb">{escape(value)}</a>'
    is_float = isinstance(value, float | np.floating)
    is_unformatted = text == (f"{value:.6f}" if is_float else str(value))
    if cell["type"] == "th":
        text = f"{value:g}" if is_float and is_unformatted else text
    elif is_unformatted or (is_float and "nan" in text):
        text = _text(value, digits)
    elif is_float or isinstance(value, int | np.integer):
        text = re.sub(r"^-", "−", text)
    # The Styler may have been told to escape it already.
    return escape(value if isinstance(value, str) and unescape(text) == value else text)


def _layout(styler: Styler, digits: int | None) -> list[Any]:
    """Columns of words are set to the left."""
    rules, lowest = [], styler.columns.nlevels - 1
    for number, (_, texts) in enumerate(_texts(styler, digits).items()):
        if any(sum(map(str.isalpha, text)) > 2 for text in texts):
            for cells in (f"td.col{number}", f"th.level{lowest}.col{number}"):
                rules.append({"selector": cells, "props": "text-align: left"})
    return rules


def _with_ink(rule: re.Match[str]) -> str:
    """A solid tint is the same on light and dark pages, so the text on it must be too."""
    from matplotlib.colors import is_color_like, to_rgba

    if not is_color_like(rule[1]):
        return "{"
    red, green, blue, opacity = to_rgba(rule[1])
    is_light = 0.3 * red + 0.59 * green + 0.11 * blue > 0.5
    return f"{{ color: {'#000' if is_light else '#fff'};" if opacity > 0.6 else "{"


# A table that ends a cell must keep users' text as text too.
pd.set_option("display.html.use_mathjax", False)
if shell := get_ipython():
    shell.display_formatter.formatters["text/html"].for_type(
        Styler, lambda styler: as_text(_html(copy.deepcopy(styler), "Table", digits=3))
    )
