import threading

import pytest

from cfviz import CfvizError
from cfviz.bounded import Bounded
from cfviz.execution import job_queue
from cfviz.execution.job_queue import JobQueue
from tests.evaluation.helpers import until


@pytest.fixture
def gate():
    yield (event := threading.Event())
    event.set()


def waiting_for(gate):
    return lambda progress: until(lambda: progress.check() or gate.is_set())


def test_heavy_jobs_take_turns_and_know_their_place(gate):
    queue = JobQueue({})
    jobs = [queue.start(visitor, "key", waiting_for(gate)) for visitor in "abc"]
    until(lambda: jobs[0].state == "running")
    assert [(job.state, job.ahead) for job in jobs[1:]] == [("queued", 1), ("queued", 2)]
    light = queue.start("d", "key", lambda progress: 7, heavy=False)
    assert light.wait(60) and light.result == 7
    jobs[1].cancel()
    assert jobs[1].wait(60) and jobs[2].ahead == 1
    jobs[0].cancel()
    until(lambda: jobs[2].state == "running")
    gate.set()
    assert jobs[2].wait(60) and [job.state for job in jobs] == ["cancelled", "cancelled", "done"]


def test_a_job_belongs_to_its_visitor_who_cannot_fill_the_queue(gate):
    queue = JobQueue({})
    jobs = [queue.start("a", key, waiting_for(gate)) for key in range(3)]
    assert queue.start("a", 0, print) is queue.find("a", 0) is jobs[0]
    assert queue.find("b", 0) is None
    with pytest.raises(CfvizError, match="3 runs under way"):
        queue.start("a", 3, print)
    jobs[2].cancel()
    assert queue.start("a", 2, waiting_for(gate)).active


def test_a_failure_is_reported_without_its_details_and_the_lane_goes_on():
    def refuse(progress):
        raise CfvizError("Too few.")

    queue = JobQueue({})
    works = (refuse, lambda progress: {}["secret"], lambda progress: 1)
    refused, broken, fine = (queue.start("a", work, work) for work in works)
    assert fine.wait(60) and fine.state == "done"
    assert refused.error == "Too few." and broken.state == "failed" and "secret" not in broken.error


def test_old_results_are_let_go():
    queue = JobQueue(Bounded(1_000_000))
    for key in range(40):
        queue.start("a", key, lambda progress: bytes(50_000)).wait()
    assert queue.find("a", 0) is None and queue.find("a", 39).state == "done"
    queue.forget("b", 39)
    queue.forget("a", 38)
    assert queue.find("a", 38) is None and queue.find("a", 39)


def test_a_job_that_nobody_asked_for_stops_with_its_last_watcher(gate):
    queue = JobQueue({})
    job, same = (queue.start("a", 0, waiting_for(gate), False, tab) for tab in ("one", "two"))
    job.release("one")
    assert job is same and job.active
    job.release("two")
    assert job.wait(60) and job.state == "cancelled" and queue.find("a", 0) is None

    job = queue.start("a", 1, waiting_for(gate), False, "one")
    queue.start("a", 1, print, False)  # and now it is asked for
    job.release("one")
    assert job.active


def test_a_job_that_was_wrongly_taken_for_light_holds_up_nobody(gate, monkeypatch):
    monkeypatch.setattr(job_queue, "LIGHT_TURN_SECONDS", 0.05)
    queue = JobQueue({})
    slow = queue.start("a", 0, waiting_for(gate), heavy=False)
    assert queue.start("b", 0, lambda progress: 7, heavy=False).wait(60) and slow.active
