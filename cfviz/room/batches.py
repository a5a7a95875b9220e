"""Requests that arrive together are saved together, so that a hall waits for the disk only once."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from queue import SimpleQueue
from typing import Any

from cfviz.errors import CfvizError
from cfviz.storage.records import NotSaved


class Batches:
    """Runs jobs on one thread. None is answered until the transaction that held it has ended."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[object]]) -> None:
        self._transaction, self._thread = transaction, ThreadPoolExecutor(1, "cfviz-sync")
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._waiting.put((job, future))
        self._thread.submit(self._run_waiting)
        return future

    def _run_waiting(self) -> None:
        if not (batch := [self._waiting.get() for _ in range(self._waiting.qsize())]):
            return
        try:
            with self._transaction():
                outcomes = [_answer_or_refusal(job) for job, _ in batch]
        except Exception as error:
            outcomes = [error] * len(batch)
        for (_, future), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)


def _answer_or_refusal(job: Callable[[], Any]) -> Any:
    try:
        return job()
    except NotSaved:
        raise  # the disk may have dropped the others' writes too
    except CfvizError as refusal:
        return refusal
