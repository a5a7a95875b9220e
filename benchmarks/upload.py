"""From choosing a file on the Data page to the default verdict on Compare, in a browser.

python -m benchmarks.upload online-retail.csv
"""

import sys
import tempfile
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.report import hardware, table
from cfviz import warm_up
from tests.support import CHROMIUM, QUIET, serving, settle


def row(page: Page, file: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server:
        page.goto(f"{server.url}/data")
        settle(page)
        start = time.perf_counter()
        page.locator("input[type=file]").first.set_input_files(file)
        page.wait_for_url("**data=*-now**")
        settle(page)
        read = time.perf_counter()
        page.get_by_test_id("stSidebarNav").get_by_text("Compare").click()
        page.get_by_role("button", name="Run").first.click()
        page.locator('[class*="st-key-verdict-"]').first.wait_for()
        return [file, f"{read - start:.1f} s", f"{time.perf_counter() - start:.1f} s"]


if __name__ == "__main__":
    print(hardware())
    warm_up.run_every_kernel()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.set_default_timeout(600_000)
        table(["File", "Read and saved", "Verdict"], (row(page, file) for file in sys.argv[1:]))
