"""Immutable records on disk, each with an owner and an unguessable id. See docs/storage.md."""

import errno
import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from cfviz.errors import CfvizError
from cfviz.storage import disk

FORMAT = 2
MEMORY = 300_000_000  # bytes, for all that waits for room on the disk
SHARE = 0.8  # what one owner may hold, of the space that the others leave
_RECORD_SIZE = 2_000  # bytes, roughly
_ID = re.compile(r"[0-9a-f]{32}")
_FILE = re.compile(r"[0-9a-f]{64}[.\w]*")
_PARTIAL = re.compile(r"[0-9a-f]{16}\.tmp")
_ABANDONED_AFTER = 3600  # seconds; anything younger may be a save by a release that takes no lock
_DAMAGED = "A saved file is damaged or missing. Load the original file or a download again."


class NotSaved(CfvizError):
    """The disk or the quota is full, or the folder cannot be written."""


class NotFound(CfvizError):
    """No record has this id."""


@dataclass(frozen=True)
class Record:
    id: str
    kind: str
    owner: str  # a hash, so that the folder gives away nobody's token
    name: str
    created: float  # seconds since 1970
    data: str | None  # the id of the data that this was made from
    files: dict[str, str]  # each file's role, and its name in the folder
    details: dict[str, Any]
    format: int = FORMAT

    @classmethod
    def new(
        cls,
        kind: str,
        owner: str,
        name: str,
        files: Mapping[str, bytes],
        details: Mapping[str, Any],
        data: str | None,
    ) -> Record:
        """`owner` is the hash, and `files` are by role, such as "result.json"."""
        names = {role: _sha256(content) + Path(role).suffix for role, content in files.items()}
        return cls(secrets.token_hex(16), kind, owner, name, time.time(), data, names, {**details})

    def belongs_to(self, owner: str) -> bool:
        return self.owner == owner_hash(owner)


class _Waiting(NamedTuple):
    record: Record
    contents: dict[str, bytes]  # by the name of the file
    reason: str


