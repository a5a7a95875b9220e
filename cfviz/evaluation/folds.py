"""Training and test ratings, with what every model's scoring needs worked out once."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.evaluation import splits
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.traits import traits_of
from cfviz.models.baselines import Popular
from cfviz.models.seen import Seen
from cfviz.ratings import Ratings, default_scale

MOST_ROWS_KEPT = 10_000_000  # past this, over all folds, each task builds its own fold
MOST_LEVELS = 11


class Fold:
    """A pair of Ratings under the same labels, such as two `take`s of one."""

    def __init__(
        self,
        train: Ratings,
        test: Ratings,
        cutoff: int = 10,
        threshold: float | None = None,
        seen: Seen = "exclude",
        repeats: bool = False,
    ) -> None:
        """`repeats` says that a test pair may also be a training pair."""
        self.train, self.test, self.cutoff, self.seen = train, test, cutoff, seen
        self.unseen_user = train.counts("user")[test.users] == 0
        self.unseen_item = train.counts("item")[test.items] == 0
        self.had = train.has(test.users, test.items) if repeats else np.zeros(len(test), bool)
        liked = test.liked(threshold) & (~self.had | (seen == "allow"))
        self.relevant_items = test.items[liked]
        self._relevant = np.sort(self.keys(test.users[liked], self.relevant_items))
        counts = np.bincount(test.users[liked], minlength=test.n_users)
        self.ranked_users = np.flatnonzero(counts)  # those with a relevant item
        self.relevant_counts = counts[self.ranked_users]
        self.popular_lists = Popular(seen=seen).fit(train).top_n(self.ranked_users, cutoff).items
        self.levels = _levels(train, test)
        self.traits = traits_of(train.attributes)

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


def _numbered(ratings: Ratings, order: np.ndarray | slice) -> Ratings:
    """The same rows, with users and items numbered as they first occur in this order of the log.

    Random starts go by these numbers. So a matrix, an edit and its download all score the same.
    """
    users, items = pd.unique(ratings.log.users[order]), pd.unique(ratings.log.items[order])
    ratings = ratings.select("user", users).select("item", items)
    scale = default_scale(ratings.values, ratings.kind) if ratings.implicit else ratings.scale
    return replace(ratings, scale=scale)


class Folds:
    """A data set's folds, each built when first asked for and then shared between threads."""

    def __init__(self, ratings: Ratings, protocol: Protocol) -> None:
        threshold, scale = protocol.threshold, ratings.scale
        if not (threshold is None or ratings.implicit or scale.low <= threshold <= scale.high):
            raise CfvizError(f"The threshold {threshold:g} is off the scale {scale}.")
        self.assignment = splits.assign(ratings, protocol)
        self._given = ratings
        if protocol.test is not None:  # as it stands, so that a fit is the one of `cfviz.fit`
            ratings, self._test = under_the_same_labels(ratings, protocol.test)
        elif protocol.by_time:  # the past first, so that the future moves none of its numbers
            last = np.where(self.assignment == splits.LEFT_OUT, np.int8(127), self.assignment)
            ratings = _numbered(ratings, np.argsort(last, kind="stable"))
        else:
            ratings = _numbered(ratings, slice(None))
        self.ratings, self.protocol = ratings, protocol
        self._locks = [threading.Lock() for _ in range(max(self.assignment.max() + 1, 1))]
        self._built: dict[int, Fold] = {}

    def __len__(self) -> int:
        return len(self._locks)

    def __reduce__(self) -> tuple[type, tuple[Ratings, Protocol]]:
        return Folds, (self._given, self.protocol)

    def __getitem__(self, number: int) -> Fold:
        with self._locks[number]:
            fold = self._built.get(number) or self.pair(*self.rows(number))
            if len(self) * len(self.assignment) <= MOST_ROWS_KEPT:
                self._built[number] = fold
        return fold

    def rows(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """A fold's training and test rows or, under a split by time, its events."""
        folds = self.assignment
        trained = folds < number if self.protocol.by_time else folds != number
        return np.flatnonzero(trained & (folds != splits.LEFT_OUT)), np.flatnonzero(folds == number)

    def pair(self, train_rows: np.ndarray, test_rows: np.ndarray) -> Fold:
        ratings, protocol = self.ratings, self.protocol
        if protocol.by_time:  # split first, then merge: no later event reaches a training row
            train, test = ratings.at_events(train_rows), ratings.at_events(test_rows)
        elif protocol.test is not None:
            train, test = ratings.take(train_rows), self._test
        else:
            train, test = ratings.take(train_rows), ratings.take(test_rows)
        if ratings.implicit and protocol.test is None:  # the largest count may be a held-out one
            train = replace(train, scale=default_scale(train.values, train.kind))
        if test.events is not None and test.events.target is not None:
            test = test.at_events(test.events.wanted)
        choices = protocol.cutoff, protocol.threshold, protocol.seen
        return Fold(train, test, *choices, repeats=protocol.meets_repeats)


def under_the_same_labels(train: Ratings, test: Ratings) -> tuple[Ratings, Ratings]:
    """Both with the training data's labels, followed by those that only the test data has."""
    for axis in ("user", "item"):
        train = train.extended(axis, test.labels(axis).difference(train.labels(axis), sort=False))
    users = train.user_labels.get_indexer(test.user_labels)[test.log.users]
    items = train.item_labels.get_indexer(test.item_labels)[test.log.items]
    return train, train.with_events(replace(test.log, users=users, items=items))
