import os
from pathlib import Path

import numpy as np
import pytest

from cfviz.io import edits
from cfviz.io.simulate import long_tailed
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.similarity import parts
from cfviz.storage.store import Store
from cfviz.views.similarity import SimilarityView
from tests.outbox import send, shown
from tests.support import html_on
from tests.walkthrough.sheets import matrix, text, tree

NAN = np.nan
VIEWS = [
    *(("similarity", {"tab": tab}) for tab in ("measures", "discount", "neighbors")),
    ("similarity", {"axis": "item", "detail": "scatter", "order": "clustered"}),
    ("similarity", {"detail": "measures"}),
    ("walkthrough", {"step": "all"}),
    *(("walkthrough", {"tab": tab}) for tab in ("what-if", "axes", "k", "matrix")),
    ("walkthrough", {"tab": "says", "says": "3"}),
]
DEGENERATE = {
    "one user": [[1, 4, NAN]],
    "no overlap": [[1, NAN, NAN], [NAN, 2, NAN], [NAN, NAN, NAN]],
    "flat and full": [[3, 3], [3, 3]],
}


def saved(ratings):
    return Store(Path(os.environ["CFVIZ_DATA_DIR"])).create(ratings, "Test", "owner").id


def sheets(app):
    return " ".join(text(body) for body in html_on(app) if body.startswith('<div class="sheet"'))


@pytest.mark.parametrize("data", ["clicks", *DEGENERATE])
def test_every_view_shows_a_result_on_awkward_data(open_page, data):
    data = saved(matrix(DEGENERATE[data])) if data in DEGENERATE else data
    for page, parameters in VIEWS:
        app = open_page(page, data=data, **parameters)
        assert not app.warning, parameters
        assert "β = " in sheets(app)


@pytest.mark.parametrize("page", ["similarity", "walkthrough"])
def test_a_blank_matrix_gets_a_message(open_page, page):
    app = open_page(page, data=saved(edits.blank(3, 3, Scale(1, 5))))
    assert "no ratings" in app.warning[0].value


def test_changing_a_setting_keeps_the_step(open_page):
    app = open_page("walkthrough", data="harsh-rater", step=6)
    assert "Pearson · k = 2 · β = 0 · mean-centered" in sheets(app)
    app.session_state["more"] = True
    app.run().number_input(key="walkthrough-more-user-knn-beta").set_value(4).run()
    assert "to 3.368." in sheets(app)
    app.number_input(key="walkthrough-k").set_value(1).run()
    assert "to 3.5." in sheets(app)
    app.selectbox(key="walkthrough-similarity").set_value("jaccard").run()
    assert "Jaccard · k = 1 · β = 4" in sheets(app)
    assert shown(app, "listener-walkthrough")["step"] == "weights"


def test_a_linked_spec_has_the_commands_defaults(open_page):
    app = open_page("walkthrough", data="harsh-rater", model="item-knn:k=3")
    assert "Item-based · Pearson · k = 3 · β = 0" in sheets(app)


def test_what_ifs_come_from_the_link(open_page):
    link = {"data": "harsh-rater", "user": "User3", "item": "Item1"}
    assert "3.50 (was 3.35)" in sheets(open_page("walkthrough", **link, off="User2"))
    cleared = open_page("walkthrough", **link, set='["User1", "Item1", null]')
    assert "User1 on Item1 is blank" in sheets(cleared)
    assert "3.20 (was 3.35)" in sheets(cleared)


@pytest.mark.parametrize(
    "bad", ['["User1", "Item1", 99]', '["Nobody", "Item1", 2]', '["User1", "Item1", NaN]', "{"]
)
def test_a_mangled_what_if_is_left_out_with_a_message(open_page, bad):
    app = open_page("walkthrough", data="harsh-rater", set=bad)
    assert "left out" in app.warning[0].value
    assert "(was" not in sheets(app)


def test_a_new_question_hides_its_rating_again(open_page):
    app = open_page("walkthrough", data="harsh-rater", user="User3", item="Item2", step=7, reveal=1)
    assert "The hidden rating is 3" in sheets(app)
    app.selectbox(key="walkthrough-item").set_value("Item4").run()
    assert "The hidden rating" not in sheets(app)


def test_fifty_thousand_users_are_shown_in_a_named_part(open_page):
    rng = np.random.default_rng(0)
    users = np.append(np.arange(50_000), np.arange(500))
    items = np.append(rng.integers(0, 3_000, 50_000), rng.integers(3_000, 3_500, 500))
    data = saved(Ratings.from_rows(users, items, rng.integers(1, 6, len(users))))
    said = {
        "the 20 most active of 50,000 users, and the open pair": {"a": "49999"},
        "nearest of 50,000 users": {"part": "around", "measure": "jaccard"},
        "2 hand-picked of 50,000 users": {"part": "picked", "picked": ["7", "40000"]},
    }
    for words, parameters in said.items():
        assert words in sheets(open_page("similarity", data=data, **parameters))
    assert "7 of 50,000 users" in sheets(open_page("walkthrough", data=data, step="all"))


