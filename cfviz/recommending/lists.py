"""Top-N lists with what a reader needs beside each item, for one user."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cfviz.models import Model
from cfviz.models.answers import Intervals, ScoreKind
from cfviz.models.serving import well_known
from cfviz.ratings import Ratings
from cfviz.scale import Scale

MOST_BUTTONS = 7  # a scale with more whole ratings gets five, evenly spread


@dataclass(frozen=True)
class Listing:
    items: np.ndarray
    scores: np.ndarray  # predicted ratings are clipped to the scale
    kind: ScoreKind
    fallback: bool  # the model could say nothing of this user, so these are the popular items
    had: np.ndarray  # true for the items that the user already had
    support: list[int | None]  # the neighbors behind each item, if the model uses any
    intervals: Intervals | None


def listing(model: Model, user: int, n: int, with_support: bool = True) -> Listing:
    top = model.top_n([user], n)
    listed = top.items[0] >= 0
    fallback = bool(top.fallback[0] and listed.any())
    items, scores = top.items[0][listed], top.scores[0][listed]
    kind, users, intervals = model.score_kind, np.full(len(items), user, np.int32), None
    if fallback:
        kind = "popularity"
    elif kind == "predicted rating":
        scores = model.train.scale.clip(scores)
        intervals = model.intervals(users, items) if model.gives_intervals else None
    support = [model.support(user, i) if with_support and not fallback else None for i in items]
    had = np.isin(items, model.train.by_user.others[model.train.by_user.span(user)])
    return Listing(items, scores, kind, fallback, had, support, intervals)


def follows_the_trend(model: Model) -> bool:
    """Whether a newcomer gets something other than the most popular items."""
    return not np.array_equal(model.newcomer_scores(), model.train.counts("item"))


def usual_doubt(model: Model, user: int) -> float:
    """How wide the user's intervals are, on average over the well-known items."""
    items = well_known(model.train).astype(np.int32)
    low, high = model.intervals(np.full(len(items), user, np.int32), items)
    return float(np.mean(high - low))


def times_listed(lists: Iterable[np.ndarray]) -> Counter[int]:
    return Counter(item for items in lists for item in items.tolist())


def beyond_popular(listings: Sequence[Listing], popular: Listing) -> tuple[int, int]:
    """How many of the places in these lists hold an item that the popular list lacks, of all."""
    items = np.array([item for one in listings for item in one.items])
    return int(np.isin(items, popular.items, invert=True).sum()), len(items)


def first_with_a_list(ratings: Ratings) -> int:
    """The first user who has rated something, but not everything."""
    counts = ratings.counts("user")
    return int(np.argmax((counts > 0) & (counts < len(ratings.popular_items))))


def favorites(ratings: Ratings, user: int) -> tuple[np.ndarray, np.ndarray]:
    """The user's items and their values, highest first, and then the best known."""
    rows = ratings.by_user.rows[ratings.by_user.span(user)]
    rows = rows[np.lexsort((-ratings.counts("item")[ratings.items[rows]], -ratings.values[rows]))]
    return ratings.items[rows], ratings.values[rows]


def rating_steps(scale: Scale) -> list[float]:
    """A few round ratings across the scale, for buttons.

    >>> rating_steps(Scale(0.5, 5)), rating_steps(Scale(0, 100))
    ([1.0, 2.0, 3.0, 4.0, 5.0], [0.0, 25.0, 50.0, 75.0, 100.0])
    >>> rating_steps(Scale(0, 5)), rating_steps(Scale(-3, 3))
    ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0])
    """
    low, high = np.ceil(scale.low), np.floor(scale.high)
    if high - low >= 2 or (low, high) == (scale.low, scale.high):
        count = int(high - low) + 1 if high - low < MOST_BUTTONS else 5
        return (np.linspace(low, high, count).round() + 0.0).tolist()
    return np.linspace(scale.low, scale.high, 5).tolist()
