"""Click through every page in Chromium, and time each click to the redrawn page.

python -m benchmarks.clicks u.data ratings.csv

On each tab of each page, every visible choice, list and switch is tried once, with cold caches.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Locator, Page, sync_playwright

import cfviz
from benchmarks.report import hardware, table
from cfviz import warm_up
from cfviz.storage.store import Store
from tests.support import CHROMIUM, QUIET, serving, settle

PAGES = ("Data", "Similarity", "Walkthrough", "Factors", "Recommend", "Compare", "Stress lab")
MAIN = '[data-testid="stMain"]'
TABS = f'{MAIN} [class*="st-key-"]:is([class*="-tab "], [class$="-tab"])'
CHOICE = ':is([role="tab"], [role="radio"]):visible'

# From the press to the frame after the page's last change, once the script and any job have ended.
STOPWATCH = """() => { window.lap = new Promise((resolve) => {
  let pressed, changed, progress = false;
  const busy = '[data-testid=stProgress], [data-testid=stSpinner]';
  addEventListener("pointerup", () => (pressed = changed = performance.now()), {capture: true, once: true});
  const observer = new MutationObserver(() => requestAnimationFrame(() => (changed = performance.now())));
  const app = document.querySelector("[data-testid=stApp]");
  observer.observe(app, {childList: true, subtree: true, attributeFilter: ["data-test-script-state"]});
  const timer = setInterval(() => {
    const waiting = !!document.querySelector(busy);
    progress ||= waiting;
    if (waiting || app.dataset.testScriptState !== "notRunning" || !(performance.now() - changed > 400)) return;
    clearInterval(timer);
    observer.disconnect();
    resolve([(changed - pressed) / 1000, progress]);
  }, 25);
})}"""  # noqa: E501

# A step turns in the browser, so it is timed from the press to the next frame that is drawn.
TO_NEXT_FRAME = """() => { window.lap = new Promise((resolve) => addEventListener("pointerup", () => {
  const pressed = performance.now();
  const drawn = () => resolve([(performance.now() - pressed) / 1000, false]);
  addEventListener("click", () => requestAnimationFrame(() => setTimeout(drawn)), {once: true});
}, {capture: true, once: true}))}"""  # noqa: E501


class Click(NamedTuple):
    seconds: float
    progress: bool  # whether a progress bar or a spinner was shown
    what: str


def press(page: Page, target: Locator, what: str, stopwatch: str = STOPWATCH) -> Click:
    page.evaluate(stopwatch)
    target.click()
    seconds, progress = page.evaluate("window.lap")
    assert "Something went wrong" not in page.inner_text("body"), (what, page.url)
    return Click(seconds, progress, what)


def try_controls(page: Page, where: str, tried: set[str]) -> Iterator[Click]:
    def untried(selector: str, name: Callable[[Locator], str]) -> Iterator[tuple[Locator, str]]:
        while found := [
            (one, name(one)) for one in page.locator(selector).all() if name(one) not in tried
        ]:
            tried.add(found[0][1])
            yield found[0]

    lists = f'{MAIN} :is([data-testid="stSelectbox"], [class*="st-key-picker-"]):visible'
    for box, label in untried(lists, _first_line):
        if box.get_by_role("combobox").count() == 0:
            box.get_by_role("button").click()
            box = page.get_by_test_id("stPopoverBody")
        box.get_by_role("combobox").click()
        others = page.locator('[role="option"]:not([aria-selected="true"])')
        page.get_by_role("option").first.wait_for()
        if others.count():
            yield press(page, others.first, f"{where}: {label}")
        page.keyboard.press("Escape")
    groups = f'{MAIN} :is([data-testid="stButtonGroup"], [role="tablist"])'
    switches = f'{MAIN} [data-testid="stCheckbox"] label:visible'
    for control, label in untried(f"{groups} {CHOICE}:enabled, {switches}", _first_line):
        if "true" not in (control.get_attribute(f"aria-{s}") for s in ("checked", "selected")):
            yield press(page, control, f"{where}: {label}")


def _first_line(element: Locator) -> str:
    return element.inner_text().strip().partition("\n")[0]


def try_page(page: Page, title: str) -> Iterator[Click]:
    yield press(page, page.get_by_test_id("stSidebarNav").get_by_text(title), title)
    if (run := page.get_by_role("button", name="Run")).count() == 1:
        yield press(page, run, f"{title}: Run")
    tabs = page.locator(TABS).first.locator('[role="tablist"], [role="radiogroup"]').first
    names = [_first_line(tab) for tab in tabs.locator(CHOICE).all()]
    tried = {"Present", *names}
    for place, name in enumerate(names):
        if place:
            yield press(page, tabs.locator(CHOICE).nth(place), f"{title}: {name}")
        yield from try_controls(page, f"{title}, {name}", tried)


def turn_steps(page: Page) -> Iterator[Click]:
    press(page, page.get_by_test_id("stSidebarNav").get_by_text("Walkthrough"), "")
    press(page, page.get_by_role("tab", name="Steps"), "")
    for name in ["Next"] * 3 + ["Back"] * 3:
        yield press(page, page.get_by_role("button", name=name), name, TO_NEXT_FRAME)
        page.wait_for_timeout(1000)


def summary(title: str, clicks: list[Click]) -> list[object]:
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
            clicks = {title: list(try_page(page, title)) for title in PAGES}
            steps = list(turn_steps(page))
    clicks["All"] = [click for some in clicks.values() for click in some]
    clicks["Next and Back"] = steps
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
