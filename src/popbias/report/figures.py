"""One look for every figure: a colour-blind-safe palette, and one style for each method."""

import base64
import io
import math
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from popbias.report.text import show_html

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#777777", "#222222"
WIDTH = 7.4

_STYLES = {
    "Pure": (BLACK, "o"),
    "AdaptedVaR-0.25": ("#9ACFEF", "v"),
    "AdaptedVaR-0.50": (SKY, "D"),
    "AdaptedVaR-0.75": (BLUE, "^"),
    "ERP-Mul": (RED, "X"),
    "ERP-Aug": (GREEN, "s"),
    "CP": (ORANGE, "v"),
    "Genres": (RED, "s"),
    "Personalized": (GREEN, "D"),
    "Popularity": (BLUE, "o"),
    "Joint": (BLACK, "*"),
}
_SPARE_COLOURS = (PINK, GREY, "#332288", "#999933", "#882255")
_SPARE_MARKERS = "P<>hp8"

matplotlib.rcParams.update(
    {
        "font.size": 10,
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
        "axes.titlesize": 10.5,
        "axes.titleweight": "bold",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, ORANGE, PINK, SKY, GREY]),
        "figure.labelsize": 10,
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "lines.markersize": 4.5,
        "svg.fonttype": "none",
        "svg.hashsalt": "popbias",
        # So that a name such as $a$ shows as typed.
        "text.parse_math": False,
    }
)


def style_of(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The `color` and `marker` of each method. The papers' methods keep theirs throughout."""
    styles, spare = {}, 0
    for method in dict.fromkeys(methods):
        if method in _STYLES:
            colour, marker = _STYLES[method]
        else:
            colour = _SPARE_COLOURS[spare % len(_SPARE_COLOURS)]
            marker = _SPARE_MARKERS[spare % len(_SPARE_MARKERS)]
            spare += 1
        styles[method] = {"color": colour, "marker": marker}
    return styles


def new_figure(
    panels: int = 1, columns: int = 2, height: float = 2.7, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A page-wide figure with this many panels, each row `height` inches high."""
    columns = min(columns, panels)
    rows = math.ceil(panels / columns)
    figure = Figure((WIDTH, rows * height + 0.6), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[panels:]:
        spare.remove()
    for lowest in axes[panels - columns : panels]:
        lowest.tick_params(labelbottom=True)
    return figure, axes[:panels]


def add_legend(figure: Figure, handles: Mapping[str, Any], columns: int = 4) -> None:
    """One legend for all the panels, above them."""
    figure.legend(list(handles.values()), list(handles), loc="outside upper center", ncols=columns)


def show_figure(figure: Figure, caption: str, alt: str) -> None:
    """Show a figure with its caption, and with `alt` for readers who cannot see it."""
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    show_html(
        f'<figure class="pb-figure"><img src="{source}" alt="{escape(alt)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>",
        f"{caption}\n[{alt}]",
    )
