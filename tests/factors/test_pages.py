import json
import os
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.models import MODELS, fit
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage.store import Store
from tests import outbox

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
    shown = (json.loads(one.proto.json) for one in app.get("bidi_component"))
    return "".join(one for one in shown if isinstance(one, str))


def button(app, label):
    return next(one for one in app.button if one.label == label)


def widget(app, kind, label):
    return next(one for one in app.get(kind) if one.label == label)


@pytest.mark.parametrize("case", ODD)
def test_every_view_copes_with_an_odd_matrix(open_page, saved, case):
    data, ratings = saved(ODD[case]), ODD[case]
    last = {"user": ratings.user_labels[-1], "item": ratings.item_labels[-1]}
    tabs = "matrices", "learning", "update", "map", "ends"
    models = [name for name, model in MODELS.items() if model.has_factors]
    # Each matrix meets each model on one tab; all the matrices together cover every pairing.
    turn = list(ODD).index(case) % len(models)
    pairs = zip(tabs, models[turn:] + models[:turn], strict=False)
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
    *parts, total = map(float, re.findall("<b>(.*?)</b>", terms.replace("−", "-")))
    assert "Implicit feedback" in terms
    assert sum(parts) == pytest.approx(total, abs=0.03)
    assert ("<i>=</i>" in terms) == (round(sum(parts), 2) == total)


def test_a_linked_cell_shows_the_models_prediction(open_page):
    expected = fit("nmf", FRIENDS).predict("Eve", "Item5").prediction
    app = open_page("factors", model="nmf", user="Eve", item="Item5")
    assert f"predicts **{expected:.2f}** for **Eve** and **Item5**" in words(app)


def test_what_factors_changes_is_in_the_link_and_the_label(open_page):
    app = open_page("factors")
    spec = app.query_params["model"]
    assert spec.startswith("svd:factors=2,epochs=200")
    assert app.get("popover")[0].proto.popover.label.startswith("2 factors, 200 epochs")
    assert f"**{fit(spec, FRIENDS).predict('Alice', 'Item3').prediction:.2f}**" in words(app)
    assert open_page("factors", data="film-club").query_params["model"] == "svd"


def test_the_overfitting_button_reaches_the_link_and_can_be_undone(open_page):
    app = open_page("factors", data="film-club", tab="learning")
    assert "It overfits" not in words(app)
    button(app, "Make it overfit").click().run()
    assert "It overfits" in words(app)
    assert "regularization=0" in app.query_params["model"]
    button(app, "Rein it in").click().run()
    assert app.query_params["model"] == "svd"


def test_typed_settings_outlive_a_switch_of_model(open_page):
    app = open_page("factors", data="film-club", model="svd:learning_rate=0.03")
    widget(app, "number_input", "Factors").set_value(5).run()
    for name, spec in ("als", "als:factors=5"), ("svd", "svd:factors=5,learning_rate=0.03"):
        widget(app, "selectbox", "Model").set_value(name).run()
        assert app.query_params == {"data": "film-club", "model": spec}


def test_a_fit_that_diverges_leaves_the_other_lists(open_page):
    app = open_page("recommend", model=["svd:learning_rate=50", "als"])
    assert "diverged" in lists_html(app)
    assert 'data-action="als:' in lists_html(app)
    assert "The model failed" in words(open_page("recommend", model="svd:learning_rate=50"))


def test_a_rated_item_is_not_explained_as_if_it_were_listed(open_page):
    said = words(open_page("recommend", user="Bob", why="svd:Item1"))
    assert "**Bob** has already rated **Item1**" in said
    assert "predicted rating of" not in said


def test_a_reason_is_worded_for_the_newcomer(open_page):
    view = {"data": "film-club", "tab": "try", "rate": "Psycho:5"}
    said = words(open_page("recommend", **view, why="ease:The Shining"))
    assert re.search(r"For you, EASE .* from \*\*Psycho.*\*\*, in your history", said)
    said = words(open_page("recommend", **view, why="popular:Jaws"))
    assert re.search(r"\*\*Jaws.*\*\* has \*\*\d+ users\*\*, of 300", said)


