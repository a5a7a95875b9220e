"""The search for many ones' neighbors: in pieces that can be cancelled, and by the quicker way."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cfviz.similarity import dense, kernels

Pause = Callable[[], None]  # called before each piece; it may raise

_PIECE = 40_000_000  # co-ratings, about a tenth of a second's work
_FEW = 16  # ones or pairs, which are worth neither a plan nor a grid
_BLOCK = 3_000_000  # similarities that the dense search holds at once
_PAIRS_A_ROW = 100  # that cost it as much as a row does


class Neighbors(NamedTuple):
    indices: np.ndarray  # best first, with -1 after the last
    similarity: np.ndarray


class Search:
    def __init__(self, space: kernels.Space) -> None:
        self.space = space

    def nearest(self, ones: np.ndarray, k: int, floor: float, pause: Pause) -> Neighbors:
        indices, best = np.empty((len(ones), k), np.int32), np.empty((len(ones), k))
        left = np.ones(len(ones), bool)
        if len(ones) > _FEW and dense.suits(self.space, k):
            for some, spare in self._blocks(ones, pause, left):
                *answer, settled = self._grid.nearest(ones[some], k, floor, spare)
                indices[some], best[some], left[some] = *answer, ~settled
        for some in self.pieces(ones, pause, left=left):
            indices[some], best[some] = kernels.nearest(self.space, ones[some], k, floor)
        return Neighbors(indices, best)

    def averages(
        self,
        ones: np.ndarray,
        candidates: kernels.Lists,
        targets: np.ndarray,
        rule: kernels.Rule,
        weighted: bool,
        pause: Pause,
    ) -> np.ndarray:
        """For each pair, the average over the one's neighbors for that target; NaN with none."""
        averages, left = np.empty(len(ones)), np.ones(len(ones), bool)
        # After a fold-in, the candidates are of other ratings than the similarities.
        usual = candidates.others is self.space.across.others and not (rule.overall or rule.own)
        if usual and len(ones) > _FEW and dense.suits(self.space, rule.k):
            for some, spare in self._blocks(ones, pause, left):
                averages[some], settled = self._grid.averages(
                    ones[some], candidates, targets[some], rule, weighted, spare
                )
                left[some] = ~settled
        for some in self.pieces(ones, pause, candidates.sizes(targets), left):
            averages[some] = kernels.average_for_pairs(
                self.space, ones[some], candidates, targets[some], rule, weighted
            )
        return averages

    def pieces(
        self,
        ones: np.ndarray,
        pause: Pause,
        n_candidates: np.ndarray | None = None,
        left: np.ndarray | None = None,
    ) -> Iterator[np.ndarray]:
        """Places in `ones`, or those `left`, sorted by one and cut for the sparse kernels."""
        places = np.arange(len(ones)) if left is None else np.flatnonzero(left)
        places = places[np.argsort(ones[places], kind="stable")]
        work = np.zeros(len(places))
        if len(places) > _FEW:
            work += self._row_work[ones[places]] * _firsts(ones[places])
            if n_candidates is not None:
                work += n_candidates[places]
        return _cut(places, work / _PIECE, pause)

    def _blocks(
        self, ones: np.ndarray, pause: Pause, left: np.ndarray
    ) -> Iterator[tuple[np.ndarray, int]]:
        """As `pieces` for the dense search, and again for those that are `left` after that."""
        order, size = np.argsort(ones, kind="stable"), len(self.space.sizes)
        row = max(size / _BLOCK, dense.row_work(self.space) / _PIECE)
        for spare in dense.SPARES:
            places = order[left[order]]
            for some in _cut(places, row * (_firsts(ones[places]) + 1 / _PAIRS_A_ROW), pause):
                yield some, spare

    @cached_property
    def _grid(self) -> dense.DenseSpace:
        return dense.DenseSpace(self.space)

    @cached_property
    def _row_work(self) -> np.ndarray:
        own, across = self.space.own, self.space.across
        return np.diff(np.concatenate([[0], np.cumsum(across.sizes(own.others))])[own.starts])


def _firsts(ones: np.ndarray) -> np.ndarray:
    return np.diff(ones, prepend=-1) != 0


def _cut(places: np.ndarray, shares: np.ndarray, pause: Pause) -> Iterator[np.ndarray]:
    """Runs of places whose shares add up to about 1."""
    starts = np.flatnonzero(_firsts(np.cumsum(shares).astype(np.int64)))
    for start, stop in pairwise([*starts, len(places)]):
        pause()
        yield places[start:stop]
