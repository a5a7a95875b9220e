"""The search for neighbors in a matrix that is mostly full, by blocks on BLAS.

Single-precision products estimate every similarity, to within a known margin. Only the leaders are
then measured exactly. An answer is settled if nobody else could have entered it, and the rest are
left to the sparse search, so the neighbors are the same.
"""

import numpy as np

from cfviz.compute import MEMORY_BUDGET, serial_blas
from cfviz.similarity import dense_kernels, kernels
from cfviz.similarity.dense_kernels import Leaders
from cfviz.similarity.kernels import COSINE, SHRUNK_COSINE, WHOLE_COSINE, Lists, Space

SPARES = 2, 16  # leaders for each neighbor, at a first try and at a second
_TILE = 1024  # others at once, so that their products stay in the processor's cache
_ONE_IN = 16  # at most, is a leader
_CELL_BYTES = 24


def row_work(space: Space) -> float:
    """What one row costs here, in the co-ratings that the sparse search would pass meanwhile."""
    return len(space.sizes) * (2 + len(space.across.starts) / 25)


def suits(space: Space, k: int) -> bool:
    """The margin holds for cosines, since their sums of squares cannot cancel."""
    size, counts = len(space.sizes), np.diff(space.across.starts).astype(float)
    return (
        space.formula in (COSINE, SHRUNK_COSINE, WHOLE_COSINE)
        and size >= _ONE_IN * SPARES[0] * k
        and size * len(counts) * _CELL_BYTES <= MEMORY_BUDGET / 4
        and np.sum(counts**2) > size * row_work(space)
    )


class DenseSpace:
    """A space's entries as whole matrices."""

    def __init__(self, space: Space) -> None:
        starts, others, values = space.across
        self.space, self.counts = space, np.diff(starts)
        size, width = len(space.sizes), len(self.counts)
        cells = others, np.repeat(np.arange(width), self.counts)
        self.values = np.full((size, width), np.nan)
        self.places = np.full((size, width), -1, np.int32)  # in the lists of `across`
        self.values[cells], self.places[cells] = values, np.arange(len(values))
        lengths = np.sqrt(np.where(space.sizes > 0, space.sizes, np.inf))
        self.units = np.nan_to_num((self.values / lengths[:, None]).astype(np.float32), copy=False)
        self.squares, self.marks = self.units**2, (self.places >= 0).astype(np.float32)
        bits = np.packbits(np.pad(self.places >= 0, ((0, 0), (0, -width % 64))), axis=1)
        self.bits = np.ascontiguousarray(bits.view(np.uint64).T)
        # A sum of n products is off by at most n roundings of the cosine's own denominator.
        self.margin = 2 * (width + 16) * float(np.finfo(np.float32).eps)

    def nearest(
        self, ones: np.ndarray, k: int, floor: float, spare: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `kernels.nearest`, and which rows are settled."""
        leaders = self._leaders(ones, spare * k)
        meetings = dense_kernels.first_meetings(self.space.own, self.places, ones, leaders.others)
        order = np.lexsort((meetings, -leaders.similarity))[:, :k]
        others, best = (np.take_along_axis(part, order, 1) for part in leaders[:2])
        settled = _settled(best, leaders.bound, floor)
        return np.where(best > floor, others, -1), np.where(best > floor, best, 0), settled

    def averages(
        self,
        ones: np.ndarray,
        candidates: Lists,
        targets: np.ndarray,
        rule: kernels.Rule,
        weighted: bool,
        spare: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `kernels.average_for_pairs` among raters, and which pairs are settled."""
        size, (distinct, rows) = len(self.values), np.unique(ones, return_inverse=True)
        wanted = spare * rule.k * size // max(self.counts[targets].min(), 1)
        leaders = self._leaders(distinct, wanted)
        places, best = dense_kernels.best_raters(leaders, rows, self.places, targets, rule.k)
        weights = np.where(best > rule.floor, best if weighted else 1.0, 0.0)
        with np.errstate(invalid="ignore"):
            averages = (weights * candidates.values[places]).sum(1) / np.abs(weights).sum(1)
        return averages, _settled(best, leaders.bound[rows], rule.floor)

    def _leaders(self, ones: np.ndarray, count: int) -> Leaders:
        """About this many, or a few more."""
        count = min(count, len(self.values) // _ONE_IN)
        space, estimates = self.space, self._estimates(ones)
        estimates[np.arange(len(ones)), ones] = -np.inf
        # The best of each of a few groups give a level far sooner than a whole row would.
        groups = 4 * count
        grouped = estimates[:, : len(self.values) // groups * groups].reshape(len(ones), -1, groups)
        levels = np.partition(grouped.max(axis=1), -count)[:, -count]
        others, bound = dense_kernels.above(estimates, levels, ones, 3 * count // 2)
        sums = dense_kernels.measure(self.values, ones, others)
        if space.formula == WHOLE_COSINE:
            sums[..., kernels.XX] = space.sizes[ones, None]
            sums[..., kernels.YY] = space.sizes[others]
            space = space._replace(formula=COSINE)
        everyone = np.arange(others.size, dtype=np.int32)
        row = kernels.Row(sums.reshape(others.size, -1), np.empty(others.size), everyone)
        kernels.finish_row(space, np.int32(0), row, others.size, space.beta)
        similarity = np.where(others == ones[:, None], np.nan, row.similarity.reshape(others.shape))
        order = np.argsort(-similarity)
        others, similarity = (np.take_along_axis(part, order, 1) for part in (others, similarity))
        return Leaders(others, similarity, bound + self.margin)

    def _estimates(self, ones: np.ndarray) -> np.ndarray:
        space, estimates = self.space, np.empty((len(ones), len(self.values)), np.float32)
        units, squares, marks = self.units[ones], self.squares[ones], self.marks[ones]
        with serial_blas():
            for first in range(0, len(self.values), _TILE):
                tile = slice(first, first + _TILE)
                xy = xx = yy = units @ self.units[tile].T
                if space.formula != WHOLE_COSINE:
                    xx, yy = squares @ self.marks[tile].T, marks @ self.squares[tile].T
                dense_kernels.estimate(space, ones, first, self.bits, xy, xx, yy, estimates)
        return estimates


def _settled(best: np.ndarray, bound: np.ndarray, floor: float) -> np.ndarray:
    return (best[:, -1] > bound) | (bound <= floor)