class Records:
    """A folder of records. Their files are named by content, so equal files are stored once."""

    def __init__(self, folder: Path, quota: int, memory: int = MEMORY) -> None:
        self.folder = folder
        self.quota, self.memory = quota, memory  # bytes
        self.lock = disk.FolderLock(folder)
        self._files = folder / "files"
        self._records = folder / "records"
        self._stamp = folder / "stamp"  # every write changes it, so other processes count again
        self._counted: tuple[bytes | None, int] | None = None  # a stamp, and the bytes used then
        self._waiting: dict[str, _Waiting] = {}

    # Saving

    def save(
        self,
        kind: str,
        owner: str,
        name: str,
        files: Mapping[str, bytes],
        details: Mapping[str, Any] | None = None,
        data: str | None = None,
    ) -> Record:
        """Save all of a record, or none of it and raise NotSaved."""
        record = Record.new(kind, owner_hash(owner), name, files, details or {}, data)
        with self.lock():
            self._write(record, {record.files[role]: files[role] for role in files})
        return record

    def keep(self, record: Record, files: Mapping[str, bytes], past_quota: bool = False) -> None:
        """Save a record, or hold it in memory until there is room. Nothing held is ever dropped."""
        contents = {record.files[role]: files[role] for role in files}
        with self.lock():
            self._save_waiting(record.owner)
            try:
                self._write(record, contents, past_quota)
            except NotSaved as reason:
                held = self._held_files()
                shared = {name: held.get(name, content) for name, content in contents.items()}
                self._hold(_Waiting(record, shared, str(reason)))

    def unsaved(self, record: Record) -> str | None:
        """Why a record is only in memory, if it is."""
        waiting = self._waiting.get(record.id)
        return waiting.reason if waiting else None

    def _write(self, record: Record, contents: dict[str, bytes], past_quota: bool = False) -> None:
        # A damaged file counts as absent, so saving the same content again mends it.
        paths = {self._files / name: content for name, content in contents.items()}
        writes = {path: new for path, new in paths.items() if disk.content_of(path) != new}
        fresh = [path for path in writes if not os.path.lexists(path)]
        # The record comes last: until it is in place, the save has not happened.
        writes[self._path(record)] = _encode(record)
        size = sum(map(len, writes.values()))
        if not past_quota and self._lack_of_room(record.owner, size):
            self._counted = None  # files may have been removed by hand since the last count
            if lack := self._lack_of_room(record.owner, size):
                raise NotSaved(lack)
        try:
            self._restamp(self.used() + size)
            for path, content in writes.items():
                disk.write_atomically(path, content)
        except OSError as error:
            self._counted = None
            disk.unlink(fresh)
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = "is on a full disk" if full else f"cannot be written ({error.strerror})"
            raise NotSaved(f"The data folder {cause}.") from error

    def _lack_of_room(self, owner: str, size: int) -> str | None:
        quota, used = f"storage quota of {self.quota / 1e6:,.10g} MB", self.used() + size
        if used > self.quota:
            return f"The {quota} is full."
        if not _within_share(self.quota, used, lambda: self.size(self._saved_by(owner)) + size):
            return f"This browser has used its share of the {quota}."
        return None

    def _hold(self, new: _Waiting) -> None:
        everyones = [*self._waiting.values(), new]
        own = [one for one in everyones if one.record.owner == new.record.owner]
        if not _within_share(self.memory, _memory_of(everyones), lambda: _memory_of(own)):
            raise NotSaved(
                f"That was not kept. {new.reason} The server's memory has no room for it either. "
                "Delete a data set to make room."
            )
        self._waiting[new.record.id] = new

    def _save_waiting(self, owner: str) -> None:
        with suppress(NotSaved):
            for one in [one for one in self._waiting.values() if one.record.owner == owner]:
                self._write(one.record, one.contents)
                del self._waiting[one.record.id]

    # Reading

    def open(self, kind: str, record_id: str) -> Record:
        """The record with this id, whoever owns it: knowing the id is the right to read."""
        if (waiting := self._waiting.get(record_id)) and waiting.record.kind == kind:
            return waiting.record
        with suppress(StopIteration):
            path = _find(self._records, record_id) if _ID.fullmatch(record_id) else None
            record = _load(str(path.parent), path.name) if path and path.is_file() else None
            if record and record.kind == kind:
                return record
        raise NotFound(
            f"No saved {kind} has that name. It was deleted, or the link is incomplete or was "
            "made on another server."
        )

    def read(self, file: str) -> bytes:
        """The content of one of a record's files, checked against its name."""
        content = self._held_files().get(file) or disk.content_of(self._files / file)
        if content is None or _sha256(content) != Path(file).stem:
            raise CfvizError(_DAMAGED)
        return content

    def owned(self, kind: str | None, owner: str) -> list[Record]:
        """An owner's readable records of one kind, or of all kinds, newest first."""
        return [record for record in self.of(owner_hash(owner)) if kind in (None, record.kind)]

    def of(self, owner: str) -> list[Record]:
        """The readable records of the owner with this hash, newest first."""
        held = [one.record for one in list(self._waiting.values()) if one.record.owner == owner]
        found = {record.id: record for record in (*held, *self._saved_by(owner))}
        return sorted(found.values(), key=lambda record: record.created, reverse=True)

    def owners(self) -> list[str]:
        return disk.names_in(self._records)

    def size(self, records: Collection[Record]) -> int:
        """The bytes that these records take up, with their files."""
        files = {self._files / file for record in records for file in record.files.values()}
        held = [waiting for record in records if (waiting := self._waiting.get(record.id))]
        return disk.size_of([*files, *map(self._path, records)]) + _memory_of(held)

    def used(self) -> int:
        """The bytes that count against the quota."""
        stamp, counted = disk.content_of(self._stamp), self._counted
        if counted is None or counted[0] != stamp:
            with self.lock():
                counted = self._counted = disk.content_of(self._stamp), disk.size_of(self._paths())
        return counted[1]

    def _saved_by(self, owner: str) -> list[Record]:
        found, folder = [], str(self._records / owner)
        for name in disk.names_in(folder, ".json"):
            with suppress(CfvizError):
                found.append(_load(folder, name))
        return found

    def _held_files(self) -> dict[str, bytes]:
        return {n: c for one in list(self._waiting.values()) for n, c in one.contents.items()}

    # Deleting

    def delete(self, records: Collection[Record], owner: str) -> None:
        """Delete an owner's records, and save whatever was waiting for the room."""
        if not all(record.belongs_to(owner) for record in records):
            raise CfvizError("Only the browser that saved this can delete it.")
        with self.lock():
            self.drop(records)
            for waiting in {one.record.owner for one in self._waiting.values()}:
                self._save_waiting(waiting)

    def drop(self, records: Collection[Record]) -> None:
        """Remove records, and those of their files that no other record needs."""
        paths = [self._path(record) for record in records]
        with self.lock():
            with suppress(OSError):
                self._restamp(self.used() - disk.size_of(paths))
            try:
                for path in filter(os.path.lexists, paths):
                    path.unlink()
            except OSError as error:
                self._counted = None
                raise CfvizError(f"It could not be deleted ({error.strerror}).") from error
            for record in records:
                self._waiting.pop(record.id, None)
            self._discard({file for record in records for file in record.files.values()})

    def sweep(self) -> None:
        """Clear away what an interrupted save or deletion left behind."""
        with self.lock(), suppress(OSError):
            before = time.time() - _ABANDONED_AFTER
            old = [path for path in self._paths() if path.stat().st_mtime < before]
            disk.unlink(path for path in old if _PARTIAL.fullmatch(path.name))
            self._discard({path.name for path in old if _FILE.fullmatch(path.name)})

    def _discard(self, files: set[str]) -> None:
        """Remove those of these files that no record names."""
        if not files:
            return
        self._counted = None
        with suppress(OSError):  # with any record unread, no file is known to be unused
            for folder in filter(Path.is_dir, self._records.iterdir()):
                for path in (one for one in folder.iterdir() if one.suffix == ".json"):
                    # A search also spares the files of damaged records and of newer formats.
                    files -= set(_FILE.findall(path.read_text("latin-1")))
            disk.unlink(self._files / file for file in files)

    def _restamp(self, used: int) -> None:
        stamp = secrets.token_hex(8).encode()
        self._stamp.write_bytes(stamp)
        self._counted = stamp, used

    def _paths(self) -> list[Path]:
        folders = [self._files, *disk.listing(self._records)]
        return [path for folder in folders for path in disk.listing(folder)]

    def _path(self, record: Record) -> Path:
        return self._records / record.owner / f"{record.id}.json"


