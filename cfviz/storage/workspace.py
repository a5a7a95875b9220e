"""One visitor's place in the store: the current version, with undo and redo."""

from __future__ import annotations

from collections.abc import Sequence

from cfviz.io.examples import DEFAULT_EXAMPLE
from cfviz.ratings import Ratings
from cfviz.storage.records import Record
from cfviz.storage.store import Store, Version, data_set_of


class Workspace:
    """Undo follows the saved versions, so it outlasts a restart. Redo lasts for the visit."""

    def __init__(self, store: Store, owner: str) -> None:
        self.store = store
        self.owner = owner
        self.version = store.open(DEFAULT_EXAMPLE)
        self._undone: list[Record] = []

    @property
    def own_record(self) -> Record | None:
        """The current version's record, if it is this visitor's. A link shows no history."""
        return self.version.record if self.version.belongs_to(self.owner) else None

    @property
    def undoable(self) -> str | None:
        """The step that undo would take back."""
        record = self.own_record
        return record.details["step"] if record and record.data else None

    @property
    def redoable(self) -> str | None:
        return self._undone[-1].details["step"] if self._undone else None

    def open(self, version_id: str) -> None:
        if version_id != self.version.id:
            self._move_on(self.store.open(version_id))

    def create(self, ratings: Ratings, name: str, notes: Sequence[str] = ()) -> None:
        self._move_on(self.store.create(ratings, name, self.owner, notes))

    def reread(self, ratings: Ratings, notes: Sequence[str]) -> None:
        self._move_on(self.store.reread(self.version, ratings, self.owner, notes))

    def commit(self, ratings: Ratings, step: str) -> None:
        if ratings != self.version.ratings:
            self._move_on(self.store.commit(self.version, ratings, step, self.owner))

    def undo(self) -> None:
        if (record := self.own_record) and record.data:
            self.version = self.store.open(record.data)
            self._undone.append(record)

    def redo(self) -> None:
        if self._undone:
            self.version = self.store.open(self._undone.pop().id)

    def reset(self) -> None:
        """Back to the data as it was loaded, as one more step that can be undone."""
        if self.undoable:
            self.commit(self.store.open(self.version.origin).ratings, "Reset")

    def delete(self, record: Record) -> None:
        """Delete a data set with all its versions, and leave it if it is the current one."""
        self.store.delete(record, self.owner)
        self._undone.clear()
        if self.version.data_set == data_set_of(record):
            self.open(DEFAULT_EXAMPLE)

    def _move_on(self, version: Version) -> None:
        self.version = version
        self._undone.clear()
