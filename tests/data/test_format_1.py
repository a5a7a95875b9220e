"""Release 0.1 wrote both folders. Never write them again: a new format gets samples of its own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage.store import Store
from cfviz.storage.workspace import Workspace
from tests.data.stores import current_ids, saved_files

SAMPLE = Path(__file__).with_name("format-1-histories")
LINKS = json.loads((SAMPLE / "links.json").read_text())  # with the digests that release 0.1 gave
ID = {name: link["id"] for name, link in LINKS.items()}


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(SAMPLE, tmp_path / "store"))


def test_every_link_opens_the_same_ratings_for_its_owner_and_for_anyone(store):
    for link in LINKS.values():
        for visitor in ("ana", "bo", "shop", "stranger"):
            assert Workspace(store, visitor, link["id"]).version.ratings.digest == link["digest"]


def test_the_upgrade_rewrites_nothing_and_can_be_repeated(store):
    upgraded = saved_files(store.folder)
    (store.folder / "format").unlink()
    Store(store.folder)
    assert saved_files(store.folder) == upgraded
    for path in saved_files(SAMPLE):
        assert (store.folder / path.relative_to(SAMPLE)).read_bytes() == path.read_bytes()


def test_the_newest_is_current_and_a_stranded_branch_is_in_the_history(store):
    assert current_ids(store, "ana") == [ID["namesake"], ID["newest"]]
    space = Workspace(store, "ana", ID["stranded"])
    assert [one.name for one in space.data_sets] == ["My matrix #2", "My matrix"]
    assert list(space.own.versions) == [ID[n] for n in ("blank", "trunk", "stranded", "newest")]
    assert space.is_earlier
    space.restore()
    assert Store(store.folder).current(ID["blank"]).ratings.digest == LINKS["stranded"]["digest"]


def test_deleting_takes_the_comparisons_along_and_leaves_forks_whole(store):
    assert store.records.owned("comparison", "ana")
    store.delete(ID["blank"], "ana")
    assert not store.records.owned("comparison", "ana")
    fork = Workspace(Store(store.folder), "bo", ID["fork edited"])
    fork.undo()
    fork.undo()
    assert fork.version.ratings.digest == LINKS["stranded"]["digest"]
    fork.redo()
    fork.reset()
    assert fork.version.ratings.digest == LINKS["stranded"]["digest"]


def test_a_copy_resets_to_its_example_or_if_its_source_is_gone_to_its_first_version(store):
    for name, digest in (
        ("example edited", load_example("five-friends").digest),
        ("orphan edited", LINKS["orphan"]["digest"]),
    ):
        space = Workspace(store, "bo", ID[name])
        space.reset()
        assert space.version.ratings.digest == digest


def test_a_log_whose_repeats_were_merged_stays_marked_through_edits(store):
    lost = {name for name in ID if store.open(ID[name]).ratings.events_lost}
    assert lost == {"log", "log edited"}
    edited = store.edit(ID["log"], "bo", lambda log: (edits.add(log, "user", "Cy"), "Add"))
    assert Store(store.folder).open(edited.id).ratings.events_lost


def test_whole_versions_and_changes_to_a_base_decode(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "store")
    store = Store(tmp_path / "store")
    (clicks,), (fork,) = ([one.current for one in store.data_sets(o)] for o in ("shop", "student"))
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
