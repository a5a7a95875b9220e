import errno
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cfviz import Ratings
from cfviz.bounded import Bounded
from cfviz.evaluation import request
from cfviz.execution import job_queue
from cfviz.io import edits
from cfviz.models.baselines import Bias
from cfviz.models.first_release import upgraded
from cfviz.storage import disk
from cfviz.ui.compare_page import saving
from cfviz.views.frame import Frame
from tests.evaluation.contestants import Spy, Stuck
from tests.evaluation.helpers import until
from tests.evaluation.pages import board, finish, labels, press, words

FEW = {"data": "film-club", "model": ["svd", "als"], "folds": "2"}


@pytest.fixture(autouse=True)
def nothing_computed_yet(monkeypatch):
    monkeypatch.setattr(request, "_results", Bounded(10**8))


@pytest.fixture
def large(monkeypatch):
    """Any data counts as too large to compare unasked."""
    monkeypatch.setattr(job_queue, "QUICK_SECONDS", 0)


def opened(app, popover):
    app.session_state[f"compare-{popover}"] = True
    return app.run()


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
    tiny = words(opened(finish(open_page("compare")), "how"))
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
def test_every_tab_shows_a_chart_and_only_what_applies(open_page, data):
    for view in VIEWS:
        app = finish(open_page("compare", **FEW | view | {"data": data, "model": "als"}))
        assert app.get("plotly_chart") and not app.warning
        said = words(app) + board(app) + "".join(c.proto.spec for c in app.get("plotly_chart"))
        assert ("rating" in said.lower()) == (data != "clicks")
        if data == "five-friends":
            assert not re.search(r'leads\b|does best|is best at|class="best"', said)
    app = finish(open_page("compare", **FEW | {"data": data, "tab": "export"}))
    assert len(app.get("download_button")) == 4 and "--folds 2" in app.code[0].value


def test_every_tab_takes_a_minimal_outside_model(open_page, odd_models):
    for view in [*VIEWS, {"tab": "export"}]:
        app = finish(open_page("compare", **FEW | view | {"model": "minimal"}))
        drawn = [chart.proto.spec for chart in app.get("plotly_chart")]
        assert not app.warning and (drawn or "--model minimal" in app.code[0].value)
    for tab in ("shilling", "cold-start", "long-tail"):
        app = finish(open_page("stress", data="film-club", model="minimal", tab=tab))
        assert not app.warning and "minimal" in app.get("plotly_chart")[0].proto.spec


def test_one_fold_has_no_tab_for_folds_and_no_spread(open_page):
    app = finish(open_page("compare", **FEW, split="holdout", tab="folds"))
    assert "Fold by fold" not in [tab.label for tab in app.tabs]
    assert "SVD" in board(app) and "±" not in board(app) + words(app)


def test_costly_settings_wait_for_a_click_however_small_the_data(open_page):
    models = [f"{name}:factors=200,epochs=200" for name in ("als", "svdpp", "nmf")]
    app = open_page("compare", data="film-club", folds="20", model=models)
    assert "Press **Run**" in words(app) and not app.get("progress")


def test_a_saved_comparison_opens_from_its_link_without_running(open_page, large, odd_models):
    app = open_page("compare", data="film-club", model="spy", split="holdout")
    assert "Press **Run**" in words(app) and not Spy.fits
    finish(press(app, "Run"))
    other = open_page("compare", run=run_id(app))
    assert board(other) == board(app) != "" and len(Spy.fits) == 1 and not other.warning
    assert "".join(other.query_params["split"]) == "holdout"


def test_a_comparisons_id_does_not_open_someone_elses_data(open_page):
    app = change_data(finish(open_page("compare", **FEW)), lambda r: edits.sample_users(r, 50, 0))
    other = finish(open_page("compare", run=run_id(finish(press(app, "Run")))))
    assert "data" not in other.query_params and board(other) == board(app) != ""
    assert "does not share that data" in words(other) and "Run" not in labels(other)


def test_adding_a_model_runs_only_that_model_even_after_a_restart(open_page, large, monkeypatch):
    fits, fit = [], Bias._fit
    monkeypatch.setattr(Bias, "_fit", lambda *given: fits.append(fit(*given)))
    app = finish(open_page("compare", data="film-club", model="als", run="1"))
    request._results.clear()
    app.get("button_group")[0].set_value(["als", "ease"]).run()
    assert "have changed since" in words(app) and "EASE" not in board(app)
    assert "EASE" in board(finish(press(app, "Run"))) and len(fits) == 5
    assert "Nothing has changed" in press(app, "Run").toast[0].value


