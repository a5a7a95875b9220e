"""The Gibbs sampler behind `bayes`: each part of the model is drawn in turn, given the others."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack

from cfviz.compute import kernel
from cfviz.models.coordinates import Rows, sweep

# Adler's over-relaxation: a draw that lands across the center from the last explores faster.
_OVERSHOOT = 0.8
_SETTLING = 3  # epochs in which the priors stay put, or they would crush the unformed factors
_PRIOR_RATE = 0.01  # of each precision's Gamma prior, whose shape is 1


class _Columns(NamedTuple):
    starts: np.ndarray
    holders: np.ndarray
    values: np.ndarray


class Draw(NamedTuple):
    """What is kept of one side, to be averaged over the epochs."""

    rows: np.ndarray  # for each user or item: its bias, and then its factors
    centers: np.ndarray  # the rows' prior means
    effects: np.ndarray  # for each trait: what it adds to a row's prior mean
    variances: np.ndarray  # of each column of the rows, around their prior means
    noisiness: np.ndarray  # how much each one multiplies the variance of its ratings

    @property
    def average(self) -> np.ndarray:
        return self.rows.mean(axis=0, dtype=float)

    def toward(self, other: Draw, share: float) -> Draw:
        return Draw(*(old + share * (new - old) for old, new in zip(self, other, strict=True)))


class SampledSide:
    """The users or the items: row ~ Normal(traits × effects, 1 / pulls).

    `traits` has a matrix for each kind of trait, and each kind's effects have their own prior.
    Each one's `care` multiplies its ratings' precision, and is Gamma(evenness, evenness).
    """

    def __init__(
        self,
        ratings: Rows,
        traits: list[csr_matrix],
        factors: int,
        evenness: float,
        random: np.random.Generator,
    ) -> None:
        self.ratings, self.evenness, self.random = ratings, evenness, random
        self.counts = np.diff(ratings.starts)
        matrix = hstack(traits, "csc", np.float32)
        starts, holders = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
        self.traits = _Columns(starts, holders, matrix.data)
        self.kinds = np.cumsum([0, *(kind.shape[1] for kind in traits)])

        self.centers = np.zeros((len(self.counts), factors + 1), np.float32)
        self.rows = 0.1 * self._jitter(self.centers)
        self.pulls = np.full(factors + 1, 10, np.float32)
        self.effects = np.zeros((matrix.shape[1], factors + 1), np.float32)
        self.effect_pulls = np.full((len(traits), factors + 1), 100, np.float32)
        self.care = np.ones(len(self.counts), np.float32)

    def draw(self, other: SampledSide, precision: float, epoch: int) -> float:
        """Draw all of this side afresh, and return a new draw of the ratings' precision."""
        overshoot = _OVERSHOOT if epoch > _SETTLING else 0.0
        fixed, offsets = other.rows.copy(), other.rows[:, 0].copy()
        fixed[:, 0] = 1
        squares = sweep(
            self.ratings, self.rows, fixed, offsets, np.sqrt(other.care),
            np.float32(precision) * self.care, self.centers, self.pulls,
            self._jitter(self.rows), -np.inf, 1, overshoot,
        )  # fmt: skip
        care = self.random.standard_gamma(self.evenness + self.counts / 2)
        self.care = (care / (self.evenness + precision * squares / 2)).astype(np.float32)

        left = self.rows - self.centers
        _draw_effects(
            self.traits, self.kinds, self.effects, left, self.pulls, self.effect_pulls,
            self._jitter(self.effects), overshoot,
        )  # fmt: skip
        self.centers = self.rows - left
        if epoch > _SETTLING:
            self.pulls = self._pulls_for(left)
            by_kind = np.split(self.effects, self.kinds[1:-1])
            self.effect_pulls = np.array([self._pulls_for(effects) for effects in by_kind])
        drawn = self.random.standard_gamma(1 + self.counts.sum() / 2)
        return drawn / (1 + self.care @ squares / 2)

    def now(self) -> Draw:
        return Draw(self.rows, self.centers, self.effects, 1 / self.pulls, 1 / self.care)

    def _jitter(self, like: np.ndarray) -> np.ndarray:
        return self.random.standard_normal(like.shape, np.float32)

    def _pulls_for(self, deviations: np.ndarray) -> np.ndarray:
        drawn = self.random.standard_gamma(1 + len(deviations) / 2, deviations.shape[1])
        squares = np.einsum("nf,nf->f", deviations, deviations)
        return (drawn / (_PRIOR_RATE + squares / 2)).astype(np.float32)


@kernel
def _draw_effects(
    traits: _Columns,
    kinds: np.ndarray,
    effects: np.ndarray,
    left: np.ndarray,
    pulls: np.ndarray,
    effect_pulls: np.ndarray,
    jitter: np.ndarray,
    overshoot: float,
) -> None:
    """A sweep of Bayesian ridge regression, in place. `left` is what the traits leave over."""
    width = effects.shape[1]
    change = np.empty(width, np.float32)
    stride, calm = np.float32(1 + overshoot), np.float32(1 - overshoot**2)
    for kind in range(len(kinds) - 1):
        for trait in range(kinds[kind], kinds[kind + 1]):
            start, stop = traits.starts[trait], traits.starts[trait + 1]
            holders, values = traits.holders[start:stop], traits.values[start:stop]
            curve = np.float32(0)
            for f in range(width):
                change[f] = 0
            for n in range(len(holders)):
                holder, value = holders[n], values[n]
                curve += value * value
                for f in range(width):
                    change[f] += value * left[holder, f]
            for f in range(width):
                variance = np.float32(1) / (pulls[f] * curve + effect_pulls[kind, f])
                step = variance * (pulls[f] * change[f] - effect_pulls[kind, f] * effects[trait, f])
                change[f] = stride * step + jitter[trait, f] * np.sqrt(calm * variance)
                effects[trait, f] += change[f]
            for n in range(len(holders)):
                holder, value = holders[n], values[n]
                for f in range(width):
                    left[holder, f] -= value * change[f]
