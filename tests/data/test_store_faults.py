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
from cfviz.scale import Scale
from cfviz.storage.records import FORMAT, NotSaved
from cfviz.storage.store import Store
from tests.data.stores import commit, current_ids
from tests.data.stores import saved_files as files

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

EDITS_THEN_FILLS = """
import pathlib, sys
from cfviz.io import edits
from cfviz.scale import Scale
from cfviz.storage.store import Store

_, folder, shared, name = sys.argv
store = Store(pathlib.Path(folder), quota_mb=0.1)
input("ready\\n")
for n in range(10):
    store.edit(shared, "ana", lambda ratings: (edits.add(ratings, "user", f"{name}{n}"), "Add"))
input("ready\\n")
for n in range(60):
    store.create(edits.blank(n + 1, 1, Scale(1, 5)), "Blank", name)
"""


@pytest.mark.parametrize("file", [3, 4], ids=["rows", "record"])
def test_a_process_killed_during_a_save_leaves_earlier_work_whole(tmp_path, file):
    earlier = Store(tmp_path).create(FRIENDS, "Friends", "ana")
    for bystander in ("files/thesis.pdf", "files/notes.tmp", "records/.DS_Store"):
        (tmp_path / bystander).touch()
    before = files(tmp_path)
    killed = subprocess.run([sys.executable, "-c", DIES_WHILE_SAVING, tmp_path, str(file)])
    assert killed.returncode != 0 and len(list(tmp_path.rglob("*.tmp"))) == 2

    store = Store(tmp_path)
    assert current_ids(store, "ana") == [earlier.id]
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
    assert [one.name for one in store.data_sets("ana")] == ["Club", "Friends"]

    later = commit(store, unsaved, edits.add(CLUB, "user", "New"), "ana")
    assert later.unsaved is None
    assert Store(tmp_path).open(later.id).ratings == later.ratings
    assert Store(tmp_path).open(unsaved.id).ratings == CLUB


def test_the_quota_holds_and_deleting_saves_what_was_waiting(tmp_path):
    store = Store(tmp_path)
    first = store.create(CLUB, "Club", "ana")
    store.records.quota = store.records.used() + 1_000
    second = store.create(FRIENDS, "Friends", "bo")
    assert first.unsaved is None and "MB is full" in second.unsaved
    assert sum(path.stat().st_size for path in files(tmp_path)) <= store.records.quota
    store.delete(first.id, "ana")
    assert store.open(second.id).unsaved is None
    assert Store(tmp_path).open(second.id).ratings == FRIENDS


def fill(store, owner):
    """Save until something has to wait, and give all that was made."""
    made = []
    while not (made and made[-1].unsaved):
        made.append(store.create(edits.blank(len(made) + 1, 1, Scale(1, 5)), "Blank", owner))
    return made


def test_one_owner_cannot_fill_the_disk_for_the_others(tmp_path):
    store = Store(tmp_path, quota_mb=0.04)
    assert "its share" in fill(store, "ana")[-1].unsaved
    assert 0.7 * 40_000 < store.records.used() <= 0.8 * 40_000
    assert store.create(FRIENDS, "Friends", "bo").unsaved is None


def test_with_the_quota_full_nobodys_edits_evict_anothers_work(tmp_path):
    store = Store(tmp_path, quota_mb=0)
    store.records.memory = 100_000
    anas, bos = store.create(FRIENDS, "Mine", "ana"), [store.create(FRIENDS, "Mine", "bo")]
    with pytest.raises(NotSaved, match="That was not kept"):
        for n in range(100):
            bos.append(commit(store, bos[-1], edits.add(bos[-1].ratings, "user", f"U{n}"), "bo"))
    assert len(bos) > 17, "more than the cache of opened versions holds"
    for version in (anas, *bos):
        assert store.open(version.id).ratings == version.ratings
    assert commit(store, anas, edits.add(FRIENDS, "user", "Zoe"), "ana").ratings.n_users == 6


def test_two_processes_on_one_folder_lose_no_edit_and_keep_to_the_quota(tmp_path):
    shared = Store(tmp_path).create(FRIENDS, "Friends", "ana")
    command = [sys.executable, "-c", EDITS_THEN_FILLS, tmp_path, shared.id]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([*command, name], **pipes) for name in "ab"]
    for _ in ("edit", "fill"):
        assert [one.stdout.readline().strip() for one in both] == [b"ready"] * 2
        for one in both:
            os.write(one.stdin.fileno(), b"\n")
    assert [(one.communicate()[0], one.returncode) for one in both] == [(b"", 0)] * 2
    added = {f"{name}{n}" for name in "ab" for n in range(10)}
    assert set(Store(tmp_path).current(shared.id).ratings.user_labels[5:]) == added
    assert 70_000 < sum(path.stat().st_size for path in files(tmp_path)) <= 100_000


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
        assert current_ids(Store(folder), "ana")[0] == again.id


def test_a_newer_format_is_refused_and_its_files_are_spared(tmp_path):
    store = Store(tmp_path)
    newer = store.create(FRIENDS, "Friends", "ana")
    (path,) = tmp_path.glob("records/*/*.json")
    path.write_text(json.dumps({"format": FORMAT + 1, "parts": list(newer.record.files.values())}))
    before = files(tmp_path)
    with pytest.raises(CfvizError, match="Upgrade cfviz"):
        Store(shutil.copytree(tmp_path, tmp_path / "copy")).open(newer.id)
    store.delete(store.create(FRIENDS, "Same", "bo").id, "bo")
    assert files(tmp_path) == before


def test_visitors_saving_and_deleting_the_same_data_at_once_lose_nothing(tmp_path):
    store = Store(tmp_path)

    def visit(number):
        owner = str(number)
        store.delete(store.create(FRIENDS, "Gone", owner).id, owner)
        return store.create(FRIENDS, "Kept", owner)

    with ThreadPoolExecutor(8) as pool:
        kept = list(pool.map(visit, range(16)))
    for number, version in enumerate(kept):
        assert current_ids(Store(tmp_path), str(number)) == [version.id]
        assert Store(tmp_path).open(version.id).ratings == FRIENDS
