import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import CHROMIUM, QUIET, WATCH_THE_SOCKET, WITH_AN_ENDLESS_MODEL, serving, settle

PATIENCE = 90_000  # milliseconds; the first page of a fresh clone may wait for the compiler
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), command=WITH_AN_ENDLESS_MODEL) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Open a path such as "walkthrough?step=2", or a whole address, as a new visitor."""
    contexts = []

    def open_as_new_visitor(path="", **device):
        device.setdefault("viewport", {"width": 1280, "height": 720})
        contexts.append(browser.new_context(**device))
        contexts[-1].add_init_script(WATCH_THE_SOCKET)
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(path if path.startswith("http") else f"{server.url}/{path}")
        settle(page)
        return page

    yield open_as_new_visitor
    for context in contexts:
        context.close()
