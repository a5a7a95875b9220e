"""The cell being predicted, with the model's explanation of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.models import MODELS, Explanation, Prediction, Spec, fit
from cfviz.models.candidates import BEYOND_K, USED, KNNExplanation
from cfviz.models.knn import KNN, MOST_K
from cfviz.models.predictors import PREDICTORS
from cfviz.numbers import Figures, fixed
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity.measures import Centering
from cfviz.similarity.pair import Pair
from cfviz.walkthrough.wording import Wording, named, spoken

_POINTS = 50  # values of k that are all tried, before they thin out


@dataclass(frozen=True, eq=False)
class Case:
    """Unless the spec says not to, a rated cell is hidden from every mean and similarity.

    >>> from cfviz.io.examples import load_example
    >>> Case.of(load_example("harsh-rater"), "slope-one", "User3", "Item1").written
    '1.93'
    """

    model: Any  # one that has a `walkthrough`
    explanation: Explanation
    actual: float | None  # the cell's rating; damped, if it is a count
    off: tuple[str, ...]

    @staticmethod
    def of(
        ratings: Ratings, spec: Spec | str, user: str, item: str, off: Iterable[str] = ()
    ) -> Case:
        """`off` are the labels of neighbors to do without."""
        spec, off, row = Spec.parse(spec), tuple(off), ratings.row_of(user, item)
        if not spec.model.walkthrough:
            known = ", ".join(name for name, model in MODELS.items() if model.walkthrough)
            raise CfvizError(f"A walkthrough is of one of {known}, not {spec.model.name}.")
        hidden = row is not None and vars(spec.settings)["hide"]
        if hidden and len(ratings) == 1:
            raise CfvizError("That is the only rating, so nothing is left to predict it from.")
        model = fit(spec, ratings.take(np.arange(len(ratings)) != row) if hidden else ratings)
        actual = None if row is None else float(ratings.signal[row])
        if spec.model.neighbor_axis:
            return NeighborCase(model, cast(KNN, model).explain(user, item, off), actual, off)
        return Case(model, model.explain(user, item), actual, ())

    @property
    def train(self) -> Ratings:
        return self.model.train

    @property
    def spec(self) -> Spec:
        return Spec(type(self.model), self.model.settings)

    @property
    def hidden(self) -> bool:
        return self.actual is not None and self.model.settings.hide

    @property
    def axis(self) -> Axis:
        """Whose neighbors are sought. A model that has none works along the user's items."""
        return self.model.neighbor_axis or "item"

    @property
    def labels(self) -> tuple[str, str]:
        return self.explanation.user, self.explanation.item

    @cached_property
    def cell(self) -> dict[Axis, int]:
        user, item = self.labels
        return {"user": self.train.index("user", user), "item": self.train.index("item", item)}

    @property
    def one(self) -> int:
        """The user or item on the axis."""
        return self.cell[self.axis]

    @property
    def target(self) -> int:
        """What the candidates have in common, on the other axis."""
        return self.cell[other_axis(self.axis)]

    def name(self, axis: Axis) -> str:
        return spoken(self.train, axis, self.cell[axis])

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """Those on the axis who could help, the best first, with their `index` and names."""
        if self.model.walkthrough == "slopes":
            return named(self.model.estimates(self.target, self.one), self.train, self.axis)
        rated = self.train.by_user.others[self.train.by_user.span(self.target)]
        return named(pd.DataFrame({"index": rated}), self.train, self.axis)

    def candidate(self, index: int | None) -> Any:
        """The one at this index, or else a good example, as a named tuple; None with none."""
        asked = np.flatnonzero(self.candidates["index"].to_numpy() == index)
        place = int(asked[0]) if len(asked) else self._example
        return self.rows[place] if self.rows else None

    @cached_property
    def rows(self) -> list[Any]:
        """The candidates as named tuples, which are quicker to read one by one."""
        return list(self.candidates.itertuples(index=False))

    @property
    def _example(self) -> int:
        return 0

    @property
    def answer(self) -> float:
        return answer_of(self.explanation)

    @property
    def written(self) -> str:
        return self.write(self.answer)

    def write(self, answer: float) -> str:
        return fixed(answer, self.figures.places_in_words(answer))

    @property
    def clipped(self) -> bool:
        return self.figures(self.explanation.score) != self.figures(self.answer)

    @cached_property
    def figures(self) -> Figures:
        return Figures.of(self.train)

    @cached_property
    def words(self) -> Wording:
        return Wording.of(self.train, self.axis)


