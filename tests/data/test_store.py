import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.examples import EXAMPLES, load_example
from cfviz.io.simulate import long_tailed
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage import stored_format
from cfviz.storage.records import NotFound
from cfviz.storage.store import Store, store_settings

FRIENDS = load_example("five-friends")
LARGE = long_tailed(2_000, 500, 100_000)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def restarted(store):
    return Store(store.records.folder)


def rate(store, version, owner, value=2.5):
    pair = (version.ratings.user_labels[0], version.ratings.item_labels[0])
    return store.commit(version, edits.set_ratings(version.ratings, {pair: value}), "Rate", owner)


@pytest.mark.parametrize(
    "ratings",
    [
        *map(load_example, EXAMPLES),
        edits.blank(2, 3, Scale(-10, 10)),
        Ratings.from_rows(["007", "NA", ""], ["é\n", "7", "7"], [0.1, 0, -3], times=[1, np.nan, 2]),
    ],
)
def test_a_restart_brings_back_exactly_what_was_saved(store, ratings):
    saved = store.create(ratings, "Mine", "ana", ["A note"])
    opened = restarted(store).open(saved.id)
    assert (opened.ratings, opened.name) == (ratings, "Mine")
    assert opened.record.details["notes"] == ["A note"]


def test_edits_to_large_data_store_little_and_each_opens(store):
    versions = [store.create(LARGE, "Large", "teacher")]
    whole = store.records.used()
    first = tuple(LARGE.take(np.array([0])).to_frame().loc[0, ["user", "item"]])
    for change in (
        lambda r: edits.set_ratings(r, {first: None, ("u5", "i499"): 1.5}),
        lambda r: edits.set_ratings(r, {first: LARGE.values[0]}),
        lambda r: edits.remove(r, "item", ["i3"]),
        lambda r: edits.rename(r, "user", "u7", "Zoe"),
        lambda r: edits.add_user(r, "New", {"i1": 5}),
        lambda r: edits.with_scale(r, Scale(0, 10)),
    ):
        before, last = store.records.used(), versions[-1]
        versions.append(store.commit(last, change(last.ratings), "Edit", "student"))
        assert store.records.used() - before < whole / 20
    on_disk = sum(p.stat().st_size for p in store.records.folder.rglob("*") if p.is_file())
    assert on_disk == store.records.used()
    for version in versions:
        assert restarted(store).open(version.id).ratings == version.ratings


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 2**32), st.integers(0, 40), st.booleans())
def test_any_dropped_moved_or_changed_rows_decode_from_their_base(seed, count, timed):
    rng = np.random.default_rng(seed)
    base = load_example("film-club") if timed else replace(load_example("film-club"), times=None)
    rows = np.delete(np.arange(len(base)), rng.integers(len(base), size=count))
    moved = rng.choice(len(rows), count, replace=False)
    edited = base.take(np.append(np.delete(rows, moved), rows[moved]))
    values = np.where(rng.random(len(edited)) < 0.01, 1.25, edited.values)
    edited = edits.remove(replace(edited, values=values), "user", rng.choice(base.user_labels, 2))
    assert stored_format.decode(stored_format.encode_changes(edited, base), base) == edited


def test_data_that_changed_throughout_is_stored_whole(store):
    shuffled = LARGE.take(np.random.default_rng(0).permutation(len(LARGE)))
    for ratings in (shuffled, edits.as_implicit(LARGE), replace(LARGE, times=None)):
        version = store.commit(store.create(LARGE, "Large", "ana"), ratings, "Edit", "ana")
        assert "rows.parquet" in version.record.files
        assert restarted(store).open(version.id).ratings == ratings


def test_a_link_reads_and_forks_but_does_not_list_change_or_delete(store):
    teachers = store.create(FRIENDS, "Class", "teacher")
    assert store.recent("student") == []
    fork = rate(store, store.open(teachers.id), "student")
    assert restarted(store).open(teachers.id).ratings == FRIENDS
    assert [record.id for record in store.recent("teacher")] == [teachers.id]
    assert [record.id for record in store.recent("student")] == [fork.id]
    assert fork.origin == teachers.id
    with pytest.raises(CfvizError, match="Only the browser that saved"):
        store.delete(teachers.record, "student")
    assert restarted(store).open(teachers.id).ratings == FRIENDS


