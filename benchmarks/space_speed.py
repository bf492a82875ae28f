"""Times the app as a user meets it: `spatial-modernbert demo` in one process, and headless Chromium in another.

python benchmarks/space_speed.py [--pages 200] [--runs 9]
"""

import argparse
import importlib
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from gradio_client import Client, handle_file
from markdown_rows import print_head, print_row
from playwright.sync_api import Browser, Page, sync_playwright
from space_browser import free_port, launch_chromium, upload

ROOT = Path(__file__).parents[1]
INVOICE = ROOT / "space" / "examples" / "invoice.pdf"
USERS = 8
PICTURE = "document.querySelector('.paper img').naturalWidth > 0 && document.querySelector('.pairs td')"
# Notes, by the page's own clock, when a file is chosen and when it and its fields have been painted.
STOPWATCH = f"""() => {{
  window.seconds = null;
  addEventListener("change", () => {{
    const start = performance.now();
    const stop = () => requestAnimationFrame(() => (window.seconds = (performance.now() - start) / 1000));
    const look = () => ({PICTURE} ? document.querySelector(".paper img").decode().then(stop) : setTimeout(look, 10));
    look();
  }}, {{ once: true, capture: true }});
}}"""


@contextmanager
def demo() -> Iterator[str]:
    command = [sys.executable, "-m", "spatial_modernbert", "demo", "--port", str(free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


def visit(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(600_000)
    page.goto(address)
    page.locator(".drop").wait_for()
    return page


def seconds_to_screen(page: Page) -> float:
    page.wait_for_function("() => window.seconds", polling=100)
    return page.evaluate("() => window.seconds")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def invoices_on_screen(browser: Browser, address: str, users: int) -> float:
    """Until the last of the users sees theirs."""
    pages = [visit(browser, address) for _ in range(users)]
    for page in pages:  # each holds its file back until all have one, as choosing them takes Playwright a while
        page.evaluate("() => addEventListener('change', (event) => window.go || event.stopPropagation(), true)")
        upload(page, {INVOICE.name: INVOICE.read_bytes()})
        page.evaluate(STOPWATCH)
    start = time.time() * 1000 + 100 * users
    for page in pages:
        page.evaluate(
            """(start) => void setTimeout(() => {
              window.go = true;
              document.querySelector("input[type=file]").dispatchEvent(new Event("change"));
            }, start - Date.now())""",
            start,
        )
    seconds = max(map(seconds_to_screen, pages))
    for page in pages:
        page.close()
    return seconds


def invoice_on_screen(browser: Browser, address: str) -> float:
    with visit(browser, address) as page:
        page.evaluate(STOPWATCH)
        upload(page, {INVOICE.name: INVOICE.read_bytes()})
        return seconds_to_screen(page)


def long_statement(browser: Browser, address: str, count: int) -> Iterator[tuple[str, float]]:
    sys.path.append(str(ROOT / "examples"))
    content = importlib.import_module("app_example_reports").draw_statement(count)
    page, start = visit(browser, address), time.perf_counter()
    page.evaluate(STOPWATCH)
    upload(page, {"statement.pdf": content})
    yield f"Statement of {count} pages: first page on screen", seconds_to_screen(page)
    yield "... another user's invoice meanwhile", invoice_on_screen(browser, address)
    page.locator(".badge").first.wait_for()
    yield "... all pages", time.perf_counter() - start

    def painted(work: Callable[[], object], selector: str) -> float:
        seconds = timed(work) + timed(page.locator(selector).first.wait_for)
        return seconds + timed(lambda: page.evaluate("() => new Promise(requestAnimationFrame)"))

    seconds = painted(page.get_by_role("tab", name="Tables").click, ".steps")
    rows = page.locator(".steps span").first.inner_text().split()[3].rstrip(",")
    yield f"... opening its table of {rows} rows", seconds
    pager = page.get_by_role("combobox", name="Page")
    yield "... turning to its middle page", painted(lambda: pager.select_option(str(count // 2)), ".paper img[src]")
    page.locator(".grid tbody .figure").last.click()
    page.locator(".editor [name=text]").fill("1.00")
    yield "... a correction, with all checks", painted(lambda: page.keyboard.press("Enter"), ".badge.failed")
    page.locator("summary", has_text="Download").click()
    start = time.perf_counter()
    with page.expect_download():
        page.get_by_role("button", name="Workbook").click()
    yield "... its workbook", time.perf_counter() - start


def measure(address: str, browser: Browser, runs: int, pages: int) -> Iterator[tuple[str, float]]:
    seconds = [invoice_on_screen(browser, address) for _ in range(runs)]
    yield f"One-page invoice, upload to screen: median of {runs}", median(seconds)
    yield "... the slowest", max(seconds)
    yield f"{USERS} users at once, the last on screen", invoices_on_screen(browser, address, USERS)
    client = Client(address, analytics_enabled=False, verbose=False)

    def call(_: int = 0) -> None:
        assert client.predict(handle_file(INVOICE), api_name="/extract")["fields"]["total_amount"]["value"] == "1364.28"

    yield f"The invoice through the API: median of {runs}", median(timed(call) for _ in range(runs))
    with ThreadPoolExecutor(USERS) as users:
        yield f"{USERS} API calls at once", timed(lambda: list(users.map(call, range(USERS))))
    client.close()
    yield from long_statement(browser, address, pages)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200, help="of the long statement")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    print_head("", "seconds")
    with demo() as served, sync_playwright() as playwright:
        for name, figure in measure(served, launch_chromium(playwright), arguments.runs, arguments.pages):
            print_row(name, f"{figure:.2f}")
