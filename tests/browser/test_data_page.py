import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.grid import cell, saved_rows, type_at
from tests.support import serving, settle

LONG = b"user,film,rating\nAna,Up,5\nAna,Heat,3\nBo,Up,4\n"


def upload(page, content):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-file input").set_input_files(file)


def test_two_tabs_back_and_an_old_link_lose_no_edit(visit):
    first = visit("data")
    type_at(first, 1, 3, "2\n3\n")
    expect(first.get_by_text("17 of 25 cells")).to_be_visible()
    first.wait_for_url("**-now*")
    shared = first.url.replace("-now", "")
    second = first.context.new_page()
    second.goto(first.url)
    settle(second)  # the grid moves until the page's styles have come
    type_at(second, 3, 3, "4\n")
    expect(first.get_by_text("18 of 25 cells")).to_be_visible()

    type_at(first, 4, 3, "5")  # the click that leaves the page must save it
    first.get_by_test_id("stSidebarNav").get_by_text("Similarity").click()
    expect(first.get_by_role("heading", name="Similarity")).to_be_visible()
    first.go_back()
    expect(first.get_by_text("19 of 25 cells")).to_be_visible()

    second.goto(shared)
    settle(second)
    expect(second.get_by_text("not the current version")).to_be_visible()
    type_at(second, 5, 3, "1\n")
    expect(cell(first, 5, 3)).to_have_text("1")
    assert [row[3] for row in saved_rows(first)] == ["2", "3", "4", "5", "1"]

    first.get_by_role("tab", name="History").click()
    first.get_by_role("button", name="Delete").click()
    first.get_by_role("button", name="Delete for good").click()
    expect(second.get_by_text("has been deleted")).to_be_visible()


def test_an_upload_outlasts_a_killed_server_and_only_its_browser_lists_it(visit, tmp_path):
    with serving(tmp_path, STREAMLIT_SERVER_MAX_UPLOAD_SIZE="1") as server:
        page = visit(f"{server.url}/data")
        upload(page, LONG * 30_000)
        expect(page.get_by_text("File must be")).to_be_attached()
        upload(page, LONG)
        page.get_by_role("link", name="See similarities").click()
        page.wait_for_url("**/similarity?*data=*")
        page.get_by_test_id("stSidebarNav").get_by_text("Data").click()
        page.get_by_role("tab", name="Matrix").click()
        page.wait_for_url("**/data?*tab=matrix*")
        settle(page)

    type_at(page, 2, 2, "1\n")  # while the server is down
    expect(page.get_by_role("dialog")).to_be_focused()
    with serving(tmp_path, urlsplit(server.url).port):
        expect(page.get_by_text("4 of 4 cells")).to_be_visible()
        expect(page.get_by_label("Bo × Heat")).to_be_focused()
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("Shift+ArrowUp")
        page.keyboard.press("Delete")
        expect(page.get_by_text("2 of 4 cells")).to_be_visible()

        page.goto(f"{server.url}/data")
        picker = page.get_by_role("combobox", name="Data set")
        picker.click()
        page.get_by_role("option", name="mine.csv").click()
        expect(page.get_by_text("2 of 4 cells")).to_be_visible()
        page.wait_for_url(re.compile("data=[0-9a-f]{32}"))
        (token,) = (c for c in page.context.cookies() if c["name"] == "cfviz_owner")
        assert token["httpOnly"] and token["value"] not in page.url + page.content()

        stranger = visit(f"{server.url}/data")
        stranger.get_by_role("combobox", name="Data set").click()
        expect(stranger.get_by_role("option", name="One gap")).to_be_visible()
        assert stranger.get_by_role("option", name="mine.csv").count() == 0
        stranger.goto(page.url)
        settle(stranger)
        expect(stranger.get_by_text("Someone else saved this data")).to_be_visible()
