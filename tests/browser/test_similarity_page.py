from playwright.sync_api import expect

from cfviz.io.examples import load_example
from cfviz.storage.store import Store
from tests.support import settle
from tests.walkthrough.sheets import AWKWARD, matrix


def spot(page, row, column):
    """The middle of a cell, within the chart."""
    place = """(chart, [row, column]) => {
      const { x, y } = new DOMPoint(column + 0.5, row + 0.5)
        .matrixTransform(chart.querySelector('path').getScreenCTM())
      const box = chart.getBoundingClientRect()
      return { x: x - box.x, y: y - box.y }
    }"""
    return page.locator("svg.chart").evaluate(place, [row, column])


def test_each_tap_opens_the_cell_under_the_finger(browser, server):
    with browser.new_context(has_touch=True, viewport={"width": 390, "height": 800}) as phone:
        page = phone.new_page()
        page.goto(f"{server.url}/similarity?data=harsh-rater")
        expect(page.locator("svg.chart")).to_be_visible()
        for row, column in ((0, 1), (4, 2), (1, 3)):
            page.locator("svg.chart").tap(position=spot(page, row, column))
            said = f"User{row + 1} and User{column + 1} have"
            expect(page.locator(".sentence")).to_contain_text(said)
        page.locator("svg.chart").press("ArrowRight")
        expect(page.locator(".sentence")).to_contain_text("User2 and User5 have")


def test_a_click_on_the_heatmap_opens_that_pair(visit):
    page = visit("similarity?data=harsh-rater")
    page.locator("svg.chart").click(position=spot(page, 2, 0))
    said = "User3 and User1 have 4 items in common, and a similarity of 0.894"
    expect(page.locator(".sentence")).to_contain_text(said)
    page.get_by_role("tab", name="Every measure").click()
    expect(page.get_by_role("row", name="Jaccard")).to_contain_text("0.667")
    page.get_by_role("button", name="Cosine", exact=True).click()
    expect(page.locator(".sentence")).to_contain_text("0.956")  # 48 / √(20 × 126)

    settle(page)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="The matrix as shown").click()
    assert download.value.path().read_text().splitlines()[3].startswith('"User3",0.956')


def test_labels_show_as_typed_in_text_charts_and_formulas(visit, server):
    ratings = matrix(load_example("one-gap").window(range(5), range(5)), AWKWARD, AWKWARD)
    data = Store(server.folder).create(ratings, "Awkward", "owner").id
    page = visit(f"similarity?data={data}")
    expect(page.locator("svg.chart .rows text")).to_have_text(AWKWARD)
    page.goto(f"{server.url}/walkthrough?data={data}&step=all")
    expect(page.locator(".matrix").first.locator("thead .name")).to_have_text(AWKWARD)
    expect(page.locator(".equation").nth(1).locator(".term.other")).to_contain_text(AWKWARD[1:])
    assert page.get_by_test_id("stMain").locator("img").count() == 0
