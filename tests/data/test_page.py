import gzip
import hashlib
import re
import zipfile
from dataclasses import replace

import pytest

from cfviz.io import edits
from cfviz.io.movielens import MOVIELENS
from cfviz.paths import APP_ROOT
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage.store import Store
from cfviz.ui.data_page import sources
from cfviz.ui.text import md
from tests import outbox

UPLOADS = APP_ROOT / "tests" / "uploads"
LONG = b"user,film,rating\nAna,Up,5\nAna,Heat,3\nBo,Up,4\nCy,Up,2\nCy,Up,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(tmp_path))
    return tmp_path


def current(app):
    assert not app.exception, app.exception[0].stack_trace
    return app.session_state["visit"].workspace.version.ratings


def text(app):
    shown = (*app.markdown, *app.caption, *app.warning, *app.error, *app.info, *app.toast)
    return "\n".join(element.value for element in shown).replace("\\", "")


def upload(app, content, name="mine.csv"):
    app.file_uploader(key="file").upload(name, content).run()
    return app


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def open_tab(app, tab):
    app.session_state["link"].place.views["data"] = {"tab": (tab,)}
    return app.run()


def guess(app, label):
    return next(box for box in app.selectbox if box.label == label)


def implicit_switch(app):
    return next(toggle for toggle in app.toggle if toggle.label == "Treat as implicit")


def test_an_upload_shows_what_was_understood_and_where_to_go(open_page, folder):
    app = upload(open_page("data"), LONG, "*mine*.csv")
    assert "3 users × 2 items, ratings 1 to 5" in text(app)
    assert md("*mine*.csv") in app.markdown[0].value
    assert "Ana · Bo · Cy" in text(app) and 'items from "film"' in text(app)
    assert "line" in text(app), "the repeat is reported"
    assert "Compare models" in [link.value for link in app.page_link]
    assert Store(folder).open(app.query_params["data"]).ratings == current(app)


def test_guesses_change_in_place_within_one_data_set(open_page):
    app = upload(open_page("data"), LONG)
    guess(app, "Repeats").select("Take the mean").run()
    assert current(app).rating("Cy", "Up") == 1.5
    guess(app, "Scale").select("0 to 10").run()
    guess(app, "User column").select("film").run()
    assert (current(app).rating("Up", "Cy"), current(app).scale) == (1.5, Scale(0, 10))
    assert [name for name in app.sidebar.selectbox[0].options if "mine" in name] == ["mine.csv"]

    guess(app, "Scale").select("0 to 1").run()
    assert "0 to 1" in text(app).replace("0 to 10", "") and current(app).scale == Scale(0, 10)
    guess(app, "Scale").set_value(None).run()
    assert current(app).scale == Scale(1, 5)


def test_a_question_comes_before_any_data(open_page):
    app = upload(open_page("data"), (UPLOADS / "minus-one.csv").read_bytes())
    assert app.query_params["data"] == "five-friends" and "unrated" in text(app)
    next(button for button in app.button if button.label.startswith("Yes")).click().run()
    assert app.query_params["data"] != "five-friends" and current(app).values.min() >= 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (gzip.compress(b"a,b,1\n" * 1_000_000) * 100, "too large")],
    ids=["empty", "unpacks to 600 MB"],
)
def test_a_refused_upload_leaves_the_data_as_it_was(open_page, content, message):
    app = upload(open_page("data", data="one-gap"), content)
    assert message in app.error[0].value and app.query_params["data"] == "one-gap"


def test_paste_blank_and_simulate(open_page):
    app = open_page("data")
    press(app, "Paste")
    app.text_area[0].set_value("\tUp\tHeat\nAna\t5\t\nBo\t4\t2")
    press(app, "Read")
    assert current(app).rating("Bo", "Heat") == 2
    press(app, "Blank")
    press(app, "Create")
    assert current(app) == edits.blank(5, 5, Scale(1, 5))
    app.menu_button(key="more").click("Simulate").run()
    app.slider[0].set_value(50)
    app.form_submit_button[-1].click().run()
    assert (current(app).n_users, len(current(app))) == (50, 1_200)


def test_a_movielens_zip_that_was_put_in_place_opens_with_titles(open_page, folder, monkeypatch):
    path = folder / "downloads" / "ml.zip"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("ml/ratings.csv", "userId,movieId,rating\n1,7,4.5\n2,7,3\n2,8,1\n")
        archive.writestr("ml/movies.csv", "movieId,title,genres\n7,Up,Family\n8,Heat,Crime\n")
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    local = replace(MOVIELENS[0], url=path.as_uri(), checksum=checksum)
    monkeypatch.setattr(sources, "MOVIELENS", [local])
    app = open_page("data")
    app.menu_button(key="more").click("MovieLens").run()
    assert "commercial use" in text(app)
    press(app, local.name)
    assert current(app).titles == ("Up", "Heat")


