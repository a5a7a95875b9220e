import numpy as np
import pytest

from cfviz.charts import overview
from cfviz.io.examples import load_example
from cfviz.io.simulate import long_tailed
from cfviz.ratings import Ratings

FRIENDS = load_example("five-friends")


def bars(picture):
    (trace,) = picture.figure.data
    return dict(zip(trace.hovertext, trace.y, strict=True))


def test_the_five_friends_counted_by_hand():
    assert bars(overview.histogram(FRIENDS)) == {"1": 6, "3": 1, "4": 5, "5": 3}
    assert "mean is 2.93, and 53%" in overview.histogram(FRIENDS).sentence
    rated = {"Carol": 4, "Alice": 3, "David": 3, "Eve": 3, "Bob": 2}
    assert bars(overview.per_user(FRIENDS)) == rated
    assert overview.long_tail(FRIENDS).sentence == "The top item has 33% of all ratings."


def test_counts_fall_in_bins_that_double():
    plays = Ratings.from_rows(range(6), "aaaaaa", [1, 2, 3, 4, 7, 16], kind="implicit")
    assert bars(overview.histogram(plays)) == {"1": 1, "2–3": 2, "4–7": 2, "8–15": 0, "16–31": 1}


@pytest.mark.parametrize("values", [np.linspace(-10, 10, 2_000), [3] * 1_500 + [*range(500)]])
def test_many_distinct_ratings_are_binned_and_all_counted(values):
    heights = bars(overview.histogram(Ratings.from_rows(range(2_000), [0] * 2_000, values)))
    assert (len(heights), sum(heights.values())) == (20, 2_000)


def test_a_long_tail_is_drawn_with_few_points_from_first_to_last():
    ratings = long_tailed(100, 6_000, 10_000)
    counts = sorted(ratings.counts("item"), reverse=True)
    figure, sentence = overview.long_tail(ratings)
    head, tail = figure.data
    assert (head.x[0], head.x[-1], tail.x[0], tail.x[-1]) == (1, 1_200, 1_200, 6_000)
    assert list(tail.y) == [counts[rank - 1] for rank in tail.x] and len(tail.x) < 600
    assert f"{sum(counts[:1_200]) / 10_000:.0%}" in sentence
    assert sum(bars(overview.per_user(ratings)).values()) == 100
