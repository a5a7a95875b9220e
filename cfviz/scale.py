"""The rating scale, and what a position on it means."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cfviz.errors import CfvizError

# Narrowest first, so that the first one to hold the ratings is the answer.
CONVENTIONAL = (
    (0, 1), (0, 2), (-1, 1), (1, 5), (-2, 2), (0.5, 5), (0, 5), (1, 7), (-3, 3),
    (1, 10), (0, 10), (-5, 5), (0, 20), (-10, 10), (0, 100), (-100, 100),
)  # fmt: skip


@dataclass(frozen=True)
class Scale:
    """The lowest and the highest rating that can be given.

    >>> print(Scale.holding([2, 3.5, 4]), "/", Scale.holding([0.5, 4]))
    1 to 5 / 0.5 to 5
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "low", float(self.low))
        object.__setattr__(self, "high", float(self.high))
        if not (self.low < self.high and math.isfinite(self.span)):
            raise CfvizError(f"A scale runs from a lower number to a higher one, not {self}.")

    def __str__(self) -> str:
        return f"{self.low:.10g} to {self.high:.10g}"

    @classmethod
    def holding(cls, values: ArrayLike) -> Scale:
        """The smallest conventional scale that holds the values, else their range."""
        values = np.asarray(values, dtype=float)
        if values.size == 0:
            return cls(1, 5)
        least, most = values.min(), values.max()
        # Nothing but 1s and 2s is the harsh end of five stars, not a scale that has a 0.
        if least >= 1 and most <= 5:
            return cls(1, 5)
        for low, high in CONVENTIONAL:
            if low <= least and most <= high:
                return cls(low, high)
        return cls(least, most) if least < most else cls(min(least, 0), max(most, 0))

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def liked_from(self) -> float:
        """Where the top quarter begins: 4 on 1 to 5."""
        return self.low + 0.75 * self.span

    def clip(self, values: ArrayLike) -> np.ndarray:
        return np.clip(values, self.low, self.high)

    def to_stars(self, values: ArrayLike) -> np.ndarray:
        """The same positions on a scale of 1 to 5."""
        return 1 + (np.asarray(values, dtype=float) - self.low) * (4 / self.span)
