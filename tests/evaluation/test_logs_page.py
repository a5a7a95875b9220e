"""The future, and files of one's own, on the Compare page."""

from datetime import date

import pytest

from cfviz import compare, load_example
from cfviz.teaching.lessons import load_lesson
from cfviz.views.base import view_of
from tests.evaluation.pages import board, finish, press, words

SHOP = {"data": "shop", "model": "ease"}
LISTS = b"user,item\nAna,Coffee beans\nBen,Headphones\nChloe,Headphones\nDev,Flower pot"


def opened(app, popover):
    app.session_state[f"compare-{popover}"] = True
    return app.run()


def upload(app, label, *files):
    box = next(one for one in app.file_uploader if one.label == label)
    files = [(name, content, "text/csv") for name, content in files]
    box.set_value(files[0] if label == "Test file" else files)
    return opened(app, "files")


def controls(app):
    kinds = app.selectbox, app.date_input, app.text_input, app.file_uploader
    popovers = {one.proto.popover.label for one in app.get("popover")}
    return {one.label for kind in kinds for one in kind} | popovers


def has_timeline(app):
    return any("Is tested on" in one.proto.spec for one in app.get("plotly_chart"))


@pytest.mark.parametrize("data", ["five-friends", "film-club"])
def test_plain_ratings_see_none_of_it(open_page, data):
    app = opened(finish(open_page("compare", data=data, model="ease")), "how")
    assert "Split" in controls(app)
    assert not controls(app) & {"Test from", "Lists may hold", "Your files", "Test file", "Lists"}
    assert "The question" not in words(app) and not has_timeline(app)


def test_a_date_and_the_question_are_chosen_on_the_page(open_page):
    app = opened(finish(open_page("compare", **SHOP)), "files")
    assert has_timeline(app) and "count too" in words(app) and "Lists" not in controls(app)
    app.date_input[0].set_value(date(2024, 8, 1))
    app = opened(finish(app.run()), "how")
    next(one for one in app.selectbox if one.label == "Lists may hold").set_value("exclude")
    app = finish(app.run())
    expected = compare(load_example("shop"), "ease", test_from="2024-08-01", seen="exclude")
    assert f"{expected['ease'].mean('ndcg'):.4f}" in board(app) and "new items" in words(app)


def test_a_date_outside_the_data_is_left_out_of_a_link(open_page):
    app = open_page("compare", **SHOP, split="time", test_from="2031-01-01")
    assert "The data runs from 2024-01-01" in words(app)


def test_lists_enter_under_their_files_name_and_the_link_keeps_them(open_page):
    app = opened(finish(open_page("compare", **SHOP, split="time")), "files")
    app = upload(app, "Lists", ("svd.csv", LISTS), ("bad.csv", b"user,item\n1,2"))
    assert "None of its users" in app.error[0].value
    link = dict(app.query_params)
    again = finish(open_page("compare", **link))
    assert "my svd" in board(again) and "which got the most popular items" in words(again)
    elsewhere = finish(open_page("compare", **link | {"data": "clicks"}))
    assert "goes with other data" in words(elsewhere) and "my svd" not in board(elsewhere)


def test_a_saved_run_opens_with_its_test_file_and_predictions(open_page):
    app = open_page("compare", data="five-friends", model="ease", split="fixed")
    assert "Upload the test set" in words(app)
    app = upload(app, "Test file", ("test.csv", b"user,item,rating\nAlice,Item3,4\nAlice,Item5,2"))
    app = upload(
        app, "Predicted ratings", ("Sam.csv", b"user,item,est\nAlice,Item3,3\nAlice,Item5,3")
    )
    shown = board(finish(press(finish(app), "Run")))
    assert "Sam</th><td>1.0000" in shown
    run = app.query_params["run"]
    app.query_params.clear()
    app.query_params["run"] = run
    app.session_state["link"].page = ""
    assert board(finish(app.run())) == shown and "Press" not in words(app)
    assert {"test_file", "files"} <= set(app.query_params)


def test_what_the_lesson_claims_holds():
    steps, shop = load_lesson("judging-by-the-future").steps, load_example("shop")
    random, new, repeats, blended = (
        view_of(step.link, shop).comparison.table()["ndcg"] for step in steps[:4]
    )
    assert random["ease"] > 2 * random["trending"]
    assert new["trending"] == pytest.approx(new["ease"], rel=0.1)
    assert blended["blend"] > repeats["again"] > repeats["ease"]
    windows = view_of(steps[4].link, shop).comparison.by_fold().set_index("model")
    assert set(windows.groupby("fold")["ndcg"].idxmax()) == {"blend"}
