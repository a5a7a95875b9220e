from dataclasses import replace

import numpy as np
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
from tests.data.stores import commit, current_ids, saved_files

FRIENDS = load_example("five-friends")
LARGE = long_tailed(2_000, 500, 100_000)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def restarted(store):
    return Store(store.folder)


def rate(store, version, owner, value=2.5):
    pair = (version.ratings.user_labels[0], version.ratings.item_labels[0])
    return commit(store, version, edits.set_ratings(version.ratings, {pair: value}), owner)


@pytest.mark.parametrize(
    "ratings",
    [
        *map(load_example, EXAMPLES),
        edits.blank(2, 3, Scale(-10, 10)),
        replace(FRIENDS, events_lost=True),
        Ratings.from_rows(["007", "NA", ""], ["é\n", "7", "7"], [0.1, 0, -3], times=[1, np.nan, 2]),
    ],
)
def test_a_restart_brings_back_exactly_what_was_saved(store, ratings):
    saved = store.create(ratings, "Mine", "ana", ["A note"])
    opened = restarted(store).open(saved.id)
    assert (opened.ratings, opened.name) == (ratings, "Mine")
    assert opened.ratings.events_lost == ratings.events_lost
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
        versions.append(commit(store, last, change(last.ratings), "student"))
        assert store.records.used() - before < whole / 20
    on_disk = sum(p.stat().st_size for p in saved_files(store.folder))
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
        version = commit(store, store.create(LARGE, "Large", "ana"), ratings, "ana")
        assert "rows.parquet" in version.record.files
        assert restarted(store).open(version.id).ratings == ratings


def test_a_link_reads_and_forks_but_does_not_list_change_or_delete(store):
    teachers = store.create(FRIENDS, "Class", "teacher")
    assert store.data_sets("student") == []
    fork = rate(store, store.open(teachers.id), "student")
    assert restarted(store).open(teachers.id).ratings == FRIENDS
    assert current_ids(store, "teacher") == [teachers.id]
    assert current_ids(store, "student") == [fork.id]
    assert store.open(fork.origin).ratings == FRIENDS
    with pytest.raises(CfvizError, match="Only the browser that saved"):
        store.delete(teachers.id, "student")
    assert restarted(store).open(teachers.id).ratings == FRIENDS


def test_a_fork_outlives_its_source_and_the_last_deletion_leaves_nothing(store):
    teachers = store.create(LARGE, "Class", "teacher")
    edited = rate(store, teachers, "teacher")
    fork = rate(store, edited, "student", 3.5)
    result = store.records.save("comparison", "teacher", "Run", {"a.json": b"1"}, data=edited.id)
    store.delete(edited.id, "teacher")
    for kind, gone in (("data set", teachers), ("data set", edited), ("comparison", result)):
        with pytest.raises(NotFound):
            store.records.open(kind, gone.id)
    assert restarted(store).open(fork.id).ratings == fork.ratings
    store.delete(fork.id, "student")
    assert not saved_files(store.folder)


def test_nothing_is_saved_on_data_that_was_deleted_meanwhile(store):
    teachers = store.create(FRIENDS, "Class", "teacher")
    elsewhere = restarted(store)
    opened = elsewhere.open(teachers.id)
    store.delete(teachers.id, "teacher")
    with pytest.raises(NotFound):
        rate(elsewhere, opened, "teacher")
    with pytest.raises(NotFound):
        elsewhere.save_about(opened.id, "comparison", "teacher", "Run", {"a.json": b"1"}, {})
    assert saved_files(store.folder) == []


def test_visitors_share_an_opened_version_through_a_bounded_cache(store):
    versions = [store.create(edits.blank(n, 1, Scale(1, 5)), "Blank", "ana") for n in range(1, 20)]
    assert store.open(versions[-1].id).ratings is versions[-1].ratings
    assert store.open(versions[0].id).ratings is not versions[0].ratings


def test_other_records_keep_their_bytes_and_their_kind(store):
    saved = store.records.save("comparison", "ana", "Run", {"a.npz": b"\0\1"}, {"k": [1]}, "clicks")
    records = restarted(store).records
    assert records.owned("comparison", "ana") == [saved] == [records.open("comparison", saved.id)]
    assert records.read(saved.files["a.npz"]) == b"\0\1"
    assert records.owned("comparison", "bo") == [] == store.data_sets("ana")
    with pytest.raises(NotFound):
        store.open(saved.id)


def test_only_a_whole_id_opens_a_version_and_the_token_is_not_stored(store):
    saved = store.create(FRIENDS, "Mine", "secret-token")
    for mangled in ("", "*", saved.id[:-1], saved.id + "\n", "0" * 32, f"./{saved.id}", "x" * 999):
        with pytest.raises(NotFound):
            store.open(mangled)
    for path in store.folder.rglob("*.*"):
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
