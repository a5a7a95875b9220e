"""Background jobs that take turns, each visible only to the visitor who started it.

A job that was asked for runs to its end. Any other runs only while it has a watcher.
"""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, MutableMapping
from typing import Any, Literal

from cfviz.errors import CfvizError
from cfviz.execution.progress import Cancelled, Progress

MOST_PER_VISITOR = 3  # unfinished in one lane, so that nobody can fill it
QUICK_SECONDS = 8.0  # of one core; a job estimated at less is light, and may start unasked
LIGHT_TURN_SECONDS = 10.0  # after this, a job that was taken for light holds up no other

State = Literal["queued", "running", "done", "failed", "cancelled"]


def is_quick(seconds: float) -> bool:
    return seconds < QUICK_SECONDS


class Job:
    def __init__(self, lane: deque[Job], turn: threading.Condition) -> None:
        self.progress = Progress()
        self.result: Any = None
        self.error = ""
        self.abandoned = False  # cancelled because its last watcher left
        self._lane, self._turn = lane, turn
        self._watchers: set[Hashable] = set()
        self._state: State = "queued"
        self._began = math.inf
        self._ended = threading.Event()

    @property
    def state(self) -> State:
        """A job counts as cancelled at once, though its work may take a moment to stop."""
        return "cancelled" if self.progress.cancelled else self._state

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def stopping(self) -> list[str]:
        """The tasks that a cancelled job still waits for."""
        return self.progress.under_way.copy() if self.progress.cancelled else []

    @property
    def ahead(self) -> int:
        """How many jobs must end before this one starts."""
        line = [job for job in self._lane.copy() if job.active or job._state == "running"]
        return line.index(self) if self in line and self._state == "queued" else 0

    def cancel(self) -> None:
        with self._turn:
            if self.active:
                self.progress.cancel()
                self._turn.notify_all()

    def release(self, watcher: Hashable) -> None:
        """This watcher no longer wants the result."""
        with self._turn:
            self._watchers.discard(watcher)
            if self.active and not self._watchers:
                self.abandoned = True
                self.cancel()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended."""
        return self._ended.wait(seconds)

    def perform(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.progress.check()
            self._state, self._began = "running", time.monotonic()
            self.result = work(self.progress)
            self._state = "done"
        except Cancelled:
            self.progress.cancel()
        except CfvizError as refusal:
            self.error, self._state = str(refusal), "failed"
        except BaseException as error:  # whatever happens, the lane must go on
            logging.getLogger("cfviz").error("A job failed.", exc_info=error)
            self.error = "Something went wrong in this run. The details are in the server's log."
            self._state = "failed"


class JobQueue:
    """Heavy jobs run one at a time, since each fills the cores. Light ones have their own lane.

    Jobs that have ended go into `finished`, which may forget them.
    """

    def __init__(self, finished: MutableMapping[Hashable, Job]) -> None:
        self._turn = threading.Condition()
        self._lanes: dict[bool, deque[Job]] = {True: deque(), False: deque()}
        self._unfinished: dict[tuple[str, Hashable], Job] = {}
        self._finished = finished

    def find(self, visitor: str, key: Hashable) -> Job | None:
        with self._turn:
            job = self._unfinished.get((visitor, key)) or self._finished.get((visitor, key))
        return None if job is None or job.abandoned else job

    def forget(self, visitor: str, key: Hashable) -> None:
        """Let go of an ended job, whose result is kept elsewhere."""
        with self._turn:
            self._finished.pop((visitor, key), None)

    def start(
        self,
        visitor: str,
        key: Hashable,
        work: Callable[[Progress], Any],
        heavy: bool = True,
        watcher: Hashable = None,
    ) -> Job:
        """Queue `work`, unless this visitor has it under way. With no watcher, it is asked for."""
        with self._turn:
            job = self.find(visitor, key)
            if job is None or not job.active:
                job = self._enter(visitor, key, work, heavy)
            job._watchers.add(watcher)
        return job

    def _enter(self, visitor: str, key: Hashable, work: Callable[..., Any], heavy: bool) -> Job:
        lane = self._lanes[heavy]
        own = [job for (whose, _), job in self._unfinished.items() if whose == visitor]
        if sum(job.active and job in lane for job in own) >= MOST_PER_VISITOR:
            raise CfvizError(
                f"You have {MOST_PER_VISITOR} runs under way. Start this one when one ends."
            )
        job = self._unfinished[visitor, key] = Job(lane, self._turn)
        lane.append(job)
        arguments = (visitor, key), job, work, math.inf if heavy else LIGHT_TURN_SECONDS
        threading.Thread(target=self._serve, args=arguments, name="cfviz-job", daemon=True).start()
        return job

    def _serve(
        self, name: tuple[str, Hashable], job: Job, work: Callable[..., Any], turn_seconds: float
    ) -> None:
        def may_start() -> bool:
            overdue = time.monotonic() - turn_seconds
            return job is next(one for one in job._lane if one._began > overdue) or not job.active

        with self._turn:
            while not may_start():
                self._turn.wait(min(turn_seconds, 1))
        job.perform(work)
        with self._turn:
            job._lane.remove(job)
            if self._unfinished.get(name) is job:
                self._finished[name] = self._unfinished.pop(name)
            self._turn.notify_all()
        job._ended.set()
