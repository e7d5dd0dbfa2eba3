"""A Sphinx extension: autodoc expects reStructuredText, and our docstrings are plain Markdown."""

import re
from typing import Any

from sphinx.application import Sphinx

from popbias.publish.reading import PLAIN


def as_html(app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
    if html := PLAIN.render("\n".join(lines)):
        # The container carries the anchor of a module, which raw HTML would lose.
        raw = [f"      {line}" for line in html.splitlines()]
        lines[:] = [".. container::", "", "   .. raw:: html", "", *raw, ""]


def without_numba(*event: Any) -> tuple[str | None, str | None]:
    """A default that is a compiled function shows as its name, and one that is made as `...`."""
    *_, signature, returns = event
    signature = signature and signature.replace("<factory>", "...")
    return signature and re.sub(r"CPUDispatcher\(<function (\w+).*?>\)", r"\1", signature), returns


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", as_html)
    app.connect("autodoc-process-signature", without_numba)
    return {"parallel_read_safe": True}
