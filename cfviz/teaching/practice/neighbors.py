"""Questions about a blank cell's neighbors, and about what they predict."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations
from typing import Any, cast

import numpy as np
from markupsafe import Markup

from cfviz.errors import CfvizError
from cfviz.models import Spec
from cfviz.models.candidates import KNNExplanation
from cfviz.models.knn import KNN
from cfviz.teaching.practice.exercise import Slip, cells_of
from cfviz.teaching.practice.similarities import WithMeasure
from cfviz.walkthrough import working
from cfviz.walkthrough.wording import spoken

USED = 2  # neighbors in every answer
_LEAST_GAP = 5  # in the last place, between two similarities, so that rounding cannot make a tie
_LEAST_NEIGHBOR = 0.3  # with smaller weights, rounding them would move the prediction


class _WithNeighbors(WithMeasure):
    @classmethod
    def spec_in(cls, source: str) -> Spec:
        """A book that chooses first and looks for ratings later gets one neighbor to lose."""
        spec = super().spec_in(source)
        return spec.replace(k=USED + (vars(spec.settings)["neighborhood"] == "overall"))

    @property
    def k(self) -> int:
        return self.settings["k"]

    @property
    def rules(self) -> str:
        return f"{self._choosing} {self.recipe}"

    @property
    def _choosing(self) -> str:
        user, item = self.names
        usable = f"who have rated {item}" if self.axis == "user" else f"that {user} has rated"
        nearest = f"Take the {self.k} nearest {self.axis}s by {self.measure_name}"
        among = ", and keep those" if self.k > USED else ", among those"
        return f"{nearest}{among} {usable}."

    @cached_property
    def explanation(self) -> KNNExplanation:
        return cast(KNNExplanation, self.model.explain(self.user, self.target))

    @cached_property
    def _ranking(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The others, most similar first: their indices, similarities and who has a rating."""
        (user, item), cells = self.indices, cells_of(self.ratings)
        one, ratings = (user, cells[:, item]) if self.axis == "user" else (item, cells[user])
        similarities = self.similarity.row(one).similarity
        order = np.argsort(-similarities, kind="stable")
        order = order[order != one]
        return order, similarities[order], ~np.isnan(ratings[order])

    def _has_clear_neighbors(self) -> bool:
        _, similarities, rated = self._ranking
        chosen_from = np.ones_like(rated) if self.k > USED else rated
        ranked, rated = similarities[chosen_from], rated[chosen_from]
        if len(ranked) < self.k or rated[: self.k].sum() != USED:
            return False
        last, left_out = ranked[self.k - 1], ranked[self.k :]
        return bool(last >= _LEAST_NEIGHBOR and not (last - left_out < self._least_gap).any())

    @property
    def _least_gap(self) -> float:
        return _LEAST_GAP / 10**self.places

    def is_tidy(self) -> bool:
        """It has a choice to make, and no near tie anywhere."""
        _, similarities, rated = self._ranking
        return bool(rated.sum() > USED and (-np.diff(similarities) >= self._least_gap).all())

    def _spared(self) -> np.ndarray:
        """Counting blanks as 0 does not make anyone take a blank for a neighbor's rating."""
        user, item = self.indices
        in_row = (np.arange(self.ratings.n_users) == user)[:, None]
        in_column = np.arange(self.ratings.n_items) == item
        return in_column & ~in_row if self.axis == "user" else in_row & ~in_column


