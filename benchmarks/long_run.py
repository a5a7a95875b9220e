"""Run the default line-up on the Compare page, on simulated data, and time what a visitor sees.

python -m benchmarks.long_run [million dense sparse wide]
"""

import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.report import hardware, table
from benchmarks.shapes import SHAPES
from cfviz import warm_up
from cfviz.io.simulate import long_tailed
from cfviz.storage.store import Store
from tests.support import CHROMIUM, QUIET, serving, settle

CANCEL_AFTER = (1, 3, 6)  # seconds, so that different models are at work


def until(shown: Locator, start: float) -> float:
    shown.first.wait_for(timeout=1_800_000)
    return time.perf_counter() - start


def press(page: Page, name: str) -> float:
    page.get_by_role("button", name=name).first.click()
    return time.perf_counter()


def cancel_after(page: Page, seconds: float) -> tuple[float, float]:
    """The seconds until the page answers, and until the work has stopped."""
    until(page.get_by_role("progressbar"), press(page, "Run"))
    page.wait_for_timeout(1000 * seconds)
    start, stopped = press(page, "Cancel"), page.get_by_text("The run was cancelled")
    return until(stopped.or_(page.get_by_text("Cancelled. Waiting")), start), until(stopped, start)


def row(page: Page, name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        data = Store(Path(folder)).create(long_tailed(*SHAPES[name]), name, "nobody").id
        with serving(folder) as server:
            page.goto(f"{server.url}/compare?data={data}")
            settle(page)
            cancels = [cancel_after(page, seconds) for seconds in CANCEL_AFTER]
            page.goto(f"{server.url}/compare?data={data}&seed=1")  # of which nothing is known yet
            settle(page)
            start, verdict = press(page, "Run"), page.locator('[class*="st-key-verdict-"]')
            provisional = until(verdict.or_(page.get_by_text("every model, on the folds")), start)
            times = provisional, until(verdict, start), *map(max, zip(*cancels, strict=True))
    return [name, *(f"{seconds:.1f} s" for seconds in times)]


if __name__ == "__main__":
    print(hardware())
    warm_up.run_every_kernel()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(300_000)
        header = ["Data", "Every model shown", "Verdict", "Cancel answered", "Work stopped"]
        table(header, (row(page, name) for name in sys.argv[1:] or ["million"]))
