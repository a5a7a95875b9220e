"""Click through every page in Chromium, and time each click to the redrawn page.

python -m benchmarks.clicks u.data ratings.csv

On each tab of each page, every visible choice, list, switch, number, slider and popover is tried
once, and one cell of each kind, with cold caches.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Locator, Page, sync_playwright

import cfviz
from benchmarks.report import hardware, table
from cfviz import warm_up
from cfviz.storage.store import Store
from tests.support import CHROMIUM, QUIET, serving, settle

PAGES = (
    *("Data", "Similarity", "Walkthrough", "Factors", "Recommend"),
    *("Compare", "Stress lab", "Lessons", "Practice"),
)
MAIN = '[data-testid="stMain"]'
POPOVER = '[data-testid="stPopoverBody"]'
TABS = f'{MAIN} .st-key-tabs-tab [role="tab"]'
CHOICES = '[role="tab"], [role="radio"]:enabled, [data-testid="stCheckbox"] label'
LISTS = '[data-testid="stSelectbox"]:has(input:enabled), .long-list'
CELLS = ("button[data-act^=cell]", "[data-action]:not(.scores *)", ".map > svg > svg")

# From the press to the frame after the page's last change, once the script and any job have ended.
STOPWATCH = """() => { window.lap = new Promise((resolve) => {
  let pressed, changed, progress = false;
  const busy = '[data-testid=stProgress], [data-testid=stSpinner]';
  addEventListener("pointerup", (event) => (pressed = changed = event.timeStamp), {capture: true, once: true});
  const observer = new MutationObserver(() => requestAnimationFrame(() => (changed = performance.now())));
  const app = document.querySelector("[data-testid=stApp]");
  observer.observe(document.body, {childList: true, subtree: true, attributeFilter: ["data-test-script-state"]});
  const timer = setInterval(() => {
    const waiting = !!document.querySelector(busy);
    progress ||= waiting;
    if (waiting || !document.querySelector(".waiting").hidden || app.dataset.testScriptState !== "notRunning" || !(performance.now() - changed > 400)) return;
    clearInterval(timer);
    observer.disconnect();
    resolve([(changed - pressed) / 1000, progress]);
  }, 25);
})}"""  # noqa: E501
# From the press to the end of the first frame that shows another step. The link follows later.
TO_NEXT_FRAME = """() => { window.lap = new Promise((resolve) => {
  const step = () => document.querySelector(".steps > section:not([hidden])").dataset.step, before = step();
  addEventListener("pointerup", () => {
    const pressed = performance.now(), drawn = () => resolve([(performance.now() - pressed) / 1000, false]);
    const look = () => requestAnimationFrame(() => (step() === before ? look() : setTimeout(drawn)));
    look();
  }, {capture: true, once: true});
})}"""  # noqa: E501


class Click(NamedTuple):
    seconds: float
    progress: bool  # whether a progress bar or a spinner was shown
    what: str


def press(page: Page, target: Locator, what: str, stopwatch: str = STOPWATCH, **how) -> Click:
    target.scroll_into_view_if_needed()
    page.evaluate(stopwatch)
    target.click(**how)
    seconds, progress = page.evaluate("window.lap")
    assert "Something went wrong" not in page.inner_text("body"), (what, page.url)
    return Click(seconds, progress, what)


def _first_line(element: Locator) -> str:
    return element.inner_text().strip().partition("\n")[0]


class Tour:
    """One page's controls, each of which is tried once."""

    def __init__(self, page: Page) -> None:
        self.page, self.tried = page, {"Present"}

    def untried(self, within: str, selector: str) -> Iterator[tuple[Locator, str]]:
        everything = self.page.locator(f"{within} :is({selector}):visible")
        while found := [one for one in everything.all() if _first_line(one) not in self.tried]:
            self.tried.add(name := _first_line(found[0]))
            yield found[0], name

    def tabs(self, title: str) -> Iterator[Click]:
        page = self.page
        yield press(page, page.get_by_test_id("stSidebarNav").get_by_text(title), title)
        if (run := page.get_by_role("button", name="Run", exact=True)).count() == 1:
            yield press(page, run, f"{title}: Run")
        names = [_first_line(tab) for tab in page.locator(TABS).all()]
        self.tried.update(names)
        opening = page.url
        for place, name in enumerate(names or [title]):
            if place:
                yield press(
                    page, page.locator(TABS).filter(has_text=name).first, f"{title}: {name}"
                )
            yield from self.cells(f"{title}, {name}")
        # Changing a control may take a tab away, so they come second, on the view as it opened.
        for place, name in enumerate(names):
            page.goto(opening)
            settle(page)
            page.locator(TABS).nth(place).click()
            settle(page)
            page.wait_for_timeout(1000)
            yield from self.controls(where := f"{title}, {name}", MAIN)
            yield from self.popovers(where)

    def cells(self, where: str) -> Iterator[Click]:
        for kind in CELLS:
            if count := (cells := self.page.locator(f"{MAIN} {kind}:visible")).count():
                yield press(self.page, cells.nth(count // 3), f"{where}: a cell", force=True)
                self.page.keyboard.press("Escape")

    def popovers(self, where: str) -> Iterator[Click]:
        for button, label in self.untried(MAIN, '[data-testid="stPopoverButton"]'):
            yield press(self.page, button, f"{where}: {label}")
            yield from self.controls(f"{where}, {label}", POPOVER)
            self.page.keyboard.press("Escape")

    def controls(self, where: str, within: str) -> Iterator[Click]:
        page = self.page
        for box, label in self.untried(within, '[data-testid="stSlider"]'):
            yield press(page, box.locator("[role=group]").last, f"{where}: {label}")
        for box, label in self.untried(within, '[data-testid="stNumberInput"]'):
            if (up := box.get_by_test_id("stNumberInputStepUp")).count() and up.is_enabled():
                yield press(page, up, f"{where}: {label}")
        for box, label in self.untried(within, LISTS):
            box.get_by_role("combobox").click()
            page.wait_for_timeout(700)  # a list may be empty, so there is no option to wait for
            others = page.locator('[role="option"]:not([aria-selected="true"])')
            if others.count():
                yield press(page, others.first, f"{where}: {label}")
            else:
                page.keyboard.press("Escape")
        for control, label in self.untried(within, CHOICES):
            if "true" not in (control.get_attribute(f"aria-{s}") for s in ("checked", "selected")):
                yield press(page, control, f"{where}: {label}")


def turns(page: Page) -> Iterator[Click]:
    page.get_by_test_id("stSidebarNav").get_by_text("Walkthrough").click()
    page.locator(TABS).first.click()
    page.locator(".stepper [data-step]").first.click()
    for label in ("Next",) * 4 + ("Back",) * 4:
        page.wait_for_timeout(1000)
        yield press(page, page.locator(".stepper").get_by_text(label), label, TO_NEXT_FRAME)


def summary(title: str, clicks: list[Click]) -> list[object]:
    clicks = [click for click in clicks if click.seconds]  # a form's field redraws nothing
    plain = [click for click in clicks if not click.progress]
    slowest = max(plain, default=Click(0, False, ""))
    middle = f"{median(click.seconds for click in clicks):.2f} s"
    return [
        title,
        len(clicks),
        middle,
        f"{slowest.seconds:.2f} s ({slowest.what})",
        len(clicks) - len(plain),
    ]


def benchmark(page: Page, file: str, verbose: bool) -> None:
    ratings = cfviz.read_ratings(file)
    with tempfile.TemporaryDirectory() as folder:
        data = Store(Path(folder)).create(ratings, "benchmark", "nobody").id
        start = time.perf_counter()
        with serving(folder) as server:
            page.goto(f"{server.url}/?data={data}")
            page.wait_for_selector("h1")
            print(
                f"\n{ratings}. From start to the first page: {time.perf_counter() - start:.1f} s\n"
            )
            settle(page)
            page.wait_for_timeout(5000)
            clicks = {title: list(Tour(page).tabs(title)) for title in PAGES}
            clicks["All"] = [click for some in clicks.values() for click in some]
            clicks["Next and Back in the Walkthrough"] = list(turns(page))
    header = ["Page", "Clicks", "Median", "Slowest with no progress bar", "With a progress bar"]
    table(header, (summary(*entry) for entry in clicks.items()))
    for click in clicks["All"] if verbose else ():
        print(f"{click.seconds:6.2f}{'*' if click.progress else ' '} {click.what}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--verbose", action="store_true", help="list every click")
    chosen = parser.parse_args()
    print(hardware())
    warm_up.run_every_kernel()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        for file in chosen.files:
            visitor = browser.new_page(viewport={"width": 1280, "height": 720})
            benchmark(visitor, file, chosen.verbose)
            visitor.close()
