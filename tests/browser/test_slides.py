"""Taking a view to the slides: saved charts, and a frame on another site."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.support import settle

ALL_CHARTS_READY = """[...document.querySelectorAll('[data-testid=stPlotlyChart], svg.chart')]
  .every((chart) => chart.closest('[data-holds-chart]') && chart.querySelector('text'))"""


def saved(page, form):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save the chart as {form}").first.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_a_chart_saves_as_svg_and_png(visit):
    page = visit("data?data=film-club&tab=overview")
    for address in (
        page.url,
        page.url.replace("data?", "similarity?").replace("&tab=overview", ""),
    ):
        page.goto(address)
        settle(page)
        page.wait_for_function(ALL_CHARTS_READY)  # they arrive in any order
        expect(page.locator(".js-plotly-plot text, svg.chart text").first).to_be_attached()
        label = page.locator(".js-plotly-plot text, svg.chart text").first.text_content()
        name, svg = saved(page, "SVG")
        assert name.endswith(".svg") and name.count("-") >= 1
        assert label in ElementTree.fromstring(svg).itertext()
        other, png = saved(page, "PNG")
        assert other == name.replace(".svg", ".png") and png.startswith(b"\x89PNG")


def test_the_embed_code_shows_the_live_view_in_its_frame(visit, tmp_path):
    page = visit("walkthrough?data=harsh-rater&model=user-knn:k=2&user=User3&item=Item1&step=6")
    page.get_by_role("button", name="Share").click()
    code = page.locator("code", has_text="<iframe").inner_text()
    (tmp_path / "index.html").write_text(code)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other_site:
        Thread(target=other_site.serve_forever, daemon=True).start()
        page.goto(f"http://localhost:{other_site.server_port}")
        other_site.shutdown()
    frame = page.frames[1]
    expect(frame.get_by_text("3.346").locator("visible=true").first).to_be_visible()
    settle(frame)
    expect(frame.get_by_test_id("stSidebar")).to_be_hidden()
    overflow = """() => { const main = document.querySelector('[data-testid=stMain]');
      return [main.scrollWidth - innerWidth, main.scrollHeight - innerHeight] }"""
    assert max(frame.evaluate(overflow)) <= 0
