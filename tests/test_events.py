import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfviz import CfvizError, Ratings, load_example, read_ratings
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.events import Events
from cfviz.io import edits
from cfviz.ratings import Attribute

SMALL = st.integers(0, 2)
TYPED = Events(
    users=[0, 0, 0, 1, 1],
    items=[0, 0, 1, 1, 0],
    values=[1, 2, 1, 1, 1],
    times=[1, 2, 3, 4, 5],
    types=[0, 1, 2, 0, 1],
    type_names=("view", "purchase", "remove"),
    weights=(1, 5, 0),
    target="purchase",
)
SHOP = replace(
    Ratings.from_events(pd.Index(["Ana", "Bo"]), pd.Index(["Cup", "Pot"]), TYPED),
    attributes=(Attribute("user", "Country", ("Peru", "Chad")),),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(SMALL, SMALL, st.integers(1, 5), SMALL), min_size=1, max_size=12),
    st.sampled_from(["latest", "first", "mean", "sum"]),
)
def test_merging_agrees_with_a_slow_reference(rows, rule):
    pairs = {}
    for user, item, value, time in sorted(rows, key=lambda row: row[3]):
        pairs.setdefault((user, item), []).append((value, time))
    stands = 0 if rule == "first" else -1
    merge = {"mean": np.mean, "sum": sum}.get(rule, lambda values: values[stands])
    expected = {
        (*pair, merge([value for value, _ in found]), found[stands][1])
        for pair, found in pairs.items()
    }
    merged = Events(*zip(*rows, strict=True), repeats=rule).merged()
    assert sorted(zip(*merged.columns.values(), strict=True)) == sorted(expected)


def test_the_reader_keeps_a_rating_that_was_replaced():
    ratings = read_ratings(b"user,item,rating,time\na,x,0.5,1\nb,x,3,2\na,x,5,3\n")
    assert (len(ratings), len(ratings.log), ratings.rating("a", "x")) == (2, 3, 5)
    assert ratings.with_events(ratings.log.take(ratings.log.times < 3)).rating("a", "x") == 0.5


def test_events_that_say_no_more_than_the_rows_are_not_kept():
    club = load_example("film-club")
    assert club.with_events(club.log) == club


def test_types_are_weighted_and_one_of_weight_zero_is_kept_but_not_counted():
    assert (SHOP.rating("Ana", "Cup"), SHOP.rating("Ana", "Pot")) == (11, None)
    assert SHOP.log.type_counts == {"view": 2, "purchase": 2, "remove": 1}
    other = SHOP.with_events(SHOP.log.weighted({"remove": 2}, None))
    assert (other.rating("Ana", "Pot"), other.attributes) == (2, SHOP.attributes)


@pytest.mark.parametrize(
    ("weights", "target", "message"),
    [
        ({"buy": 1}, None, 'no event type "buy".*"purchase"'),
        ({"view": -1}, None, "0 or more"),
        ({"view": 0, "purchase": 0}, None, "Every event type"),
        ({}, "remove", "above 0"),
    ],
)
def test_bad_weights_are_refused(weights, target, message):
    with pytest.raises(CfvizError, match=message):
        TYPED.weighted(weights, target)


def test_the_digest_covers_events_and_attributes():
    variants = [
        SHOP,
        replace(SHOP, attributes=()),
        SHOP.with_events(TYPED.weighted({}, None)),
        SHOP.with_events(replace(TYPED, times=[0, 2, 3, 4, 5])),
    ]
    assert len(set(variants)) == len(variants)
    assert pickle.loads(pickle.dumps(SHOP)) == SHOP


@pytest.mark.parametrize(
    "change",
    [
        lambda shop: edits.set_ratings(shop, {("Ana", "Cup"): 10, ("Ana", "Pot"): 5}),
        lambda shop: edits.set_ratings(shop, {("Bo", "Pot"): None}),
        lambda shop: edits.add_user(shop, "Cy", {"Pot": 5}),
        lambda shop: edits.remove(shop, "user", ["Ana"]),
        lambda shop: shop.take(np.array([0, 2])),
        lambda shop: Folds(shop, Protocol(folds=2)).ratings,
    ],
)
def test_rows_events_and_attributes_change_together(change):
    changed = change(SHOP)
    assert changed.with_events(changed.events).to_frame().equals(changed.to_frame())
    countries = dict(zip(changed.user_labels, changed.attributes[0].values, strict=True))
    assert countries["Bo"] == "Chad"


def test_a_typed_count_is_what_the_cell_then_holds():
    edited = edits.set_ratings(SHOP, {("Ana", "Cup"): 10, ("Ana", "Pot"): 5, ("Bo", "Cup"): 0})
    assert list(edited.to_frame().iloc[:, :3].itertuples(index=False, name=None)) == [
        ("Ana", "Cup", 10),
        ("Bo", "Pot", 1),
        ("Ana", "Pot", 5),
    ]


def test_folds_keep_titles_and_genres():
    club = load_example("film-club")
    renumbered = Folds(club, Protocol())[0].train
    for data in (club, renumbered):
        assert data.titles and data.genres
    about = [set(zip(d.item_labels, d.titles, d.genres, strict=True)) for d in (club, renumbered)]
    assert about[0] == about[1]
