"""Practice questions made from a seed, with the answers that the usual slips lead to."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.practice_matrix import MATRICES, practice_key, practice_matrix
from cfviz.models import Spec, fit
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.similarity import Similarity

LAST_SEED = 999_999
K = 2
# What each Pearson centers a user's ratings on.
PEARSONS = {
    "pearson": "each user's mean over all their ratings",
    "pearson-corated": "each user's mean over the shared items",
}
_LEAST_GAP = 0.05  # between two similarities, so that rounding cannot make a tie
_LEAST_NEIGHBOR = 0.3  # with smaller weights, rounding them would move the prediction


class Slip(NamedTuple):
    name: str
    answer: Any
    advice: str


class Verdict(NamedTuple):
    right: bool
    slips: tuple[Slip, ...] = ()  # those that lead to the answer given


@dataclass(frozen=True)
class Question(ABC):
    """About `user` and `target`, which is another user or an item."""

    number: int
    ratings: Ratings
    measure: str
    user: str
    target: str

    title: ClassVar[str]
    tolerance: ClassVar[float] = 0

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    def rules(self) -> str:
        """The conventions that settle the answer."""
        return f"Sum over the items that two users share, and center on {PEARSONS[self.measure]}."

    @property
    @abstractmethod
    def solution(self) -> tuple[str, dict[str, object]]:
        """The page that works it out, and its link parameters."""

    @property
    @abstractmethod
    def answer(self) -> Any: ...

    @property
    def written_answer(self) -> str:
        return f"{self.answer:z.2f}"

    @classmethod
    def all_on(cls, number: int, measure: str) -> list[Question]:
        """Every question of this kind on a matrix, fair or not."""
        ratings = practice_matrix(number)
        return [cls(number, ratings, measure, *pair) for pair in cls._pairs(ratings)]

    @staticmethod
    @abstractmethod
    def _pairs(ratings: Ratings) -> list[tuple[str, str]]: ...

    def slips(self) -> Iterator[Slip]:
        other = next(name for name in PEARSONS if name != self.measure)
        yield Slip(
            "The other Pearson",
            replace(self, measure=other).answer,
            f"Center on {PEARSONS[self.measure]}, not on {PEARSONS[other]}.",
        )
        yield Slip(
            "No centering",
            replace(self, measure="cosine").answer,
            "The raw ratings give the cosine. Subtract each user's mean first.",
        )
        skip = "A blank is unknown, not 0: use only the items that both rated."
        zeros = replace(self, ratings=self._filled(np.zeros(self.ratings.n_users)))
        yield Slip("Blanks counted as zero", zeros.answer, skip)
        means = replace(self, ratings=self._filled(self.ratings.means("user")), measure="pearson")
        yield Slip("Blanks counted as zero after centering", means.answer, skip)

    def check(self, given: Any) -> Verdict:
        if self._near(given, self.answer, self.tolerance):
            return Verdict(True)
        return Verdict(
            False, tuple(s for s in self.slips() if self._near(given, s.answer, self.tolerance))
        )

    def is_fair(self) -> bool:
        """Whether a slip could never pass for the answer."""
        answer = self.answer
        return all(abs(slip.answer - answer) > 3 * self.tolerance for slip in self.slips())

    @staticmethod
    def _near(given: Any, answer: Any, tolerance: float) -> bool:
        return bool(abs(given - answer) <= tolerance)

    def _filled(self, by_user: np.ndarray) -> Ratings:
        """The matrix with a value in each user's blanks, but no new rater of a target item."""
        ratings = self.ratings
        cells = ratings.window(range(ratings.n_users), range(ratings.n_items))
        blank = np.isnan(cells)
        blank[np.ix_(ratings.user_labels != self.user, ratings.item_labels == self.target)] = False
        cells = np.where(blank, by_user[:, None], cells)
        matrix = pd.DataFrame(cells, ratings.user_labels, ratings.item_labels)
        return Ratings.from_matrix(matrix, scale=Scale(0, ratings.scale.high))


class SimilarityQuestion(Question):
    title = "A similarity"
    tolerance = 0.011

    @property
    def text(self) -> str:
        return f"What is the Pearson similarity of {self.user} and {self.target}?"

    @property
    def solution(self) -> tuple[str, dict[str, object]]:
        pair = {"a": self.user, "b": self.target, "measure": self.measure}
        return "similarity", {"data": practice_key(self.number), "axis": "user", **pair}

    @property
    def answer(self) -> float:
        return Similarity(self.ratings, "user", self.measure).between(self.user, self.target)

    @staticmethod
    def _pairs(ratings: Ratings) -> list[tuple[str, str]]:
        return [tuple(ratings.user_labels[pair]) for pair in ([0, 1], [2, 3], [1, 4])]


