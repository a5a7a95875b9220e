import errno
from pathlib import Path

import numpy as np
import pytest

from cfviz import Ratings, cache
from cfviz.bounded import Bounded
from cfviz.io import edits
from cfviz.models.nmf import NMF
from cfviz.storage import disk
from cfviz.ui.compare_page import request
from tests.evaluation.contestants import Spy
from tests.evaluation.helpers import until

FEW = {"data": "film-club", "model": ["svd", "als"], "folds": "2"}


@pytest.fixture(autouse=True)
def nothing_computed_yet(monkeypatch):
    monkeypatch.setattr(request, "_results", Bounded(10**8))


@pytest.fixture
def large(monkeypatch):
    """Any data counts as too large to compare unasked."""
    monkeypatch.setattr(request, "_QUICK_RATINGS", 0)


def finish(app):
    until(lambda: not app.get("progress") or not app.run())
    assert not app.exception and not app.error
    return app


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def words(app):
    kinds = (app.markdown, app.info, app.warning, app.caption)
    return " ".join(one.value for kind in kinds for one in kind).replace("\\", "")


def board(app):
    return "".join(one.proto.body for one in app.get("html") if "<table>" in one.proto.body)


def run_id(app):
    return "".join(app.query_params.get("run", ""))


def change_data(app, change):
    space = app.session_state["visit"].workspace
    space.edit(lambda ratings: (change(ratings), "Edit"))
    return finish(app.run())


def test_small_data_opens_on_a_verdict(open_page, compared):
    app = finish(open_page("compare", data="film-club"))
    assert f"{compared.ranked('ndcg')[0].label} leads" in words(app)
    assert f"{compared['svd'].mean('rmse'):.4f}" in board(app) and not run_id(app)
    tiny = words(finish(open_page("compare")))
    assert "The data cannot tell" in tiny and "cannot be used. The data has no times" in tiny


VIEWS = [
    {"view": "cost"},
    {"tab": "noise"},
    {"tab": "folds"},
    {"tab": "tradeoffs"},
    {"tab": "tuning"},
    *({"tab": "where", "by": by} for by in ("user", "item", "overlap", "growth")),
]


@pytest.mark.parametrize("data", ["film-club", "clicks", "five-friends"])
def test_every_tab_shows_a_chart(open_page, data):
    for view in VIEWS:
        app = finish(open_page("compare", **FEW | view | {"data": data}))
        assert app.get("plotly_chart") or (data, view) == ("five-friends", {"tab": "noise"})
        assert not app.warning
    app = finish(open_page("compare", **FEW | {"data": data, "tab": "export"}))
    assert len(app.get("download_button")) == 4 and "--folds 2" in app.code[0].value


def test_a_saved_comparison_opens_from_its_link_without_running(open_page, large, odd_models):
    app = open_page("compare", data="film-club", model="spy", split="holdout")
    assert "Press **Run**" in words(app) and not Spy.seen
    finish(press(app, "Run"))
    other = open_page("compare", run=run_id(app))
    assert board(other) == board(app) != "" and len(Spy.seen) == 1 and not other.warning
    assert "".join(other.query_params["split"]) == "holdout"


def test_a_comparisons_id_does_not_open_someone_elses_data(open_page):
    app = change_data(finish(open_page("compare", **FEW)), lambda r: edits.sample_users(r, 50, 0))
    other = finish(open_page("compare", run=run_id(finish(press(app, "Run")))))
    assert "".join(other.query_params["data"]) == "five-friends" and board(other) == board(app)


def test_adding_a_model_runs_only_that_model_even_after_a_restart(open_page, large, monkeypatch):
    fits, fit = [], NMF._fit
    monkeypatch.setattr(NMF, "_fit", lambda *given: fits.append(fit(*given)))
    app = finish(open_page("compare", data="film-club", model="nmf", run="1"))
    request._results.clear()
    app.get("button_group")[0].set_value(["nmf", "svd"]).run()
    assert "have changed since" in words(app) and "SVD" not in board(app)
    assert "SVD" in board(finish(press(app, "Run"))) and len(fits) == 5
    assert "Nothing has changed" in press(app, "Run").toast[0].value


