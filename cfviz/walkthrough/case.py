"""The cell being predicted, with the model's explanation of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.models import Spec, fit
from cfviz.models.candidates import BEYOND_K, USED, KNNExplanation
from cfviz.models.knn import KNN
from cfviz.models.predictors import PREDICTORS
from cfviz.numbers import Figures
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity.measures import Centering
from cfviz.similarity.pair import Pair
from cfviz.similarity.parts import textbook_measure
from cfviz.walkthrough.wording import Wording, readable, spoken

_SEARCHED = 20  # users and items among which the opening cell is sought
_EXPLAINED = 6  # and how many of the most promising cells are looked into
_POINTS = 50  # values of k that are all tried, before they thin out


@dataclass(frozen=True, eq=False)
class Case:
    """A rated cell is hidden from the model, and so from every mean and similarity.

    >>> from cfviz.io.examples import load_example
    >>> case = Case.of(load_example("harsh-rater"), "user-knn:k=2,beta=0", "User3", "Item1")
    >>> {name: round(one.score, 2) for name, one in case.predictors.items()}["weighted"]
    6.49
    """

    model: KNN
    explanation: KNNExplanation
    actual: float | None  # the hidden rating; damped, if it is a count
    off: tuple[str, ...]

    @classmethod
    def of(
        cls, ratings: Ratings, spec: Spec | str, user: str, item: str, off: Iterable[str] = ()
    ) -> Case:
        """`off` are the labels of neighbors to do without."""
        spec, off, row = Spec.parse(spec), tuple(off), ratings.row_of(user, item)
        if not issubclass(spec.model, KNN):
            raise CfvizError(f"A walkthrough is of user-knn or item-knn, not {spec.model.name}.")
        if row is not None and len(ratings) == 1:
            raise CfvizError("That is the only rating, so nothing is left to predict it from.")
        train = ratings if row is None else ratings.take(np.arange(len(ratings)) != row)
        model = cast(KNN, fit(spec, train))
        actual = None if row is None else float(ratings.signal[row])
        return cls(model, model.explain(user, item, off), actual, off)

    @property
    def train(self) -> Ratings:
        return self.model.train

    @property
    def spec(self) -> Spec:
        return Spec(type(self.model), self.model.settings)

    @property
    def axis(self) -> Axis:
        return self.model.axis

    @cached_property
    def cell(self) -> dict[Axis, int]:
        labels: dict[Axis, str] = {"user": self.explanation.user, "item": self.explanation.item}
        return {axis: self.train.index(axis, label) for axis, label in labels.items()}

    @property
    def one(self) -> int:
        """The user or item whose neighbors are sought."""
        return self.cell[self.axis]

    @property
    def target(self) -> int:
        """What the candidates have in common, on the other axis."""
        return self.cell[other_axis(self.axis)]

    def name(self, axis: Axis) -> str:
        return spoken(self.train, axis, self.cell[axis])

    @cached_property
    def candidates(self) -> pd.DataFrame:
        table = self.explanation.candidates
        return table.assign(name=[readable(self.axis, name) for name in table["name"].tolist()])

    @cached_property
    def neighbors(self) -> pd.DataFrame:
        return self.candidates.loc[self.explanation.neighbors.index]

    @property
    def answer(self) -> float:
        return answer_of(self.explanation)

    @property
    def clipped(self) -> bool:
        return self.figures(self.explanation.score) != self.figures(self.answer)

    @property
    def centered(self) -> bool:
        """Whether the predictor averages deviations, and not the ratings themselves."""
        return self.model.settings.predictor not in ("average", "weighted")

    @property
    def centering(self) -> Centering:
        """The predictor's, or if it has none the measure's, or else own means for illustration."""
        if self.centered:
            return "baseline" if self.model.settings.predictor == "baseline" else "own mean"
        of_measure = self.model.similarity.measure.centering
        return "own mean" if of_measure == "none" else of_measure

    @property
    def mean_axis(self) -> Axis:
        return other_axis(self.axis) if self.centering == "other axis's mean" else self.axis

    @cached_property
    def figures(self) -> Figures:
        return Figures.of(self.train)

    @cached_property
    def words(self) -> Wording:
        return Wording.of(self.train, self.axis)

    def candidate(self, index: int | None) -> Any:
        """The candidate at this index as a named tuple, or None if there are no candidates.

        Failing that one, it is the nearest neighbor with enough overlap to make a good example.
        """
        asked = self.candidates[self.candidates["index"] == index]
        ample = self.neighbors[
            self.neighbors["overlap"] >= self.neighbors["overlap"].clip(0, 3).max()
        ]
        among = next((table for table in (asked, ample) if len(table)), self.candidates)
        return next(among.head(1).itertuples(index=False), None)

    def pair(self, other: int, beta: float | None = None) -> Pair:
        similarity = self.model.similarity
        return Pair.of(similarity if beta is None else similarity.discounted(beta), self.one, other)

    @cached_property
    def predictors(self) -> dict[str, KNNExplanation]:
        """What each predictor makes of the same neighbors."""
        user, item = self.explanation.user, self.explanation.item
        models = (fit(self.spec.replace(predictor=name), self.train) for name in PREDICTORS)
        return {
            one.settings.predictor: cast(KNN, one).explain(user, item, self.off) for one in models
        }

    @property
    def usable(self) -> int:
        """How many neighbors there would be with no limit on k."""
        return int(self.candidates["status"].isin([USED, BEYOND_K]).sum())

    def by_k(self) -> tuple[np.ndarray, np.ndarray]:
        """Values of k, until the usable candidates run out, and the answer with each."""
        most = min(max(self.usable, 2), self.model.settings.describe()["k"].limits[1])
        spaced = np.geomspace(1, most, _POINTS).round()
        ks = np.unique(
            [*np.arange(1, min(most, _POINTS) + 1), *spaced, min(self.model.settings.k, most)]
        ).astype(int)
        scores = self.model.scores_by_k(
            self.explanation.user, self.explanation.item, ks.tolist(), self.off
        ).values
        return ks, scores if self.train.implicit else self.train.scale.clip(scores)


def answer_of(explanation: KNNExplanation) -> float:
    """The prediction, or on implicit data, which has none, the score."""
    return explanation.score if explanation.prediction is None else explanation.prediction


def textbook_spec(ratings: Ratings) -> Spec:
    """The plain formula, with few enough neighbors to follow."""
    return Spec.parse("user-knn").replace(
        k=2 if ratings.n_users <= 10 else 5,
        similarity=textbook_measure(ratings),
        predictor="weighted" if ratings.implicit else "mean-centered",
        beta=0,
    )


def opening(ratings: Ratings) -> tuple[Spec, str, str]:
    """The textbook formula, and the user and the item of a cell that shows it well.

    That is a blank of an active user and item which has k neighbors and needs no clipping, and
    among those the one where centering on the means matters most.
    """
    spec = textbook_spec(ratings)
    model = cast(KNN, fit(spec, ratings))
    users, items = ratings.most_active("user", _SEARCHED), ratings.most_active("item", _SEARCHED)
    blank = np.isnan(ratings.window(users, items))
    rows, columns = np.nonzero(blank if blank.any() else ~blank)
    users, items = users[rows], items[columns]
    plain, centered = (
        fit(spec.replace(predictor=name), ratings).score_pairs(users, items)
        for name in ("weighted", "mean-centered")
    )
    clipped = centered.values != ratings.signal_scale.clip(centered.values)
    effect = np.abs(centered.values - plain.values).round(9)
    promising = np.lexsort((-effect, clipped, centered.fallback))[:_EXPLAINED]
    cells = [(ratings.user_labels[users[n]], ratings.item_labels[items[n]]) for n in promising]
    return spec, *max(cells, key=lambda cell: len(model.explain(*cell).neighbors))