class _CellQuestion(Question):
    """About a blank cell."""

    solution_step: ClassVar[str]

    @property
    def rules(self) -> str:
        return f"Rank by Pearson similarity. {super().rules}"

    @property
    def spec(self) -> Spec:
        return Spec.parse(f"user-knn:k={K},similarity={self.measure},beta=0")

    @property
    def solution(self) -> tuple[str, dict[str, object]]:
        cell = {"user": self.user, "item": self.target, "step": self.solution_step}
        return "walkthrough", {"data": practice_key(self.number), "model": str(self.spec), **cell}

    @staticmethod
    def _pairs(ratings: Ratings) -> list[tuple[str, str]]:
        cells = ratings.window(range(ratings.n_users), range(ratings.n_items))
        blanks = np.argwhere(np.isnan(cells) & (ratings.counts("item") > K))
        return [(ratings.user_labels[user], ratings.item_labels[item]) for user, item in blanks]

    def _similarities(self) -> pd.Series:
        """To every other user, most similar first."""
        ratings = self.ratings
        row = Similarity(ratings, "user", self.measure).row(ratings.index("user", self.user))
        everyone = pd.Series(row.similarity, ratings.user_labels)
        return everyone.drop(self.user).sort_values(ascending=False)

    def _has_clear_neighbors(self) -> bool:
        ranked = self._similarities()
        if not (np.diff(ranked) <= -_LEAST_GAP).all():
            return False
        rated = [self.ratings.rating(other, self.target) is not None for other in ranked.index]
        return ranked[rated].iloc[K - 1] >= _LEAST_NEIGHBOR


class NeighborsQuestion(_CellQuestion):
    title = "The neighbors"
    solution_step = "5"

    @property
    def text(self) -> str:
        return f"Which {K} neighbors predict {self.user}'s rating of {self.target}?"

    @property
    def answer(self) -> frozenset[str]:
        model = cast(KNN, fit(self.spec, self.ratings))
        return frozenset(model.explain(self.user, self.target).neighbors["id"])

    @property
    def written_answer(self) -> str:
        return " and ".join(sorted(self.answer))

    def slips(self) -> Iterator[Slip]:
        yield Slip(
            "A neighbor with no rating",
            frozenset(self._similarities().index[:K]),
            f"Only someone who has rated {self.target} can help, however similar the rest are.",
        )
        yield from super().slips()

    def is_fair(self) -> bool:
        """With so few pairs to choose from, some slips end at the answer. Not all may."""
        if not self._has_clear_neighbors():
            return False
        answer = self.answer
        return any(len(slip.answer) == K and slip.answer != answer for slip in self.slips())

    @staticmethod
    def _near(given: Collection[str], answer: frozenset[str], tolerance: float) -> bool:
        return frozenset(given) == answer


class PredictionQuestion(_CellQuestion):
    title = "A prediction"
    tolerance = 0.02
    solution_step = "all"

    @property
    def text(self) -> str:
        return f"Predict {self.user}'s rating of {self.target} from {K} neighbors."

    @property
    def rules(self) -> str:
        return (
            f"{super().rules} Add to {self.user}'s mean the neighbors' deviations from their "
            "overall means, averaged with the similarities as weights."
        )

    @property
    def answer(self) -> float:
        return self._predict(self.spec)

    def _predict(self, spec: Spec) -> float:
        return fit(spec, self.ratings).predict(self.user, self.target).score

    def slips(self) -> Iterator[Slip]:
        yield from super().slips()
        yield Slip(
            "No centering of the neighbors' ratings",
            self._predict(self.spec.replace(predictor="weighted")),
            f"Average how far each is from that neighbor's mean, and add {self.user}'s mean.",
        )
        yield Slip(
            "The mean not added back",
            self.answer - self.ratings.means("user")[self.ratings.index("user", self.user)],
            f"That is the distance from {self.user}'s mean. Add the mean to it.",
        )

    def is_fair(self) -> bool:
        scale = self.ratings.scale
        return (
            self._has_clear_neighbors()
            and scale.low < self.answer < scale.high
            and super().is_fair()
        )


KINDS: dict[str, type[Question]] = {
    "similarity": SimilarityQuestion,
    "neighbors": NeighborsQuestion,
    "prediction": PredictionQuestion,
}


def make_question(seed: int, kind: str = "similarity", measure: str = "pearson") -> Question:
    """The first fair question on the matrices that a seed leads to."""
    if kind not in KINDS or measure not in PEARSONS or not 0 <= seed <= LAST_SEED:
        raise CfvizError(
            f"A question needs a seed from 0 to {LAST_SEED}, a kind ({', '.join(KINDS)}) and a "
            f"measure ({', '.join(PEARSONS)})."
        )
    random = np.random.RandomState([seed, list(KINDS).index(kind)])
    while True:
        for question in KINDS[kind].all_on(random.randint(MATRICES), measure):
            if question.is_fair():
                return question
