"""Files that are written whole or not at all, in a folder that several processes may share."""

import os
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock


class FolderLock:
    """One writer at a time, among threads and processes. The holder may take it again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._threads = threading.RLock()
        self._processes = FileLock(folder / "lock")

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._threads, ExitStack() as held:
            with suppress(OSError):  # then nothing can be written there either
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                held.enter_context(self._processes)
            yield


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.parent.mkdir(mode=0o700, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    partial = path.with_name(f"{secrets.token_hex(8)}.tmp")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        unlink([partial])


def content_of(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def names_in(folder: Path | str, suffix: str = "") -> list[str]:
    with suppress(OSError):
        return [name for name in os.listdir(folder) if name.endswith(suffix)]  # noqa: PTH208
    return []


def listing(folder: Path) -> list[Path]:
    return [folder / name for name in names_in(folder)]


def size_of(paths: Iterable[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += path.stat().st_size
    return total


def unlink(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