class NeighborsExercise(_WithNeighbors):
    title = "The neighbors"
    solution_step = "selection"

    @property
    def text(self) -> str:
        return "Which {} neighbors predict {}'s rating of {}?".format(USED, *self.names)

    @cached_property
    def answer(self) -> frozenset[str]:
        return frozenset(self.explanation.neighbors["id"])

    @property
    def working(self) -> Markup:
        return working.prediction(self.case, until=self.solution_step)

    @property
    def others(self) -> dict[str, str]:
        """The names of those to choose from, by their labels."""
        labels = enumerate(self.ratings.user_labels)
        return {one: spoken(self.ratings, "user", n) for n, one in labels if one != self.user}

    @property
    def choices(self) -> dict[frozenset[str], str]:
        pairs = map(frozenset, combinations(self.others, USED))
        return {pair: self.written(pair) for pair in pairs}

    def written(self, answer: Collection[str]) -> str:
        return " and ".join(name for label, name in self.others.items() if label in answer)

    def slips(self) -> Iterator[Slip]:
        """Those that end at another pair. With so few pairs, the rest do no harm here."""
        nearest = frozenset(self.ratings.user_labels[self._ranking[0][:USED]])
        why = f"Only someone who has rated {self.names[1]} can help, however similar the rest are."
        slips = Slip(nearest, "A neighbor with no rating", why), *super().slips()
        return (one for one in slips if len(one.answer) == USED and one.answer != self.answer)

    def _is_plain(self) -> bool:
        return self._has_clear_neighbors()

    def is_tidy(self) -> bool:
        """It sets a trap."""
        return super().is_tidy() and self._is_plain() and any(self.slips())

    def _understood(self, given: Collection[str]) -> frozenset[str]:
        if len(chosen := frozenset(given)) != USED:
            raise CfvizError("Choose two.")
        return chosen

    def _near(self, given: Any, answer: Any, tolerances: int = 1) -> bool:
        return bool(given == answer)


class UserBasedExercise(_WithNeighbors):
    title = "A user-based prediction"

    @property
    def text(self) -> str:
        return "Predict {}'s rating of {} from {} similar {}s.".format(*self.names, USED, self.axis)

    @property
    def rules(self) -> str:
        return f"{super().rules} {self._combining}"

    @property
    def _centered(self) -> bool:
        return self.settings["predictor"] == "mean-centered"

    @property
    def _combining(self) -> str:
        user, weighed = self.names[0], "with the similarities as weights."
        if self._centered:
            theirs = "the neighbors' deviations from their overall means"
            return f"Add to {user}'s mean {theirs}, averaged {weighed}"
        whose = "the neighbors' ratings" if self.axis == "user" else f"{user}'s ratings of them"
        return f"Average {whose}, {weighed}"

    def _with(self, **settings: Any) -> float:
        model = cast(KNN, self.model).predicting_with(**settings)
        return model.predict(self.user, self.target).score

    def slips(self) -> Iterator[Slip]:
        yield from self._slips_in_combining()
        _, similarities, rated = self._ranking
        if self.k > USED and (similarities[rated] > 0).sum() > USED:  # else both ways agree
            first = "The neighbors chosen among the raters"
            yield Slip(self._with(neighborhood="raters"), first, self._choosing)
        yield from super().slips()

    def _slips_in_combining(self) -> Iterator[Slip]:
        base, used = self.explanation.base, self.explanation.neighbors
        parts, weights = used["deviation"].to_numpy(), used["similarity"].to_numpy()
        weigh = "Multiply each neighbor's part by its similarity, so that the nearer counts more."
        yield Slip(base + parts.mean(), "An unweighted average", weigh)
        total, divide = weights @ parts, "Divide the weighted sum by the sum of the similarities."
        yield Slip(base + total, "Not divided by the sum of the similarities", divide)
        for count in sorted({USED, self.k}):
            yield Slip(base + total / count, "Divided by the number of neighbors", divide)
        if self._centered:
            raw = "No centering of the neighbors' ratings"
            yield Slip(self._with(predictor="weighted"), raw, self._combining)
            add = f"That is the distance from {self.names[0]}'s mean. Add the mean to it."
            yield Slip(self.answer - base, "The mean not added back", add)
        else:
            centered = "Centered, where this book does not"
            yield Slip(self._with(predictor="mean-centered"), centered, self._combining)

    def _is_plain(self) -> bool:
        return self._has_clear_neighbors() and super()._is_plain()


class ItemBasedExercise(UserBasedExercise):
    title = "An item-based prediction"
    axis = "item"

    def is_tidy(self) -> bool:
        return True  # few items agree with two others, so the rest may lie as they like
