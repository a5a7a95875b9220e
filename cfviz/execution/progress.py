"""How a long run reports where it is, and learns that it should stop."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any


class Cancelled(BaseException):
    """Not an Exception, so that code which catches those cannot swallow it."""


class Progress:
    """Shared between a run and whoever watches it, from any thread."""

    def __init__(self, on_change: Callable[[Progress], None] | None = None) -> None:
        self.done, self.total, self.text = 0, 0, ""
        self.so_far: Callable[[], list[Any]] = list  # gives what can be shown before the end
        self.under_way: list[str] = []  # the tasks that have started and not ended
        self._on_change = on_change
        self._lock = threading.Lock()
        self.cancelled = False
        self._began = 0.0

    @property
    def fraction(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0

    @property
    def seconds_left(self) -> float:
        """If the steps to come take as long as those so far."""
        spent = time.monotonic() - self._began
        return spent * (self.total - self.done) / self.done if self.done else math.inf

    def expect(self, steps: int) -> None:
        with self._lock:
            self._began = self._began or time.monotonic()
            self.total += steps

    def advance(self, steps: int = 1, text: str | None = None) -> None:
        with self._lock:
            self.done += steps
            self.text = self.text if text is None else text
            if self._on_change:
                self._on_change(self)

    @contextmanager
    def working_on(self, label: str) -> Iterator[None]:
        self.under_way.append(label)
        try:
            self.advance(0, label)
            yield
        finally:
            self.under_way.remove(label)

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled


_listener: ContextVar[Callable[[int], None]] = ContextVar("listener", default=lambda steps: None)


@contextmanager
def listening(listener: Callable[[int], None]) -> Iterator[None]:
    """Pass this thread's checkpoints and steps to `listener`, which may raise Cancelled."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def checkpoint(*_: object) -> None:
    """Inside a task, stop here if the run was cancelled. It serves as a model's `on_epoch`."""
    _listener.get()(0)


def step() -> None:
    """As `checkpoint`, and count one of the task's steps as done."""
    _listener.get()(1)
