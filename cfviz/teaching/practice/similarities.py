"""The question about a similarity, and the slips that any question with a measure invites."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, Self

from markupsafe import Markup

from cfviz.models import Spec
from cfviz.models.books import BOOKS
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity import Similarity
from cfviz.similarity.pair import Pair
from cfviz.teaching.practice.exercise import ZEROS, Exercise, Slip
from cfviz.walkthrough import working

_OTHER_PEARSON, _RAW = "The other Pearson", "No centering"
_LATE_ZEROS, _SHARED = "Blanks counted as zero after centering", "Only the shared ratings counted"
_WRONG_MEANS = "Centered on the wrong means"
_OVER_SHARED = "then take the cosine over the {across}s that two {axis}s share."
_OVER_ALL = "then count blanks as 0, and take the cosine of the whole vectors."

# For each book's measure: its name in a sentence, how it is done, and what it is mistaken for.
_MEASURES = {
    "pearson": (
        "Pearson similarity",
        "Subtract each {axis}'s mean over all their ratings, " + _OVER_SHARED,
        {"pearson-corated": _OTHER_PEARSON, "cosine": _RAW, "centered-cosine": _LATE_ZEROS},
    ),
    "pearson-corated": (
        "Pearson similarity",
        "Subtract each {axis}'s mean over the shared {across}s alone, " + _OVER_SHARED,
        {"pearson": _OTHER_PEARSON, "cosine": _RAW, "centered-cosine": _LATE_ZEROS},
    ),
    "centered-cosine": (
        "centered cosine",
        "Subtract each {axis}'s mean from its ratings, " + _OVER_ALL,
        {"pearson": _SHARED, "cosine-full": _RAW},
    ),
    "adjusted-cosine": (
        "adjusted cosine",
        "Subtract each {across}'s mean from their ratings, " + _OVER_SHARED,
        {"pearson": _WRONG_MEANS, "cosine": _RAW, "adjusted-cosine-full": _LATE_ZEROS},
    ),
    "adjusted-cosine-full": (
        "adjusted cosine",
        "Subtract each {across}'s mean from their ratings, " + _OVER_ALL,
        {"centered-cosine": _WRONG_MEANS, "cosine-full": _RAW, "adjusted-cosine": _SHARED},
    ),
    "msd": (
        "MSD similarity",
        "Average the squared differences over the {across}s that two {axis}s share, and take "
        "1 / (1 + that mean).",
        {"euclidean": "A root in place of the mean"},
    ),
}


class WithMeasure(Exercise):
    follows_book = True
    axis: ClassVar[Axis] = "user"

    @classmethod
    def spec_in(cls, source: str) -> Spec:
        return BOOKS[source if cls.axis == "user" else f"{source}-items"].spec

    @property
    def settings(self) -> dict[str, Any]:
        return vars(self.spec.settings)

    @property
    def measure(self) -> str:
        return self.settings["similarity"]

    @property
    def measure_name(self) -> str:
        return _MEASURES[self.measure][0]

    @property
    def recipe(self) -> str:
        return _MEASURES[self.measure][1].format(axis=self.axis, across=other_axis(self.axis))

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(self.ratings, self.axis, self.measure)

    def slips(self) -> Iterator[Slip]:
        for measure, name in _MEASURES[self.measure][2].items():
            yield Slip(self._by(similarity=measure).answer, name, self.recipe)
        yield Slip(self._by(own_neighbor=False)._with_zeros(self._spared()).answer, *ZEROS)

    def _by(self, **settings: Any) -> Self:
        return replace(self, spec=self.spec.replace(**settings))

    def _spared(self) -> Any:
        return False


class SimilarityExercise(WithMeasure):
    title = "A similarity"
    target_axis = "user"

    @classmethod
    def all_on(cls, ratings: Ratings, spec: Spec, data: str = "") -> Iterator[Self]:
        pairs = ((0, 1), (2, 3), (1, 4)) if data else combinations(range(ratings.n_users), 2)
        for a, b in pairs:
            yield cls(ratings, spec, ratings.user_labels[a], ratings.user_labels[b], data)

    @property
    def text(self) -> str:
        return f"What is the {self.measure_name} of {' and '.join(self.names)}?"

    @property
    def rules(self) -> str:
        return self.recipe

    @property
    def solution(self) -> tuple[str, dict[str, object]]:
        return "similarity", {"a": self.user, "b": self.target, "measure": self.measure}

    @property
    def working(self) -> Markup:
        return working.similarity(Pair.of(self.similarity, *self.indices))

    @property
    def tolerance(self) -> float:
        return 1.1 / 10**self.places

    @cached_property
    def answer(self) -> float:
        return self.similarity.between(self.user, self.target)

    def _is_plain(self) -> bool:
        return not math.isnan(self.answer)

    def is_tidy(self) -> bool:
        return not any(math.isnan(slip.answer) for slip in self.slips())
