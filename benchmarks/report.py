"""What the benchmarks share: Markdown tables, and watching a process's memory."""

import os
import platform
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil


def hardware() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is known."""
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


@contextmanager
def memory_of(pid: int) -> Iterator[list[float]]:
    """A list that gains the process's resident gigabytes twenty times a second."""
    samples: list[float] = []
    done, process = threading.Event(), psutil.Process(pid)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.05):
                samples.append(process.memory_info().rss / 1e9)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()
