"""Shilling: fake raters who push or bury one item."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.ratings import Ratings

GOALS = ("push", "bury")
PROFILES = {
    "random": "rate other items at random around the overall mean",
    "average": "rate other items near each item's own mean",
    "bandwagon": "give the most rated items the top rating, and others a random one",
}
_BANDWAGON_SHARE = 0.25  # of a profile


@dataclass(frozen=True)
class Attack:
    """Each fake gives the item the best or worst rating, and as many others as the mean user.

    >>> from cfviz import load_example
    >>> Attack("Item3").add_fakes(load_example("five-friends"), 2)
    <Ratings: 7 users × 5 items, 23 ratings from 1 to 5>
    """

    item: str
    goal: str = "push"
    profile: str = "average"
    seed: int = 0

    def check(self, ratings: Ratings) -> None:
        if self.goal not in GOALS or self.profile not in PROFILES:
            raise CfvizError(f"An attack is to push or bury, by one of {', '.join(PROFILES)}.")
        if self.goal == "bury" and ratings.implicit:
            raise CfvizError("Implicit data has no bad ratings to bury an item with. Try Push.")
        if ratings.counts("item")[ratings.index("item", self.item)] == ratings.n_users:
            name = ratings.name("item", self.item)
            raise CfvizError(f'Everyone has rated "{name}", so no one can be misled about it.')

    def add_fakes(self, ratings: Ratings, count: int) -> Ratings:
        """A copy with the fakes as its last users. A larger attack begins with the same ones."""
        self.check(ratings)
        if count == 0:
            return ratings
        random = np.random.default_rng(self.seed)
        target = ratings.index("item", self.item)
        others = ratings.popular_items[ratings.popular_items != target]
        size = min(round(ratings.mean_count("user")), len(others))
        hits = int(np.ceil(_BANDWAGON_SHARE * size)) if self.profile == "bandwagon" else 0
        centers, spreads = self._filler_ratings(ratings)
        extreme = ratings.scale.high if self.goal == "push" else ratings.scale.low

        items, values = np.empty((count, size + 1), int), np.empty((count, size + 1))
        items[:, 0], values[:, 0] = target, extreme
        items[:, 1 : hits + 1], values[:, 1 : hits + 1] = others[:hits], ratings.scale.high
        for fake in range(count):
            fillers = random.choice(others[hits:], size - hits, replace=False)
            items[fake, hits + 1 :] = fillers
            values[fake, hits + 1 :] = random.normal(centers[fillers], spreads[fillers])
        values[:, hits + 1 :] = _nearest(np.unique(ratings.values), values[:, hits + 1 :])

        fakes = np.repeat(ratings.n_users + np.arange(count), size + 1)
        return replace(
            ratings,
            user_labels=ratings.user_labels.append(_fake_labels(ratings.user_labels, count)),
            users=np.concatenate([ratings.users, fakes]),
            items=np.concatenate([ratings.items, items.ravel()]),
            values=np.concatenate([ratings.values, values.ravel()]),
            times=None,
        )

    def _filler_ratings(self, ratings: Ratings) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation of the rating that a fake gives each item."""
        values, every_item = ratings.values, np.ones(ratings.n_items)
        if self.profile != "average":
            return values.mean() * every_item, values.std() * every_item
        counts = np.maximum(ratings.counts("item"), 1)
        means = np.bincount(ratings.items, values, ratings.n_items) / counts
        squares = np.bincount(ratings.items, (values - means[ratings.items]) ** 2, ratings.n_items)
        return means, np.sqrt(squares / counts)


def _nearest(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Round to ratings that real users gave, such as whole stars."""
    return levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]


def _fake_labels(taken: pd.Index, count: int) -> pd.Index:
    labels = "Fake " + pd.RangeIndex(1, count + 1).astype(str)
    while labels.isin(taken).any():
        labels += "*"
    return labels
