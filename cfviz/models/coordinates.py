"""One side's factors, a coordinate at a time, with the other side's fixed. NMF and bayes use it."""

from typing import NamedTuple

import numpy as np

from cfviz.compute import kernel
from cfviz.ratings import Groups


class Rows(NamedTuple):
    """Each user's or item's ratings, in the types that the kernel is compiled for."""

    starts: np.ndarray
    others: np.ndarray
    ratings: np.ndarray

    @classmethod
    def of(cls, groups: Groups, ratings: np.ndarray) -> Rows:
        return cls(groups.starts, groups.others.astype(np.uint32), ratings.astype(np.float32))


@kernel
def sweep(
    rows: Rows,
    own: np.ndarray,
    fixed: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    trust: np.ndarray,
    centers: np.ndarray,
    pulls: np.ndarray,
    jitter: np.ndarray,
    floor: float,
    passes: int,
    overshoot: float,
) -> np.ndarray:
    """Move each row x of `own`, in place, toward the least of

        trust × Σ scale² (rating − offset − x · fixed)² + Σ pull (x − center)²

    where `fixed`, `offsets` and `scales` have an entry for each one on the other side. Each
    coordinate goes to its best value, plus `jitter` standard deviations, and not below `floor`.
    With an `overshoot` it goes that share of the way past it, and jitters less to make up.
    Returns each row's Σ scale² error².
    """
    width, longest = own.shape[1], np.max(rows.starts[1:] - rows.starts[:-1])
    # A row's factors are gathered by column, so that the loops over its ratings are vectorized.
    columns, errors = np.empty((width, longest), np.float32), np.empty(longest, np.float32)
    stride, calm = np.float32(1 + overshoot), np.float32(1 - overshoot**2)
    squared_errors = np.zeros(len(own))
    for one in range(len(own)):
        start, count = rows.starts[one], rows.starts[one + 1] - rows.starts[one]
        others, ratings = rows.others[start : start + count], rows.ratings[start : start + count]
        for n in range(count):
            other = others[n]
            scale = scales[other]
            errors[n] = scale * (ratings[n] - offsets[other])
            for f in range(width):
                columns[f, n] = scale * fixed[other, f]
        for f in range(width):
            value = own[one, f]
            for n in range(count):
                errors[n] -= value * columns[f, n]

        for _ in range(passes):
            for f in range(width):
                slope, curve, old = np.float32(0), np.float32(0), own[one, f]
                for n in range(count):
                    slope += columns[f, n] * errors[n]
                    curve += columns[f, n] * columns[f, n]
                variance = np.float32(1) / (trust[one] * curve + pulls[f])
                step = variance * (trust[one] * slope + pulls[f] * (centers[one, f] - old))
                shake = jitter[one, f] * np.sqrt(calm * variance)
                own[one, f] = max(old + stride * step + shake, floor)
                change = own[one, f] - old
                for n in range(count):
                    errors[n] -= change * columns[f, n]
        total = np.float32(0)
        for n in range(count):
            total += errors[n] * errors[n]
        squared_errors[one] = total
    return squared_errors
