import re
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support import serving, settle

LONG = b"user,film,rating\nAna,Up,5\nAna,Heat,3\nBo,Up,4\n"


class Answers:
    """The server's messages to a page, on a line that can be made to lag."""

    waiting = None

    def connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self.deliver)

    def deliver(self, message):
        (self.socket.send if self.waiting is None else self.waiting.append)(message)

    def wait_for(self, page, text):
        for _ in range(3_000):
            if any(text in message for message in self.waiting):
                return
            page.wait_for_timeout(20)
        raise AssertionError(f"The server never sent {text}.")

    @contextmanager
    def held_back(self):
        self.waiting = []
        yield
        while self.waiting:
            self.socket.send(self.waiting.pop(0))
        self.waiting = None


def click_the_first_rating(page):
    grid = page.get_by_test_id("data-grid-canvas")
    expect(grid.get_by_test_id("glide-cell-1-0")).to_be_attached()
    box = grid.bounding_box()
    page.mouse.click(box["x"] + 120, box["y"] + 54)
    expect(grid.get_by_test_id("glide-cell-1-0")).to_have_attribute("aria-selected", "true")


def type_down(page, *values):
    """Type into one cell after another, without waiting for the server."""
    editor = page.locator("#portal input")
    for value in values:
        page.keyboard.press(value)
        editor.wait_for()
        page.wait_for_function("document.activeElement.tagName === 'INPUT'")
        page.keyboard.press("Enter")
        editor.wait_for(state="detached")
        page.wait_for_function("document.activeElement.tagName !== 'BODY'")


def downloaded_rows(page):
    page.get_by_role("tab", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Wide CSV").click()
    return download.value.path().read_text().replace('"', "").splitlines()[1:]


def upload(page, content):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-file input").set_input_files(file)


def test_quick_edits_a_pasted_block_and_a_widened_scale_all_count(visit):
    page, answers = visit("data"), Answers()
    page.route_web_socket("**/_stcore/stream", answers.connect)
    page.reload()
    settle(page)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click_the_first_rating(page)
    with answers.held_back():
        type_down(page, "1")
        answers.wait_for(page, b"This data is saved")
        type_down(page, "2", "9")
    page.keyboard.press("Delete")
    expect(page.get_by_text("14 of 25 cells")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_test_id("glide-cell-1-4")).to_have_attribute("aria-selected", "true")
    page.evaluate("navigator.clipboard.writeText('2\\t2\\t\\t3.5\\t5')")
    page.keyboard.press("Control+v")
    expect(page.get_by_text("15 of 25 cells")).to_be_visible()
    page.get_by_role("button", name="Widen to 1 to 9").click()
    expect(page.get_by_text("ratings 1 to 9")).to_be_visible()
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)  # it has no guard
    edited = ["Alice,1,3,,1,", "Bob,2,,,1,", "Carol,9,1,,5,4", "David,,,,4,4", "Eve,2,2,,3.5,5"]
    assert downloaded_rows(page) == edited

    # Coming back to the grid, and undoing, must neither replay nor drop what was typed.
    page.get_by_role("tab", name="Matrix").click()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_text("ratings 1 to 5")).to_be_visible()
    assert downloaded_rows(page) == [row.replace("9", "1") for row in edited]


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
        old_grid = page.locator(".stElementContainer:has(.stDataFrame)").get_attribute("class")

    with serving(tmp_path, urlsplit(server.url).port):
        # The open page reconnects, and its first edit counts.
        expect(page.locator(".stElementContainer:has(.stDataFrame)")).not_to_have_class(old_grid)
        settle(page)
        click_the_first_rating(page)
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
