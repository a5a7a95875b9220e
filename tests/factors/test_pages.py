import json
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

from cfviz.factorization.presets import factor_models, preset
from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.models import fit
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage.store import Store

FRIENDS = load_example("five-friends")
MARKUP = "<img src=x onerror=alert(1)>*$"
ODD = {
    "blank": edits.blank(3, 3, Scale(1, 5)),
    "one cell": Ratings.from_rows("a", "x", [4]),
    "one user": Ratings.from_rows("aaa", "xyz", [1, 3, 5]),
    "one item": Ratings.from_rows("abc", "xxx", [1, 3, 5]),
    "constant": Ratings.from_rows("aabbcc", "xyyzzx", [3] * 6),
    "no overlap": Ratings.from_rows("abc", "xyz", [5, 4, 1]),
    "unrated names": edits.add(edits.add(FRIENDS, "user", "Zoe"), "item", "New"),
    "wide scale": replace(FRIENDS, values=FRIENDS.values * 400 - 1000, scale=Scale(-1000, 1000)),
    "implicit": edits.as_implicit(FRIENDS),
}


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(tmp_path))
    return lambda ratings: Store(tmp_path).create(ratings, "Test", "someone").id


def words(app):
    return " ".join(one.value for one in [*app.markdown, *app.caption, *app.warning])


def lists_html(app):
    return "".join(json.loads(one.proto.json) for one in app.get("bidi_component"))


@pytest.mark.parametrize("case", ODD)
def test_every_view_copes_with_an_odd_matrix(open_page, saved, case):
    data, ratings = saved(ODD[case]), ODD[case]
    last = {"user": ratings.user_labels[-1], "item": ratings.item_labels[-1]}
    tabs = "matrices", "learning", "update", "map", "ends"
    models = list(factor_models())
    # Each matrix meets each model on one tab; all the matrices together cover every pairing.
    turn = list(ODD).index(case) % len(models)
    pairs = zip(tabs, models[turn:] + models[:turn], strict=True)
    views = [("factors", {"tab": tab, "model": model}) for tab, model in pairs]
    views += [("factors", {"tab": "classical"}), ("recommend", {"tab": "similar"})]
    views += [("recommend", {"tab": "try", "rate": f"{last['item']}:4"}), ("recommend", {})]
    for page, view in views:
        app = open_page(page, data=data, **view, **last)
        assert not app.error
        assert words(app)
        assert not re.search(r"\b(nan|inf)\b", words(app)), (page, view)


def test_the_terms_on_the_page_add_up_to_the_models_number(open_page):
    app = open_page("factors", data="harsh-rater", model="svdpp")
    [terms] = [one.proto.body for one in app.get("html") if 'class="term-sum"' in one.proto.body]
    *parts, total = map(float, re.findall("<b>(.*?)</b>", terms))
    assert "Implicit feedback" in terms
    assert sum(parts) == pytest.approx(total, abs=0.03)
    assert ("<i>=</i>" in terms) == (round(sum(parts), 2) == total)


def test_a_linked_cell_shows_the_models_prediction(open_page):
    expected = fit(preset("nmf", FRIENDS), FRIENDS).predict("Eve", "Item5").prediction
    app = open_page("factors", model="nmf", user="Eve", item="Item5")
    assert f"predicts **{expected:.2f}** for **Eve** and **Item5**" in words(app)


def test_the_dials_overfit_and_reach_the_link(open_page):
    app = open_page("factors", data="film-club", tab="learning")
    assert "It overfits" not in words(app)
    app.number_input("factors-dial-svd-regularization").set_value(0.0).run()
    assert "It overfits" in words(app)
    assert app.query_params["model"] == "svd:regularization=0"


def test_a_fit_that_diverges_leaves_the_other_lists(open_page):
    app = open_page("recommend", model=["svd:learning_rate=50", "als"])
    assert "diverged" in lists_html(app)
    assert 'data-action="als:' in lists_html(app)


def test_knn_offers_both_rankings(open_page):
    app = open_page("recommend", data="film-club", model=["item-knn", "bpr"])
    assert "neighbors" in lists_html(app)
    assert "★" not in lists_html(app)
    app.segmented_control("recommend-ranking").set_value("prediction").run()
    assert app.query_params["model"] == ["item-knn:rank_by=prediction", "bpr"]
    assert lists_html(app).count("★") == 10


@pytest.mark.parametrize(("model", "page"), [("user-knn", "walkthrough"), ("svd", "factors")])
def test_a_reason_links_to_its_cell(open_page, model, page):
    app = open_page("recommend", user="Bob", why=f"{model}:Item2")
    [link] = app.get("page_link")
    assert link.proto.page == page
    assert "user=Bob&item=Item2" in link.proto.query_string
    assert f"model={model}" in link.proto.query_string


def test_trying_starts_cold_and_turns_personal(open_page):
    assert "cold start" in words(open_page("recommend", data="film-club", tab="try"))
    app = open_page("recommend", data="film-club", tab="try", rate=["The Shining:5", "Jaws:5"])
    assert int(re.search(r"After 2 ratings, \*\*(\d+) of 35", words(app))[1]) > 17


def test_a_bad_rating_in_the_link_is_left_out(open_page):
    app = open_page("recommend", tab="try", rate=["Item1:9", "Item2:nan", "Nothing:3", "Item3:4"])
    assert len(app.warning) == 3
    assert "After 1 rating," in words(app)


def test_one_click_adds_the_person(open_page, saved):
    app = open_page("recommend", tab="try", rate=["Item1:5", "Item4:2"])
    app.text_input("newcomer").set_value("Alice")
    next(one for one in app.button if one.label == "Add to data").click().run()
    assert "taken" in app.toast[0].value
    app.text_input("newcomer").set_value("Zoe")
    next(one for one in app.button if one.label == "Add to data").click().run()
    grown = Store(Path(os.environ["CFVIZ_DATA_DIR"])).open(app.query_params["data"]).ratings
    assert (len(grown), grown.rating("Zoe", "Item1"), grown.rating("Zoe", "Item4")) == (17, 5, 2)
    assert "For **Zoe**" in words(app)


def test_names_stay_text(open_page, saved):
    data = saved(
        edits.rename(edits.rename(FRIENDS, "item", "Item3", MARKUP), "user", "Alice", MARKUP)
    )
    for page, view in ("recommend", {"why": f"svd:{MARKUP}"}), ("factors", {"tab": "map"}):
        app = open_page(page, data=data, item=MARKUP, **view)
        charts = "".join(one.proto.spec for one in app.get("plotly_chart"))
        shown = words(app) + lists_html(app) + json.dumps(json.loads(charts))
        assert "onerror" in shown
        assert not re.search(r"(?<!\\)<img", shown)
