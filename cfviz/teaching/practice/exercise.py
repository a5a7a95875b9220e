"""What every kind of question has: its words, its answer, its slips and how it is marked."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from markupsafe import Markup

from cfviz.errors import CfvizError
from cfviz.models import Model, Spec, fit
from cfviz.numbers import rounded
from cfviz.ratings import Axis, Ratings
from cfviz.scale import Scale
from cfviz.walkthrough import Case, working
from cfviz.walkthrough.wording import spoken

ZEROS = "Blanks counted as zero", "A blank is unknown, not 0, so leave it out of the means."
_MARGIN = 3  # tolerances between a slip and the answer, so that no rounding joins the two


class Slip(NamedTuple):
    answer: Any
    name: str
    advice: str


class Mark(NamedTuple):
    right: bool
    slips: tuple[Slip, ...] = ()  # those that lead to the answer given


@dataclass(frozen=True)
class Exercise(ABC):
    """About `user` and `target`, which is an item that the user has not rated, or another user."""

    ratings: Ratings
    spec: Spec
    user: str
    target: str
    data: str = ""  # the key of the matrix, if it was made up for the question

    title: ClassVar[str]
    target_axis: ClassVar[Axis] = "item"
    follows_book: ClassVar[bool] = False
    solution_step: ClassVar[str] = "all"

    @staticmethod
    @abstractmethod
    def spec_in(source: str) -> Spec:
        """The model, by the conventions of one of SOURCES."""

    @classmethod
    def all_on(cls, ratings: Ratings, spec: Spec, data: str = "") -> Iterator[Self]:
        """Every question of this kind on a matrix, fair or not."""
        for user, item in np.argwhere(np.isnan(cells_of(ratings))):
            yield cls(ratings, spec, ratings.user_labels[user], ratings.item_labels[item], data)

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    @abstractmethod
    def rules(self) -> str:
        """The conventions that settle the answer."""

    @abstractmethod
    def slips(self) -> Iterator[Slip]: ...

    @property
    def solution(self) -> tuple[str, dict[str, object]]:
        """The page that works it out, and its link parameters."""
        cell = {"user": self.user, "item": self.target}
        return "walkthrough", {"model": self.spec, **cell, "step": self.solution_step}

    @property
    def working(self) -> Markup:
        """The solution on paper."""
        return working.prediction(self.case)

    @property
    def case(self) -> Case:
        return Case.of(self.ratings, self.spec, self.user, self.target)

    @cached_property
    def model(self) -> Model:
        return fit(self.spec, self.ratings)

    @cached_property
    def answer(self) -> Any:
        return self.model.predict(self.user, self.target).score

    @property
    def choices(self) -> dict[frozenset[str], str]:
        """Every possible answer with its words, unless the answer is a number."""
        return {}

    def written(self, answer: Any) -> str:
        return f"{rounded(answer, self.places):z.{self.places}f}"

    @property
    def written_answer(self) -> str:
        return self.written(self.answer)

    @property
    def places(self) -> int:
        """On a matrix that was not chosen for it, a third decimal tells more slips apart."""
        return 2 if self.data else 3

    @property
    def precision(self) -> str:
        return f"to {'two' if self.places == 2 else 'three'} decimals"

    @property
    def tolerance(self) -> float:
        """What rounding each step can add up to: 2 in the last place, on a scale of 1 to 5."""
        return max(self.ratings.scale.span / 2, 2) / 10**self.places

    @property
    def indices(self) -> tuple[int, int]:
        index = self.ratings.index
        return index("user", self.user), index(self.target_axis, self.target)

    @property
    def names(self) -> tuple[str, str]:
        """Of the user and the target, for a sentence."""
        user, target = self.indices
        return spoken(self.ratings, "user", user), spoken(self.ratings, self.target_axis, target)

    def check(self, given: Any) -> Mark:
        """Mark an answer. One that cannot be marked, such as a word for a number, is refused."""
        given = self._understood(given)
        if self._near(given, self.answer):
            return Mark(True)
        return Mark(False, tuple(slip for slip in self.slips() if self._near(given, slip.answer)))

    def _understood(self, given: Any) -> Any:
        try:
            number = float(str(given).translate(str.maketrans("−–,", "--.", " ")))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise CfvizError(f"Type a number, {self.precision}.")
        return number

    def _near(self, given: Any, answer: Any, tolerances: int = 1) -> bool:
        return bool(abs(given - answer) <= tolerances * self.tolerance)

    def is_fair(self) -> bool:
        """Whether it has one plain answer, for which no slip could pass."""
        return self._is_plain() and not any(
            self._near(slip.answer, self.answer, _MARGIN) for slip in self.slips()
        )

    def _is_plain(self) -> bool:
        """With no fallback and no clipping, on which books differ."""
        found, scale = self.model.predict(self.user, self.target), self.ratings.scale
        return not found.fallback and scale.low < found.score < scale.high

    def is_tidy(self) -> bool:
        """What is asked beyond fairness when there are matrices to choose from."""
        return True

    def _with_zeros(self, spared: Any = False) -> Self:
        """The same question with 0 in the blanks, but for those that the mask spares."""
        ratings, cells = self.ratings, cells_of(self.ratings)
        cells[np.isnan(cells) & ~np.asarray(spared)] = 0
        matrix = pd.DataFrame(cells, ratings.user_labels, ratings.item_labels)
        scale = Scale(min(ratings.scale.low, 0), max(ratings.scale.high, 0))
        return replace(self, ratings=Ratings.from_matrix(matrix, scale=scale))


def cells_of(ratings: Ratings) -> np.ndarray:
    return ratings.window(range(ratings.n_users), range(ratings.n_items))
