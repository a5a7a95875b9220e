from urllib.parse import quote_plus

import pandas as pd
import pytest
from playwright.sync_api import expect

import cfviz
from cfviz.storage.store import Store
from cfviz.ui.pickers import MOST_LISTED
from tests.support import settle

ODD = "<b>Amélie</b> & $5"


@pytest.fixture(scope="module")
def data(server):
    """More items than are listed. The last of them is among those that are left out."""
    items = [ODD, *(f"Film {number}" for number in range(MOST_LISTED + 5))]
    rows = [("Ana", item, 1 + place % 5) for place, item in enumerate(items)]
    rows += [("Bo", item, 1 + place % 3) for place, item in enumerate(items[:MOST_LISTED])]
    ratings = cfviz.read_ratings(pd.DataFrame(rows, columns=["user", "item", "rating"]))
    return Store(server.folder).create(ratings, "many", "someone").id


def test_a_long_list_is_searched_scrolled_and_worked_by_keys(visit, data):
    page = visit(f"similarity?data={data}&axis=item&a=Film+500")
    box, options = page.get_by_role("combobox", name="Item", exact=True), page.get_by_role("option")

    def chosen(name):
        page.wait_for_url(f"**a={quote_plus(name)}*")
        settle(page)
        expect(box).to_have_value(name)
        expect(options).to_have_count(0)

    box.click()
    expect(page.get_by_role("option", selected=True)).to_have_text("Film 500")
    assert options.count() < 50
    page.get_by_role("listbox").evaluate("list => list.scrollTop = 0")
    options.get_by_text(ODD).click()
    page.wait_for_url("**a=%3Cb%3E*")
    expect(box).to_have_value(ODD)

    box.fill("film 77")
    expect(options.first).to_have_text("Film 77")
    box.press("ArrowDown")
    box.press("Enter")
    chosen("Film 770")

    box.fill("amelie")
    expect(options.first).to_have_text(ODD)
    box.press("Escape")
    chosen("Film 770")

    box.fill(unlisted := f"Film {MOST_LISTED + 4}")
    options.get_by_text("Look for").click()
    chosen(unlisted)

    box.fill("no such film")
    box.press("Enter")
    expect(page.get_by_test_id("stToast")).to_contain_text('No item has "no such film"')
    chosen(unlisted)

    page.go_back()
    chosen("Film 770")
