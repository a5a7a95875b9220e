"""One bounded cache of fitted models and other results, shared by every page and visitor."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from cfviz.ratings import Ratings

if TYPE_CHECKING:
    from cfviz.models import Model, Spec
    from cfviz.models.base import OnEpoch

F = TypeVar("F", bound=Callable[..., Any])

CAPACITY = 400_000_000  # bytes


def _weigh(value: object, seen: set[int]) -> int:
    """Roughly the bytes that a result keeps alive."""
    if id(value) in seen or isinstance(value, type):
        return 0
    seen.add(id(value))
    if isinstance(value, Ratings):
        return 60 * len(value)
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        return int(np.sum(value.memory_usage()))
    inside = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    parts = value if isinstance(value, list | tuple) else list(inside.values())
    return sys.getsizeof(value) + sum(_weigh(part, seen) for part in parts)


def bounded(capacity: int) -> LRUCache:
    """A cache of about this many bytes, which holds from 10 to 1,000 values."""
    least, most = capacity // 1000, capacity // 10
    return LRUCache(capacity, lambda value: min(max(_weigh(value, set()), least), most))


_results = bounded(CAPACITY)
_computing = threading.Condition()


def shared(function: F) -> F:
    """Cache a function of hashable arguments. Callers must not change what it returns.

    Ratings count by their digest. Visitors who ask for the same result wait for one computation.
    A keyword argument named `report`, a callback for progress, does not count.
    """

    def key(*arguments: object, report: object = None, **named: object) -> object:
        digests = (one.digest if isinstance(one, Ratings) else one for one in arguments)
        return hashkey(function.__module__, function.__qualname__, *digests, **named)

    return cast(F, cached(_results, key=key, lock=_computing, condition=_computing)(function))


@shared
def fitted(spec: Spec, ratings: Ratings, *, report: OnEpoch | None = None) -> Model:
    return spec.build().fit(ratings, report)
