"""A figure as a cell's output."""

import base64
import io
import os
from html import escape
from typing import Any

from IPython.display import display

from popbias.report.text import as_text


def show_figure(figure: Any, caption: str, alt: str) -> None:
    """Show a figure, axes or seaborn grid, with `alt` for readers who cannot see it."""
    from matplotlib import pyplot  # Slow to import, and many chapters have only tables.

    figure = figure.figure
    # Or else the notebook would show it again at the end of the cell.
    pyplot.close(figure)
    # Measured once: asking each format for a "tight" box would draw the figure twice for each.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    box = figure.get_tightbbox().padded(0.1)
    svg = _saved(figure, box, "svg", Date=None)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    output = {
        "image/svg+xml": svg.decode(),
        # An image output has no place for a caption, so browsers are given this form.
        "text/html": as_text(
            f'<figure class="pb-figure"><img src="{source}" alt="{escape(alt)}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        ),
        "text/plain": f"{caption}\n[{alt}]",
    }
    # `popbias run` asks for this, and takes it out of the notebook again.
    if os.environ.get("POPBIAS_PDF"):
        # Publishers refuse matplotlib's usual Type 3 fonts.
        with pyplot.rc_context({"pdf.fonttype": 42}):
            pdf = _saved(figure, box, "pdf", CreationDate=None)
        output["application/pdf"] = base64.b64encode(pdf).decode()
    display(output, raw=True, metadata={"image/svg+xml": {"alt": alt}})


def _saved(figure: Any, box: Any, format: str, **metadata: None) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, bbox_inches=box, metadata={"Creator": None, **metadata})
    return file.getvalue()
