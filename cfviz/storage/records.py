"""Immutable records on disk, each with an owner and an unguessable id. See docs/storage.md."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import re
import secrets
import threading
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from cfviz.errors import CfvizError

FORMAT = 1
_ID = re.compile(r"[0-9a-f]{32}")
_FILE = re.compile(r"[0-9a-f]{64}[.\w]*")
_PARTIAL = re.compile(r"[0-9a-f]{16}\.tmp")
_ABANDONED_AFTER = 3600  # seconds; anything younger may belong to another process's save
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

    @classmethod
    def new(
        cls, kind: str, owner: str, name: str, details: Mapping[str, Any], data: str | None
    ) -> Record:
        new_id = secrets.token_hex(16)
        return cls(new_id, kind, _owner_hash(owner), name, time.time(), data, {}, dict(details))

    def belongs_to(self, owner: str) -> bool:
        return self.owner == _owner_hash(owner)


class Records:
    """A folder of records. Their files are named by content, so equal files are stored once."""

    def __init__(self, folder: Path, quota: int) -> None:
        self.folder = folder
        self.quota = quota  # bytes
        self._files = folder / "files"
        self._records = folder / "records"
        self._lock = threading.Lock()
        self._used: int | None = None

    def save(
        self,
        kind: str,
        owner: str,
        name: str,
        files: Mapping[str, bytes],
        details: Mapping[str, Any] | None = None,
        data: str | None = None,
    ) -> Record:
        """Save all of a record or none of it. `files` are by role, such as "result.json"."""
        names = {role: _sha256(content) + Path(role).suffix for role, content in files.items()}
        record = Record.new(kind, owner, name, details or {}, data)
        record.files.update(names)
        with self._lock:
            # A damaged file counts as absent, so saving the same content again mends it.
            writes = {
                path: content
                for role, content in files.items()
                if not _holds(path := self._files / names[role], content)
            }
            fresh = [path for path in writes if not os.path.lexists(path)]
            # The record comes last: until it is in place, the save has not happened.
            writes[self._path(record)] = _encode(record)
            try:
                self._reserve(sum(map(len, writes.values())))
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                for path, content in writes.items():
                    _write_atomically(path, content)
            except OSError as error:
                self._used = None
                _unlink(fresh)
                full = error.errno in (errno.ENOSPC, errno.EDQUOT)
                cause = "is on a full disk" if full else f"cannot be written ({error.strerror})"
                raise NotSaved(f"The data folder {cause}.") from error
        return record

    def open(self, kind: str, record_id: str) -> Record:
        """The record with this id, whoever owns it: knowing the id is the right to read."""
        if _ID.fullmatch(record_id):
            for folder in _listing(self._records):
                if (path := folder / f"{record_id}.json").is_file():
                    record = _load(path)
                    if record.kind == kind:
                        return record
        raise NotFound(
            f"No saved {kind} has that name. It was deleted, or the link is incomplete or was "
            "made on another server."
        )

    def read(self, file: str) -> bytes:
        """The content of one of a record's files, checked against its name."""
        with suppress(OSError):
            content = (self._files / file).read_bytes()
            if _sha256(content) == Path(file).stem:
                return content
        raise CfvizError(_DAMAGED)

    def owned(self, kind: str | None, owner: str) -> list[Record]:
        """An owner's readable records of one kind, or of all kinds, newest first."""
        found = []
        for path in _listing(self._records / _owner_hash(owner), ".json"):
            with suppress(CfvizError):
                found.append(_load(path))
        wanted = (record for record in found if kind in (None, record.kind))
        return sorted(wanted, key=lambda record: record.created, reverse=True)

    def delete(self, records: Collection[Record], owner: str) -> None:
        """Delete an owner's records, and those of their files that no other record needs."""
        if not all(record.belongs_to(owner) for record in records):
            raise CfvizError("Only the browser that saved this can delete it.")
        with self._lock:
            self._used = None
            try:
                for record in records:
                    self._path(record).unlink(missing_ok=True)
            except OSError as error:
                raise CfvizError(f"It could not be deleted ({error.strerror}).") from error
            self._discard({file for record in records for file in record.files.values()})

    def sweep(self) -> None:
        """Clear away what an interrupted save or deletion left behind."""
        with self._lock, suppress(OSError):
            self._used = None
            before = time.time() - _ABANDONED_AFTER
            old = [path for path in self._paths() if path.stat().st_mtime < before]
            _unlink(path for path in old if _PARTIAL.fullmatch(path.name))
            self._discard({path.name for path in old if _FILE.fullmatch(path.name)})

    def used(self) -> int:
        """The bytes that count against the quota."""
        if (used := self._used) is None:
            used = 0
            for path in self._paths():
                with suppress(OSError):
                    used += path.stat().st_size
            self._used = used
        return used

    def _reserve(self, size: int) -> None:
        if self.used() + size > self.quota:
            self._used = None  # files may have been removed by hand since the last count
            if self.used() + size > self.quota:
                raise NotSaved(f"The storage quota of {self.quota / 1e6:,.10g} MB is full.")
        self._used = self.used() + size

    def _discard(self, files: set[str]) -> None:
        """Remove those of these files that no record names."""
        with suppress(OSError):  # with any record unread, no file is known to be unused
            for folder in filter(Path.is_dir, self._records.iterdir()):
                for path in (one for one in folder.iterdir() if one.suffix == ".json"):
                    # A search also spares the files of damaged records and of newer formats.
                    files -= set(_FILE.findall(path.read_text("latin-1")))
            _unlink(self._files / file for file in files)

    def _paths(self) -> list[Path]:
        folders = [self._files, *_listing(self._records)]
        return [path for folder in folders for path in _listing(folder)]

    def _path(self, record: Record) -> Path:
        return self._records / record.owner / f"{record.id}.json"


def _encode(record: Record) -> bytes:
    fields = json.loads(json.dumps(asdict(record)))
    stored = {"format": FORMAT, "checksum": _checksum(fields), "record": fields}
    return json.dumps(stored, indent=1).encode()


@lru_cache(maxsize=10_000)  # records never change, and every page lists its visitor's
def _load(path: Path) -> Record:
    try:
        stored = json.loads(path.read_bytes())
        newer = stored["format"] > FORMAT
        if not newer and stored["checksum"] == _checksum(stored["record"]):
            return Record(**stored["record"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CfvizError(_DAMAGED) from error
    raise CfvizError("A newer cfviz saved this. Upgrade cfviz to open it." if newer else _DAMAGED)


def _write_atomically(path: Path, content: bytes) -> None:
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
        _unlink([partial])


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.read_bytes() == content
    return False


def _listing(folder: Path, suffix: str = "") -> list[Path]:
    with suppress(OSError):
        return [path for path in folder.iterdir() if path.name.endswith(suffix)]
    return []


def _unlink(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _checksum(fields: Any) -> str:
    return _sha256(json.dumps(fields, sort_keys=True).encode())


def _owner_hash(owner: str) -> str:
    return _sha256(owner.encode())[:32]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
