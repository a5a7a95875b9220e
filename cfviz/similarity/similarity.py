"""Similarity between users or between items, computed from all the ratings as it is asked for."""

import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from cfviz.biases import fit_biases
from cfviz.errors import CfvizError
from cfviz.ratings import Axis, Groups, Ratings, other_axis
from cfviz.similarity import kernels
from cfviz.similarity.measures import MEASURES
from cfviz.similarity.search import Neighbors, Pause, Search


class SimilarityTable(NamedTuple):
    similarity: np.ndarray  # NaN where undefined: too little overlap, or no variation in it
    overlap: np.ndarray


class Similarity:
    """One measure on one axis, times the discount min(overlap, β) / β if β is not 0.

    >>> ratings = Ratings.from_rows("aaabbb", "xyzxyz", [5, 3, 1, 4, 2, 2])
    >>> round(Similarity(ratings, "user", "cosine").between("a", "b"), 4)
    0.9661
    """

    def __init__(
        self, ratings: Ratings, axis: Axis, measure: str, beta: float = 0, min_overlap: int = 1
    ) -> None:
        if measure not in MEASURES:
            raise CfvizError(f'There is no measure "{measure}". Use one of {", ".join(MEASURES)}.')
        self.ratings, self.axis, self.measure = ratings, axis, MEASURES[measure]
        self.beta, self.min_overlap = beta, min_overlap
        centered = ratings.signal - self.centers()
        # A flat rater's deviations must be exactly 0, or their rounding errors would correlate.
        centered[np.abs(centered) < 1e-12 * ratings.signal_scale.span] = 0
        squares = None if self.measure.formula == kernels.JACCARD else centered**2
        sizes = np.bincount(ratings.indices(axis), squares, len(ratings.labels(axis)))
        self.space = kernels.Space(
            lists(ratings.groups(axis), centered),
            lists(ratings.groups(other_axis(axis)), centered),
            sizes.astype(float),
            self.measure.formula,
            float(beta),
            int(min_overlap),
        )
        self.search = Search(self.space)

    def centers(self) -> np.ndarray:
        """What the measure subtracts from each row of the ratings."""
        ratings, centering = self.ratings, self.measure.centering
        if centering == "none":
            return np.zeros(len(ratings))
        if centering == "baseline":
            return fit_biases(ratings).estimate(ratings.users, ratings.items)
        axis = self.axis if centering == "own mean" else other_axis(self.axis)
        return ratings.means(axis)[ratings.indices(axis)]

    def discounted(self, beta: float) -> Self:
        """The same measure with another β, at no cost."""
        other = copy.copy(self)
        other.beta, other.space = beta, self.space._replace(beta=float(beta))
        other.search = Search(other.space)
        return other

    def undiscounted(self) -> Self:
        return self.discounted(0)

    def row(self, one: int) -> kernels.Row:
        """One's similarity to everyone, with the sums that each was computed from."""
        row = kernels.new_row(self.space)
        kernels.fill_row(self.space, np.int32(one), row, 0)
        return row

    def table(self, ones: ArrayLike, others: ArrayLike) -> SimilarityTable:
        """The part of the similarity matrix at these indices."""
        ones, others = np.asarray(ones, np.int32), np.asarray(others, np.int32)
        shape = len(ones), len(others)
        table = SimilarityTable(np.empty(shape), np.empty(shape, np.int32))
        row, count = kernels.new_row(self.space), 0
        for place, one in enumerate(ones):
            count = kernels.fill_row(self.space, one, row, count)
            table.similarity[place] = row.similarity[others]
            table.overlap[place] = row.sums[others, kernels.N]
        return table

    def between(self, one: str, other: str) -> float:
        """The similarity of two labels; NaN if it is undefined."""
        row = self.row(self.ratings.index(self.axis, one))
        return float(row.similarity[self.ratings.index(self.axis, other)])

    def nearest(
        self, ones: ArrayLike, k: int, floor: float = -np.inf, pause: Pause = lambda: None
    ) -> Neighbors:
        """For each index, the k others that are most similar and above the floor."""
        return self.search.nearest(np.array(ones, np.int32), k, float(floor), pause)


def lists(groups: Groups, values: np.ndarray) -> kernels.Lists:
    """One value per row of the ratings, in the order of these groups."""
    return kernels.Lists(groups.starts, groups.others, values[groups.rows])
