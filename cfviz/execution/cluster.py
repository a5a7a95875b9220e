"""Run the same tasks on a Dask cluster."""

import logging
import pickle
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from cfviz.errors import CfvizError
from cfviz.execution.progress import Progress
from cfviz.execution.tasks import Failure, Task, attempt, failure

CONNECT_SECONDS = 4
NO_WORKER_SECONDS = 20
_POLL_SECONDS = 0.05


def run_on_cluster(
    tasks: Sequence[Task], progress: Progress, scheduler: str
) -> Iterator[tuple[int, Any]]:
    # Closing the client withdraws whatever has not run yet.
    with _connect(scheduler) as client:
        try:
            pending = dict(enumerate(_submit(client, tasks)))
            while pending:
                for place in _wait_for_some(client, pending, progress):
                    outcome = _outcome(pending.pop(place))
                    progress.advance(tasks[place].steps, tasks[place].label)
                    yield place, outcome
        except OSError, CancelledError:
            raise CfvizError(
                f"The Dask scheduler at {scheduler} went away during the run. Start it again."
            ) from None


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CfvizError('A cluster needs Dask. Run: pip install "cfviz[cluster]"') from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it prints tracebacks

    class TidyClient(Client):
        """Left to the garbage collector, a refused client can deadlock the next one's start."""

        def start(self, **options: Any) -> None:
            try:
                super().start(**options)
            except Exception:
                self.close()
                self._loop_runner.stop()  # which `close` skips if the connection was refused
                raise

    try:
        return TidyClient(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError, TypeError, RuntimeError:
        raise CfvizError(
            f'No Dask scheduler answers at "{scheduler}". Check that it is running, and that the '
            "address has the form tcp://host:8786."
        ) from None


def _submit(client: Any, tasks: Sequence[Task]) -> list[Any]:
    distinct = {id(task.data): task.data for task in tasks}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task, the data stays with the scheduler. Scattered, it would die with a worker.
        sent = {
            key: client.submit(pickle.loads, pickle.dumps(data), pure=False)
            for key, data in distinct.items()
        }
    return [
        client.submit(
            partial(attempt, task.function, arguments=task.arguments),
            sent[id(task.data)],
            pure=False,
            priority=-place,
        )
        for place, task in enumerate(tasks)
    ]


def _wait_for_some(client: Any, pending: dict[int, Any], progress: Progress) -> list[int]:
    last_staffed = time.monotonic()
    while not (finished := [place for place, future in pending.items() if future.done()]):
        progress.check()
        if client.status != "running":
            raise ConnectionError
        if client.nthreads():
            last_staffed = time.monotonic()
        elif time.monotonic() - last_staffed > NO_WORKER_SECONDS:
            raise CfvizError("The Dask cluster has no workers. Start one with: dask worker ADDRESS")
        else:
            progress.advance(0, "Waiting for a Dask worker")
        time.sleep(_POLL_SECONDS)
    progress.check()
    return finished


def _outcome(future: Any) -> Any:
    if future.status != "error":
        return future.result()
    reason = failure(future.exception()).reason
    return Failure(f"{reason} Each worker needs enough memory, and the same version of cfviz.")
