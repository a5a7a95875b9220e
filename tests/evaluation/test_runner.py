import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_info

import cfviz
from cfviz import Ratings
from cfviz.evaluation import scoring
from cfviz.evaluation.breakdowns import GROUPINGS, breakdowns, overlap
from cfviz.evaluation.verdict import verdicts
from cfviz.execution.progress import Cancelled, Progress
from cfviz.execution.runner import run
from cfviz.execution.tasks import Task
from cfviz.models import default_lineup
from cfviz.models.first_release import upgraded
from cfviz.paths import APP_ROOT
from tests.evaluation.helpers import numbers, same_scores, until


def test_any_number_of_workers_gives_the_same_numbers(small_club, small_compared):
    for workers in (1, 5):
        progress = Progress()
        again = cfviz.compare(small_club, folds=2, workers=workers, progress=progress)
        assert_frame_equal(numbers(again), numbers(small_compared), check_exact=True)
        assert progress.done == progress.total == 2 * len(again.results)
    assert list(again.table().index) == list(map(str, default_lineup(small_club)))


def test_every_model_has_a_fold_before_any_has_two(club):
    seen = []
    progress = Progress(lambda now: seen.append([len(one.resolved) for one in now.so_far()]))
    done = cfviz.compare(club, ["ease", "item-knn"], folds=3, workers=1, progress=progress)
    assert [1] * len(done.results) in seen and [2] * len(done.results) in seen


def test_scoring_in_pieces_changes_nothing(club, compared, monkeypatch):
    monkeypatch.setattr(scoring, "_USERS_AT_ONCE", 100)
    monkeypatch.setattr(scoring, "_PAIRS_AT_ONCE", 333)
    for result in cfviz.compare(club, ["user-knn", "item-knn"]).results:
        same_scores(result, compared[result.spec])


def test_only_the_rows_count_and_not_how_labels_are_numbered(club, compared):
    backwards = replace(
        club,
        user_labels=club.user_labels[::-1].insert(club.n_users, "Nobody"),
        users=club.n_users - 1 - club.users,
    )
    same_scores(cfviz.compare(backwards, ["als"])["als"], compared["als"])


def test_one_failing_model_does_not_stop_the_rest(club, compared, odd_models):
    failing = {
        "broken": "KeyError",
        "not-a-number": "finite",
        "svd:learning_rate=50": "learning_rate=50",
        "crashes": "process died",
    }
    comparison = cfviz.compare(club, [*failing, "surprise-svd", "nmf"], folds=2)
    for spec, why in failing.items():
        assert why in comparison[spec].error and not comparison[spec].folds
    assert len(comparison.scored) == 5
    ours = cfviz.compare(club, [upgraded("svd")], folds=2).results[0]
    same_scores(comparison["surprise-svd"], ours)


def test_a_model_that_cannot_fit_is_refused_before_any_work():
    wide = Ratings.from_rows(range(20_000), range(20_000), np.full(20_000, 3))
    progress = Progress()
    comparison = cfviz.compare(wide, ["surprise-knn"], progress=progress)
    assert "Filter the data" in comparison["surprise-knn"].error
    assert progress.total == 15  # the baselines' folds alone


def test_cancel_stops_a_fit_between_epochs(club, odd_models):
    progress = Progress(lambda _: threading.Timer(0.05, progress.cancel).start())
    with pytest.raises(Cancelled):
        cfviz.compare(club, ["endless"], progress=progress)
    assert "endless" not in [one.spec for one in progress.so_far()]


def test_blas_is_serial_in_a_run_though_another_thread_ran_first(compared):
    def blas_threads(_):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as other:
        assert other.submit(lambda: list(run([Task(blas_threads, None)]))).result() == [(0, {1})]


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_cancel_kills_the_process_of_a_model_that_holds_the_gil(
    club, odd_models, tmp_path, monkeypatch
):
    monkeypatch.setenv("PID_FOLDER", str(tmp_path))
    progress = Progress()
    threading.Thread(
        target=lambda: until(lambda: any(tmp_path.iterdir())) and progress.cancel()
    ).start()
    with pytest.raises(Cancelled):
        cfviz.compare(club, ["deaf"], progress=progress, workers=1)
    (started,) = tmp_path.iterdir()
    assert gone(int(started.name))


def test_a_worker_process_ends_when_its_parent_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("PID_FOLDER", str(tmp_path))
    script = (
        "import cfviz, tests.evaluation.contestants as odd; cfviz.register(odd.Deaf); "
        "cfviz.compare(cfviz.load_example('one-gap'), ['deaf'], workers=1)"
    )
    parent = subprocess.Popen(
        [sys.executable, "-c", script], cwd=APP_ROOT, stderr=subprocess.DEVNULL
    )
    try:
        (started,) = until(lambda: list(tmp_path.iterdir()))
    finally:
        parent.kill()
        parent.wait()
    until(lambda: gone(int(started.name)))


cells = st.tuples(st.integers(0, 3), st.integers(0, 3))


@settings(max_examples=25)
@given(st.dictionaries(cells, st.sampled_from([-10, 0, 10]), min_size=2), st.booleans())
def test_degenerate_matrices_end_in_numbers_or_reasons(rated, implicit):
    values = None if implicit else list(rated.values())
    ratings = Ratings.from_rows(*zip(*rated, strict=True), values)
    comparison = cfviz.compare(ratings, ["user-knn", "item-knn", "svd", "ease"], folds=2, workers=1)
    assert len(comparison.scored) == len(comparison.results)
    assert not np.isinf(comparison.table()).any(axis=None)
    assert all(said.outcome == "none" for said in verdicts(comparison))
    for grouping in GROUPINGS:
        assert all(np.isfinite(one.values).all() for one in breakdowns(comparison, grouping))
    assert not (overlap(comparison)[1] > 1).any()