def test_ones_own_model_runs_again_after_a_restart(open_page, large, odd_models):
    app = finish(open_page("compare", data="film-club", model="spy", split="holdout", run="1"))
    request._results.clear()
    finish(press(app, "Run"))
    assert len(Spy.fits) == 2


def test_a_run_is_shown_only_with_its_own_data(open_page, large):
    app = finish(open_page("compare", **FEW, run="1"))
    before = board(app)
    change_data(app, lambda ratings: edits.sample_users(ratings, 100, 0))
    assert "results are stale" in words(app) and "See them with their data" in labels(app)
    assert board(app) == ""
    finish(press(app, "Run"))
    assert "stale" not in words(app) and board(app) not in (before, "")
    switch(app, "one-gap")
    assert "stale" not in words(app) and not board(app) and not run_id(app)


def switch(app, data):
    app.session_state["link"].reframe(Frame(given={"data": (data,)}), names_data=True)
    return app.run()


def test_a_run_on_a_second_file_waits_for_the_first_and_cancels_nothing(
    open_page, large, odd_models
):
    app = open_page("compare", data="film-club", model=["als", "endless"], run="1")
    until(lambda: "ALS" in board(app.run()))
    assert "Provisional" in words(app) and "leads" not in words(app)
    assert not switch(app, "one-gap").get("progress") and not board(app)
    app.get("button_group")[0].set_value(["ease"]).run()
    assert "behind 1 other run" in press(app, "Run").get("progress")[0].proto.text
    assert "ALS" in board(switch(app, "film-club")) and app.get("progress")
    finish(press(app, "Cancel"))
    assert "EASE" in board(finish(switch(app, "one-gap"))) and run_id(app)


def test_a_cancelled_run_says_what_it_waits_for_and_keeps_what_it_found(
    open_page, large, odd_models
):
    app = open_page("compare", data="film-club", model="stuck", split="holdout", run="1")
    try:
        until(lambda: Stuck.entered.is_set())
        text = press(app, "Cancel").get("progress")[0].proto.text.replace("\\", "")
        assert "Cancelled. Waiting for" in text and "stuck, fold 1 of 1" in text
    finally:
        Stuck.freed.set()
    assert "The run was cancelled" in words(finish(app))


def test_a_run_that_ends_after_its_data_was_deleted_saves_nothing(open_page, large, odd_models):
    app = open_page("compare", data="film-club", model="stuck", split="holdout")
    press(change_data(app, lambda ratings: edits.sample_users(ratings, 100, 0)), "Run")
    space, job = app.session_state["visit"].workspace, asked_job(app)
    space.delete(space.own)
    Stuck.freed.set()
    job.wait()
    assert "deleted" in job.error and not space.store.records.owned(None, space.owner)


def asked_job(app):
    (asked,) = app.session_state["compare runs False"].values()
    return asked.job


def test_the_verdict_offers_a_split_that_can_tell(open_page):
    app = open_page("compare", data="film-club", model="ease", split="time")
    change_data(app, lambda r: replace(r, times=r.users + np.arange(len(r)) / len(r)))
    assert "unseen users or items dominate" in words(app)
    assert "EASE leads" in words(finish(press(app, "Use Leave last out")))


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
    assert "Check with Surprise" not in labels(app)
    press(opened(app, "add"), "Check with Surprise")
    opened(app, "add").number_input(key="compare-draft-user-knn-k").set_value(2).run()
    assert press(opened(app, "add"), "Add").query_params["model"][3:] == [
        upgraded("svd:factors=7"),
        "surprise-svd:factors=7",
        "surprise-knn:k=3,similarity=pearson-corated,axis=item",
        "user-knn:k=2",
    ]


def test_a_sweep_names_the_values_that_its_best_one_does_not_clearly_beat(open_page):
    sweep = {"tab": "tuning", "setting": "k", "values": "1, 1000, 2000"}
    said = words(finish(open_page("compare", **FEW | sweep | {"model": "user-knn"})))
    assert re.search(r"RMSE is best at k=1000: [\d.]+ Its lead over 2000 could be noise", said)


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
    saving._read.cache_clear()
    assert "damaged" in words(open_page("compare", run=run_id(app)))
    mangled = finish(open_page("compare", run="x", model="nope", split="time", folds="0"))
    assert len(mangled.warning) == 4 and board(mangled)


def test_the_server_can_be_set_to_use_a_cluster(open_page, monkeypatch):
    monkeypatch.setenv("CFVIZ_SCHEDULER", "nonsense://127.0.0.1:1")
    assert "No Dask scheduler answers" in words(finish(open_page("compare", **FEW, run="1")))