class NeighborCase(Case):
    """
    >>> from cfviz.io.examples import load_example
    >>> case = Case.of(load_example("harsh-rater"), "user-knn:k=2", "User3", "Item1")
    >>> round(case.predictors["weighted"].score, 2)
    6.49
    """

    model: KNN
    explanation: KNNExplanation

    @cached_property
    def candidates(self) -> pd.DataFrame:
        return named(self.explanation.candidates, self.train, self.axis)

    @cached_property
    def neighbors(self) -> pd.DataFrame:
        return self.candidates[self.candidates["status"] == USED]

    @cached_property
    def _example(self) -> int:
        """The nearest other neighbor with enough overlap to show how the sums go."""
        others = self.neighbors["overlap"][self.neighbors["index"] != self.one].clip(0, 3)
        return int(others.idxmax()) if len(others) else 0

    @property
    def centered(self) -> bool:
        """Whether the predictor averages deviations, and not the ratings themselves."""
        return self.model.predictor.centered

    @property
    def centering(self) -> Centering:
        """What the step of the means shows. With nothing centered, own means, to illustrate."""
        of_measure = self.model.similarity.measure.centering
        if self.centered and of_measure != "other axis's mean":
            return "baseline" if self.model.settings.predictor == "baseline" else "own mean"
        return "own mean" if of_measure == "none" else of_measure

    @property
    def mean_axis(self) -> Axis:
        return other_axis(self.axis) if self.centering == "other axis's mean" else self.axis

    def pair(self, other: int) -> Pair:
        return Pair.of(self.model.similarity, self.one, other)

    @cached_property
    def predictors(self) -> dict[str, Prediction]:
        """What each predictor makes of the same neighbors."""
        models = {name: self.model.predicting_with(predictor=name) for name in PREDICTORS}
        return {name: one.predict(*self.labels, self.off) for name, one in models.items()}

    @cached_property
    def other_neighborhood(self) -> NeighborCase:
        """The same cell, with the neighbors chosen in the other way."""
        other = "raters" if self.model.settings.rule.overall else "overall"
        model = self.model.predicting_with(neighborhood=other)
        return NeighborCase(model, model.explain(*self.labels, self.off), self.actual, self.off)

    @property
    def usable(self) -> int:
        """How many neighbors there would be with no limit on k."""
        return int(self.candidates["status"].isin([USED, BEYOND_K]).sum())

    def by_k(self) -> tuple[np.ndarray, np.ndarray]:
        """Values of k, until those to choose from run out, and the answer with each."""
        settings, count = self.model.settings, self.usable
        if settings.rule.overall:
            above = self.model.similarity.row(self.one).similarity > settings.rule.floor
            count = int(above.sum() - (above[self.one] and not settings.own_neighbor))
        most = min(max(count, 2), MOST_K)
        spaced = np.geomspace(1, most, _POINTS).round()
        ks = np.unique([*np.arange(1, min(most, _POINTS) + 1), *spaced, min(settings.k, most)])
        scores = self.model.scores_by_k(*self.labels, ks.astype(int).tolist(), self.off)
        return ks.astype(int), self.model.to_scale(scores.values)


def answer_of(found: Prediction) -> float:
    """The prediction, or on implicit data, which has none, the score."""
    return found.score if found.prediction is None else found.prediction
