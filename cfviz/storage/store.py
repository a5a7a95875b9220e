"""Saved data sets: every upload and every edit is an immutable version, which a link can name."""

import itertools
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import platformdirs

from cfviz.errors import CfvizError
from cfviz.io.examples import EXAMPLES, load_example
from cfviz.io.practice_matrix import practice_matrix, practice_number
from cfviz.ratings import Ratings
from cfviz.storage import format_1
from cfviz.storage.contents import Contents
from cfviz.storage.data_set import MARK, VERSION, DataSet, data_set_of, gather
from cfviz.storage.records import NotFound, Record, Records, owner_hash
from cfviz.storage.rooms import rooms_in

DEFAULT_QUOTA_MB = 2_000
LONGEST_NAME = 200
FOLLOW = "-now"  # after a version's id in a link: to its owner, that means the current version
_TICK = 1e-5  # seconds

Edit = Callable[[Ratings], tuple[Ratings, str]]  # the new ratings, and the step in words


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
        """The id of the version that was read from a file, made or copied, before any edit."""
        return self.record.details.get("origin", self.id) if self.record else self.id

    @property
    def data_set(self) -> str:
        return data_set_of(self.record) if self.record else self.id

    def belongs_to(self, owner: str) -> bool:
        return self.record is not None and self.record.belongs_to(owner)


def store_settings() -> tuple[Path, float]:
    """The folder and the quota, from CFVIZ_DATA_DIR and CFVIZ_QUOTA_MB."""
    folder = os.environ.get("CFVIZ_DATA_DIR") or platformdirs.user_data_dir("cfviz", False)
    quota = os.environ.get("CFVIZ_QUOTA_MB") or str(DEFAULT_QUOTA_MB)
    if not quota.replace(".", "", 1).isdecimal():
        raise CfvizError(f'CFVIZ_QUOTA_MB must be a number of megabytes, not "{quota}".')
    return Path(folder).expanduser().absolute(), float(quota)


