"""Spread tasks over the cores, with progress and cancel."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import joblib

from cfviz.compute import serial_blas
from cfviz.errors import CfvizError
from cfviz.execution.processes import Processes
from cfviz.execution.progress import Cancelled, Progress, listening
from cfviz.execution.tasks import Task, attempt

_FEW_ROWS = 1500  # below this the work is mostly Python's, and threads only queue for the GIL
_ROWS_IN_FLIGHT = 20_000_000  # each running task takes memory in proportion to its data


def run(
    tasks: Sequence[Task],
    progress: Progress | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[int, Any]]:
    """Each task's place and its result or Failure, as they finish. It raises Cancelled.

    >>> sorted(run([Task(pow, 2, (n,)) for n in range(3)]))
    [(0, 1), (1, 2), (2, 4)]
    """
    if workers is not None and workers < 1:
        raise CfvizError(f"It takes at least one worker, not {workers}.")
    progress = progress or Progress()
    progress.expect(sum(task.steps for task in tasks))
    if not tasks:
        return iter(())
    if scheduler is not None:
        from cfviz.execution.cluster import run_on_cluster

        return run_on_cluster(tasks, progress, scheduler)
    return _run_here(tasks, progress, min(workers or joblib.cpu_count(), len(tasks)))


def workers_for(rows: int) -> int:
    """One for each core, but fewer on data so large that they would fill the memory."""
    if rows < _FEW_ROWS:
        return 1
    return min(joblib.cpu_count(), max(_ROWS_IN_FLIGHT // max(rows, 1), 2))


def _run_here(tasks: Sequence[Task], progress: Progress, workers: int) -> Iterator[tuple[int, Any]]:
    processes, abandoned = Processes(), threading.Event()

    def perform(place: int, task: Task) -> tuple[int, Any]:
        counted = 0

        def listen(steps: int) -> None:
            nonlocal counted
            if progress.cancelled or abandoned.is_set():
                raise Cancelled
            if steps:
                counted += steps
                progress.advance(steps, task.label)

        try:
            listen(0)
            with progress.working_on(task.label), listening(listen):
                if task.holds_gil:
                    outcome = processes.perform(task, listen)
                else:
                    outcome = attempt(task.function, task.data, task.arguments)
        except Cancelled:
            return place, None  # a run ends only once its threads have, so runs never pile up
        progress.advance(task.steps - counted)
        return place, outcome

    parallel = joblib.Parallel(
        workers, backend="threading", return_as="generator_unordered", pre_dispatch="all"
    )
    with serial_blas(), processes:
        outcomes = parallel(joblib.delayed(perform)(*one) for one in enumerate(tasks))
        try:
            for outcome in outcomes:
                if not progress.cancelled:
                    yield outcome
        finally:
            abandoned.set()
            for _ in outcomes:
                pass
    progress.check()
