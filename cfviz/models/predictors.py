"""The ways to make a prediction out of the neighbors' ratings."""

import numpy as np

from cfviz.biases import fit_biases
from cfviz.models.answers import Scores
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity import kernels
from cfviz.similarity.similarity import lists

PREDICTORS = {
    "average": "The plain average of the neighbors' ratings.",
    "weighted": "The neighbors' ratings, weighted by similarity.",
    "mean-centered": "The mean, plus the neighbors' weighted deviations from their own means.",
    "z-score": "As mean-centered, with each deviation counted in standard deviations.",
    "baseline": "The baseline estimate, plus the neighbors' weighted deviations from theirs.",
}


class Predictor:
    """score = center + spread × the neighbors' average of (rating − center) / spread

    `one` is the user or item whose neighbors are sought, and `target` is what they have in common
    on the other axis.
    """

    def __init__(self, ratings: Ratings, axis: Axis, name: str) -> None:
        self.axis, self.name = axis, name
        self.weighted, self.centered = name != "average", name not in ("average", "weighted")
        self.means, self.spreads = ratings.means(axis), np.ones(len(ratings.labels(axis)))
        self.biases = fit_biases(ratings) if name == "baseline" else None
        deviations = ratings.signal - self.centers(ratings.users, ratings.items)
        if name == "z-score":
            self.spreads = _standard_deviations(ratings, axis, deviations)
            deviations /= self.spreads[ratings.indices(axis)]
        self.candidates = lists(ratings.groups(other_axis(axis)), deviations)

    def orient(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users and items as ones and targets, or the other way round."""
        return (users, items) if self.axis == "user" else (items, users)

    def centers(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """What each pair's rating is measured from."""
        if self.biases is not None:
            return self.biases.estimate(users, items)
        return self.means[self.orient(users, items)[0]] if self.centered else np.zeros(len(users))

    def average(self, usable: np.ndarray, target: int, rule: kernels.Rule) -> float:
        """Over the target's k best candidates in a screened row of similarities; NaN with none."""
        average, targets = np.empty(1), np.array([target], np.int32)
        kernels.average_neighbors(
            usable, self.candidates, targets, rule.k, rule.floor, self.weighted, average
        )
        return float(average[0])

    def scores(self, users: np.ndarray, items: np.ndarray, averages: np.ndarray) -> Scores:
        """With no neighbor to average, the score is the one's mean."""
        ones, alone = self.orient(users, items)[0], np.isnan(averages)
        estimates = self.centers(users, items) + self.spreads[ones] * averages
        return Scores(np.where(alone, self.means[ones], estimates), alone)


def _standard_deviations(ratings: Ratings, axis: Axis, deviations: np.ndarray) -> np.ndarray:
    """Each one's, or, as in Surprise, that of all the ratings where its own is 0."""
    counts, tiny = ratings.counts(axis), 1e-9 * ratings.signal_scale.span
    squares = np.bincount(ratings.indices(axis), deviations**2, len(counts))
    own, overall = np.sqrt(squares / np.maximum(counts, 1)), ratings.signal.std()
    return np.where(own > tiny, own, overall if overall > tiny else 1.0)
