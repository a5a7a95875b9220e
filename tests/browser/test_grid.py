import random

from playwright.sync_api import expect

from cfviz.io import edits
from cfviz.scale import Scale
from cfviz.storage.store import Store
from tests.browser.grid import cell, middle, saved_rows, type_at
from tests.support import settle


def blank(server, users, items):
    ratings = edits.blank(users, items, Scale(0, 1000))
    return f"data?data={Store(server.folder).create(ratings, 'Blank', 'anyone').id}"


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def test_200_quick_entries_by_finger_and_key_on_a_slow_machine_all_land(visit, server):
    page = visit(blank(server, 40, 5), has_touch=True)
    places = [(row, column) for row in range(1, 7) for column in range(1, 6)]
    random.Random(0).shuffle(places)
    points = {place: middle(page, *place) for place in places}  # so the grid must not move
    slow = page.context.new_cdp_session(page)
    slow.send("Emulation.setCPUThrottlingRate", {"rate": 6})
    for row, column in places:
        page.touchscreen.tap(*points[row, column])
        page.keyboard.insert_text(f"{row}{column}")
    page.touchscreen.tap(*middle(page, 7, 1))
    for row in range(7, 41):
        for column in range(1, 6):
            page.keyboard.insert_text(f"{row}{column}")
            page.keyboard.press("Tab")
    slow.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    expect(page.get_by_text("200 of 200 cells")).to_be_visible()
    assert saved_rows(page) == [
        [f"User{row}", *(f"{row}{column}" for column in range(1, 6))] for row in range(1, 41)
    ]


def test_typing_pasting_renaming_widening_and_undoing(visit):
    page = visit("data")
    type_at(page, 1, 1, "2\n3,5\n9\n")
    page.keyboard.press("Delete")
    page.keyboard.press("ArrowDown")
    paste(page, "2\t1,5\t\t★★★\t5\t4\r\n1\r\n")
    expect(page.get_by_text("left out 2 of its cells")).to_be_visible()
    type_at(page, 2, 0, "Rob")
    type_at(page, 2, 2, "4\n")
    page.get_by_role("button", name="Widen to 1 to 9").click()
    expect(page.get_by_text("ratings 1 to 9")).to_be_visible()
    edited = ["Alice,2,3,,1,", "Rob,3.5,4,,1,", "Carol,9,1,,5,4", "David,,,,4,4", "Eve,2,1.5,,3,5"]
    assert list(map(",".join, saved_rows(page))) == edited

    page.get_by_role("tab", name="Matrix").click()
    type_at(page, 1, 1, "7")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+z")
    expect(page.get_by_text("ratings 1 to 5")).to_be_visible()
    assert list(map(",".join, saved_rows(page))) == [row.replace("9", "1") for row in edited]


def test_an_added_user_comes_into_sight_and_tab_does_not_trap(visit, server):
    page = visit(blank(server, 30, 2))
    cell(page, 2, 2).hover()
    page.get_by_role("button", name="Users").click()
    page.get_by_label("New user").fill("Zoe")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("rowheader", name="Zoe")).to_be_in_viewport(ratio=0.9)
    settle(page)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Scale").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_label("Zoe × Item1")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".st-key-grid input")).not_to_be_focused()
