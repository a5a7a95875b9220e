from urllib.parse import parse_qs, urlsplit

import pandas as pd
from playwright.sync_api import expect

from tests.support import settle


def test_a_click_opens_the_reason_and_leads_to_the_cell(visit):
    page = visit("recommend?user=Bob&model=svd:factors=3")
    page.locator("button.row", has_text="Item5").click()
    expect(page.get_by_role("dialog")).to_contain_text("SVD gives Item5")
    score = page.get_by_role("dialog").locator("strong").nth(2).inner_text()
    page.get_by_text("See this cell").click()
    expect(page.locator(".term-sum .total b")).to_have_text(score)


def test_ratings_go_into_the_link_and_can_be_taken_back(visit):
    page = visit("recommend?tab=try")
    page.get_by_label("Item1: 5").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("After 1 rating")
    page.wait_for_url("**rate=Item1%3A5*")
    page.get_by_label("Item1: 5").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("cold start")


def test_every_users_list_downloads(visit):
    page = visit("recommend?model=als&n=1")
    page.get_by_role("button", name="Hand over").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Every user's top 1").click()
    table = pd.read_csv(download.value.path())
    assert table["user"].tolist() == ["Alice", "Bob", "Carol", "David", "Eve"]


def test_no_quick_click_is_lost_on_a_slow_machine(visit):
    page = visit("recommend?tab=try")
    # Each item is rated twice, so that a lost click leaves a wrong rating or none.
    clicks = [(f"Item{item}", (item + turn) % 5 + 1) for turn in (0, 2) for item in range(1, 6)]
    boxes = [page.get_by_label(f"{item}: {rating}").bounding_box() for item, rating in clicks]
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 6})
    for number, box in enumerate(boxes):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        page.wait_for_timeout(number % 4 * 40)
    expected = [f"{item}:{rating}" for item, rating in dict(clicks).items()]
    page.wait_for_url(lambda url: sorted(parse_qs(urlsplit(url).query).get("rate", [])) == expected)


def test_a_search_and_a_reason_end_with_their_view(visit):
    page = visit("recommend?data=film-club&tab=try&find=Psycho&rate=Jaws:5&why=ease:Alien")
    expect(page.get_by_role("dialog")).to_contain_text("EASE")
    expect(page.locator(".rating-card")).to_contain_text("Psycho")
    for title in "Factors", "Recommend":  # the dialog covers the navigation
        page.get_by_test_id("stSidebarNav").get_by_text(title).dispatch_event("click")
        expect(page.locator("h1")).to_have_text(title)
    expect(page.get_by_test_id("stMain")).to_contain_text("After 1 rating")
    settle(page)
    assert not page.get_by_role("dialog").count()
    assert "Psycho" not in page.inner_text(".rating-card")