def test_the_open_pair_shows_its_discount(open_page):
    app = open_page("similarity", data="harsh-rater", a="User3", b="User2", tab="neighbors", beta=4)
    assert "a similarity of 0.938, discounted to 0.704" in sheets(app)


def act(app, action, value="", page="walkthrough"):
    box = f"listener-{page}"
    return send(app, box, {"about": shown(app, box)["about"], "act": action, "value": value})


def test_beta_stays_in_the_tabs_that_have_a_control_for_it(open_page):
    app = open_page("similarity", data="harsh-rater", a="User3", b="User2", tab="discount", beta=4)
    assert "0.938 becomes 0.704" in sheets(app)
    for tab in ("matrix", "measures"):
        said = sheets(
            open_page("similarity", data="harsh-rater", a="User3", b="User2", tab=tab, beta=4)
        )
        assert "0.938" in said and "0.704" not in said and "β = 4" not in said


def test_on_large_data_the_nearest_rest_on_more_than_a_few_raters():
    view = SimilarityView(
        long_tailed(300, 600, 9000), given={"axis": ("item",), "tab": ("neighbors",)}
    )
    sound, plain = (parts.ranked(view.similarity(beta=beta), view.a).head(3) for beta in (None, 0))
    assert sound["overlap"].min() > 3 >= plain["overlap"].max()


def test_one_choice_follows_a_book_and_a_change_leaves_it(open_page):
    app = open_page("walkthrough", data="harsh-rater", step=7)
    app.selectbox(key="walkthrough-book").set_value("jannach-items").run()
    assert "→ 3.00" in sheets(app) and "Jannach: Adjusted cosine" in sheets(app)
    assert shown(app, "listener-walkthrough")["step"] == "result"
    assert "Jannach" not in sheets(act(app, "predictor average"))
    assert "book" not in app.query_params


@pytest.mark.parametrize(("book", "answer"), [("slope-one", "1.93"), ("baseline", "2.29")])
def test_a_method_without_neighbors_has_its_own_steps_and_tabs(open_page, book, answer):
    for tab in ("what-if", "matrix", "steps"):
        app = open_page("walkthrough", data="harsh-rater", book=book, tab=tab)
        assert f"→ {answer}" in sheets(app)
    assert "4 Result" in sheets(app)
    assert not app.number_input and "Effect of k" not in [tab.label for tab in app.tabs]


def test_a_numbered_step_keeps_its_meaning_when_the_discount_is_left_out(open_page):
    for number, name in ((4, "selection"), (5, "selection"), (7, "result")):
        app = open_page("walkthrough", data="harsh-rater", step=number)
        assert shown(app, "listener-walkthrough")["step"] == name
    assert "Discount" not in sheets(app)
    assert "4 Discount" in sheets(open_page("walkthrough", model="user-knn:beta=3"))


def test_the_headline_has_both_numbers_of_a_clipped_result(open_page):
    app = open_page("walkthrough", data="harsh-rater", user="User3", item="Item6")
    assert "→ 1.00 (clipped from 0.858)" in sheets(app)


def test_a_click_from_another_data_set_is_ignored(open_page):
    app = open_page("walkthrough", data="harsh-rater")
    send(app, "listener-walkthrough", {"about": "other ratings", "act": "cell 40 0"})
    assert not app.exception and "User3 · Item1" in sheets(app)
    assert "User2 · Item3" in sheets(act(app, "cell 1 2"))


def test_a_match_for_the_books_answer_opens_at_the_step_where_it_parts(open_page):
    app = open_page(
        "walkthrough",
        data="twelve-users",
        user="5",
        item="m1",
        tab="says",
        says="2,59",
        model="item-knn:k=2,predictor=weighted",
    )
    (body,) = (body for body in html_on(app) if 'data-act="follow' in body)
    act(app, tree(body).find(".//button").get("data-act"))
    assert "Stanford: Subtract each item’s mean" in sheets(app) and "→ 2.59" in sheets(app)
    assert shown(app, "listener-walkthrough")["step"] == "similarity"
    assert "not a number" in open_page("walkthrough", tab="says", says="two").warning[0].value


def test_the_item_box_tells_a_film_from_those_that_begin_alike(open_page):
    films = [f"Star Wars: Episode {number}" for number in ("IV", "V", "VI")]
    ratings = Ratings.from_rows("aabbbc", [*films[:2], *films, films[2]], [5, 3, 4, 2, 1, 3])
    app = open_page("walkthrough", data=saved(ratings), user="a", item=films[2])
    assert shown(app, "picker-walkthrough-item")["shown"] == "Star Wars…VI"
