import re

from playwright.sync_api import expect

from cfviz.io.simulate import long_tailed
from cfviz.walkthrough import Case, opening, solution
from tests.browser.connection import Connection
from tests.support import settle


def answer(page):
    return page.locator(".status .answer")


def sentence(page):
    return page.locator(".sentence:visible")


def test_steps_turn_without_the_server_and_the_link_catches_up(visit):
    page = visit("walkthrough?data=harsh-rater", slow := Connection())
    expect(sentence(page)).to_contain_text("How would")
    slow.held = True
    page.get_by_role("button", name="3 Similarity").click()
    page.keyboard.press("ArrowRight")
    expect(sentence(page)).to_contain_text("the best k = 2 of 4")
    page.get_by_role("button", name="Next").click()
    expect(sentence(page)).to_contain_text("to 3.346")
    slow.release()
    page.wait_for_url("**step=weights*")

    page.get_by_role("spinbutton", name="k").fill("3")
    page.get_by_text("Items", exact=True).click()
    expect(page.locator(".status")).to_contain_text("Item-based · Pearson · k = 3")
    page.keyboard.press("ArrowLeft")
    expect(sentence(page)).to_contain_text("to Item1, and the best k = 3 of 4")
    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_role("button", name="Settings")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(sentence(page)).to_contain_text("From Item1’s mean")
    page.get_by_role("button", name="3 Similarity").click()
    expect(page.locator("section:visible")).to_be_in_viewport(ratio=1)


def test_the_stepper_stays_while_a_slow_answer_switches_to_presenting(visit):
    page = visit("walkthrough?data=harsh-rater", slow := Connection())
    stepper = page.locator(".stepper").element_handle()  # keys do nothing while it is away
    slow.held = True
    page.get_by_text("Present", exact=True).click()
    for message in slow.take_answer():
        slow.deliver([message])
        page.wait_for_timeout(50)
        assert stepper.is_visible()
    expect(page.get_by_role("button", name="Settings")).to_be_visible()


def test_a_book_leads_to_its_own_example(visit):
    page = visit("walkthrough?book=stanford-items")
    page.get_by_role("button", name="Its example").click()
    expect(answer(page)).to_have_text("2.59")


def test_a_clicked_cell_is_walked_to_the_textbook_answer(visit):
    page = visit("walkthrough?data=harsh-rater")
    expect(answer(page)).to_have_text("3.35")
    page.get_by_title("Predict Item6 for User3").first.click()
    for said in (
        "How would User3 rate Item6? The 4 other users",
        "mean: 2 for User3",
        "User3 and User2 have 3 items in common, and a similarity of 0.938",
        "the best k = 2 of 4",
        "to 0.858",
    ):
        expect(sentence(page)).to_contain_text(said)
        for part in page.locator(".sentence:visible, .equation:visible").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        page.get_by_role("button", name="Next").click()
    expect(sentence(page)).to_contain_text("is 1.00: the formula gives 0.858")

    page.get_by_role("button", name="Solution").click()
    expect(page.locator("code", has_text="begin{align*}")).to_contain_text("0.858")
    with page.expect_download() as download:
        page.get_by_role("button", name="Page to print").click()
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


def test_a_solution_of_a_class_sized_matrix_prints_on_two_pages(browser):
    ratings = long_tailed(25, 100, 1700)
    with browser.new_context() as context:
        page = context.new_page()
        for spec in ("user-knn", "item-knn:similarity=adjusted-cosine-full", "slope-one"):
            page.set_content(solution(Case.of(ratings, spec, *opening(ratings)[1:]), "A class"))
            printed = page.pdf(margin=dict.fromkeys(("top", "bottom", "left", "right"), "1cm"))
            assert len(re.findall(rb"/Type /Page\b", printed)) in (1, 2), spec
