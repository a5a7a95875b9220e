from dataclasses import replace

import numpy as np
import pytest

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.io.simulate import long_tailed
from cfviz.io.window import find_window
from cfviz.storage.store import Store
from cfviz.storage.workspace import Workspace

FRIENDS = load_example("five-friends")
LARGE = long_tailed(2_000, 500, 20_000)


@pytest.fixture
def space(tmp_path):
    return Workspace(Store(tmp_path), "ana")


def add(space, name):
    space.edit(lambda ratings: (edits.add(ratings, "user", name), f"Add {name}"))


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
    space.edit(lambda _: (replace(FRIENDS), "Nothing"))
    assert space.version.id == "five-friends"


def test_undo_outlasts_a_restart_but_a_link_shows_no_history_or_notes(space, tmp_path):
    space.create(FRIENDS, "Class", ["Dropped line 3"])
    space.edit(lambda _: (edits.remove(FRIENDS, "user", ["Eve"]), "Remove Eve"))
    teacher, student = (Workspace(Store(tmp_path), owner) for owner in ("ana", "bo"))
    for visitor in (teacher, student):
        visitor.open(space.version.id)
    assert teacher.notes == ["Dropped line 3"]
    assert student.notes == []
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
    assert len(space.data_sets) == 1


def another_tab(space, link=None, owner="ana"):
    """On a server that has restarted, so that nothing is known but what was saved."""
    return Workspace(Store(space.store.folder), owner, space.link if link is None else link)


def added(space):
    return "".join(space.version.ratings.user_labels[5:])


def test_an_undo_and_what_it_can_redo_are_saved(space):
    add(space, "A")
    add(space, "B")
    before_undo = space.link
    space.undo()
    space.open("one-gap")
    space.follow(space.data_sets[0].first.id)
    again = another_tab(space, before_undo)
    assert (added(space), added(again), again.redoable) == ("A", "A", "Add B")


@pytest.mark.parametrize("own", [True, False], ids=["own data", "an example"])
def test_an_edit_from_a_stale_tab_lands_on_top(space, own):
    if own:
        space.create(FRIENDS, "Mine")
    stale = another_tab(space)
    add(space, "A")
    add(space, "B")
    add(stale, "C")
    space.refresh()
    assert (added(space), added(stale), len(space.data_sets)) == ("ABC", "ABC", 1)


def test_an_example_that_is_picked_again_is_as_it_was_but_back_finds_the_edits(space):
    add(space, "A")
    space.return_to("five-friends")
    assert added(space) == "A"
    space.open("five-friends")
    space.return_to("five-friends")
    add(space, "B")
    assert (added(space), len(space.data_sets)) == ("B", 2)


def test_looking_at_an_earlier_version_moves_nothing_and_strands_nothing(space):
    add(space, "A")
    shared, address = space.version.id, space.link
    add(space, "B")
    space.open(shared)
    assert (added(space), space.is_earlier, space.undoable) == ("A", True, None)
    assert added(another_tab(space, address)) == "AB"
    assert added(another_tab(space, address, "bo")) == "A", "later edits are not shared"
    add(space, "C")
    assert (added(space), space.is_earlier) == ("ABC", False)
    space.open(shared)
    space.restore()
    assert (added(space), space.is_earlier) == ("A", False)
    space.undo()
    assert added(space) == "ABC"


def test_what_was_undone_and_then_edited_over_stays_in_the_history(space):
    add(space, "A")
    add(space, "B")
    space.undo()
    add(space, "C")
    history = [added(another_tab(space, version)) for version in space.own.versions]
    assert history == ["", "A", "AB", "AC"]


def test_namesakes_keep_their_numbers_and_can_be_renamed(space):
    def names():
        return {one.id: one.name for one in another_tab(space).data_sets}

    for _ in range(3):
        space.create(FRIENDS, "My matrix")
    before, (_, second, first) = names(), space.data_sets
    assert list(before.values()) == ["My matrix #3", "My matrix #2", "My matrix"]
    space.follow(first.id)
    add(space, "A")
    assert names() == before
    for refused in ("My matrix #2", "Five friends", " "):
        with pytest.raises(CfvizError, match="name"):
            space.rename(first, refused)
    space.rename(first, " Monday ")
    space.undo()
    space.delete(second)
    assert list(names().values()) == ["My matrix #3", "Monday"]


def test_a_copy_of_a_copy_is_called_edited_once(space):
    add(space, "A")
    student = another_tab(space, owner="bo")
    add(student, "B")
    assert student.version.name == space.version.name == "Five friends (edited)"


def test_a_deleted_data_set_stays_deleted_and_its_forks_can_undo_and_reset(space):
    space.create(FRIENDS, "Class")
    add(space, "A")
    stale, student = another_tab(space), another_tab(space, owner="bo")
    add(student, "B")
    space.delete(space.own)
    with pytest.raises(CfvizError, match="not kept"):
        add(stale, "C")
    stale.refresh()
    assert (stale.lost, stale.data_sets) == ('"Class" has been deleted.', [])
    student = another_tab(student, owner="bo")
    student.undo()
    assert added(student) == "A"
    student.redo()
    student.reset()
    assert added(student) == "A"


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