def test_the_toolbar_makes_steps_that_undo(open_page):
    app = open_page("data")
    app.text_input(key="item-new").set_value("Up")
    app.button(key="item-new-go").click().run()
    app.selectbox(key="user-old").select("Alice")
    app.text_input(key="user-name").set_value("Bob")
    app.button(key="user-old-go").click().run()
    assert "is taken" in text(app) and app.title
    app.multiselect(key="user-gone").select("Eve")
    app.button(key="user-gone-go").click().run()
    assert (current(app).n_users, current(app).n_items) == (4, 6)
    press(app, "Filter")
    assert current(app).item_labels.tolist() == ["Item1", "Item2", "Item4", "Item5"]
    implicit_switch(app).set_value(True).run()
    assert current(app).implicit
    implicit_switch(app).set_value(False).run()
    press(app, "Undo")
    assert not current(app).implicit and current(app).n_items == 6
    app.file_uploader[1].upload("titles.csv", b"item,title\nItem1,Heat\nItem2,Jaws\n").run()
    assert current(app).name("item", "Item1") == "Heat"


def type_in(app, *cells, **more):
    entry = outbox.shown(app, "grid")["about"] | {"cells": cells} | more
    return outbox.shown(outbox.send(app, "grid", entry), "grid")


def test_rows_hold_still_while_typing_changes_who_is_most_active(open_page):
    app = open_page("data", data="film-club")
    before = outbox.shown(app, "grid")
    after = type_in(app, *([user, before["items"][0], ""] for user in before["users"]))
    assert (after["users"], after["items"]) == (before["users"], before["items"])
    assert after["cells"] == [["", *row[1:]] for row in before["cells"]] != before["cells"]


def test_what_was_not_saved_is_said_until_it_is_discarded_and_also_on_leaving(open_page):
    app = open_page("data")
    assert type_in(app, ["Bob", "Item2", "*4"])["held"] == [["Bob", "Item2", "*4"]]
    assert 'Bob × Item2: "*4" is not a number.' in text(app) and not app.toast
    type_in(app, ["Bob", "Item3", "6"], leaving=True)
    assert "6 is off the scale" in app.toast[0].value
    press(app, "Discard")
    assert not app.warning and app.query_params["data"] == "five-friends"


def test_a_stale_or_damaged_link_opens_the_default_with_a_message(open_page, folder):
    saved = Store(folder).create(Ratings.from_rows("a", "x", [3]), "Mine", "ana")
    (folder / "files" / saved.record.files["rows.parquet"]).write_bytes(b"PAR1")
    for name, message in ((saved.id, "damaged"), (saved.id[:20], "link is incomplete")):
        app = open_page("data", data=name)
        assert message in text(app) and app.query_params["data"] == "five-friends"


def test_with_the_quota_full_work_goes_on_and_the_page_says_so(open_page, monkeypatch):
    monkeypatch.setenv("CFVIZ_QUOTA_MB", "0")
    app = upload(open_page("data"), LONG)
    assert "not saved" in app.warning[0].value and current(app).n_users == 3


def test_only_the_owner_is_offered_deletion(open_page, folder):
    app = upload(open_page("data"), LONG)
    saved = app.query_params["data"]
    other = open_page("data", data=saved, tab="history")
    assert current(other) == current(app) and str(folder) in text(other)
    assert "Delete" not in [button.label for button in other.button]

    open_tab(app, "history")
    press(app, "Rename")
    app.text_input[0].set_value("*Monday*")
    press(app, "Save the name")
    assert "*Monday*" in app.sidebar.selectbox[0].options
    press(app, "Delete")
    assert re.search(
        r'"\*Monday\*", with 1 version: ..\d+ kB.., last saved ..\w+ \d+, 2', text(app)
    )
    assert list(folder.rglob("*.parquet"))
    press(app, "Delete for good")
    assert app.query_params["data"] == "five-friends"
    assert not list(folder.rglob("*.parquet"))


def test_an_earlier_version_says_so_until_the_current_is_opened(open_page):
    app = upload(open_page("data"), LONG)
    guess(app, "Repeats").select("Take the mean").run()
    open_tab(app, "history")
    press(app, "View 1")
    assert current(app).rating("Cy", "Up") == 1 and "not the current version" in text(app)
    press(app, "Open the current")
    assert current(app).rating("Cy", "Up") == 1.5 and "not the current" not in text(app)


def test_the_page_says_when_its_link_shares_private_data(open_page):
    app = open_page("data")
    assert "link shares" not in text(app)
    saved = upload(app, LONG).query_params["data"]
    assert "link shares this data" in text(app)
    start = open_page("start", data=saved)
    assert "data" not in start.query_params and "link shares" not in text(start)


@pytest.mark.parametrize("tab", ["matrix", "overview", "source", "save", "history"])
@pytest.mark.parametrize(
    "ratings",
    [
        edits.blank(1, 1, Scale(1, 5)),
        Ratings.from_rows(["user", "_index"], ["_index", "user"], [0.5, 1e9], kind="implicit"),
    ],
    ids=["blank", "odd"],
)
def test_every_tab_opens_on_degenerate_data(open_page, folder, ratings, tab):
    app = open_page("data", data=Store(folder).create(ratings, "Odd", "ana").id, tab=tab)
    assert current(app) == ratings and not app.warning
