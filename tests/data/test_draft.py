import pytest

from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.io.reading import read
from cfviz.scale import Scale
from cfviz.storage import draft as drafts
from cfviz.storage.store import Store
from cfviz.storage.workspace import Workspace

FRIENDS = load_example("five-friends")


@pytest.fixture
def space(tmp_path):
    return Workspace(Store(tmp_path), "ana")


@pytest.fixture
def draft(space):
    return drafts.Draft(space)


def typed(draft, *cells):
    """An entry for each cell, all made before the grid hears of the first."""
    space = draft.workspace
    about = {"seen": space.version.id, "lineage": space.lineage, "renames": len(draft.renames)}
    return [about | {"cells": [cell]} for cell in cells]


def test_each_entry_is_a_step_however_many_come_together(space, draft):
    draft.enter(typed(draft, ("Alice", "Item3", "4"), ("Bob", "Item1", "")))
    assert space.undoable == "Clear Bob × Item1"
    space.undo()
    assert space.undoable == "Set Alice × Item3 to 4"


def test_on_large_data_entries_that_come_together_are_one_step(space, draft, monkeypatch):
    monkeypatch.setattr(drafts, "_SLOW_TO_SAVE", len(FRIENDS))
    draft.enter(typed(draft, ("Bob", "Item3", "1"), ("Bob", "Item2", "2"), ("Bob", "Item3", "3")))
    wanted = edits.set_ratings(FRIENDS, {("Bob", "Item3"): 3, ("Bob", "Item2"): 2})
    assert (space.version.ratings, space.undoable) == (wanted, "Change 2 cells")


@pytest.mark.parametrize(
    ("text", "value"), [("3,5", 3.5), ("0,5", 0.5), (" 7/10", 7), ("★★½", 2.5), ("n/a", None)]
)
def test_a_cell_is_read_as_in_a_file(space, draft, text, value):
    space.create(edits.with_scale(FRIENDS, Scale(0, 10)), "Mine")
    draft.enter(typed(draft, ("Alice", "Item1", text)))
    in_file = read(f"name\tUp\tHeat\nAna\t{text}\t4\nBo\t9\t2\nCy\t3\t1\n".encode()).ratings
    assert space.version.ratings.rating("Alice", "Item1") == in_file.rating("Ana", "Up") == value


def test_what_does_not_fit_is_held_back_while_the_rest_counts(space, draft):
    bad = ("Alice", "Item1", "9"), ("Bob", "Item1", "good"), ("Bob", None, "Eve")
    draft.enter(typed(draft, *bad, ("Alice", "Item3", "2")))
    assert [one.why for one in draft.held.values()] == [
        "9 is off the scale 1 to 5.",
        '"good" is not a number.',
        'The name "Eve" is taken. Choose another for this user.',
    ]
    assert space.version.ratings == edits.set_ratings(FRIENDS, {("Alice", "Item3"): 2})
    draft.enter(typed(draft, ("Alice", None, "Al"), ("Bob", "Item1", "4")))
    draft.widen()
    assert list(draft.held) == [("Bob", None)]
    ratings = space.version.ratings
    assert (ratings.rating("Al", "Item1"), ratings.scale) == (9, Scale(1, 9))


def test_a_rating_follows_its_row_through_renames_that_the_grid_has_not_seen(space, draft):
    names = ("Alice", None, "Zoe"), ("Bob", None, "Alice"), (None, "Item3", "Up")
    draft.enter(typed(draft, *names, ("Alice", "Item3", "1"), ("Bob", "Item3", "2")))
    draft.enter(typed(draft, ("Alice", "Item2", "5")))
    rating = space.version.ratings.rating
    assert (rating("Zoe", "Up"), rating("Alice", "Up"), rating("Alice", "Item2")) == (1, 2, 5)


def test_an_entry_for_a_row_that_another_tab_removed_is_said_and_lands_nowhere(space, draft):
    space.create(FRIENDS, "Mine")
    late, without = typed(draft, ("Bob", "Item3", "1")), edits.remove(FRIENDS, "user", ["Bob"])
    Workspace(space.store, "ana", space.link).edit(lambda _: (without, "Remove Bob"))
    (refused,) = draft.enter(late)
    assert "removed" in refused.why and space.version.ratings == without


def test_an_entry_that_comes_after_a_change_of_data_set_goes_to_its_own(space, draft):
    space.create(FRIENDS, "First")
    first, late = space.version.id, typed(draft, ("Bob", "Item3", "1"), ("Bob", "Item2", "?!"))
    space.create(FRIENDS, "Second")
    draft.enter(late)
    assert (space.version.ratings, draft.held) == (FRIENDS, {})
    space.follow(first)
    assert space.version.ratings.rating("Bob", "Item3") == 1 and draft.held
