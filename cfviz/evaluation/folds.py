"""Training and test ratings, with what every model's scoring needs worked out once."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.evaluation import splits
from cfviz.evaluation.protocol import Protocol
from cfviz.models.baselines import Popular
from cfviz.ratings import Ratings, default_scale

MOST_ROWS_KEPT = 10_000_000  # past this, over all folds, each task builds its own fold
MOST_LEVELS = 11


class Fold:
    """A pair of Ratings under the same labels, such as two `take`s of one."""

    def __init__(
        self, train: Ratings, test: Ratings, cutoff: int = 10, threshold: float | None = None
    ) -> None:
        self.train, self.test, self.cutoff = train, test, cutoff
        self.unseen_user = train.counts("user")[test.users] == 0
        self.unseen_item = train.counts("item")[test.items] == 0
        liked = test.liked(threshold)
        self.relevant_items = test.items[liked]
        self._relevant = np.sort(self.keys(test.users[liked], self.relevant_items))
        counts = np.bincount(test.users[liked], minlength=test.n_users)
        self.ranked_users = np.flatnonzero(counts)  # those with a relevant item
        self.relevant_counts = counts[self.ranked_users]
        self.popular_lists = Popular().fit(train).top_n(self.ranked_users, cutoff).items
        self.levels = _levels(train, test)

    def keys(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """One number for each pair."""
        return users.astype(np.int64) * self.test.n_items + items

    def hits(self, lists: np.ndarray) -> np.ndarray:
        """Which entries are relevant, given a list for each of `ranked_users`."""
        keys = self.keys(self.ranked_users[:, None], lists)
        found = self._relevant.take(np.searchsorted(self._relevant, keys), mode="clip")
        return (found == keys) & (lists >= 0)


def _levels(train: Ratings, test: Ratings) -> np.ndarray:
    """The ratings that occur or, if they are many, even steps along the scale."""
    values = np.union1d(pd.unique(train.values), pd.unique(test.values))
    steps = np.linspace(train.scale.low, train.scale.high, MOST_LEVELS)
    return values if len(values) <= MOST_LEVELS else steps


def as_in_a_file(ratings: Ratings) -> Ratings:
    """The same rows, with users and items numbered as they first occur, and no unrated ones.

    Random starts go by these numbers. So a matrix, an edit and its download all score the same.
    """
    ratings = ratings.select("user", ratings.first_seen("user"))
    ratings = ratings.select("item", ratings.first_seen("item"))
    scale = default_scale(ratings.values, ratings.kind) if ratings.implicit else ratings.scale
    return replace(ratings, scale=scale)


class Folds:
    """A data set's folds, each built when first asked for and then shared between threads."""

    def __init__(self, ratings: Ratings, protocol: Protocol) -> None:
        threshold, scale = protocol.threshold, ratings.scale
        if not (threshold is None or ratings.implicit or scale.low <= threshold <= scale.high):
            raise CfvizError(f"The threshold {threshold:g} is off the scale {scale}.")
        self.ratings, self.protocol = ratings, protocol
        self.assignment = splits.assign(ratings, protocol)
        self._locks = [threading.Lock() for _ in range(self.assignment.max() + 1)]
        self._built: dict[int, Fold] = {}

    def __len__(self) -> int:
        return len(self._locks)

    def __reduce__(self) -> tuple[type, tuple[Ratings, Protocol]]:
        return Folds, (self.ratings, self.protocol)

    def __getitem__(self, number: int) -> Fold:
        with self._locks[number]:
            fold = self._built.get(number) or self.pair(*self.rows(number))
            if len(self) * len(self.ratings) <= MOST_ROWS_KEPT:
                self._built[number] = fold
        return fold

    def rows(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """A fold's training and test rows."""
        tested = self.assignment == number
        trained = ~tested & (self.assignment != splits.LEFT_OUT)
        return np.flatnonzero(trained), np.flatnonzero(tested)

    def pair(self, train_rows: np.ndarray, test_rows: np.ndarray) -> Fold:
        train, test = self.ratings.take(train_rows), self.ratings.take(test_rows)
        return Fold(train, test, self.protocol.cutoff, self.protocol.threshold)
