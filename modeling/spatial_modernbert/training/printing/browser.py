"""One HTML document at a time in headless Chromium, with no scripts and no network."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import BrowserContext, Error, Route, sync_playwright

from ...inference.page import InputError
from .chromium import HAS_SANDBOX, OFFLINE_FLAGS, find_chromium
from .looks import Look
from .survey import Survey, json_to_survey

ADDRESS = "http://document.invalid/"  # no request leaves the browser: each is answered or refused here
POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:"
SCRIPT = files(__package__).joinpath("page.js").read_text("utf-8")
MARK_BITS = 5  # of each colour channel
VIEW_WIDTH = 720  # pixels: the text of a Letter page
PATIENCE = 120_000  # milliseconds for a document to load


def content_type(html: bytes) -> str:
    """Other encodings are left to the document's own declaration."""
    with suppress(UnicodeDecodeError):
        html.decode()
        return "text/html; charset=utf-8"
    return "text/html"


class OpenDocument:
    def __init__(self, page: Any) -> None:
        self.page = page
        self.script = page.evaluate_handle(SCRIPT)
        self.survey: Survey = json_to_survey(json.loads(self.script.evaluate("script => script.survey()")))

    def print(self, blocks: range, marks: Mapping[int, int], hidden: Sequence[int], look: Look) -> bytes:
        """`marks` gives cells, by number, the mark that their text is to carry. Tables in `hidden` are taken out."""
        shown = {"first": blocks[0], "last": blocks[-1], "marks": marks, "hidden": hidden}
        request = json.dumps(shown | {"css": look.css, "bits": MARK_BITS})
        self.script.evaluate("(script, request) => script.show(JSON.parse(request))", request)
        return bytes(self.page.pdf(scale=look.zoom, prefer_css_page_size=True, print_background=True))


class Printer:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.html: bytes | None = None
        self.folder: Path | None = None
        context.route("**/*", self.answer)

    def answer(self, route: Route) -> None:
        if route.request.is_navigation_request():
            html, self.html = self.html, None
            if html is None:  # a refresh: "no content" keeps the document in place
                return route.fulfill(status=204)
            headers = {"Content-Type": content_type(html), "Content-Security-Policy": POLICY}
            return route.fulfill(body=html, headers=headers)
        if self.folder and route.request.url.startswith(ADDRESS):
            with suppress(OSError, ValueError):
                path = (self.folder / unquote(urlsplit(route.request.url).path[1:])).resolve()
                if path.is_relative_to(self.folder) and path.is_file():
                    return route.fulfill(path=path)
        return route.abort()

    @contextmanager
    def open(self, html: bytes, folder: Path | None = None) -> Iterator[OpenDocument]:
        """Pictures, fonts and style sheets load from `folder` and below it."""
        self.html, self.folder = html, folder and folder.resolve()
        try:
            page = self.context.pages[0] if self.context.pages else self.context.new_page()
            page.emulate_media(media="print")
            page.goto(ADDRESS, timeout=PATIENCE)
            yield OpenDocument(page)
        except Error as error:
            for page in self.context.pages:  # it may have crashed
                page.close()
            raise InputError(f"Chromium could not print it: {error.message.splitlines()[0]}") from error


@contextmanager
def start_printer() -> Iterator[Printer]:
    path = find_chromium()
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS, chromium_sandbox=HAS_SANDBOX)
        except Error as error:
            raise InputError(f"{path} did not start: {error.message.splitlines()[0]}") from error
        with closing(browser):
            view: Any = {"width": VIEW_WIDTH, "height": 1000}
            yield Printer(browser.new_context(java_script_enabled=False, offline=True, viewport=view))
