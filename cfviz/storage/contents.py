"""The ratings that a record holds: stored whole or against a base, and cached once opened."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from cachetools import LRUCache

from cfviz.errors import CfvizError
from cfviz.ratings import Ratings
from cfviz.storage import format_1, stored_format
from cfviz.storage.records import Record, Records

_BASE = "base/"  # before the roles of the files that a version takes from its base
_CACHED_ROWS = 24_000_000  # room for the largest data set beside one edit of it
_MOST_CACHED = 16


class Contents:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._lock = threading.Lock()
        self._opened: LRUCache[object, Ratings] = LRUCache(_CACHED_ROWS, _weight)

    def open(self, record: Record) -> Ratings:
        ratings = self._of(record.files)
        if record.format > 1 or not format_1.lost_events(record, ratings, self._records):
            return ratings
        with self._lock:
            return self._opened.setdefault(record.id, replace(ratings, events_lost=True))

    def encode(self, ratings: Ratings, parent: Record | None) -> dict[str, bytes]:
        """The files for a version: if it can be, as changes to its parent's base."""
        if parent:
            base = _base_of(parent.files) or parent.files
            with suppress(CfvizError):  # the base was deleted or damaged since it was opened
                if changes := stored_format.encode_changes(ratings, self._of(base)):
                    return changes | {_BASE + r: self._records.read(f) for r, f in base.items()}
        return stored_format.encode(ratings)

    def remember(self, record: Record, ratings: Ratings) -> None:
        with self._lock:
            self._opened[frozenset(record.files.items())] = ratings

    def forget(self) -> None:
        with self._lock:
            self._opened.clear()

    def _of(self, files: Mapping[str, str]) -> Ratings:
        key = frozenset(files.items())
        with self._lock:
            if key in self._opened:
                return self._opened[key]
        base = _base_of(files)
        own = {r: self._records.read(f) for r, f in files.items() if not r.startswith(_BASE)}
        ratings = stored_format.decode(own, self._of(base) if base else None)
        with self._lock:
            return self._opened.setdefault(key, ratings)


def _base_of(files: Mapping[str, str]) -> dict[str, str]:
    return {role.removeprefix(_BASE): f for role, f in files.items() if role.startswith(_BASE)}


def _weight(ratings: Ratings) -> int:
    """An entry's share of the cache, which always has room for one."""
    size = len(ratings) + len(ratings.events or ()) + ratings.n_users + ratings.n_items
    return min(max(size, _CACHED_ROWS // _MOST_CACHED), _CACHED_ROWS)
