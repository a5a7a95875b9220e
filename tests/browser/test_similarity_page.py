from playwright.sync_api import expect

from cfviz.io.examples import load_example
from cfviz.storage.store import Store
from tests.support import click_cell, settle
from tests.walkthrough.sheets import AWKWARD, matrix


def test_a_click_on_the_heatmap_opens_that_pair(visit):
    page = visit("similarity?data=harsh-rater")
    click_cell(page, "similarity-map", 2 * 5 + 0)
    said = "User3 and User1 have 4 items in common, and a similarity of 0.894"
    expect(page.locator(".sentence")).to_contain_text(said)
    page.get_by_role("tab", name="Every measure").click()
    expect(page.get_by_role("row", name="Jaccard")).to_contain_text("0.667")
    page.get_by_role("button", name="Cosine", exact=True).click()
    expect(page.locator(".sentence")).to_contain_text("0.956")  # 48 / √(20 × 126)

    settle(page)
    page.get_by_role("button", name="CSV").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="The matrix as shown").click()
    assert download.value.path().read_text().splitlines()[3].startswith('"User3",0.956')


def test_labels_show_as_typed_in_text_charts_and_formulas(visit, server):
    ratings = matrix(load_example("one-gap").window(range(5), range(5)), AWKWARD, AWKWARD)
    data = Store(server.folder).create(ratings, "Awkward", "owner").id
    page = visit(f"similarity?data={data}")
    expect(page.locator(".ytick text")).to_have_text(AWKWARD)
    page.goto(f"{server.url}/walkthrough?data={data}&step=all")
    expect(page.locator(".matrix").first.locator("thead .name")).to_have_text(AWKWARD)
    expect(page.locator(".equation").nth(1).locator(".term.other")).to_contain_text(AWKWARD[1:])
    assert page.get_by_test_id("stMain").locator("img").count() == 0
