"""One chapter as a single HTML file that needs nothing else."""

import base64
import mimetypes
import re
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from popbias.paths import bundled_book
from popbias.publish.chapters import Chapter
from popbias.publish.layout import lay_out
from popbias.publish.markup import PROSE, without_book_links

PAGE = """<!DOCTYPE html>
<html lang="en-GB" class="pb-alone">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
{body}
</main>
<script>{script}</script>
</body>
</html>
"""


def page_html(chapter: Chapter, notebook: NotebookNode) -> str:
    static = bundled_book() / "book" / "_static"

    def read(name: str) -> str:
        return (static / name).read_text(encoding="utf-8")

    body = "\n".join(
        _embed_images(PROSE.render(text), chapter.path.parent) if kind == "markdown" else text
        for kind, text in lay_out(chapter, notebook)
    )
    style, script = read("popbias.css"), read("popbias.js")
    if 'class="math ' in body:
        script = read("katex/katex.min.js") + "\n" + script
        style += re.sub(
            r"src:url\((fonts/[^)]+\.woff2)\)[^;}]*",
            lambda font: f"src:url({_data_uri(static / 'katex' / font[1])})",
            read("katex/katex.min.css"),
        )
    return PAGE.format(
        title=escape(chapter.title), style=style, script=script, body=without_book_links(body)
    )


def _embed_images(html: str, folder: Path) -> str:
    def embed(image: re.Match[str]) -> str:
        path = folder / unquote(unescape(image[1]))
        return f'<img src="{_data_uri(path)}"' if path.is_file() else image[0]

    return re.sub(r'<img src="([^":]+)"', embed, html)


def _data_uri(path: Path) -> str:
    mime = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return f"data:{mime};base64,{base64.b64encode(path.read_bytes()).decode()}"