class Store:
    """The data sets in a folder. One store serves all visitors, on any thread.

    A method that takes a `version_id` to stand for a data set takes that of any of its versions.
    """

    def __init__(self, folder: Path, quota_mb: float = DEFAULT_QUOTA_MB) -> None:
        self.folder = folder
        self.records = Records(folder, round(quota_mb * 1e6))
        self._contents = Contents(self.records)
        format_1.upgrade(self)

    # Looking

    def open(self, version_id: str) -> Version:
        """An example by its key, or anybody's version by its id."""
        version_id = version_id.removesuffix(FOLLOW)
        if version_id in EXAMPLES:
            return Version(version_id, EXAMPLES[version_id].name, load_example(version_id))
        if (number := practice_number(version_id)) is not None:
            return Version(version_id, "Practice matrix", practice_matrix(number))
        return self.version(self.data_set(version_id), version_id)

    def current(self, version_id: str) -> Version:
        return self.version(self.data_set(version_id))

    def version(self, data_set: DataSet, version_id: str | None = None) -> Version:
        """One of a data set's versions, or else the current one."""
        record = data_set.versions[version_id] if version_id else data_set.current
        unsaved = self.records.unsaved(record) or self.records.unsaved(data_set.latest)
        return Version(record.id, data_set.name, self._contents.open(record), record, unsaved)

    def data_set(self, version_id: str) -> DataSet:
        record = self.records.open(VERSION, version_id)
        if found := gather(self.records.of(record.owner)).get(data_set_of(record)):
            return found
        raise NotFound("That data set has just been deleted.")

    def data_sets(self, owner: str) -> list[DataSet]:
        """An owner's data sets. The one begun last comes first."""
        return list(gather(self.records.owned(None, owner)).values())

    def belongings(self, data_set: DataSet) -> list[Record]:
        """A data set's records, and what its owner saved about its versions."""
        return [
            record
            for record in self.records.of(data_set.first.owner)
            if data_set_of(record) == data_set.id
            or (record.kind != VERSION and record.data in data_set.versions)
        ]

    def copy_of(self, source_id: str, owner: str, since: float) -> str | None:
        """The id of the last copy of a version that the owner has begun since this time."""
        later = (one for one in self.data_sets(owner) if one.first.created >= since)
        return next((one.first.id for one in later if one.source == source_id), None)

    def free_name(self, name: str, owner: str) -> str:
        """The name, with a number if an example or the owner with this hash has it already."""
        taken = {one.name for one in gather(self.records.of(owner)).values()}
        taken |= {example.name for example in EXAMPLES.values()}
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        return next(one for one in itertools.chain([name], numbered) if one not in taken)

    # New versions

    def create(self, ratings: Ratings, name: str, owner: str, notes: Sequence[str] = ()) -> Version:
        """Begin a data set. `notes` say how it was read or made."""
        return self._begin(ratings, name, owner, {"step": "Load", "notes": list(notes)})

    def edit(self, version_id: str, owner: str, change: Edit, since: float = math.inf) -> Version:
        """Change a data set's current version, whichever version the visitor saw.

        What is not the owner's is copied first, unless they have copied it `since` that time.
        """
        seen = self.open(version_id)
        if seen.belongs_to(owner):
            return self._append(seen.id, change, {})
        if not (copy := self.copy_of(seen.id, owner, since)):
            changed = change(seen.ratings)
            if changed[0] == seen.ratings:
                return seen
            with self.records.lock():
                if not (copy := self.copy_of(seen.id, owner, since)):
                    details = {"step": "Copy", "source": seen.id}
                    name = re.sub(r"( \(edited\)( #\d+)?)*$", " (edited)", seen.name, count=1)
                    copy = self._begin(seen.ratings, name, owner, details, seen.record).id
        return self._append(copy, change, {})

    def reread(
        self, version_id: str, owner: str, ratings: Ratings, notes: Sequence[str], step: str
    ) -> Version:
        """A new origin for a data set, such as its file read in another way."""
        own = self._own(version_id, owner)
        return self._append(own.first.id, lambda _: (ratings, step), {"notes": [*notes]})

    def restore(self, version_id: str, owner: str, step: str | None = None) -> Version:
        """Make an earlier version's ratings current, as one more step that can be undone."""
        own = self._own(version_id, owner)
        ratings = self.version(own, version_id).ratings
        step = step or f"Go back to version {own.number(version_id)}"
        origin = own.origin(own.versions[version_id]).id
        return self._append(version_id, lambda _: (ratings, step), {"origin": origin})

    def _begin(
        self,
        ratings: Ratings,
        name: str,
        owner: str,
        details: Mapping[str, Any],
        like: Record | None = None,
    ) -> Version:
        files, hashed = self._contents.encode(ratings, like), owner_hash(owner)
        with self.records.lock():
            record = Record.new(VERSION, hashed, self.free_name(name, hashed), files, details, None)
            return self._keep(record, files, ratings)

    def _append(self, version_id: str, change: Edit, details: Mapping[str, Any]) -> Version:
        # The slow work is done outside the lock, and again if another tab has got in first.
        while True:
            data_set = self.data_set(version_id)
            parent, before = data_set.current, self.version(data_set)
            ratings, step = change(before.ratings)
            if ratings == before.ratings and "notes" not in details:
                return before
            files = self._contents.encode(ratings, parent)
            origin = {} if "notes" in details else {"origin": data_set.origin(parent).id}
            said = {"step": step, **origin, **details}
            record = _next_record(data_set, VERSION, files, said, parent.id)
            with self.records.lock():
                if self.data_set(version_id).latest.id == data_set.latest.id:
                    return self._keep(record, files, ratings)

    def _keep(self, record: Record, files: Mapping[str, bytes], ratings: Ratings) -> Version:
        self.records.keep(record, files)
        self._contents.remember(record, ratings)
        return Version(record.id, record.name, ratings, record, self.records.unsaved(record))

    def put_source_first(self, fork: DataSet) -> None:
        """Give a fork of format 1 the copy of its source that later forks begin with."""
        source, first = self.open(str(fork.first.data)), fork.first
        files = self._contents.encode(source.ratings, source.record)
        record = _next_record(fork, VERSION, files, {"step": "Copy", "source": source.id}, None)
        self.records.keep(replace(record, created=first.created - _TICK), files, past_quota=True)

    # The current version and the name

    def undo(self, version_id: str, owner: str) -> None:
        with self.records.lock():
            own = self._own(version_id, owner)
            if before := own.parent(own.current):
                self.mark(own, current=before)

    def redo(self, version_id: str, owner: str) -> None:
        with self.records.lock():
            if (own := self._own(version_id, owner)).undone:
                self.mark(own, current=own.undone)

    def rename(self, version_id: str, owner: str, name: str) -> None:
        if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
            raise CfvizError(f"A data set needs a name, of up to {LONGEST_NAME} characters.")
        with self.records.lock():
            if name != (own := self._own(version_id, owner)).name:
                if name != self.free_name(name, own.first.owner):
                    raise CfvizError(f'Another data set is called "{name}". Choose another name.')
                self.mark(own, name=name)

    def mark(self, data_set: DataSet, current: Record | None = None, name: str = "") -> None:
        """Save a new current version or name. It replaces the last mark, so it needs no room."""
        current = current or data_set.current
        record = _next_record(data_set, MARK, {}, {"tip": data_set.tip}, current.id)
        on_disk = not self.records.unsaved(current)
        self.records.keep(replace(record, name=name or data_set.name), {}, past_quota=on_disk)
        lasting = on_disk and not self.records.unsaved(record)
        marks = (one for one in data_set.records if one.kind == MARK)
        self.records.drop([one for one in marks if lasting or self.records.unsaved(one)])

    # Deleting

    def delete(self, version_id: str, owner: str) -> None:
        """Delete every version of a data set, its room, and its owner's results on them."""
        with self.records.lock():
            own = self._own(version_id, owner)
            rooms_in(self.folder).delete(own.id, owner)
            self.records.delete(self.belongings(own), owner)
        self._contents.forget()

    def save_about(
        self,
        version_id: str,
        kind: str,
        owner: str,
        name: str,
        files: Mapping[str, bytes],
        details: Mapping[str, Any],
    ) -> Record:
        """Save a result of a version. If that has been deleted meanwhile, raise NotFound."""
        with self.records.lock():
            if version_id not in EXAMPLES and practice_number(version_id) is None:
                self.records.open(VERSION, version_id)
            return self.records.save(kind, owner, name, files, details, version_id)

    def _own(self, version_id: str, owner: str) -> DataSet:
        data_set = self.data_set(version_id)
        if not data_set.first.belongs_to(owner):
            raise CfvizError("Only the browser that saved this data can change or delete it.")
        return data_set


def _next_record(
    data_set: DataSet,
    kind: str,
    files: Mapping[str, bytes],
    details: Mapping[str, Any],
    data: str | None,
) -> Record:
    """A data set's newest record, even if the clock has been set back."""
    details = {**details, "data_set": data_set.id}
    record = Record.new(kind, data_set.first.owner, data_set.name, files, details, data)
    return replace(record, created=max(record.created, data_set.latest.created + _TICK))
