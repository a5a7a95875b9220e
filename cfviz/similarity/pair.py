"""One similarity, opened: the entries that it compares and the sums that it came from."""

from dataclasses import dataclass, replace

import numpy as np

from cfviz.ratings import Axis, Ratings
from cfviz.similarity import kernels
from cfviz.similarity.measures import Measure
from cfviz.similarity.similarity import Similarity


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two, over the entries that both have."""

    index: int
    ratings: np.ndarray  # damped, if they are counts
    compared: np.ndarray  # the ratings, less what the measure centers them on
    whole: np.ndarray  # all of its entries, shared or not, less the same
    size: float  # its term in the denominator: a sum of squares, or for Jaccard a count


@dataclass(frozen=True, eq=False)
class Pair:
    """The totals are the engine's own, so they are the ones that a model uses.

    >>> ratings = Ratings.from_rows("aaabbb", "xyzxyz", [5, 3, 1, 4, 2, 2])
    >>> pair = Pair.of(Similarity(ratings, "user", "cosine"), 0, 1)
    >>> pair.terms.tolist(), pair.total, pair.a.size, pair.b.size
    ([20.0, 6.0, 2.0], 28.0, 35.0, 24.0)
    """

    ratings: Ratings
    axis: Axis
    measure: Measure
    beta: float
    a: Side
    b: Side
    shared: np.ndarray  # indices on the other axis
    total: float  # of `terms`
    raw: float  # the similarity before the discount; NaN if undefined
    similarity: float

    @classmethod
    def of(cls, similarity: Similarity, a: int, b: int) -> Pair:
        ratings, axis, measure = similarity.ratings, similarity.axis, similarity.measure
        groups, row = ratings.groups(axis), similarity.row(a)
        spans = groups.span(a), groups.span(b)
        of_a, of_b = (groups.others[span] for span in spans)
        shared, in_a, in_b = np.intersect1d(of_a, of_b, return_indices=True)
        places = spans[0].start + in_a, spans[1].start + in_b
        own = similarity.space.own.values
        compared = [own[place] for place in places]
        sums, sizes = row.sums[b], similarity.space.sizes[[a, b]]
        total = sums[kernels.XY]
        if measure.formula in (kernels.COSINE, kernels.SHRUNK_COSINE):
            sizes = sums[[kernels.XX, kernels.YY]]
        elif measure.formula == kernels.CORRELATION and len(shared):
            # The engine keeps raw sums. A textbook shows the same sums about the co-rated means.
            means = sums[[kernels.X, kernels.Y]] / len(shared)
            compared = [values - mean for values, mean in zip(compared, means, strict=True)]
            sizes = np.maximum(sums[[kernels.XX, kernels.YY]] - len(shared) * means**2, 0)
            total -= len(shared) * means.prod()
        first, second = (
            Side(index, groups.values[place], values, own[groups.span(index)], float(size))
            for index, place, values, size in zip((a, b), places, compared, sizes, strict=True)
        )
        plain = similarity.undiscounted().row(a) if similarity.beta else row
        results = float(total), float(plain.similarity[b]), float(row.similarity[b])
        return cls(ratings, axis, measure, similarity.beta, first, second, shared, *results)

    def reordered(self, order: np.ndarray) -> Pair:
        """With the shared entries in another order."""
        a, b = (
            replace(side, ratings=side.ratings[order], compared=side.compared[order])
            for side in (self.a, self.b)
        )
        return replace(self, a=a, b=b, shared=self.shared[order])

    @property
    def overlap(self) -> int:
        return len(self.shared)

    @property
    def is_distance(self) -> bool:
        return self.measure.distance is not None

    @property
    def terms(self) -> np.ndarray:
        """What each shared entry adds to `total`."""
        x, y = self.a.compared, self.b.compared
        if self.measure.formula == kernels.MANHATTAN:
            return np.abs(x - y)
        return (x - y) ** 2 if self.is_distance else x * y
