"""A fitted model's lists as tables. `Model`'s methods of the same purpose say what each holds."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cfviz.compute import serial_blas
from cfviz.errors import CfvizError
from cfviz.io.edits import add_user
from cfviz.ratings import Ratings

if TYPE_CHECKING:
    from cfviz.models.base import Model

Names = Iterable[object]  # ids or titles
Given = Mapping[Any, float] | Names  # a new user's ratings, or the items that they like
TRUSTED = 10  # ratings; with fewer, an item is like another mostly by chance


def as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def find_items(ratings: Ratings, names: Names) -> np.ndarray:
    """The index of each id or title, or -1."""
    wanted = pd.Index(as_list(names), dtype="str")
    by_id = ratings.item_labels.get_indexer(wanted)
    return np.where(by_id >= 0, by_id, ratings.names("item").get_indexer(wanted))


def find_item(ratings: Ratings, name: object) -> int:
    """The index of an id or a title. An unknown one is refused, with the nearest ids."""
    found = int(find_items(ratings, [name])[0])
    return found if found >= 0 else ratings.index("item", str(name))


def listable(ratings: Ratings, allowed: Names) -> np.ndarray:
    """The allowed items that anyone has rated, most rated first."""
    items = ratings.popular_items[np.isin(ratings.popular_items, find_items(ratings, allowed))]
    if not len(items):
        known = ", ".join(f'"{label}"' for label in ratings.item_labels[:3])
        raise CfvizError(f"None of the allowed items is in the data, whose items are like {known}.")
    return items


def well_known(ratings: Ratings, among: np.ndarray | None = None) -> np.ndarray:
    """The items with enough ratings to trust their place, or else the 100 most rated."""
    items = ratings.popular_items if among is None else among
    return items[: max(int(np.sum(ratings.counts("item")[items] >= TRUSTED)), 100)]


def require_length(n: int) -> None:
    if n < 1:
        raise CfvizError(f"A list needs a length of 1 or more, not {n}.")


def lists(model: Model, users: np.ndarray, n: int) -> pd.DataFrame:
    """One row for each place in these users' lists. Scores are not clipped."""
    train = model.train
    top = model.top_n(users, n)
    rows, ranks = np.nonzero(top.items >= 0)
    users, items, fallback = users[rows], top.items[rows, ranks], top.fallback[rows]
    table = _rows(model, items, top.scores[rows, ranks], fallback)
    if "low" in table:
        for end, values in model.intervals(users.astype(np.int32), items)._asdict().items():
            table[end] = np.where(fallback, np.nan, values)
    if "had" in table:
        table["had"] = train.has(users, items)
    table.insert(0, "rank", ranks + 1)
    table.insert(0, "user", train.user_labels[users])
    return table


def _rows(model: Model, items: np.ndarray, scores: np.ndarray, fallback: Any) -> pd.DataFrame:
    train = model.train
    columns: dict[str, Any] = {
        "item": train.item_labels[items],
        "title": train.names("item")[items],
    }
    columns |= {"score": scores, "fallback": fallback}
    if model.gives_intervals and model.score_kind == "predicted rating":
        columns |= {"low": np.nan, "high": np.nan}
    return pd.DataFrame(columns | ({"had": False} if model.seen == "allow" else {}))


def newcomers_list(model: Model, given: Given, n: int) -> pd.DataFrame:
    require_length(n)
    train = model.train
    if rated := _by_label(train, given):
        folded = knowing(model, joined(train, rated))
        return folded.recommend(folded.train.user_labels[-1], n)
    scores, among = model.newcomer_scores(), model.listable
    best = among[np.argsort(-scores[among], kind="stable")[:n]]
    return _rows(model, best, scores[best], True)


def _by_label(ratings: Ratings, given: Given) -> dict[str, float]:
    """An item without a rating counts as one event, or as a top rating."""
    if not isinstance(given, Mapping):
        given = dict.fromkeys(as_list(given), liking(ratings))
    return {ratings.item_labels[find_item(ratings, name)]: value for name, value in given.items()}


def liking(ratings: Ratings) -> float:
    return 1.0 if ratings.implicit else ratings.scale.high


def free_name(ratings: Ratings, name: str = "You") -> str:
    """The name, or with the first number after it that no user has."""
    names = (f"{name} {number}".removesuffix(" 1") for number in range(1, ratings.n_users + 2))
    return next(one for one in names if one not in ratings.user_labels)


def joined(ratings: Ratings, rated: Mapping[str, float]) -> Ratings:
    """With a new last user, who has these ratings by item label."""
    return add_user(ratings, free_name(ratings), rated)


def knowing(model: Model, grown: Ratings) -> Model:
    """A copy that knows the last user of `grown`: by fold-in, or else by a new fit."""
    if model.folds_in:
        return model.fold_in(grown)
    return type(model)(model.settings, model.seed, model.seen).fit(grown).only(model.allowed)


def similar(model: Model, items: Names | None, n: int) -> pd.DataFrame:
    """One row for each place in the lists of these items' most similar."""
    require_length(n)
    train = model.train
    among = well_known(train, model.listable)
    every = np.sort(train.popular_items).tolist()
    ones = every if items is None else [find_item(train, name) for name in as_list(items)]
    with serial_blas():
        found = [model.similar_items(item, n, among) for item in ones]
    nothing = np.empty(0, int), np.empty(0)
    others, similarities = map(np.concatenate, zip(nothing, *found, strict=True))
    lengths = [len(some) for some, _ in found]
    repeated = np.repeat(np.array(ones, int), lengths)
    return pd.DataFrame(
        {
            "item": train.item_labels[repeated],
            "title": train.names("item")[repeated],
            "rank": [rank + 1 for length in lengths for rank in range(length)],
            "similar": train.item_labels[others],
            "similar_title": train.names("item")[others],
            "similarity": similarities,
        }
    )
