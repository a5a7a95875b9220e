"""The events of a log, in which a user and an item may meet many times."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError

Merge = Literal["latest", "first", "mean", "sum"]
_COLUMNS = {
    "users": np.int32,
    "items": np.int32,
    "values": np.float64,
    "times": np.float64,
    "types": np.int32,
}


@dataclass(frozen=True, eq=False)
class Events:
    """One row per event, in the file's order. Users and items index the labels of a Ratings.

    >>> events = Events([0, 0, 0], [0, 1, 0], [1, 1, 1], types=[0, 0, 1],
    ...                 type_names=("view", "purchase"), weights=(1, 5))
    >>> events.merged().values
    array([1., 6.])
    """

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray  # ratings, or positive quantities before they are weighted
    times: np.ndarray | None = None  # NaN if unknown
    repeats: Merge = "sum"  # how the events of one pair become one value
    types: np.ndarray | None = None  # indices into `type_names`
    type_names: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()  # one per type; an event of weight 0 is kept, but not counted
    target: str | None = None  # the type to predict; None is any that has a weight

    def __post_init__(self) -> None:
        freeze_columns(self)
        object.__setattr__(self, "weights", tuple(map(float, self.weights)))
        for name, weight in zip(self.type_names, self.weights, strict=True):
            if not 0 <= weight < np.inf:
                raise CfvizError(f'The weight of "{name}" must be 0 or more, not {weight:g}.')
        if self.weights and not any(self.weights):
            raise CfvizError("Every event type has a weight of 0. Give at least one of them more.")
        if self.target is not None and not self.weights[self._type(self.target)]:
            raise CfvizError(f'The target "{self.target}" needs a weight above 0.')

    def __len__(self) -> int:
        return len(self.values)

    @property
    def columns(self) -> dict[str, Any]:
        """The arrays that are present, by the name of their field."""
        return {name: array for name in _COLUMNS if (array := getattr(self, name)) is not None}

    def take(self, rows: np.ndarray) -> Events:
        """These events: a mask or positions."""
        return replace(self, **{name: column[rows] for name, column in self.columns.items()})

    # Types

    def _type(self, name: str) -> int:
        if name not in self.type_names:
            known = ", ".join(f'"{one}"' for one in self.type_names) or "none"
            raise CfvizError(f'There is no event type "{name}". The data has {known}.')
        return self.type_names.index(name)

    def weighted(self, weights: Mapping[str, float], target: str | None) -> Events:
        """The same events with these weights and this target. Other types keep their weight."""
        changed = dict(enumerate(self.weights)) | {self._type(n): w for n, w in weights.items()}
        return replace(self, weights=tuple(changed.values()), target=target)

    @property
    def type_counts(self) -> dict[str, int]:
        types = () if self.types is None else self.types
        counts = np.bincount(np.asarray(types, int), minlength=len(self.type_names))
        return dict(zip(self.type_names, counts.tolist(), strict=True))

    @property
    def weight(self) -> np.ndarray:
        """The weight of each event."""
        return np.ones(len(self)) if self.types is None else np.array(self.weights)[self.types]

    @property
    def wanted(self) -> np.ndarray:
        """Which events a recommender is asked to predict."""
        if self.types is None or self.target is None:
            return self.weight > 0
        return self.types == self._type(self.target)

    # Merging

    @property
    def pairs(self) -> np.ndarray:
        return pair_keys(self.users, self.items)

    def standing(self) -> np.ndarray:
        """For each pair, in order, the place of the event that gives it its row and its time."""
        counted = np.flatnonzero(self.weight)
        return counted[self.take(counted)._standing()[0]]

    def _standing(self) -> tuple[np.ndarray, np.ndarray]:
        """The standing events, and for every event the number of its pair."""
        pair, distinct = pd.factorize(self.pairs)
        places = np.arange(len(self))
        times = np.zeros(len(self)) if self.times is None else self.times
        # An unknown time counts as the oldest, and the file's order settles ties.
        sign = -1 if self.repeats == "first" else 1
        times = sign * np.where(np.isnan(times), -np.inf, times)
        best, chosen = np.full((2, len(distinct)), -np.inf)
        np.maximum.at(best, pair, times)
        tied = times == best[pair]
        np.maximum.at(chosen, pair[tied], sign * places[tied].astype(float))
        return np.sort(sign * chosen).astype(np.intp), pair

    def merged(self) -> Events:
        """One event for each pair that has any weight, with the value that they come to."""
        events = self if self.types is None else self.take(self.weight > 0)
        if self.types is None and np.diff(np.sort(self.pairs)).all():
            return self  # merging ten million for nothing would take a gigabyte
        standing, pair = events._standing()
        values = events.values * events.weight
        if self.repeats in ("sum", "mean"):
            totals = np.bincount(pair, values)
            tidy = totals.round(6)  # so that shares of a typed 10 do not come to 10.000000000000002
            totals = np.where(abs(totals - tidy) <= 1e-13 * abs(tidy), tidy, totals)
            values = (totals if self.repeats == "sum" else totals / np.bincount(pair))[pair]
        kept = events.take(standing)
        return Events(kept.users, kept.items, values[standing], kept.times, self.repeats)


def pair_keys(users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """One number for each pair of a user and an item."""
    return users.astype(np.int64) << 32 | items


def freeze_columns(rows: object) -> None:
    """Give the columns of a frozen dataclass their types, and make them read-only."""
    for name, dtype in _COLUMNS.items():
        if (given := getattr(rows, name, None)) is not None:
            array = np.ascontiguousarray(given, dtype=dtype).view()
            array.flags.writeable = False
            object.__setattr__(rows, name, array)
