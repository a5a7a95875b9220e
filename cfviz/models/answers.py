"""What a fitted model answers with."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from cfviz.displayed import Displayed
from cfviz.ratings import Axis

ScoreKind = Literal["predicted rating", "votes", "ranking score", "popularity"]
COVERAGE = 0.8  # the share of ratings that an interval is meant to hold


class Scores(NamedTuple):
    """One entry for each pair of user and item."""

    values: np.ndarray  # not clipped
    fallback: np.ndarray  # true where the model had nothing to go on


class Intervals(NamedTuple):
    """For each pair, the range on the scale that holds its rating with a chance of COVERAGE."""

    low: np.ndarray
    high: np.ndarray


class TopN(NamedTuple):
    """One row per user, best first, with -1 and NaN after the end of a short list."""

    items: np.ndarray
    scores: np.ndarray
    fallback: np.ndarray  # true for users who got the popular items, scored by their counts


class Term(NamedTuple):
    """One part of a score. Its label is for people; the other fields say what it is."""

    label: str
    value: float
    source: tuple[Axis, int] | None = None  # the user or item that it comes from, if one does
    factor: int | None = None  # the column of the factors whose product it is, if it is one
    base: bool = False  # a mean that the score starts from


@dataclass(frozen=True)
class Prediction:
    user: str
    item: str
    score: float  # for a model that predicts ratings, the prediction before clipping
    prediction: float | None  # None from a model that only ranks, and on implicit data
    fallback: str | None  # the reason, if the model had nothing to go on
    interval: tuple[float, float] | None = field(default=None, kw_only=True)  # see Intervals


@dataclass(frozen=True)
class Explanation(Prediction, Displayed):
    terms: tuple[Term, ...]  # they add up to the score
