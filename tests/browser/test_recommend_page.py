import pandas as pd
from playwright.sync_api import expect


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
