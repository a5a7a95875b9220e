"""Top-N lists with what a reader needs beside each item, for one user or for all."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from cfviz.compute import blocks
from cfviz.errors import CfvizError
from cfviz.models import Model
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings
from cfviz.scale import Scale

Kind = Literal["predicted rating", "votes", "ranking score", "popularity"]
MOST_ROWS = 3_000_000  # in the table of every user's list


@dataclass(frozen=True)
class Listing:
    items: np.ndarray
    scores: np.ndarray  # predicted ratings are clipped to the scale
    kind: Kind
    support: list[int] | None  # for KNN, the neighbors behind each item
    fallback: bool  # the model could say nothing of this user, so these are the popular items


def score_kind(model: Model) -> Kind:
    """What the numbers in the model's lists are."""
    if isinstance(model, KNN) and model.settings.rank_by == "votes":
        return "votes"
    if model.predicts_ratings and not model.train.implicit:
        return "predicted rating"
    return "popularity" if model.name == "popular" else "ranking score"


def listing(model: Model, user: int, n: int) -> Listing:
    top = model.top_n([user], n)
    listed = top.items[0] >= 0
    fallback = bool(top.fallback[0] and listed.any())
    items, scores = top.items[0][listed], top.scores[0][listed]
    kind = "popularity" if fallback else score_kind(model)
    if kind == "predicted rating":
        scores = model.train.scale.clip(scores)
    support = None
    if isinstance(model, KNN) and not fallback:
        support = [model.support(user, item) for item in items]
    return Listing(items, scores, kind, support, fallback)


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
    """
    low, high = np.ceil(scale.low), np.floor(scale.high)
    if high - low >= 2 or (low, high) == (scale.low, scale.high):
        return np.unique(np.linspace(low, high, 5).round() + 0.0).tolist()
    return np.linspace(scale.low, scale.high, 5).tolist()


def every_list(
    models: dict[str, Model], n: int, report: Callable[[float], None] = lambda share: None
) -> pd.DataFrame:
    """Every user's top n from each named model, one row an item. Reports the share done."""
    train = next(iter(models.values())).train
    if (rows := len(models) * train.n_users * min(n, train.n_items)) > MOST_ROWS:
        raise CfvizError(
            f"That would be {rows:,} rows, and the limit is {MOST_ROWS:,}. Choose fewer models "
            "or shorter lists."
        )
    tables = []
    for done, (name, model) in enumerate(models.items()):
        for users in blocks(np.arange(train.n_users), max(train.n_items, train.n_users // 10)):
            tables.append(_table(name, model, users, n))
            report((done + (users[-1] + 1) / train.n_users) / len(models))
    return pd.concat(tables, ignore_index=True)


def _table(name: str, model: Model, users: np.ndarray, n: int) -> pd.DataFrame:
    train, top, kind = model.train, model.top_n(users, n), score_kind(model)
    rows, ranks = np.nonzero(top.items >= 0)
    items, scores, fallback = top.items[rows, ranks], top.scores[rows, ranks], top.fallback[rows]
    if kind == "predicted rating":
        scores = np.where(fallback, scores, train.scale.clip(scores))
    return pd.DataFrame(
        {
            "model": name,
            "user": train.user_labels[users[rows]],
            "rank": ranks + 1,
            "item": train.item_labels[items],
            "title": train.names("item")[items],
            "score": scores,
            "score_is": np.where(fallback, "popularity", kind),
        }
    )
