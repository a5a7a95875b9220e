import pickle
from dataclasses import replace

import numpy as np
import pytest

from cfviz import CfvizError, Ratings, Scale, load_example


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([2, 4], (1, 5)),
        ([0.5, 4], (0.5, 5)),
        ([1, 6], (1, 7)),
        ([0, 2], (0, 2)),
        ([0, 9], (0, 10)),
        ([-9.5, 3], (-10, 10)),
        ([15, 90], (0, 100)),
        ([200, 800], (200, 800)),
    ],
)
def test_the_scale_is_the_smallest_conventional_one(values, scale):
    assert Scale.holding(values) == Scale(*scale)


def test_the_digest_covers_everything():
    ratings = load_example("film-club")
    one_changed = ratings.values.copy()
    one_changed[1234] = 1 if one_changed[1234] > 1 else 2
    variants = [
        ratings,
        replace(ratings, values=one_changed),
        replace(ratings, scale=Scale(0, 5)),
        replace(ratings, kind="implicit"),
        replace(ratings, times=ratings.times + 1),
        replace(ratings, titles=None),
        replace(ratings, user_labels=ratings.user_labels + "!"),
        ratings.take(np.arange(len(ratings))[::-1]),
    ]
    assert len({variant.digest for variant in variants}) == len(variants)
    assert pickle.loads(pickle.dumps(ratings)) == ratings


def test_zero_is_a_rating_and_unrated_is_absent():
    ratings = Ratings.from_rows("aab", "xyx", [0, 2, 1])
    assert (ratings.rating("a", "x"), ratings.rating("b", "y")) == (0, None)
    assert list(ratings.means("user")) == [1, 1]


def test_it_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        load_example("five-friends").values[0] = 1


def test_equal_titles_are_told_apart():
    ratings = replace(Ratings.from_rows("aaa", "123", [1, 2, 3]), titles=("Emma", "Emma", ""))
    assert list(ratings.names("item")) == ["Emma [1]", "Emma [2]", "3"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (("aa", "xx", [1, 2]), "more than once"),
        (("ab", "xy", [1, np.nan]), "finite"),
        (("ab", "xy", [1]), "same length"),
        ((["a", None], "xy", [1, 2]), "missing"),
    ],
)
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(CfvizError, match=message):
        Ratings.from_rows(*rows)
