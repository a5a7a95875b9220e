"""Roughly how many seconds one core needs for a run, known before it starts."""

from collections.abc import Iterable

from cfviz import cache
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.tuning import tunable
from cfviz.models import Spec
from cfviz.ratings import Ratings

_SCORING = 0.01  # seconds, for the metrics of one fit on the smallest data
_OWN_PROCESS = 10.0  # which also takes a copy of the data, and so is never started unasked


@cache.shared
def seconds_to_fit(spec: Spec, ratings: Ratings) -> float:
    """Once, with its scoring."""
    return spec.build().cost(ratings) + _SCORING + _OWN_PROCESS * spec.model.holds_gil


def restarts(spec: Spec, protocol: Protocol) -> int:
    """The further fits that measure the luck of a random start, where the folds do not show it."""
    enough_folds = protocol.cross_validates and protocol.folds >= 5
    return 2 if spec.model.random_start and not enough_folds else 0


def seconds_to_compare(ratings: Ratings, protocol: Protocol, specs: Iterable[Spec]) -> float:
    def fits(spec: Spec) -> int:
        folds = protocol.folds if protocol.cross_validates or protocol.split == "rolling" else 1
        return folds * (1 + (protocol.tune if tunable(spec) else 0)) + restarts(spec, protocol)

    return sum(fits(spec) * seconds_to_fit(spec, ratings) for spec in specs)
