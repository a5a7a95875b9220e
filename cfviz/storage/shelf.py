"""The files that go with a data set in a comparison. Only what was read from them is kept."""

import io
from dataclasses import dataclass

import pandas as pd

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation.entrants import Entrant
from cfviz.io.own_files import read_test
from cfviz.ratings import Ratings
from cfviz.storage import stored_format
from cfviz.storage.records import Record, Records
from cfviz.storage.store import Store, Version

KIND = "file"
TEST = "test"  # the other roles are the kinds of entrant
_TABLE = "table.parquet"


@dataclass(frozen=True)
class Shelf:
    """A file serves every version of its data set, and is deleted with it."""

    store: Store
    version: Version
    owner: str

    def add_test(self, name: str, content: bytes) -> tuple[Record, tuple[str, ...]]:
        """The record, and the notes on how it was read."""
        reading = read_test(content, self.version.ratings)
        return self._save(TEST, name, stored_format.encode(reading.ratings)), reading.notes

    def add_entrant(self, kind: str, name: str, content: bytes) -> Record:
        entrant = Entrant.read(kind, name, content, self.version.ratings)
        return self._save(kind, entrant.name, {_TABLE: entrant.table.to_parquet(index=False)})

    def _save(self, role: str, name: str, files: dict[str, bytes]) -> Record:
        details = {"role": role, "goes with": self.version.data_set}
        return self.store.save_about(self.version.id, KIND, self.owner, name, files, details)

    def own(self, *roles: str) -> list[Record]:
        """This browser's files for this data set, oldest first."""
        records = reversed(self.store.records.owned(KIND, self.owner))
        return [one for one in records if self._suits(one, roles)]

    def _suits(self, record: Record, roles: tuple[str, ...]) -> bool:
        details = record.details
        return details["goes with"] == self.version.data_set and details["role"] in roles

    def record(self, record_id: str, *roles: str) -> Record:
        record = self.store.records.open(KIND, record_id)
        if not self._suits(record, roles):
            raise CfvizError("That file goes with other data.")
        return record

    def test(self, record_id: str) -> Ratings:
        files = tuple(self.record(record_id, TEST).files.items())
        return _test(self.store.records, files, self.version.ratings)

    def entrant(self, record_id: str) -> Entrant:
        record = self.record(record_id, *Entrant.KINDS)
        file = record.files[_TABLE]
        return _entrant(self.store.records, file, record.details["role"], record.name)


@cache.shared
def _test(records: Records, files: tuple[tuple[str, str], ...], data: Ratings) -> Ratings:
    stored = stored_format.decode({role: records.read(file) for role, file in files})
    return read_test(stored, data).ratings  # the data's weights may have changed since


@cache.shared
def _entrant(records: Records, file: str, kind: str, name: str) -> Entrant:
    return Entrant.of(kind, name, pd.read_parquet(io.BytesIO(records.read(file))))
