"""Drives the app with the machine's own Chromium, for its benchmark and its tests."""

import shutil
import socket
from collections.abc import Mapping

from playwright.sync_api import Browser, FilePayload, Page, Playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
# Without these, Chromium keeps trying to reach its maker's hosts.
FLAGS = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
    --disable-sync
""".split()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def launch_chromium(playwright: Playwright) -> Browser:
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        raise FileNotFoundError("This needs chromium on PATH. On Debian, scripts/test.sh installs it")
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


def upload(page: Page, files: Mapping[str, bytes]) -> None:
    chosen = [FilePayload(name=name, mimeType="application/octet-stream", buffer=own) for name, own in files.items()]
    page.locator("input[type=file]").set_input_files(chosen)
