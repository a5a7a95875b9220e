"""Saved data sets: every upload and every edit is an immutable version, which a link can name."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from cachetools import LRUCache

from cfviz.errors import CfvizError
from cfviz.io.examples import EXAMPLES, load_example
from cfviz.io.practice_matrix import practice_matrix, practice_number
from cfviz.ratings import Ratings
from cfviz.storage import stored_format
from cfviz.storage.records import NotSaved, Record, Records

DEFAULT_QUOTA_MB = 2_000
_KIND = "data set"
_BASE = "base/"  # before the roles of the files that a version takes from its base
_CACHED_RATINGS = 24_000_000  # room for the largest data set beside one edit of it


@dataclass(frozen=True)
class Version:
    """A data set at one moment: a bundled example, or what a record holds."""

    id: str
    name: str
    ratings: Ratings
    record: Record | None = None
    unsaved: str | None = None  # why it is only in memory

    @property
    def origin(self) -> str:
        """The id of the version that its owner began with."""
        return (self.record and self.record.details.get("origin")) or self.id

    @property
    def data_set(self) -> str:
        return data_set_of(self.record) if self.record else self.id

    def belongs_to(self, owner: str) -> bool:
        return self.record is not None and self.record.belongs_to(owner)


def data_set_of(record: Record) -> str:
    """What all versions of a data set have in common: the id of its owner's first."""
    return record.details.get("data_set") or record.id


def store_settings() -> tuple[Path, float]:
    """The folder and the quota, from CFVIZ_DATA_DIR and CFVIZ_QUOTA_MB."""
    folder = os.environ.get("CFVIZ_DATA_DIR") or platformdirs.user_data_dir("cfviz", False)
    quota = os.environ.get("CFVIZ_QUOTA_MB") or str(DEFAULT_QUOTA_MB)
    if not quota.replace(".", "", 1).isdecimal():
        raise CfvizError(f'CFVIZ_QUOTA_MB must be a number of megabytes, not "{quota}".')
    return Path(folder).expanduser().absolute(), float(quota)


