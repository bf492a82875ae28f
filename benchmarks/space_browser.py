"""Drives the app with the machine's own Chromium, for its benchmark and its tests."""

import socket
from collections.abc import Mapping

from playwright.sync_api import Browser, FilePayload, Page, Playwright

from spatial_modernbert.training.printing.chromium import QUIET_FLAGS, find_chromium


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def launch_chromium(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)


def upload(page: Page, files: Mapping[str, bytes]) -> None:
    chosen = [FilePayload(name=name, mimeType="application/octet-stream", buffer=own) for name, own in files.items()]
    page.locator("input[type=file]").set_input_files(chosen)
