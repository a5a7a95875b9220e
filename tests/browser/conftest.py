import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import CHROMIUM, QUIET, WITH_AN_ENDLESS_MODEL, serving, settle

PATIENCE = 90_000  # milliseconds; the first page of a fresh clone may wait for the compiler
NO_PRELOADING = "window.cfvizPreload = !location.hash"  # seconds of work for each new tab
# Each new tab would compile megabytes of script again, in the background even if it has no need to.
KEEP_COMPILED = (
    "--process-per-site",
    "--js-flags=--no-flush-bytecode --no-turbofan --initial-old-space-size=1500"
    " --min-semi-space-size=64 --max-semi-space-size=64",
    "--disable-features=ScriptStreaming",
)
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *KEEP_COMPILED])


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), command=WITH_AN_ENDLESS_MODEL) as running:
        yield running


def new_context(browser, **device):
    projector = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
    context = browser.new_context(**projector | device)
    context.add_init_script(NO_PRELOADING)
    context.set_default_timeout(PATIENCE)
    return context


@pytest.fixture(scope="session")
def lasting_tab(browser, server):
    """It keeps its process alive, where later tabs find Streamlit's and Plotly's code compiled."""
    tab = new_context(browser).new_page()
    tab.goto(f"{server.url}/_stcore/health")
    return tab


@pytest.fixture
def visit(browser, server, lasting_tab):
    """Open a path such as "walkthrough?step=2", or a whole address, as a new visitor."""
    contexts, warm = [], lasting_tab.context

    def open_as_new_visitor(path="", connection=None, **device):
        contexts.append(new_context(browser, **device) if device or warm in contexts else warm)
        page = contexts[-1].new_page()
        if connection:
            connection.attach(page)
        page.goto(path if path.startswith("http") else f"{server.url}/{path}")
        settle(page)
        return page

    yield open_as_new_visitor
    for opened in {*contexts, *warm.pages} - {warm, lasting_tab}:
        opened.close()
    warm.clear_cookies()
    warm.clear_permissions()
    lasting_tab.evaluate("localStorage.clear()")
