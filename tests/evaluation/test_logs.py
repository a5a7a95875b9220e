"""Judging by the future: split first, then merge."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfviz import CfvizError, Spec, compare, load_example
from cfviz.evaluation import splits
from cfviz.evaluation.breakdowns import attributes, breakdowns
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.question import question
from cfviz.evaluation.splits import protocol_for
from cfviz.models import MODELS
from cfviz.models.seen import SEEN
from cfviz.moments import DAY, read_moment
from tests.evaluation.helpers import log, pairs

AUGUST = read_moment("2024-08-01")
OURS = [name for name, model in MODELS.items() if not model.holds_gil and name != "random"]


def rows_of(ratings):
    return sorted(ratings.to_frame().itertuples(index=False, name=None))


def drawn(rng, size, users, items, start, end):
    columns = (users, 0), (items, 0), (end, start), (6, 1)
    return list(zip(*(rng.integers(low, high, size) for high, low in columns), strict=True))


def with_a_future(past, seed):
    """The past in its own order, shuffled in among later events, some of new users and items."""
    rng = np.random.default_rng(seed)
    future = drawn(rng, rng.integers(1, 200), rng.integers(1, 60), rng.integers(1, 40), 100, 200)
    sources = iter(past), iter(future)
    return [next(sources[one]) for one in rng.permutation([0] * len(past) + [1] * len(future))]


@settings(max_examples=2, deadline=None, derandomize=True)
@given(seed=st.integers(1, 10**6))
@pytest.mark.parametrize("kind", ["implicit", "explicit"])
def test_no_change_after_the_cut_changes_anything_fitted(kind, seed):
    past = drawn(np.random.default_rng(seed), 300, 20, 25, 0, 100)

    def fitted(future):
        ratings = log(with_a_future(past, future), kind)
        protocol = protocol_for(ratings, test_from="100")
        train = Folds(ratings, protocol)[0].train
        users, found = train.user_labels.get_indexer(sorted({str(row[0]) for row in past})), {}
        for name in OURS:
            model = Spec.parse(name).build(0, protocol.seen).fit(train)
            top = model.top_n(users, 5)
            listed = np.where(top.items < 0, "", np.asarray(train.item_labels)[top.items])
            found[name] = model.settings, listed.tolist(), top.scores
        return (protocol.seen, rows_of(train), train.scale), found

    (trained, one), (trained_again, other) = fitted(seed + 1), fitted(seed + 2)
    assert trained == trained_again
    for name in OURS:
        assert one[name][:2] == other[name][:2], name
        np.testing.assert_allclose(one[name][2], other[name][2], rtol=1e-6, atol=1e-9, err_msg=name)


@given(
    st.lists(st.tuples(*(st.integers(0, most) for most in (3, 3, 20))), min_size=3, max_size=40),
    st.sampled_from(["time", "rolling"]),
)
def test_each_window_trains_on_all_earlier_events_and_tests_on_its_own(rows, split):
    ratings, protocol = log(rows), Protocol(split, folds=2, test_share=0.5)
    if splits.obstacle(ratings, protocol):
        return
    cuts, folds = [*splits.cuts(ratings, protocol), np.inf], Folds(ratings, protocol)
    assert len(folds) == len(cuts) - 1
    for number in range(len(folds)):
        start, end = cuts[number : number + 2]
        assert rows_of(folds[number].train) == rows_of(log([r for r in rows if r[2] < start]))
        assert rows_of(folds[number].test) == rows_of(log([r for r in rows if start <= r[2] < end]))


@pytest.mark.parametrize("protocol", [Protocol("last"), Protocol("time", test_from="5")])
def test_a_repeat_leaves_the_earlier_purchase_in_the_past(protocol):
    rows = [("a", "tea", 1), ("a", "jam", 2), ("a", "tea", 3), ("a", "tea", 9)]
    fold = Folds(log(rows), protocol)[0]
    assert rows_of(fold.train) == [("a", "jam", 1, 2), ("a", "tea", 2, 3)]
    assert rows_of(fold.test) == [("a", "tea", 1, 9)]
    assert not len(fold.relevant_items)
    assert len(Folds(log(rows), replace(protocol, seen="allow"))[0].relevant_items) == 1


@pytest.mark.parametrize("protocol", [Protocol("last"), Protocol("time", test_from="5")])
def test_a_rerating_leaves_the_earlier_rating_in_the_past(protocol):
    rows = [("a", "Up", 9, 1), ("a", "Up", 1, 5), ("a", "Heat", 2, 3)]
    fold = Folds(log(rows, "explicit"), protocol)[0]
    assert (fold.train.rating("a", "Up"), fold.test.rating("a", "Up")) == (5, 1)


def test_only_the_target_is_tested_while_every_weighted_event_trains():
    rows = [("a", "tea", 1), ("a", "jam", 2), ("a", "pot", 3), ("a", "jam", 6), ("a", "cup", 7)]
    types = {"types": [0, 1, 2, 1, 0], "type_names": ("view", "buy", "remove")}
    ratings = log(rows, **types, weights=(1, 5, 0), target="buy")
    for protocol in (Protocol("time", test_from="5"), Protocol("last")):
        fold = Folds(ratings, protocol)[0]
        assert rows_of(fold.train) == [("a", "jam", 5, 2), ("a", "tea", 1, 1)]
        assert pairs(fold.test) == {("a", "jam")}
    folds = Folds(ratings, Protocol(folds=3))
    assert set().union(*(pairs(folds[n].test) for n in range(3))) == {("a", "jam")}


def test_a_log_is_tested_on_its_future_and_ratings_on_random_folds(club):
    clicks = load_example("clicks")
    assert protocol_for(clicks) == Protocol("rolling", folds=3, test_share=0.3)
    assert protocol_for(club) == protocol_for(replace(clicks, times=None)) == Protocol()
    assert protocol_for(clicks, split="random") == Protocol()
    assert len(compare(clicks, "popular")["popular"].folds["ndcg"]) == 3
    assert (splits.cuts(clicks, protocol_for(clicks)) % DAY == 0).all()


def test_seen_is_chosen_from_the_training_events_alone():
    loyal = [(user, "tea", time) for user in "abc" for time in range(10)]
    roving = [(user, f"item {time}", time) for user in "abc" for time in range(10)]
    later = [(user, item, time + 10) for user, item, time in loyal]
    assert protocol_for(log(loyal + later), test_from="10").seen == "allow"
    assert protocol_for(log(roving + later), test_from="10").seen == "exclude"
    assert protocol_for(log(loyal + later), test_from="10", seen="exclude").seen == "exclude"


def test_test_from_holds_out_everything_from_that_moment_on():
    clicks = load_example("clicks")
    fold = Folds(clicks, protocol_for(clicks, test_from="2024-10-01"))[0]
    assert len(fold.test) == np.sum(clicks.times >= read_moment("2024-10-01")) > 0
    for moment, why in [("2031-01-01", "The data runs from 2024-01-01"), ("1/10/24", "year first")]:
        with pytest.raises(CfvizError, match=why):
            compare(clicks, "popular", test_from=moment)


def test_a_log_that_lost_its_events_opens_and_a_split_by_time_asks_for_the_file():
    merged = replace(load_example("clicks"), events_lost=True)
    assert protocol_for(merged).split == "random"
    for split in ("time", "last", "rolling"):
        with pytest.raises(CfvizError, match="Upload the file again"):
            compare(merged, "popular", split=split)


def test_it_says_which_question_was_answered(club):
    rows = [("a", "tea", 1), ("b", "jam", 1), ("a", "tea", 7), ("a", "jam", 8)]
    asked = {seen: question(compare(log(rows), [], test_from="5", seen=seen)) for seen in SEEN}
    assert "new items" in asked["exclude"] and "left out, and are 50%" in asked["exclude"]
    assert "count too, and are 50%" in asked["allow"]
    assert "not what comes next" in question(compare(log(rows), [], split="random", folds=2))
    assert not question(compare(club, [], split="holdout"))


def test_a_breakdown_by_attribute_is_the_score_of_each_groups_own_users():
    shop = load_example("shop")
    found = compare(shop, [], test_from="2024-08-01", seen="allow")
    assert attributes(found) == {"user:Country": "Country", "item:Department": "Department"}
    (by_country,) = breakdowns(found, "user:Country")
    assert by_country.groups == ["Ireland", "France", "Spain", "Others"]  # Denmark is too small
    assert by_country.cases.sum() == found["again"].by_user["ranking"].shape[1]

    is_french = np.array(shop.attributes[0].values) == "France"
    french_future = shop.at_events(is_french[shop.log.users] | (shop.log.times < AUGUST))
    alone = compare(french_future, [], test_from="2024-08-01", seen="allow")
    assert by_country.values[:, 1] == pytest.approx([one.mean("ndcg") for one in alone.results])
    assert [one.metric for one in breakdowns(found, "item:Department")] == ["recall"]
