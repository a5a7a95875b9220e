"""A data set: its versions, its name and which version is current, as its records tell them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cfviz.storage.records import Record

VERSION = "data set"  # the kind of a record that holds ratings
MARK = "current version"  # the kind that an undo, a redo or a new name leaves


@dataclass
class DataSet:
    """Its newest record says its name and its current version."""

    id: str
    records: list[Record] = field(default_factory=list)  # oldest first
    versions: dict[str, Record] = field(default_factory=dict)  # by id, oldest first

    @property
    def latest(self) -> Record:
        return self.records[-1]

    @property
    def first(self) -> Record:
        return self.records[0]

    @property
    def name(self) -> str:
        return self.latest.name

    @property
    def current(self) -> Record:
        return self.versions[str(self.latest.data)] if self.latest.kind == MARK else self.latest

    @property
    def source(self) -> str | None:
        """The id of the example, or of someone else's version, that it began as a copy of."""
        return self.first.details.get("source")

    @property
    def tip(self) -> str:
        """The id of the version that redoing everything would reach."""
        return self.latest.details.get("tip", self.current.id)

    @property
    def undone(self) -> Record | None:
        """The version that one redo would reach."""
        version = self.versions.get(self.tip)
        while version and (before := self.parent(version)) is not self.current:
            version = before
        return version

    def parent(self, version: Record) -> Record | None:
        """The version that this one was made from."""
        return self._own(version.data)

    def origin(self, version: Record) -> Record:
        """The reading or the copy that this version goes back to."""
        return self._own(version.details.get("origin", version.id)) or self.first

    def number(self, version_id: str) -> int:
        return list(self.versions).index(version_id) + 1

    def _own(self, version_id: str | None) -> Record | None:
        # The versions of a fork in format 1 name its source, for which the copy stands.
        return self.versions.get(version_id or "") or (
            self.first if version_id and version_id == self.source else None
        )


def data_set_of(record: Record) -> str:
    """What all records of a data set have in common: the id of the first that was saved."""
    return record.details.get("data_set") or record.id


def gather(newest_first: Iterable[Record]) -> dict[str, DataSet]:
    """The data sets among one owner's records, by id. The one begun last comes first."""
    found: dict[str, DataSet] = {}
    for record in reversed(list(newest_first)):
        key = data_set_of(record)
        if record.kind == VERSION:
            found.setdefault(key, DataSet(key)).versions[record.id] = record
        elif record.kind != MARK or key not in found or record.data not in found[key].versions:
            continue
        found[key].records.append(record)
    return dict(reversed(found.items()))
