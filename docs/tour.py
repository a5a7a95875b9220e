"""Record the README's animated picture from the running app.

python -m docs.tour
"""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.support import CHROMIUM, QUIET, serving, settle

PICTURE = Path(__file__).with_suffix(".gif")


def scenes(page: Page, url: str) -> Iterator[float]:
    """Yields how many seconds to show what is now on screen."""

    def present(view: str, drawn: str) -> None:
        page.goto(f"{url}/{view}&present=1")
        page.locator(drawn).first.wait_for(timeout=120_000)
        settle(page)

    present("similarity?data=harsh-rater&a=User3&b=User1", ".equation")
    yield 2.5
    present("walkthrough?data=harsh-rater", ".stepper")
    for _ in range(5):
        yield 1.4
        page.get_by_role("button", name="Next").click()
    yield 2
    present("compare?data=shop&run=1", ".st-key-verdict-ranking")
    yield 4


def main() -> None:
    frames, seconds = [], []
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server, sync_playwright() as p:
        browser = p.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for shown in scenes(page, server.url):
            page.wait_for_timeout(3000)  # for the charts
            frames.append(Image.open(io.BytesIO(page.screenshot())).quantize(128))
            seconds.append(shown)
    durations = [round(1000 * one) for one in seconds]
    frames[0].save(PICTURE, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    main()