def test_a_newcomers_ratings_outlive_a_change_of_data_set(open_page):
    app = open_page("recommend", data="film-club", tab="try", rate="Psycho:5")
    scale = outbox.shown(app, "rating-card")["scale"]
    outbox.send(app, "rating-card", {"scale": scale, "name": "Jaws (1975)", "value": 1})
    data_sets = widget(app, "selectbox", "Data set")
    club = data_sets.value
    for other in (name for name in data_sets.options if "friends" in name or "harsh" in name):
        widget(app, "selectbox", "Data set").select(other).run()
        assert "rate" not in app.query_params
    widget(app, "selectbox", "Data set").select(club).run()
    assert app.query_params["rate"] == ["Psycho:5", "Jaws:1"]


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
    personal, places = re.search(r"After 2 ratings, \*\*(\d+) of (\d+)", words(app)).groups()
    assert int(personal) > int(places) / 2
    assert 'data-action="ease:' in lists_html(app)


def test_a_bad_rating_in_the_link_is_left_out(open_page):
    app = open_page("recommend", tab="try", rate=["Item1:9", "Item2:nan", "Nothing:3", "Item3:4"])
    assert len(app.warning) == 3
    assert "After 1 rating," in words(app)


def test_one_click_adds_the_person(open_page, saved):
    app = open_page("recommend", tab="try", rate=["Item1:5", "Item4:2"])
    app.text_input("newcomer").set_value("Alice")
    button(app, "Add to data").click().run()
    assert "taken" in app.toast[0].value
    app.text_input("newcomer").set_value("Zoe")
    button(app, "Add to data").click().run()
    grown = Store(Path(os.environ["CFVIZ_DATA_DIR"])).open(app.query_params["data"]).ratings
    assert (len(grown), grown.rating("Zoe", "Item1"), grown.rating("Zoe", "Item4")) == (17, 5, 2)
    assert "For **Zoe**" in words(app)


def test_names_stay_text(open_page, saved):
    data = saved(
        edits.rename(edits.rename(FRIENDS, "item", "Item3", MARKUP), "user", "Alice", MARKUP)
    )
    views = [("factors", {"tab": tab}) for tab in ("matrices", "map", "classical")]
    views += [("factors", {"tab": "update", "model": "nmf", "user": "Eve"})]
    for page, view in [*views, ("recommend", {"why": f"svd:{MARKUP}"})]:
        app = open_page(page, data=data, item=MARKUP, **view)
        charts = [json.loads(one.proto.spec) for one in app.get("plotly_chart")]
        plain = "".join(one.proto.body for one in app.get("html"))
        shown = words(app) + lists_html(app) + plain + json.dumps(charts)
        assert "onerror" in shown
        assert not re.search(r"(?<!\\)<img", shown)


def test_the_interval_goes_wherever_the_prediction_does(open_page):
    model, view = fit("bayes", FRIENDS), {"model": "bayes", "user": "Bob"}
    between = "{:.1f} to {:.1f}".format(*model.predict("Bob", "Item2").interval)
    assert between in words(open_page("factors", **view, item="Item2"))
    app = open_page("recommend", **view, why="bayes:Item2")
    assert between in lists_html(app)
    assert between in words(app)
    low, high = model.recommend_new({"Item1": 4}, 1)[["low", "high"]].iloc[0]
    app = open_page("recommend", model="bayes", tab="try", rate="Item1:4")
    assert f"{low:.1f} to {high:.1f}" in lists_html(app)


def test_no_list_follows_a_newcomers_dislikes(open_page):
    club, horror = load_example("film-club"), ["Psycho", "The Shining", "Alien", "It", "The Ring"]
    genres = dict(zip(club.names("item"), club.genres, strict=True))

    def horror_films(rating):
        rated = [f"{title}:{rating}" for title in horror]
        html = lists_html(open_page("recommend", data="film-club", tab="try", rate=rated))
        cards = [re.findall('data-twin="(.*?)"', card) for card in html.split("<section")[1:-1]]
        return [sum("Horror" in genres[unescape(name)] for name in card) for card in cards]

    hated, loved = horror_films(1), horror_films(5)
    assert len(hated) >= 9
    assert max(hated) <= 1 and min(loved) >= 3


def test_a_log_opens_on_the_blend_and_marks_what_the_user_had(open_page):
    shop = load_example("shop")
    item = shop.item_labels[shop.items[shop.users == 0][0]]
    app = open_page("recommend", data="shop", why=f"blend:{item}")
    rows = re.findall(r'data-action="blend:(\d+)">(.*?)</button>', lists_html(app))
    had = [shop.rating(shop.user_labels[0], shop.item_labels[int(i)]) is not None for i, _ in rows]
    assert ["had before" in row for _, row in rows] == had
    assert any(had) and not all(had)
    assert "<b>Had before</b>" in "".join(one.proto.body for one in app.get("html"))
    app = open_page("recommend", data="shop", model="trending", why=f"trending:{item}")
    assert "popular lately" in words(app)
