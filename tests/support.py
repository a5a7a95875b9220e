"""Ways to run the app: without a browser, and as a real server."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from functools import cache

from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest, local_script_runner

from cfviz.paths import APP_ROOT

_BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser"  # the lightest first
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]
WITH_AN_ENDLESS_MODEL = sys.executable, "-m", "tests.browser.serve"

# Each AppTest would read every installed package's metadata again, for longer than its page runs.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


def _wait_without_polling(runner, timeout, poll=local_script_runner.require_widgets_deltas):
    runner._script_thread.join(timeout)
    if not runner.script_stopped():
        poll(runner, 0)  # which stops the script and raises


# It would wake each millisecond, and take the GIL from the page.
local_script_runner.require_widgets_deltas = _wait_without_polling


def open_page(page, **parameters):
    """An AppTest of the whole app, opened at this page with these link parameters."""
    app = AppTest.from_file(APP_ROOT / "tests" / "run_app.py", default_timeout=120)
    app.session_state["page under test"] = page
    app.query_params.update(parameters)
    app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def html_on(app):
    """The HTML of an AppTest's page, whichever kind of element shows it."""
    clickable = (one.proto for one in app.get("bidi_component"))
    clickable = [json.loads(one.json) for one in clickable if one.component_name == "clickable"]
    return [*(one.proto.body for one in app.get("html")), *clickable]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(data_folder, port=None, command=(sys.executable, "-m", "cfviz"), **environment):
    """A fresh server on loopback. The process that is yielded has a `url` and a `folder`."""
    port = port or free_port()
    environment = os.environ | {"CFVIZ_DATA_DIR": str(data_folder)} | environment
    server = subprocess.Popen([*command, "--port", str(port), "--no-browser"], env=environment)
    server.url, server.folder = f"http://127.0.0.1:{port}", data_folder
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(1200):
            assert server.poll() is None, "The server stopped."
            try:
                direct.open(f"{server.url}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.05)
        yield server
    finally:
        server.kill()
        server.wait()


_SETTLED = """!document.querySelector('.waiting:not([hidden]), [data-testid=stSkeleton]')
  && !!document.querySelector('[data-test-script-state=notRunning] h1')"""


def settle(page):
    """Wait until the browser's page has finished running, and check that it did not fail."""
    page.wait_for_timeout(100)
    page.wait_for_function(_SETTLED, polling=30)
    assert "Something went wrong" not in page.inner_text("body")


def click_cell(page, key, cell):
    """Click a clickable heatmap's cell, counted along its rows."""
    point = page.locator(f".st-key-{key} .scatterlayer .trace").first.locator(".point").nth(cell)
    point.wait_for(state="attached")
    box, before = point.bounding_box(), None
    while box is None or box != before:  # Plotly moves the cells as it fits its margins
        page.wait_for_timeout(250)
        box, before = point.bounding_box(), box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.locator(f".st-key-{key} .hovertext").first.wait_for(state="attached")
    page.mouse.click(x, y)
    settle(page)
