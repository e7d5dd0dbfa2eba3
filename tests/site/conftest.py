"""The built book, served on loopback, and a browser to read it with."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from popbias.paths import bundled_book


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()


@pytest.fixture(scope="session")
def site_folder():
    folder = Path(os.environ.get("POPBIAS_SITE") or bundled_book() / "_build" / "html")
    if not (folder / "index.html").is_file():
        pytest.skip("needs the built book: run `make book`")
    return folder.resolve()


@pytest.fixture(scope="session")
def site(site_folder):
    """The book's base address, with no slash at the end."""
    handler = partial(QuietHandler, directory=site_folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


# Not for the whole session: Playwright holds the thread's event loop while it is open.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("POPBIAS_CHROMIUM", "chromium"))
    if not program:
        pytest.skip("needs Chromium on PATH, or its path in POPBIAS_CHROMIUM")
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[loopback_only])
        yield browser
        browser.close()


@pytest.fixture
def page(site, browser):
    page = browser.new_page()
    yield page
    page.close()
