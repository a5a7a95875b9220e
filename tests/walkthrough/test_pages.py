import os
from pathlib import Path

import numpy as np
import pytest

from cfviz.io import edits
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage.store import Store
from tests.walkthrough.sheets import matrix, text

NAN = np.nan
VIEWS = [
    *(("similarity", {"tab": tab}) for tab in ("measures", "discount", "neighbors")),
    ("similarity", {"axis": "item", "detail": "scatter", "order": "clustered"}),
    ("similarity", {"detail": "measures"}),
    ("walkthrough", {"step": "all"}),
    *(("walkthrough", {"tab": tab}) for tab in ("what-if", "axes", "k", "matrix")),
]
DEGENERATE = {
    "one user": [[1, 4, NAN]],
    "no overlap": [[1, NAN, NAN], [NAN, 2, NAN], [NAN, NAN, NAN]],
    "flat and full": [[3, 3], [3, 3]],
}


def saved(ratings):
    return Store(Path(os.environ["CFVIZ_DATA_DIR"])).create(ratings, "Test", "owner").id


def sheets(app):
    bodies = (one.proto.body for one in app.get("html"))
    return " ".join(text(body) for body in bodies if body.startswith('<div class="sheet"'))


@pytest.mark.parametrize("data", ["clicks", *DEGENERATE])
def test_every_view_shows_a_result_on_awkward_data(open_page, data):
    data = saved(matrix(DEGENERATE[data])) if data in DEGENERATE else data
    for page, parameters in VIEWS:
        app = open_page(page, data=data, **parameters)
        assert not app.warning, parameters
        assert "β = 0" in sheets(app)


@pytest.mark.parametrize("page", ["similarity", "walkthrough"])
def test_a_blank_matrix_gets_a_message(open_page, page):
    app = open_page(page, data=saved(edits.blank(3, 3, Scale(1, 5))))
    assert "no ratings" in app.warning[0].value


def test_changing_a_setting_keeps_the_step(open_page):
    app = open_page("walkthrough", data="harsh-rater", step=6)
    assert "Pearson · k = 2 · β = 0 · mean-centered" in sheets(app)
    app.number_input(key="walkthrough-more-user-knn-beta").set_value(4).run()
    assert "to 3.368." in sheets(app)
    app.number_input(key="walkthrough-main-user-knn-k").set_value(1).run()
    assert "to 3.5." in sheets(app)
    app.selectbox(key="walkthrough-Measure").set_value("jaccard").run()
    assert "Jaccard · k = 1 · β = 4" in sheets(app)
    assert "pushes up or down" in sheets(app)


def test_a_linked_spec_has_the_commands_defaults(open_page):
    app = open_page("walkthrough", data="harsh-rater", model="item-knn:k=3")
    assert "Item-based · Pearson · k = 3 · β = 50" in sheets(app)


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
    app = open_page("similarity", data="harsh-rater", a="User3", b="User2", beta=4)
    assert "a similarity of 0.938, discounted to 0.704" in sheets(app)
