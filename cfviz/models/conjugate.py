"""One side of ALS by conjugate gradients, to the same numbers as the implicit library."""

import numpy as np

from cfviz.compute import kernel
from cfviz.models.coordinates import Rows

STEPS = 3
_SOLVED = 1e-20  # a squared residual below which a row stays where it is


def improve(rows: Rows, own: np.ndarray, fixed: np.ndarray, penalty: float) -> None:
    """Move each row p of `own`, in place, toward the solution of its A p = b.

    A = QᵀQ + λ I + Σ (c − 1) q qᵀ and b = Σ c q, where `rows` holds each cell's confidence c. All
    rows take each step together, so that their shared part of A is one matrix product.
    """
    shared = fixed.T @ fixed + np.float32(penalty) * np.eye(own.shape[1], dtype=np.float32)
    own[np.diff(rows.starts) == 0] = 0
    residual = own @ shared
    _add_rated(rows, fixed, own, np.float32(1), residual)
    residual *= -1
    direction, product = residual.copy(), np.empty_like(own)
    for _ in range(STEPS):
        _add_rated(rows, fixed, direction, np.float32(0), np.matmul(direction, shared, product))
        _step(own, residual, direction, product)


@kernel
def _add_rated(
    rows: Rows, fixed: np.ndarray, vectors: np.ndarray, target: float, sums: np.ndarray
) -> None:
    """Add Σ ((c − 1) (q · vector) − c × target) q to each row of `sums`."""
    width = fixed.shape[1]
    for one in range(len(sums)):
        n, stop = rows.starts[one], rows.starts[one + 1]
        while n + 4 <= stop:  # four at a time, which shares the loops and their loads
            a, b, c, d = rows.others[n], rows.others[n + 1], rows.others[n + 2], rows.others[n + 3]
            x = y = z = w = np.float32(0)
            for f in range(width):
                value = vectors[one, f]
                x += fixed[a, f] * value
                y += fixed[b, f] * value
                z += fixed[c, f] * value
                w += fixed[d, f] * value
            x = rows.ratings[n] * (x - target) - x
            y = rows.ratings[n + 1] * (y - target) - y
            z = rows.ratings[n + 2] * (z - target) - z
            w = rows.ratings[n + 3] * (w - target) - w
            for f in range(width):
                sums[one, f] += (
                    x * fixed[a, f] + y * fixed[b, f] + z * fixed[c, f] + w * fixed[d, f]
                )
            n += 4
        for rest in range(n, stop):
            a, x = rows.others[rest], np.float32(0)
            for f in range(width):
                x += fixed[a, f] * vectors[one, f]
            x = rows.ratings[rest] * (x - target) - x
            for f in range(width):
                sums[one, f] += x * fixed[a, f]


@kernel
def _step(
    own: np.ndarray, residual: np.ndarray, direction: np.ndarray, product: np.ndarray
) -> None:
    """One step for each row, in place, where `product` is A × direction."""
    width = own.shape[1]
    for one in range(len(own)):
        before = after = curve = np.float32(0)
        for f in range(width):
            before += residual[one, f] * residual[one, f]
            curve += direction[one, f] * product[one, f]
        if before < _SOLVED:
            continue
        length = before / curve
        for f in range(width):
            own[one, f] += length * direction[one, f]
            residual[one, f] -= length * product[one, f]
            after += residual[one, f] * residual[one, f]
        for f in range(width):
            direction[one, f] = residual[one, f] + after / before * direction[one, f]
