"""Markdown, code and links as HTML."""

import posixpath
import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# An address that does not start with a scheme, a slash or a hash is a page of the book.
BOOK_LINK = re.compile(r'<a href="(?![a-zA-Z][\w+.-]*:|[/#])([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)


def _delimit(tex: str, options: dict[str, Any]) -> str:
    """Mathematics as Sphinx leaves it for the browser."""
    return escape(rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)")


# For an author's prose.
PROSE = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, double_inline=True, renderer=_delimit)
    .use(anchors_plugin, max_level=4)
)
# For comments, docstrings and outputs, where dollars and angle brackets show as typed.
PLAIN = MarkdownIt("commonmark", {"html": False}).enable("table")


def python_html(code: str) -> str:
    return highlight(code, PythonLexer(), HtmlFormatter(cssclass="pb-source"))


def without_book_links(html: str) -> str:
    """For a page that stands alone: links to the rest of the book become plain text."""
    return BOOK_LINK.sub(r"\2", html)


def with_book_links(html: str, written_in: str, shown_in: str) -> str:
    """Point links at built pages. Both arguments are source files, by path from the book's root."""

    def relink(link: re.Match[str]) -> str:
        target = posixpath.join("/", posixpath.dirname(written_in), link[1])
        address = posixpath.relpath(target, posixpath.join("/", posixpath.dirname(shown_in)))
        address = re.sub(r"\.(ipynb|md)(?=#|$)", ".html", address)
        return f'<a href="{address}">{link[2]}</a>'

    return BOOK_LINK.sub(relink, html)
