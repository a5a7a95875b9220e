from dataclasses import replace

import numpy as np
import pytest

from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.io.simulate import long_tailed
from cfviz.io.window import find_window
from cfviz.scale import Scale
from cfviz.storage.draft import Draft
from cfviz.storage.store import Store
from cfviz.storage.workspace import Workspace

FRIENDS = load_example("five-friends")
LARGE = long_tailed(2_000, 500, 20_000)


@pytest.fixture
def space(tmp_path):
    return Workspace(Store(tmp_path), "ana")


def add(space, name):
    space.commit(edits.add(space.version.ratings, "user", name), f"Add {name}")


def last_user(space):
    return space.version.ratings.user_labels[-1]


def test_undo_redo_and_a_reset_that_can_be_undone(space):
    add(space, "A")
    add(space, "B")
    space.undo()
    assert (last_user(space), space.undoable, space.redoable) == ("A", "Add A", "Add B")
    space.redo()
    space.reset()
    assert space.version.ratings == FRIENDS
    space.undo()
    assert last_user(space) == "B"
    add(space, "C")
    assert space.redoable is None


def test_a_change_that_changes_nothing_is_no_step(space):
    space.commit(replace(FRIENDS), "Nothing")
    assert space.version.id == "five-friends"


def test_undo_outlasts_a_restart_but_a_link_shows_no_history_or_notes(space, tmp_path):
    space.create(FRIENDS, "Class", ["Dropped line 3"])
    space.commit(edits.remove(FRIENDS, "user", ["Eve"]), "Remove Eve")
    teacher, student = (Workspace(Store(tmp_path), owner) for owner in ("ana", "bo"))
    for visitor in (teacher, student):
        visitor.open(space.version.id)
    assert teacher.store.notes(teacher.version, "ana") == ["Dropped line 3"]
    assert student.store.notes(student.version, "bo") == []
    add(student, "Bo")
    for visitor in (teacher, student):
        visitor.undo()
        visitor.undo()
        visitor.reset()
    assert (last_user(teacher), last_user(student)) == ("Eve", "David")


def test_reset_returns_to_the_latest_reading(space):
    space.create(FRIENDS, "File")
    space.reread(edits.as_implicit(FRIENDS), [])
    add(space, "A")
    space.reset()
    assert space.version.ratings == edits.as_implicit(FRIENDS)
    assert len(space.store.recent("ana")) == 1


def test_typing_counts_once_however_it_is_reported(space):
    draft, typed = Draft(space, {}), {0: {"2": 4}}
    draft.apply(typed)
    draft.apply(typed)
    assert space.undoable == "Set Alice × Item3 to 4"
    draft.apply({0: {"2": None}, 1: {"user": " Rob", "0": None, "1": 2}})
    ratings = space.version.ratings
    assert [ratings.rating("Rob", item) for item in ("Item1", "Item2")] == [None, 2]
    assert ratings.rating("Alice", "Item3") is None
    space.undo()
    space.undo()
    draft.apply(typed)
    assert space.version.id == "five-friends", "a grid from before an undo must not act"


def test_what_does_not_fit_is_held_back_while_the_rest_counts(space):
    draft, typed = Draft(space, {}), {0: {"0": 9, "2": 2}, 1: {"user": "Eve"}}
    draft.apply(typed)
    assert draft.held == {("Alice", "Item1"): 9} and "is taken" in draft.refused[0]
    assert space.version.ratings == edits.set_ratings(FRIENDS, {("Alice", "Item3"): 2})
    draft.apply(typed, widen=True)
    assert not draft.held
    assert space.version.ratings.rating("Alice", "Item1") == 9
    assert space.version.ratings.scale == Scale(1, 9)


@pytest.mark.parametrize("searches", [{}, {"user": "U19"}, {"item": "i49"}, {"item": "?"}])
def test_a_window_holds_the_right_cells(searches):
    window = find_window(LARGE, searches)
    np.testing.assert_array_equal(window.cells, LARGE.window(window.users, window.items))
    for axis, text in searches.items():
        matches = {label for label in LARGE.labels(axis) if text.lower() in label}
        assert set(LARGE.labels(axis)[window.indices(axis)]) == matches


def test_a_search_puts_an_exact_match_first_and_shows_what_it_rated():
    window = find_window(edits.add(LARGE, "user", "1"), {"user": "1"})
    assert window.users[0] == 2_000 and window.cells.shape == (300, 60)
    window = find_window(LARGE, {"user": "u1999"})
    assert np.isfinite(window.cells).sum() == LARGE.counts("user")[1998] > 0
