import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.storage.store import Store

FRIENDS = load_example("five-friends")
CLUB = load_example("film-club")

# Saves a data set, and dies with no clean-up as the given file is about to be put in place.
DIES_WHILE_SAVING = """
import itertools, os, pathlib, sys
from cfviz.io.examples import load_example
from cfviz.storage.store import Store

calls, last = itertools.count(1), int(sys.argv[2])
os.fsync = lambda file: next(calls) == last and os.kill(os.getpid(), 9)
Store(pathlib.Path(sys.argv[1])).create(load_example("film-club"), "Club", "ana")
"""


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("file", [3, 4], ids=["rows", "record"])
def test_a_process_killed_during_a_save_leaves_earlier_work_whole(tmp_path, file):
    earlier = Store(tmp_path).create(FRIENDS, "Friends", "ana")
    for bystander in ("files/thesis.pdf", "files/notes.tmp", "records/.DS_Store"):
        (tmp_path / bystander).touch()
    before = files(tmp_path)
    killed = subprocess.run([sys.executable, "-c", DIES_WHILE_SAVING, tmp_path, str(file)])
    assert killed.returncode != 0 and len(list(tmp_path.rglob("*.tmp"))) == 2

    store = Store(tmp_path)
    assert store.recent("ana") == [earlier.record]
    left = files(tmp_path)
    store.records.sweep()
    assert files(tmp_path) == left, "another process may still be writing these"
    for path in left:
        os.utime(path, (0, 0))
    store.records.sweep()
    assert files(tmp_path) == before
    assert store.open(earlier.id).ratings == FRIENDS


@pytest.mark.parametrize("room_for", [0, 2, 3], ids="{} files".format)
def test_on_a_full_disk_work_goes_on_in_memory_until_there_is_room(tmp_path, monkeypatch, room_for):
    store = Store(tmp_path)
    store.create(FRIENDS, "Friends", "ana")
    before, written = files(tmp_path), []

    def fill(file):
        written.append(file)
        if len(written) > room_for:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill)
        unsaved = store.create(CLUB, "Club", "ana")
    assert unsaved.unsaved == "The data folder is on a full disk."
    assert files(tmp_path) == before
    assert store.open(unsaved.id).ratings == CLUB
    assert [record.name for record in store.recent("ana")] == ["Club", "Friends"]

    later = store.commit(unsaved, edits.add(CLUB, "user", "New"), "Add", "ana")
    assert later.unsaved is None
    assert Store(tmp_path).open(later.id).ratings == later.ratings


def test_the_quota_holds_and_deleting_makes_room(tmp_path):
    store = Store(tmp_path, quota_mb=0.07)
    first = store.create(CLUB, "Club", "ana")
    second = store.create(load_example("clicks"), "Clicks", "bo")
    assert (first.unsaved, second.unsaved) == (None, "The storage quota of 0.07 MB is full.")
    assert sum(path.stat().st_size for path in files(tmp_path)) <= 70_000
    assert store.recent("ana") == [first.record]
    store.delete(first.record, "ana")
    store.delete(second.record, "bo")
    assert store.recent("bo") == []
    assert store.create(load_example("clicks"), "Clicks", "bo").unsaved is None


def test_a_folder_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    store = Store(tmp_path / "file" / "store")
    store.records.sweep()
    assert "cannot be written" in store.create(FRIENDS, "Friends", "ana").unsaved


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"5", b"4").replace(b"ve", b"fe") + b" ",
        lambda content: b"[]",
    ],
    ids=["empty", "cut", "altered", "other"],
)
def test_any_damaged_file_is_refused_and_saving_again_mends_it(tmp_path, damage):
    saved = Store(tmp_path / "sound").create(FRIENDS, "Five", "ana")
    for number in range(len(files(tmp_path / "sound"))):
        folder = shutil.copytree(tmp_path / "sound", tmp_path / str(number))
        path = files(folder)[number]
        path.write_bytes(damage(path.read_bytes()))
        with pytest.raises(CfvizError, match="damaged or missing"):
            Store(folder).open(saved.id)
        again = Store(folder).create(FRIENDS, "Five", "ana")
        assert Store(folder).open(again.id).ratings == FRIENDS
        assert Store(folder).recent("ana")[0] == again.record


def test_a_newer_format_is_refused_and_its_files_are_spared(tmp_path):
    store = Store(tmp_path)
    newer = store.create(FRIENDS, "Friends", "ana")
    (path,) = tmp_path.glob("records/*/*.json")
    path.write_text(json.dumps({"format": 2, "parts": list(newer.record.files.values())}))
    before = files(tmp_path)
    with pytest.raises(CfvizError, match="Upgrade cfviz"):
        store.open(newer.id)
    store.delete(store.create(FRIENDS, "Same", "bo").record, "bo")
    assert files(tmp_path) == before


def test_visitors_saving_and_deleting_the_same_data_at_once_lose_nothing(tmp_path):
    store = Store(tmp_path)

    def visit(number):
        owner = str(number)
        store.delete(store.create(FRIENDS, "Gone", owner).record, owner)
        return store.create(FRIENDS, "Kept", owner)

    with ThreadPoolExecutor(8) as pool:
        kept = list(pool.map(visit, range(16)))
    for number, version in enumerate(kept):
        assert Store(tmp_path).recent(str(number)) == [version.record]
        assert Store(tmp_path).open(version.id).ratings == FRIENDS
