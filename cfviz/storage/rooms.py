"""Every room of a data folder, in one SQLite file. A tap rewrites one participant's row."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from cfviz.errors import CfvizError
from cfviz.storage.records import NotFound, NotSaved
from cfviz.storage.room import MOST_PARTICIPANTS, Participant, Room, Tap, free_nickname

FORMAT = 1
MOST_ROOMS = 50  # of one owner

_SETUP = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS rooms (code TEXT PRIMARY KEY, owner TEXT NOT NULL, fields TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS people (
    code TEXT REFERENCES rooms ON DELETE CASCADE, seat INTEGER, token TEXT NOT NULL,
    fields TEXT NOT NULL, PRIMARY KEY (code, seat), UNIQUE (code, token)
);
PRAGMA user_version = {FORMAT};
"""
# A tap is on the disk before it is confirmed, and what is deleted is overwritten.
_SETTINGS = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;"
_NO_ROOM = "There is no room at this address. Check it against the screen, or scan the code again."

Change = Callable[[Room, list[Participant]], tuple[Room, Sequence[Participant]]]


class Rooms:
    """A participant acts by the room's code and a token of their own, the presenter as owner."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "rooms.sqlite3"
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    # For anyone who has the code

    def visit(self, code: str, token: str = "") -> tuple[Room, Participant | None]:
        """The room, and whoever joined it with this token."""
        found = self._read(
            "SELECT json_array(json(rooms.fields), json(people.fields)) FROM rooms LEFT JOIN people"
            " ON people.code = rooms.code AND token = ? WHERE rooms.code = ?",
            _hashed(token),
            code,
        )
        if not found:
            raise NotFound(_NO_ROOM)
        return Room(**found[0]), found[1] and _participant(found[1])

    def join(self, code: str, token: str, nickname: str) -> tuple[Room, Participant | None]:
        """Take a seat, unless the room is closed. Asking again gives the same seat."""
        with self.transaction() as database:
            room, person = self.visit(code, token)
            if person or room.closed:
                return room, person
            seated = self._read(
                "SELECT json_group_array(json_extract(fields, '$.name')) FROM people"
                " WHERE code = ? AND NOT json_extract(fields, '$.removed')",
                code,
            )
            if len(seated) >= MOST_PARTICIPANTS:
                raise CfvizError(f"This room is full: it holds {MOST_PARTICIPANTS:,} people.")
            seat = self._read("SELECT json_quote(count(*) + 1) FROM people WHERE code = ?", code)
            person = Participant(seat, free_nickname(nickname, seated))
            row = code, seat, _hashed(token), _written(person)
            database.execute("INSERT INTO people VALUES (?, ?, ?, ?)", row)
        return room, person

    def rate(self, code: str, token: str, taps: Sequence[Tap]) -> tuple[Room, Participant | None]:
        """Save all these taps or none. The participant that is returned holds what was saved."""
        with self.transaction() as database:
            room, person = self.visit(code, token)
            for tap in taps:
                room.check(tap)
            if person and not (person.removed or room.closed):
                person = person.after(taps)
                _update(database, code, [person])
        return room, person

    # For the server and the presenter

    def people(self, code: str) -> list[Participant]:
        """Those who were not removed, in the order in which they joined."""
        found = self._read("SELECT json_group_array(json(fields)) FROM people WHERE code = ?", code)
        present = (_participant(fields) for fields in found if not fields["removed"])
        return sorted(present, key=lambda person: person.seat)

    def owned(self, owner: str) -> list[Room]:
        """Newest first."""
        found = self._read(
            "SELECT json_group_array(json(fields))"
            " FROM (SELECT fields FROM rooms WHERE owner = ? ORDER BY rowid DESC)",
            _hashed(owner),
        )
        return [Room(**fields) for fields in found]

    def own(self, code: str, owner: str) -> Room:
        for room in self.owned(owner):
            if room.code == code:
                return room
        raise NotFound("This browser has no such room. It was deleted, or opened in another.")

    def add(self, room: Room, owner: str) -> None:
        with self.transaction() as database:
            if len(self.owned(owner)) >= MOST_ROOMS:
                raise CfvizError(f"A browser can keep {MOST_ROOMS} rooms. Delete one first.")
            row = room.code, _hashed(owner), _written(room)
            database.execute("INSERT INTO rooms VALUES (?, ?, ?)", row)

    def change(self, code: str, owner: str, change: Change) -> Room:
        """Save the room and the participants that `change` returns, with no tap in between."""
        with self.transaction() as database:
            room, people = change(self.own(code, owner), self.people(code))
            database.execute("UPDATE rooms SET fields = ? WHERE code = ?", (_written(room), code))
            _update(database, code, people)
        return room

    def set(self, code: str, owner: str, **changes: Any) -> Room:
        return self.change(code, owner, lambda room, _: (replace(room, **changes), []))

    def remove(self, code: str, owner: str, seats: Sequence[int]) -> Room:
        """Erase these participants. Only their seats remain, so that their phones can be told."""
        gone = [Participant(seat, "", removed=True) for seat in seats]
        room = self.change(code, owner, lambda room, _: (room, gone))
        self._empty_the_log()
        return room

    def delete(self, data_set: str, owner: str) -> None:
        """Delete the room that belongs to this data set, if one does."""
        for room in self.owned(owner):
            if room.data_set == data_set:
                with self.transaction() as database:
                    database.execute("DELETE FROM rooms WHERE code = ?", (room.code,))
                self._empty_the_log()

    def _read(self, query: str, *arguments: object) -> Any:
        """One JSON value: Python lets other threads cut in at every row that it fetches."""
        if not self._path.exists():
            return []
        with self._database() as database:
            rows = database.execute(query, arguments).fetchall()
        return json.loads(rows[0][0]) if rows else []

    def _empty_the_log(self) -> None:
        with self._database() as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One that begins inside another is part of it."""
        with self._database() as database:
            if database.in_transaction:
                yield database
                return
            with database:
                database.execute("BEGIN IMMEDIATE")
                yield database

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or _connect(self._path)
                yield self._connection
            except (sqlite3.Error, OSError) as error:
                raise NotSaved(f"The rooms cannot be read or saved ({error}).") from error


@cache
def rooms_in(folder: Path) -> Rooms:
    """One connection serves the pages and the phones."""
    return Rooms(folder)


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise NotSaved("A newer cfviz saved these rooms. Upgrade cfviz to open them.")
    database.executescript(_SETTINGS if found else _SETTINGS + _SETUP)
    return database


def _update(database: sqlite3.Connection, code: str, people: Sequence[Participant]) -> None:
    rows = [(_written(person), code, person.seat) for person in people]
    database.executemany("UPDATE people SET fields = ? WHERE code = ? AND seat = ?", rows)


def _participant(fields: dict[str, Any]) -> Participant:
    fields["taps"] = [Tap(*tap) for tap in fields["taps"]]
    return Participant(**fields)


def _written(value: Room | Participant) -> str:
    return json.dumps(vars(value), separators=(",", ":"))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
