"""The Data page's questions about a file, and the guesses that can be changed afterward."""

import pytest

from tests.data.test_page import UPLOADS, current, guess, press, text, upload


@pytest.fixture
def uploaded(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(tmp_path))
    return lambda name: upload(open_page("data"), (UPLOADS / name).read_bytes())


def test_words_are_put_in_order_beside_a_preview(uploaded):
    app = uploaded("word-verdict.csv")
    assert app.dataframe[0].value.iloc[1].tolist() == ["Ada", "rotten", "Moss Keep"]
    press(app, "Use this order")
    assert current(app).rating("Ada", "Moss Keep") == 1
    press(app, "Use it in reverse")
    assert current(app).rating("Ada", "Moss Keep") == 2


def test_event_types_are_weighed_once(uploaded):
    app = uploaded("event-code.csv")
    commonest = app.number_input[0]
    assert commonest.label.startswith("1 (") and commonest.value == 1
    commonest.set_value(0.5)
    guess(app, "Predict").select("2")
    press(app, "Use these weights")
    log = current(app).log
    assert (log.weights[log.type_names.index("1")], log.target) == (0.5, "2")
    guess(app, "Time column").select("(none)").run()
    assert (current(app).times, current(app).log.weights) == (None, log.weights)


def test_a_scale_is_reversed_and_a_row_left_out(uploaded):
    app = uploaded("norm-margin.csv")
    guess(app, "Best rating").select("The lowest (reverse)").run()
    rows = next(box for box in app.multiselect if box.label == "Rows to leave out")
    assert rows.value[0].startswith("14: L2")
    rows.select(rows.options[1]).run()
    assert current(app).rating("Ada", "Moss Keep") == 5
    assert {"Bo", "L2"}.isdisjoint(current(app).user_labels)


def test_the_encoding_is_a_guess(open_page, uploaded):
    app = upload(open_page("data"), "user,item,rating\nPaweł,Up,5\nBo,Up,4".encode("cp1250"))
    guess(app, "Encoding").select("Central European (1250)").run()
    assert current(app).user_labels[0] == "Paweł"


def test_titles_in_the_main_box_are_offered_as_titles(open_page, uploaded):
    app = upload(open_page("data"), b"user,item,rating\nAna,1,5\nAna,2,3\nBo,1,4")
    app.file_uploader(key="file").set_value(
        ("movies.csv", b"movieId,title\n1,Up\n2,Heat\n3,Big", "text/csv")
    ).run()
    assert "titles of 2 of the 2 items" in text(app) and current(app).titles is None
    press(app, "Add them as titles")
    assert current(app).titles == ("Up", "Heat")


def test_a_question_can_be_cancelled(uploaded):
    app = uploaded("session-items.csv")
    assert "does not look like ratings" in text(app)
    press(app, "Cancel")
    assert "does not look like ratings" not in text(app) and current(app).n_users == 5