def test_recent_lists_the_latest_version_of_each_data_set(store):
    first = store.create(FRIENDS, "First", "ana")
    second = rate(store, store.open("one-gap"), "ana")
    latest = rate(store, rate(store, first, "ana"), "ana", 3.5)
    assert [(record.id, record.name) for record in restarted(store).recent("ana")] == [
        (latest.id, "First"),
        (second.id, "One gap (edited)"),
    ]


def test_a_fork_outlives_its_source_and_the_last_deletion_leaves_nothing(store):
    teachers = store.create(LARGE, "Class", "teacher")
    edited = rate(store, teachers, "teacher")
    fork = rate(store, edited, "student", 3.5)
    result = store.records.save("comparison", "teacher", "Run", {"a.json": b"1"}, data=edited.id)
    store.delete(edited.record, "teacher")
    for kind, gone in (("data set", teachers), ("data set", edited), ("comparison", result)):
        with pytest.raises(NotFound):
            store.records.open(kind, gone.id)
    assert restarted(store).open(fork.id).ratings == fork.ratings
    store.delete(fork.record, "student")
    assert not [path for path in store.records.folder.rglob("*") if path.is_file()]


def test_data_that_was_deleted_while_open_can_still_be_forked(store):
    teachers = store.create(LARGE, "Class", "teacher")
    students_store = restarted(store)
    opened = students_store.open(teachers.id)
    store.delete(teachers.record, "teacher")
    fork = rate(students_store, opened, "student")
    assert restarted(store).open(fork.id).ratings == fork.ratings


def test_visitors_share_an_opened_version_through_a_bounded_cache(store):
    versions = [store.create(edits.blank(n, 1, Scale(1, 5)), "Blank", "ana") for n in range(1, 20)]
    assert store.open(versions[-1].id).ratings is versions[-1].ratings
    assert store.open(versions[0].id).ratings is not versions[0].ratings


def test_other_records_keep_their_bytes_and_their_kind(store):
    saved = store.records.save("comparison", "ana", "Run", {"a.npz": b"\0\1"}, {"k": [1]}, "clicks")
    records = restarted(store).records
    assert records.owned("comparison", "ana") == [saved] == [records.open("comparison", saved.id)]
    assert records.read(saved.files["a.npz"]) == b"\0\1"
    assert records.owned("comparison", "bo") == [] == store.recent("ana")
    with pytest.raises(NotFound):
        store.open(saved.id)


def test_only_a_whole_id_opens_a_version_and_the_token_is_not_stored(store):
    saved = store.create(FRIENDS, "Mine", "secret-token")
    for mangled in ("", "*", saved.id[:-1], saved.id + "\n", "0" * 32, f"./{saved.id}", "x" * 999):
        with pytest.raises(NotFound):
            store.open(mangled)
    for path in store.records.folder.rglob("*.*"):
        assert b"secret-token" not in bytes(path) + path.read_bytes()


def test_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("CFVIZ_QUOTA_MB", "1.5")
    assert store_settings() == (tmp_path, 1.5)
    monkeypatch.setenv("CFVIZ_QUOTA_MB", "lots")
    with pytest.raises(
        CfvizError, match='CFVIZ_QUOTA_MB must be a number of megabytes, not "lots"'
    ):
        store_settings()


def test_format_1_still_opens(tmp_path):
    """Format 1 wrote this folder. Never write it again: a new format gets a sample of its own."""
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "store")
    store = Store(tmp_path / "store")
    (clicks,), (fork,) = store.recent("shop"), store.recent("student")
    assert store.open(clicks.id).ratings == Ratings.from_rows("ab", "xx", [1, 70], kind="implicit")

    users, items = np.divmod(np.arange(2_100), 3)
    whole = Ratings(
        pd.Index([f"u{user}" for user in range(700)]),
        pd.Index(["007", "é", "z"]),
        users,
        items,
        users % 5 + items / 2,
        Scale(0, 10),
        times=np.where(items == 2, np.nan, items * 60.0),
        titles=("Bond", "", "Zorro"),
        genres=(("Action", "Spy"), (), ("Action",)),
    )
    assert store.open(fork.data).ratings == whole
    edited = edits.set_ratings(edits.remove(whole, "user", ["u1"]), {("u9", "z"): 10})
    assert store.open(fork.id).ratings == edits.add_user(edited, "Zoe", {"é": 0})
    assert "added.parquet" in fork.files
