"""A fitted model's lists as tables. `Model`'s methods of the same purpose say what each holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cfviz.io.edits import add_user
from cfviz.ratings import Ratings

if TYPE_CHECKING:
    from cfviz.models.base import Model

Given = Mapping[str, float] | Iterable[str]  # a new user's ratings, or the items that they like
TRUSTED = 10  # ratings; with fewer, an item is like another mostly by chance


def find_items(ratings: Ratings, names: Iterable[object]) -> np.ndarray:
    """The index of each id or title, or -1."""
    wanted = pd.Index([names] if isinstance(names, str) else list(map(str, names)), dtype="str")
    by_id = ratings.item_labels.get_indexer(wanted)
    return np.where(by_id >= 0, by_id, ratings.names("item").get_indexer(wanted))


def find_item(ratings: Ratings, name: str) -> int:
    """The index of an id or a title. An unknown one is refused, with the nearest ids."""
    found = int(find_items(ratings, [name])[0])
    return found if found >= 0 else ratings.index("item", name)


def well_known(ratings: Ratings, among: np.ndarray | None = None) -> np.ndarray:
    """The items with enough ratings to trust their place, or else the 100 most rated."""
    items = ratings.popular_items if among is None else among
    return items[: max(int(np.sum(ratings.counts("item")[items] >= TRUSTED)), 100)]


def lists(model: Model, users: np.ndarray, n: int) -> pd.DataFrame:
    """One row for each place in these users' lists. Scores are not clipped."""
    train, top = model.train, model.top_n(users, n)
    rows, ranks = np.nonzero(top.items >= 0)
    users, items, fallback = users[rows], top.items[rows, ranks], top.fallback[rows]
    columns: dict[str, Any] = {
        "user": train.user_labels[users],
        "rank": ranks + 1,
        "item": train.item_labels[items],
        "title": train.names("item")[items],
        "score": top.scores[rows, ranks],
        "fallback": fallback,
    }
    if model.gives_intervals and model.score_kind == "predicted rating":
        for end, values in model.intervals(users, items)._asdict().items():
            columns[end] = np.where(fallback, np.nan, values)
    if model.seen == "allow":
        columns["had"] = train.has(users, items)
    return pd.DataFrame(columns)


def free_name(ratings: Ratings, name: str = "You") -> str:
    """The name, or with the first number after it that no user has."""
    names = (f"{name} {number}".removesuffix(" 1") for number in range(1, ratings.n_users + 2))
    return next(one for one in names if one not in ratings.user_labels)


def joined(ratings: Ratings, given: Given) -> Ratings:
    """With a new last user. An item without a rating counts as a click, or as a top rating."""
    if not isinstance(given, Mapping):
        given = dict.fromkeys([given] if isinstance(given, str) else given, liking(ratings))
    rated = {ratings.item_labels[find_item(ratings, name)]: value for name, value in given.items()}
    return add_user(ratings, free_name(ratings), rated)


def knowing(model: Model, grown: Ratings) -> Model:
    """A copy that knows the last user of `grown`: by fold-in, or else by a new fit."""
    if model.folds_in:
        return model.fold_in(grown)
    return type(model)(model.settings, model.seed, model.seen).fit(grown)


def liking(ratings: Ratings) -> float:
    return 1.0 if ratings.implicit else ratings.scale.high
