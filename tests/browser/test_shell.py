from playwright.sync_api import expect

from cfviz.ui import internals
from tests.browser.connection import Connection
from tests.support import settle


def test_a_deep_link_runs_inside_the_shell(visit):
    page = visit("walkthrough?data=harsh-rater")
    expect(page.locator("h1")).to_have_text("Walkthrough")
    expect(page.get_by_test_id("stSidebarNav")).to_contain_text("Compare")
    assert "Deploy" not in page.inner_text("body")


def test_the_data_set_follows_the_visitor_to_another_page(visit):
    page = visit("similarity?data=harsh-rater")
    page.get_by_test_id("stSidebarNav").get_by_text("Walkthrough").click()
    page.wait_for_url("**/walkthrough?*data=harsh-rater*")


def test_a_mangled_link_opens_with_a_message(visit):
    page = visit("similarity?present=<b>very</b>")
    expect(page.get_by_test_id("stAlert").first).to_contain_text('"<b>very</b>" was left out')


def test_presenting_enlarges_the_text_and_hides_the_sidebar(visit):
    page = visit("similarity")
    size = "parseFloat(getComputedStyle(document.querySelector('h1')).fontSize)"
    before = page.evaluate(size)
    page.get_by_text("Present", exact=True).click()
    page.wait_for_url("**present=1*")
    settle(page)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    assert page.evaluate(size) > 1.2 * before


def test_back_takes_one_press_for_each_click(visit):
    page = visit("similarity?data=harsh-rater")
    page.get_by_test_id("stSidebarNav").get_by_text("Walkthrough").click()
    page.wait_for_url("**/walkthrough?*data=harsh-rater*")
    settle(page)
    page.go_back()
    expect(page.locator("h1")).to_have_text("Similarity")
    page.wait_for_url("**/similarity?*data=harsh-rater*")


def test_clicks_that_outrun_the_server_are_not_undone_by_old_widget_values(visit):
    page = visit("walkthrough?data=harsh-rater&step=1", slow := Connection())
    slow.held = True
    page.get_by_role("combobox", name="Follow a book").click()
    page.get_by_role("option", name="Aggarwal, item-based").click()  # which moves three widgets
    for tab in ("Effect of k", "What if"):
        page.wait_for_timeout(500)
        page.get_by_role("tab", name=tab).click()
    slow.release()
    page.wait_for_url("**tab=what-if*")
    assert "book=aggarwal-items" in page.url


def test_a_late_answer_to_one_click_does_not_undo_the_next(visit):
    page = visit("walkthrough?data=harsh-rater", slow := Connection())
    slow.held = True
    page.get_by_role("radio", name="Items").click()
    late = slow.take_answer()
    page.get_by_text("Present", exact=True).click()
    slow.deliver(late)
    expect(page.locator(".status")).to_contain_text("Item-based")
    page.get_by_role("tab", name="What if").click()  # which sends every widget's value again
    slow.release()
    page.wait_for_url("**tab=what-if*")
    assert "present=1" in page.url


def test_a_line_shows_while_a_click_waits_and_the_page_is_then_drawn(visit):
    page = visit("similarity?data=harsh-rater", slow := Connection())
    line = page.locator(".waiting")
    expect(line).to_be_hidden()
    slow.held = True
    page.get_by_role("radio", name="Items").click()
    expect(line).to_be_visible()
    slow.release()
    expect(page.get_by_role("combobox", name="Other item")).to_be_visible()
    expect(line).to_be_hidden()


def test_the_widgets_code_is_started_while_the_visitor_reads(visit):
    scripts = internals.widget_scripts()
    assert [name.split(".")[0] for name in scripts] == list(internals.WIDGETS)
    page = visit("lessons#reading")
    page.wait_for_function(
        "names => names.every((name) => performance.getEntriesByName("
        "`${location.origin}/static/js/${name}`)[0]?.responseStatus === 200)",
        arg=scripts,
        polling=200,
    )


def test_a_link_to_a_late_tab_shows_that_tab_on_a_phone(visit):
    page = visit("data?tab=history", viewport={"width": 360, "height": 640})
    expect(page.get_by_role("tab", selected=True)).to_be_in_viewport(ratio=0.9)