def _within_share(space: int, used: int, own: Callable[[], int]) -> bool:
    """Whether an owner holds no more than their share. Their part is counted only if it matters."""
    most = (space - used) * SHARE / (1 - SHARE)
    return used <= most or own() <= most


def _memory_of(waiting: Iterable[_Waiting]) -> int:
    sizes: dict[str, int] = {}
    for one in waiting:
        sizes |= {name: len(content) for name, content in one.contents.items()}
        sizes[one.record.id] = _RECORD_SIZE
    return sum(sizes.values())


def _encode(record: Record) -> bytes:
    fields = json.loads(json.dumps(asdict(record)))
    stored = {"format": fields.pop("format"), "checksum": _checksum(fields), "record": fields}
    return json.dumps(stored, indent=1).encode()


@lru_cache(maxsize=1_000)
def _find(records: Path, record_id: str) -> Path:
    return next(filter(Path.is_file, (one / f"{record_id}.json" for one in disk.listing(records))))


@lru_cache(maxsize=20_000)  # records never change, and every page lists its visitor's
def _load(folder: str, name: str) -> Record:
    try:
        stored = json.loads(Path(folder, name).read_bytes())
        newer = stored["format"] > FORMAT
        if not newer and stored["checksum"] == _checksum(stored["record"]):
            return Record(**stored["record"], format=stored["format"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CfvizError(_DAMAGED) from error
    raise CfvizError("A newer cfviz saved this. Upgrade cfviz to open it." if newer else _DAMAGED)


def _checksum(fields: Any) -> str:
    return _sha256(json.dumps(fields, sort_keys=True).encode())


def owner_hash(owner: str) -> str:
    return _sha256(owner.encode())[:32]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