def test_ones_own_model_runs_again_after_a_restart(open_page, large, odd_models):
    app = finish(open_page("compare", data="film-club", model="spy", split="holdout", run="1"))
    request._results.clear()
    finish(press(app, "Run"))
    assert len(Spy.seen) == 2


def test_results_from_before_an_edit_are_stale_until_run_again(open_page):
    app = finish(open_page("compare", **FEW, run="1"))
    before = board(app)
    change_data(app, lambda ratings: edits.sample_users(ratings, 100, 0))
    assert "These results are stale" in words(app) and board(app) == before
    finish(press(app, "Run"))
    assert "stale" not in words(app) and board(app) != before
    app.sidebar.selectbox[0].set_value("One gap").run()
    assert "stale" not in words(finish(app)) and "cannot tell" in words(app)


def test_a_run_shows_what_has_finished_queues_others_and_can_be_cancelled(
    open_page, large, odd_models
):
    first = open_page("compare", data="film-club", model=["svd", "endless"], run="1")
    until(lambda: "SVD" in board(first.run()))
    second = open_page("compare", data="one-gap", model="nmf", run="1")
    assert "behind 1 other run" in second.get("progress")[0].proto.text and not board(second)
    press(first, "Cancel")
    assert "cancelled" in words(first) and "SVD" in board(first)
    assert "NMF" in board(finish(second))


def test_a_failing_model_is_reported_beside_the_rest(open_page, odd_models):
    app = finish(open_page("compare", data="film-club", model=["broken", "als"]))
    assert "KeyError" in board(app) and "&lt;b&gt;" in board(app) and "ALS leads" in words(app)


def test_a_model_that_cannot_fit_says_so_first_and_offers_the_filter(open_page):
    app = finish(open_page("compare", model="surprise-knn"))
    change_data(app, lambda _: Ratings.from_rows(range(9000), range(9000), np.full(9000, 3)))
    assert "Surprise KNN would need 1.9 GB" in words(app)
    assert "Filter the data" in [one.proto.label for one in app.get("page_link")]


def test_one_click_adds_surprises_versions_and_a_form_adds_any(open_page, large):
    app = open_page("compare", model=["svd:factors=7", "item-knn:k=3", "als"])
    press(app, "Check with Surprise")
    app.number_input(key="compare-draft-user-knn-k").set_value(2).run()
    assert press(app, "Add").query_params["model"][3:] == [
        "surprise-svd:factors=7",
        "surprise-knn:k=3,similarity=pearson-corated,axis=item",
        "user-knn:k=2",
    ]


def test_auto_tune_runs_again_and_shows_its_trials(open_page):
    app = finish(open_page("compare", data="film-club", model="bias", split="last", tab="tuning"))
    finish(press(app, "Auto-tune"))
    assert "validation score" in words(app) and "".join(app.query_params["tune"]) == "20"


def test_a_full_disk_keeps_the_results_and_says_so(open_page, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(disk, "write_atomically", full)
    app = finish(open_page("compare", **FEW, run="1"))
    assert "not saved" in words(app.run()) and "SVD" in board(app)


def test_a_damaged_or_mangled_link_opens_with_a_message(open_page):
    app = finish(open_page("compare", **FEW, run="1"))
    kept = app.session_state["visit"].workspace.store.records
    Path(kept.folder, "files", kept.open("comparison", run_id(app)).files["result.npz"]).unlink()
    cache._results.clear()
    assert "damaged" in words(open_page("compare", run=run_id(app)))
    mangled = finish(open_page("compare", run="x", model="nope", split="time", folds="0"))
    assert len(mangled.warning) == 4 and board(mangled)


def test_the_server_can_be_set_to_use_a_cluster(open_page, monkeypatch):
    monkeypatch.setenv("CFVIZ_SCHEDULER", "nonsense://127.0.0.1:1")
    assert "No Dask scheduler answers" in words(finish(open_page("compare", **FEW, run="1")))
