"""A cache that is bounded by the memory that its values keep alive."""

import sys
from collections.abc import Hashable

import numpy as np
import pandas as pd
from cachetools import LRUCache

from cfviz.ratings import Ratings

_BYTES_PER_RATING = 60  # with the views that Ratings keeps


class Bounded(LRUCache):
    """Holds about `capacity` bytes, and beyond that three times its largest data set.

    Results keep their data alive and grow with it, and a page needs several at once.
    """

    def __init__(self, capacity: int, most_values: int = 1000) -> None:
        super().__init__(most_values)
        self._capacity = capacity
        self._weights: dict[Hashable, tuple[int, dict[int, int]]] = {}

    def __setitem__(self, key: Hashable, value: object) -> None:
        super().__setitem__(key, value)
        data_sets: dict[int, int] = {}
        self._weights[key] = _weigh(value, set(), data_sets), data_sets
        while len(self) > 1 and self._overfull():
            self.popitem()

    def __delitem__(self, key: Hashable) -> None:
        super().__delitem__(key)
        del self._weights[key]

    def _overfull(self) -> bool:
        weights = self._weights.values()
        data_sets = {name: size for _, some in weights for name, size in some.items()}.values()
        held = sum(own for own, _ in weights) + sum(data_sets)
        return held > self._capacity + 3 * max(data_sets, default=0)


def _weigh(value: object, seen: set[int], data_sets: dict[int, int]) -> int:
    """Roughly the bytes that a result keeps alive. Ratings, which results share, are set apart."""
    if id(value) in seen or isinstance(value, type):
        return 0
    seen.add(id(value))
    if isinstance(value, Ratings):
        data_sets[id(value)] = _BYTES_PER_RATING * len(value)
        return 0
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        return int(np.sum(value.memory_usage()))
    inside = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    parts = value if isinstance(value, list | tuple) else list(inside.values())
    return sys.getsizeof(value) + sum(_weigh(part, seen, data_sets) for part in parts)
