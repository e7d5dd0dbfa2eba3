"""Tables that scroll on a phone, with tints that work on light and dark pages."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from popbias.report.text import show_html, signed

ORANGE, BLUE, GREEN, YELLOW = "213,94,0", "0,114,178", "0,158,115", "230,159,0"


def tint(colour: str, strength: float = 0.28) -> str:
    """A see-through cell background, as CSS."""
    return f"background-color: rgba({colour},{strength:.2f})"


def diverging(value: float, limit: float = 1) -> str:
    """Orange above 0 and blue below, at full strength from `limit` on."""
    if pd.isna(value):
        return ""
    return tint(ORANGE if value > 0 else BLUE, 0.45 * min(abs(value) / limit, 1))


def show_table(
    table: pd.DataFrame,
    caption: str,
    *,
    digits: int | None = 3,
    styles: pd.DataFrame | None = None,
    index: bool = True,
    folded: bool = False,
) -> None:
    """Show a table with its caption. `styles` has the table's shape, and CSS for each cell.

    With `digits=None`, each number gets as few digits as it needs. A missing value is a dash.
    A `folded` table shows only its caption until it is clicked.
    """

    def text(cell: Any) -> str:
        if pd.isna(cell):
            return "–"
        if isinstance(cell, int | np.integer) and not isinstance(cell, bool):
            return f"{cell:,}".replace("-", "−")
        if isinstance(cell, float | np.floating):
            return (
                f"{cell:z.4g}".replace("-", "−") if digits is None else signed(float(cell), digits)
            )
        return str(cell)

    cells = table.astype(object).map(text)
    styler = cells.style.format(escape="html").set_caption("" if folded else escape(caption))
    for axis in (0, 1):
        styler = styler.format_index(escape="html", axis=axis)
    css = pd.DataFrame("", table.index, table.columns) if styles is None else styles.fillna("")
    is_prose = cells.map(lambda cell: sum(map(str.isalpha, cell)) > 3).any().to_numpy()
    is_long = cells.map(len).max().to_numpy() > 32
    alignment = np.where(is_prose, ";text-align:left", "").astype(object)
    styler = styler.apply_index(lambda _: alignment, axis=1, level=table.columns.nlevels - 1)
    layout = alignment + np.where(is_long, ";white-space:normal;min-width:15em", "")
    styler = styler.apply(lambda _: css.to_numpy(object) + layout, axis=None)
    html = (
        f'<div class="pb-table" tabindex="0" role="region" aria-label="{escape(caption)}">'
        f"{(styler if index else styler.hide()).to_html()}</div>"
    )
    if folded:
        html = f'<details class="pb-more"><summary>{escape(caption)}</summary>{html}</details>'
    show_html(html, f"{caption}\n{cells.to_string(index=index)}")
