"""One bounded cache of fitted models and other results, shared by every page and visitor."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from cachetools import cached
from cachetools.keys import hashkey

from cfviz.bounded import Bounded
from cfviz.ratings import Ratings

if TYPE_CHECKING:
    from cfviz.models import Model, Spec
    from cfviz.models.base import OnEpoch
    from cfviz.models.seen import Seen


CAPACITY = 300_000_000  # bytes

_results = Bounded(CAPACITY)
_computing = threading.Condition()


def shared[F: Callable[..., Any]](function: F) -> F:
    """Cache a function of hashable arguments. Callers must not change what it returns.

    Ratings count by their digest. Visitors who ask for the same result wait for one computation.
    A keyword argument named `report`, a callback for progress, does not count.
    """

    def key(*arguments: object, report: object = None, **named: object) -> object:
        digests = (one.digest if isinstance(one, Ratings) else one for one in arguments)
        return hashkey(function.__module__, function.__qualname__, *digests, **named)

    return cast(F, cached(_results, key=key, lock=_computing, condition=_computing)(function))


def fitted(
    spec: Spec,
    ratings: Ratings,
    seed: int = 0,
    seen: Seen | None = None,
    *,
    report: OnEpoch | None = None,
) -> Model:
    """What `cfviz.fit` gives for the same arguments."""
    return _fitted(spec, ratings, seed, seen or usual_seen(ratings), report=report)


@shared
def _fitted(
    spec: Spec, ratings: Ratings, seed: int, seen: Seen, *, report: OnEpoch | None
) -> Model:
    return spec.build(seed, seen).fit(ratings, report)


@shared
def usual_seen(ratings: Ratings) -> Seen:
    from cfviz.models import seen  # a slow import that the first page does not need

    return seen.usual_seen(ratings)
