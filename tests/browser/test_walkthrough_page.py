from urllib.parse import quote_plus

from playwright.sync_api import expect

from cfviz.io.simulate import long_tailed
from cfviz.storage.store import Store
from tests.support import settle


def answer(page):
    return page.locator(".status .answer")


def test_a_clicked_cell_is_walked_to_the_textbook_answer(visit):
    page = visit("walkthrough?data=harsh-rater")
    expect(answer(page)).to_have_text("3.35")
    page.get_by_title("Predict Item6 for User3").click()
    for said in (
        "How would User3 rate Item6? The 4 other users",
        "mean: 2 for User3",
        "User3 and User2 have 3 items in common, and a similarity of 0.938",
        "with β = 0",
        "the best k = 2 of 4",
        "to 0.858",
    ):
        expect(page.locator(".sentence")).to_contain_text(said)
        settle(page)
        for part in page.locator(".sentence, .equation").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        page.get_by_role("button", name="Next").click()
    expect(page.locator(".sentence")).to_contain_text("is 1.00: the formula gives 0.858")

    with page.expect_download() as download:
        page.get_by_role("button", name="Solution").click()
    assert "Worked solution: Item6 for User3" in download.value.path().read_text(encoding="utf-8")


def test_a_what_if_moves_the_answer_and_can_be_put_back(visit):
    page = visit("walkthrough?data=harsh-rater&tab=what-if")
    page.get_by_role("checkbox", name="Use User2").click()
    expect(answer(page)).to_have_text("3.50")
    settle(page)
    cell = page.get_by_label("User1, Item1")
    cell.fill("99")
    cell.press("Enter")
    assert "7" in cell.evaluate("field => field.validationMessage")
    cell.blur()
    expect(cell).to_have_value("7")
    cell.fill("4")
    cell.press("Enter")
    expect(answer(page)).to_have_text("1.00")  # 2 + (4 − 5)
    expect(cell).to_be_focused()
    settle(page)

    page.reload()
    expect(answer(page)).to_have_text("1.00")
    settle(page)
    page.get_by_role("button", name="Put back").click()
    expect(answer(page)).to_have_text("3.35")
    page.wait_for_url("**/walkthrough?data=harsh-rater&tab=what-if")


def test_an_item_is_found_by_typing_among_thousands(visit, server):
    ratings = long_tailed(50, 3000, 9000)
    wanted = ratings.item_labels[2777]
    page = visit(f"walkthrough?data={Store(server.folder).create(ratings, 'many', 'someone').id}")
    page.locator(".st-key-picker-item").get_by_role("button").click()
    page.get_by_test_id("stPopoverBody").get_by_role("combobox").fill(wanted)
    page.get_by_role("option", name=wanted, exact=True).click()
    page.wait_for_url(f"**item={quote_plus(wanted)}*")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
