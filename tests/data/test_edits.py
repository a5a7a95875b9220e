from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.io.simulate import long_tailed
from cfviz.ratings import Ratings
from cfviz.scale import Scale

FRIENDS = load_example("five-friends")
CLUB = load_example("film-club")


def cells(ratings):
    return {(row.user, row.item): row.rating for row in ratings.to_frame().itertuples()}


pairs = st.tuples(*(st.sampled_from(FRIENDS.labels(axis).tolist()) for axis in ("user", "item")))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.dictionaries(pairs, st.sampled_from([None, 1, 2.5, 5])), max_size=3))
def test_setting_cells_matches_a_dictionary_in_values_and_order(steps):
    ratings, expected = FRIENDS, cells(FRIENDS)
    for step in steps:
        ratings = edits.set_ratings(ratings, step)
        expected = {pair: value for pair, value in (expected | step).items() if value is not None}
    assert list(cells(ratings).items()) == list(expected.items())
    assert ratings.scale == FRIENDS.scale


def test_a_changed_rating_keeps_its_time_and_a_new_one_has_none():
    ratings = Ratings.from_rows("aab", "xyx", [1, 2, 3], times=[10, 20, 30])
    edited = edits.set_ratings(ratings, {("a", "x"): None, ("a", "y"): 5, ("b", "y"): 4})
    np.testing.assert_array_equal(edited.times, [20, 30, np.nan])


def test_a_value_off_the_scale_needs_a_wider_one():
    assert [edits.fits(FRIENDS, value) for value in (None, 1, 5, 0, 7)] == [1, 1, 1, 0, 0]
    with pytest.raises(CfvizError, match="7 is off the scale 1 to 5"):
        edits.set_ratings(FRIENDS, {("Bob", "Item2"): 7})
    wider = edits.with_scale(FRIENDS, edits.widened(FRIENDS.scale, [7, 0]))
    assert wider.scale == Scale(0, 7)
    assert edits.set_ratings(wider, {("Bob", "Item2"): 0}).rating("Bob", "Item2") == 0
    with pytest.raises(CfvizError, match="off the scale 2 to 5"):
        edits.with_scale(FRIENDS, Scale(2, 5))


def test_counts_have_no_ceiling_and_zero_clears_one():
    clicks = edits.as_implicit(FRIENDS)
    assert cells(clicks) == dict.fromkeys(cells(FRIENDS), 1)
    edited = edits.set_ratings(clicks, {("Alice", "Item1"): 0, ("Alice", "Item3"): 900})
    assert (edited.rating("Alice", "Item1"), edited.rating("Alice", "Item3")) == (None, 900)
    assert edited.implicit and edited.scale.high == 900
    assert not edits.fits(clicks, -1)


def test_adding_renaming_and_removing_leave_other_ratings_alone():
    edited = edits.add_user(edits.add(FRIENDS, "item", "Up"), " Zoe ", {"Up": 4})
    edited = edits.remove(edits.rename(edited, "user", "Bob", "Rob"), "item", ["Item1", "Item3"])
    expected = {
        (user.replace("Bob", "Rob"), item): value
        for (user, item), value in cells(FRIENDS).items()
        if item not in ("Item1", "Item3")
    }
    assert cells(edited) == expected | {("Zoe", "Up"): 4}
    assert edited.user_labels.tolist() == ["Alice", "Rob", "Carol", "David", "Eve", "Zoe"]


def test_titles_and_genres_follow_their_items():
    edited = edits.add(edits.remove(CLUB, "item", ["Star Wars"]), "item", "Nope")
    edited = edits.rename(edited, "item", "Jaws", "The shark one")
    assert edited.name("item", "Titanic") == "Titanic (1997)"
    assert edited.name("item", "Jaws") == "The shark one"
    assert edited.name("item", "Nope") == "Nope"
    assert (edited.genres[0], edited.genres[-1]) == (("Romance", "Drama"), ())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: edits.add(FRIENDS, "user", "Bob "), "is taken"),
        (lambda: edits.add(FRIENDS, "item", "  "), "needs a name"),
        (lambda: edits.rename(CLUB, "item", "Jaws", "Titanic (1997)"), "is taken"),
        (lambda: edits.remove(FRIENDS, "user", FRIENDS.user_labels), "at least one user"),
        (lambda: edits.keep_active(FRIENDS, 5, 1), "No ratings are left"),
        (lambda: edits.sample_users(FRIENDS, 6), "1 to 5 users"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(CfvizError, match=message):
        change()


def test_minimums_hold_together_as_in_a_slow_reference():
    ratings = long_tailed(60, 40, 400)
    expected, rounds = cells(ratings), 0
    while True:
        counts = Counter(label for pair in expected for label in pair)
        rest = {(u, i): v for (u, i), v in expected.items() if counts[u] >= 5 and counts[i] >= 7}
        if rest == expected:
            break
        expected, rounds = rest, rounds + 1
    filtered = edits.keep_active(ratings, 5, 7)
    assert rounds > 1
    assert cells(filtered) == expected
    assert filtered.counts("user").min() >= 5 and filtered.counts("item").min() >= 7


def test_a_sample_keeps_all_that_its_users_rated():
    sample = edits.sample_users(CLUB, 4, seed=1)
    assert sample.n_users == 4 and sample.counts("item").min() > 0
    assert cells(sample) == {p: v for p, v in cells(CLUB).items() if p[0] in sample.user_labels}
    assert sample == edits.sample_users(replace(CLUB), 4, seed=1) != edits.sample_users(CLUB, 4, 2)
