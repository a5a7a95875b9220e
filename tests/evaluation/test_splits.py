import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfviz import CfvizError, Ratings, load_example
from cfviz.evaluation import folds, splits
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from tests.evaluation.helpers import pairs


def timed(users, times):
    return Ratings.from_rows(users, range(len(users)), [3] * len(users), times=times)


@given(st.integers(2, 300), st.integers(2, 100), st.sampled_from(["random", "blocks"]))
def test_every_rating_is_held_out_once_in_folds_of_even_size(size, count, split):
    count = min(count, size)
    assigned = splits.assign(timed("u" * size, None), Protocol(split, count))
    sizes = np.bincount(assigned)
    assert len(sizes) == count and sizes.sum() == size and np.ptp(sizes) <= 1
    assert split == "random" or (np.diff(assigned) >= 0).all()


def test_the_seed_decides_random_splits(club):
    for split in ("random", "holdout"):
        first, again, other = (splits.assign(club, Protocol(split, seed=s)) for s in (1, 1, 2))
        assert (first == again).all() and (first != other).any()
    assert (first == 0).sum() == round(0.2 * len(club))


def test_leave_last_out_takes_each_users_latest_and_spares_a_lone_rating():
    ratings = timed("aaabbccd", [3, 9, 5, 4, 4, 1, np.nan, 7])
    assert splits.assign(ratings, Protocol("last")).tolist() == [-1, 0, -1, -1, 0, -1, -2, -1]


@given(st.lists(st.integers(0, 6) | st.just(np.nan), max_size=30), st.floats(0.01, 0.9))
def test_a_cut_in_time_trains_only_on_the_past(times, share):
    times = [2, 5, *times]
    fold = Folds(timed("u" * len(times), times), Protocol("time", test_share=share))[0]
    assert fold.train.times.max() < fold.test.times.min()
    assert len(fold.train) + len(fold.test) == np.isfinite(times).sum()


@pytest.mark.parametrize(
    ("ratings", "split", "why"),
    [
        (timed("a", None), "holdout", "at least two"),
        (timed("abc", None), "random", "5 folds and only 3"),
        (timed("abc", None), "time", "no times"),
        (timed("aac", [np.nan] * 3), "last", "no times"),
        (timed("aac", [1, 1, 1]), "time", "same time"),
        (timed("abc", [1, 2, 3]), "last", "No user has two"),
    ],
)
def test_a_split_that_the_data_cannot_support_says_why(ratings, split, why):
    with pytest.raises(CfvizError, match=why):
        Folds(ratings, Protocol(split))


@pytest.mark.parametrize(
    "choice",
    [{"folds": 1}, {"folds": 2.5}, {"seed": -1}, {"cutoff": 0}, {"split": "x"}, {"tune": -1}]
    + [{"threshold": value} for value in (np.nan, 6)],
)
def test_bad_choices_are_refused_by_name(choice):
    with pytest.raises(CfvizError, match=next(iter(choice))):
        Folds(load_example("five-friends"), Protocol(**choice))


def test_folds_are_shared_unless_they_would_fill_the_memory(club, monkeypatch):
    small = Folds(club, Protocol())
    assert small[1] is small[1]
    assert not pairs(small[1].train) & pairs(small[1].test)
    monkeypatch.setattr(folds, "MOST_ROWS_KEPT", len(club))
    large = Folds(club, Protocol())
    assert large[1] is not large[1] and large[1].train == small[1].train
