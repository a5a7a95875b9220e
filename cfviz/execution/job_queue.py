"""Background jobs that take turns, each visible only to the visitor who started it."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Literal

from cfviz.errors import CfvizError
from cfviz.execution.bounded import Bounded
from cfviz.execution.progress import Cancelled, Progress

MOST_PER_VISITOR = 3  # unfinished in one lane, so that nobody can fill it
KEPT_BYTES = 200_000_000

State = Literal["queued", "running", "done", "failed", "cancelled"]


class Job:
    def __init__(self, lane: deque["Job"], turn: threading.Condition) -> None:
        self.progress = Progress()
        self.result: Any = None
        self.error = ""
        self._lane, self._turn = lane, turn
        self._state: State = "queued"
        self._ended = threading.Event()

    @property
    def state(self) -> State:
        """A job counts as cancelled at once, though its work may take a moment to stop."""
        return "cancelled" if self.progress.cancelled else self._state

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def ahead(self) -> int:
        """How many jobs must end before this one starts."""
        line = [job for job in self._lane.copy() if job.active or job._state == "running"]
        return line.index(self) if self in line else 0

    def cancel(self) -> None:
        with self._turn:
            if self.active:
                self.progress.cancel()
                self._turn.notify_all()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended."""
        return self._ended.wait(seconds)

    def perform(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.progress.check()
            self._state = "running"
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
    """Heavy jobs run one at a time, since each fills the cores. Light ones have their own lane."""

    def __init__(self) -> None:
        self._turn = threading.Condition()
        self._lanes: dict[bool, deque[Job]] = {True: deque(), False: deque()}
        self._unfinished: dict[tuple[str, Hashable], Job] = {}
        self._finished = Bounded(KEPT_BYTES)

    def find(self, visitor: str, key: Hashable) -> Job | None:
        with self._turn:
            return self._unfinished.get((visitor, key)) or self._finished.get((visitor, key))

    def start(
        self, visitor: str, key: Hashable, work: Callable[[Progress], Any], heavy: bool = True
    ) -> Job:
        """Queue `work`, unless this visitor has it under way already."""
        with self._turn:
            if (known := self.find(visitor, key)) and known.active:
                return known
            lane = self._lanes[heavy]
            own = [job for (whose, _), job in self._unfinished.items() if whose == visitor]
            if sum(job.active and job in lane for job in own) >= MOST_PER_VISITOR:
                raise CfvizError(
                    f"You have {MOST_PER_VISITOR} runs under way. Start this one when one ends."
                )
            job = self._unfinished[visitor, key] = Job(lane, self._turn)
            lane.append(job)
        arguments = (visitor, key), job, work, lane
        threading.Thread(target=self._serve, args=arguments, name="cfviz-job", daemon=True).start()
        return job

    def _serve(
        self, name: tuple[str, Hashable], job: Job, work: Callable[..., Any], lane: deque[Job]
    ) -> None:
        with self._turn:
            self._turn.wait_for(lambda: lane[0] is job or not job.active)
        job.perform(work)
        with self._turn:
            lane.remove(job)
            if self._unfinished.get(name) is job:
                self._finished[name] = self._unfinished.pop(name)
            self._turn.notify_all()
        job._ended.set()