class Store:
    """The data sets in a folder. One store serves all visitors, on any thread."""

    def __init__(self, folder: Path, quota_mb: float = DEFAULT_QUOTA_MB) -> None:
        self.records = Records(folder, round(quota_mb * 1e6))
        self._lock = threading.Lock()
        self._opened: LRUCache[frozenset[tuple[str, str]], Ratings] = LRUCache(
            _CACHED_RATINGS, lambda ratings: _weight(ratings, most=16)
        )
        self._unsaved: LRUCache[str, Version] = LRUCache(
            _CACHED_RATINGS, lambda version: _weight(version.ratings, most=2_000)
        )

    def open(self, version_id: str) -> Version:
        """An example by its key, or anybody's version by its id."""
        if version_id in EXAMPLES:
            return Version(version_id, EXAMPLES[version_id].name, load_example(version_id))
        if (number := practice_number(version_id)) is not None:
            return Version(version_id, "Practice matrix", practice_matrix(number))
        with self._lock:
            if version_id in self._unsaved:
                return self._unsaved[version_id]
        record = self.records.open(_KIND, version_id)
        return Version(record.id, record.name, self._ratings(record.files), record)

    def create(self, ratings: Ratings, name: str, owner: str, notes: Sequence[str] = ()) -> Version:
        """Begin a data set. `notes` say how it was read or made."""
        details = {"step": "Load", "notes": list(notes)}
        return self._save(ratings, name, owner, details, parent=None)

    def reread(
        self, parent: Version, ratings: Ratings, owner: str, notes: Sequence[str]
    ) -> Version:
        """A new origin for one of an owner's data sets, whose file was read in another way."""
        details = {"step": "Read again", "notes": list(notes), "data_set": parent.data_set}
        return self._save(ratings, parent.name, owner, details, parent)

    def commit(self, parent: Version, ratings: Ratings, step: str, owner: str) -> Version:
        """The version after an edit. Editing what is not one's own begins a data set, a fork."""
        if parent.belongs_to(owner):
            name, origin, data_set = parent.name, parent.origin, parent.data_set
        else:
            name, origin, data_set = f"{parent.name} (edited)", parent.id, None
        details = {"step": step, "origin": origin, "data_set": data_set}
        return self._save(ratings, name, owner, details, parent)

    def recent(self, owner: str) -> list[Record]:
        """The latest version of each of an owner's data sets, newest first."""
        latest: dict[str, Record] = {}
        for record in self._versions(owner):
            latest.setdefault(data_set_of(record), record)
        return list(latest.values())

    def delete(self, version: Record, owner: str) -> None:
        """Delete every version of a data set, and what its owner saved about them."""
        data_set = data_set_of(version)
        ids = {r.id for r in self._versions(owner) if data_set_of(r) == data_set}
        doomed = [
            record
            for record in self.records.owned(None, owner)
            if (record.id if record.kind == _KIND else record.data) in ids
        ]
        self.records.delete([version, *doomed], owner)
        with self._lock:
            self._opened.clear()
            for version_id in ids:
                self._unsaved.pop(version_id, None)

    def notes(self, version: Version, owner: str) -> list[str]:
        """How a data set was read or made. They may quote the file, so only its owner sees them."""
        origin = (record for record in self._versions(owner) if record.id == version.origin)
        return next((record.details["notes"] for record in origin), [])

    def _versions(self, owner: str) -> list[Record]:
        with self._lock:
            in_memory = [v.record for v in self._unsaved.values() if v.record]
        records = [r for r in in_memory if r.belongs_to(owner)] + self.records.owned(_KIND, owner)
        return sorted(records, key=lambda record: record.created, reverse=True)

    def _save(
        self,
        ratings: Ratings,
        name: str,
        owner: str,
        details: Mapping[str, object],
        parent: Version | None,
    ) -> Version:
        files = self._changes(ratings, parent) or stored_format.encode(ratings)
        parent_id = parent.id if parent else None
        try:
            record = self.records.save(_KIND, owner, name, files, details, parent_id)
        except NotSaved as reason:
            record = Record.new(_KIND, owner, name, details, parent_id)
            version = Version(record.id, name, ratings, record, unsaved=str(reason))
            with self._lock:
                self._unsaved[version.id] = version
            return version
        with self._lock:
            self._opened[frozenset(record.files.items())] = ratings
        return Version(record.id, name, ratings, record)

    def _changes(self, ratings: Ratings, parent: Version | None) -> dict[str, bytes] | None:
        """The ratings as changes to the parent's base, which is always stored whole."""
        if not (parent and parent.record and parent.record.files):
            return None
        base = _base_of(parent.record.files) or parent.record.files
        with suppress(CfvizError):  # the base was deleted or damaged since it was opened
            if changes := stored_format.encode_changes(ratings, self._ratings(base)):
                return changes | {_BASE + role: self.records.read(f) for role, f in base.items()}
        return None

    def _ratings(self, files: Mapping[str, str]) -> Ratings:
        key = frozenset(files.items())
        with self._lock:
            if key in self._opened:
                return self._opened[key]
        base = _base_of(files)
        own = {r: self.records.read(f) for r, f in files.items() if not r.startswith(_BASE)}
        ratings = stored_format.decode(own, self._ratings(base) if base else None)
        with self._lock:
            return self._opened.setdefault(key, ratings)


def _base_of(files: Mapping[str, str]) -> dict[str, str]:
    return {role.removeprefix(_BASE): f for role, f in files.items() if role.startswith(_BASE)}


def _weight(ratings: Ratings, most: int) -> int:
    """An entry's share of a cache that holds at most this many entries, and always one."""
    size = len(ratings) + ratings.n_users + ratings.n_items
    return min(max(size, _CACHED_RATINGS // most), _CACHED_RATINGS)
