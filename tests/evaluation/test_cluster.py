"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import threading

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import cfviz
from cfviz import CfvizError
from cfviz.execution import cluster as ours
from cfviz.execution.progress import Cancelled, Progress
from tests.evaluation.helpers import numbers
from tests.support import free_port

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
LOOPBACK["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running:
        yield running


def test_the_numbers_equal_a_local_runs_and_the_data_is_sent_once(
    cluster, small_club, small_compared
):
    remote = cfviz.compare(small_club, folds=2, scheduler=cluster.scheduler_address)
    assert_frame_equal(numbers(remote), numbers(small_compared), check_exact=True)
    sent = {entry.key for entry in cluster.scheduler.transition_log if "loads" in entry.key}
    assert len(sent) == 1


def test_cancel_withdraws_the_run(cluster, club):
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        cfviz.compare(club, progress=progress, scheduler=cluster.scheduler_address)
    assert progress.done < progress.total


def test_a_worker_may_be_killed_midway(cluster, small_club, small_compared):
    with Client(cluster, set_as_default=False) as client:
        pids = list(client.run(os.getpid).values())
        progress = Progress(lambda _: len(pids) == 2 and os.kill(pids.pop(), signal.SIGKILL))
        remote = cfviz.compare(
            small_club, folds=2, progress=progress, scheduler=cluster.scheduler_address
        )
    assert len(pids) == 1
    assert_frame_equal(numbers(remote), numbers(small_compared), check_exact=True)


def test_a_scheduler_that_is_not_there_is_refused_and_leaves_no_thread(club, monkeypatch):
    monkeypatch.setattr(ours, "CONNECT_SECONDS", 0.3)
    before = set(threading.enumerate())
    for address in (f"tcp://127.0.0.1:{free_port()}", "nonsense://127.0.0.1:1", ""):
        with pytest.raises(CfvizError, match="No Dask scheduler answers"):
            cfviz.compare(club, ["svd"], scheduler=address)
        assert "IO loop" not in {one.name for one in set(threading.enumerate()) - before}


def test_a_cluster_that_has_no_workers_or_goes_away_is_refused(club, monkeypatch):
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:
        address = empty.scheduler_address
        with monkeypatch.context() as patch, pytest.raises(CfvizError, match="no workers"):
            patch.setattr(ours, "NO_WORKER_SECONDS", 0.2)
            cfviz.compare(club, ["svd"], scheduler=address)
        monkeypatch.setattr(ours, "CONNECT_SECONDS", 1)
        with pytest.raises(CfvizError, match="went away"):
            cfviz.compare(
                club, ["svd"], scheduler=address, progress=Progress(lambda _: empty.close())
            )
