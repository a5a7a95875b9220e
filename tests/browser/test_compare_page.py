import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import cfviz
from cfviz.io.export import csv_bytes
from cfviz.recommending import exports
from cfviz.report.page import html_report
from cfviz.storage.store import Store
from tests.evaluation.helpers import until
from tests.support import WITH_AN_ENDLESS_MODEL, serving, settle

ENDLESS = "compare?data=film-club&split=holdout&run=1&model=popular&model=endless"


def test_a_run_survives_another_page_and_a_reload_and_can_be_cancelled(visit):
    page = visit(ENDLESS)
    page.wait_for_url("**run=started**")
    expect(page.locator(".scores")).to_contain_text("Most popular")
    page.get_by_test_id("stSidebarNav").get_by_text("Data").click()
    expect(page.locator("h1")).to_have_text("Data")
    page.get_by_test_id("stSidebarNav").get_by_text("Compare").click()
    expect(page.locator(".scores")).to_contain_text("Most popular")
    page.wait_for_url("**run=started**")
    page.reload()
    expect(page.get_by_role("progressbar")).to_be_visible()
    stranger = visit(page.url)
    expect(stranger.get_by_text("That run is gone")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The run was cancelled")).to_be_visible()
    expect(page.locator(".scores")).to_contain_text("Most popular")


def test_a_run_is_saved_though_its_tab_closed_and_a_killed_server_loses_only_its_own(
    visit, tmp_path
):
    def saved():
        return list(Store(tmp_path).records.folder.glob("records/*/*.json"))

    with serving(tmp_path, command=WITH_AN_ENDLESS_MODEL) as server:
        blocker = visit(f"{server.url}/{ENDLESS}")
        expect(blocker.locator(".scores")).to_contain_text("Most popular")
        tab = blocker.context.new_page()
        tab.goto(f"{server.url}/compare?data=film-club&model=surprise-knn&split=last&run=1")
        expect(tab.get_by_text("behind 1 other run")).to_be_visible()
        tab.wait_for_url("**run=started**")
        closed = tab.url
        tab.close()
        blocker.get_by_role("button", name="Cancel").click()
        until(saved)
        blocker.get_by_role("button", name="Run").click()
        expect(blocker.get_by_role("progressbar")).to_be_visible()
        killed = blocker.url
        blocker.goto("about:blank")

    with serving(tmp_path, command=WITH_AN_ENDLESS_MODEL) as restarted:
        blocker.goto(killed.replace(server.url, restarted.url))
        expect(blocker.get_by_text("That run is gone")).to_be_visible()
        blocker.goto(closed.replace(server.url, restarted.url))
        expect(blocker.locator(".scores")).to_contain_text("Surprise KNN")
        blocker.get_by_role("button", name="Saved").click()
        listed = blocker.get_by_test_id("stPopoverBody")
        expect(listed.get_by_role("button", name="Open", exact=True)).to_have_count(1)
        settle(blocker)
        blocker.get_by_role("button", name="Delete").click()
        question = blocker.get_by_role("dialog").filter(has_text="Delete this?")
        expect(question).to_contain_text(re.compile(r"Film club.*\d+ [kK]B, last saved .*\d:\d\d"))
        assert saved()
        question.get_by_role("button", name="Delete for good").click()
        expect(blocker.get_by_text("Delete this?")).to_have_count(0)
        assert not saved()


def test_a_model_on_the_leaderboard_opens_elsewhere_and_is_handed_over(visit):
    spec, label = "als:factors=3", "ALS (factors=3)"
    page = visit(f"compare?data=film-club&model={spec}&folds=2&seed=7&cutoff=5")
    for title in ("Recommend", "Factors", "Stress lab"):
        page.get_by_role("button", name=f"Open {label} in {title}").click()
        expect(page.locator("h1")).to_have_text(title)
        page.wait_for_url("**seed=7**")
        assert parse_qs(urlsplit(page.url).query)["model"] == [spec]
        page.go_back()
    page.locator(".st-key-verdict-ranking").get_by_role("button", name="Use it").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Every user's top 5").click()
    model = cfviz.fit(spec, cfviz.load_example("film-club"), seed=7)
    assert download.value.path().read_bytes() == csv_bytes(exports.every_list(model, 5))


def test_the_report_draws_its_charts_offline(browser, tmp_path):
    comparison = cfviz.compare(cfviz.load_example("film-club"), ["svd"], folds=2)
    (file := tmp_path / "report.html").write_text(html_report(comparison, "Club"), encoding="utf-8")
    with browser.new_context(offline=True) as context:
        page, problems, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        expect(page.locator(".js-plotly-plot")).to_have_count(11)
        assert not problems and [url for url in requests if url[:5] != "data:"] == [file.as_uri()]
