"""Worker processes for models that hold the GIL, which would freeze every other thread."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from multiprocessing.connection import Connection
from typing import Any, Self

from joblib.externals.loky import ProcessPoolExecutor

from cfviz.execution.progress import listening
from cfviz.execution.tasks import Failure, Task, attempt, failure

_POLL_SECONDS = 0.1
_line: Connection  # in a worker, its end of the pipe


class _Worker:
    def __init__(self) -> None:
        self.line, self._far_end = multiprocessing.Pipe()
        self.pool = ProcessPoolExecutor(1, initializer=_start, initargs=(self._far_end,))

    def stop(self) -> None:
        self.pool.shutdown(kill_workers=True)


class Processes:
    """One process for each thread that asks, so that a crash fails only the task that caused it."""

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.popitem()[1].stop()

    def perform(self, task: Task, listen: Callable[[int], None]) -> Any:
        """The task's result or Failure. `listen` gets its steps, and may raise to stop waiting."""
        thread = threading.get_ident()
        if thread not in self._workers:
            self._workers[thread] = _Worker()
        worker = self._workers[thread]
        future = worker.pool.submit(_attempt, task.function, task.data, task.arguments)
        finished = False
        while not finished:
            finished = bool(wait([future], _POLL_SECONDS).done)
            listen(0)
            while worker.line.poll():
                listen(worker.line.recv())
        try:
            return future.result()
        except BrokenExecutor:
            self._workers.pop(thread).stop()
            return Failure("Its process died, perhaps for lack of memory.")
        except Exception as error:  # such as a model that cannot be pickled
            return failure(error)


def _start(line: Connection) -> None:
    global _line
    _line = line
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl+C, the parent stops its workers

    def end_with_parent() -> None:
        try:
            line.recv()  # nothing is ever sent, so this ends when the parent does
        finally:
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _attempt(function: Callable[..., Any], data: Any, arguments: tuple[Any, ...]) -> Any:
    with listening(lambda steps: _line.send(steps) if steps else None):
        return attempt(function, data, arguments)
