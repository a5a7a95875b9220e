"""EASE's linear algebra, in pieces that leave the GIL free and can be cancelled."""

import numpy as np
from scipy.sparse import csr_matrix

from cfviz.compute import kernel
from cfviz.execution.progress import checkpoint

_PIECE = 256  # rows worked on between two chances to cancel
_SMALLEST = 64  # up to this size LAPACK inverts a block
_STRIP = 64  # rows that are transposed at once, within the processor's cache
_BAND = 512  # columns that are summed at once, likewise
_DENSE = 0.1  # from this share of filled cells, BLAS is quicker than skipping the blanks


def ridge_inverse(x: csr_matrix, penalty: float, single: bool = False) -> np.ndarray:
    """(XᵀX + penalty × I)⁻¹ for an X with no negative cell. `single` allows single precision.

    Inverting by halves loses digits with the square of the condition number. So a small penalty
    gets double precision, and a tiny one LAPACK's pivoting, which cannot be cancelled.
    """
    condition = np.max(x.T @ (x @ np.ones(x.shape[1]))) / penalty  # at most
    matrix = _gram(x, np.float32 if single and condition < 2e3 else np.float64)
    matrix[np.diag_indices_from(matrix)] += penalty
    if condition > 1e7:
        matrix = np.linalg.inv(matrix)
        _mirror(matrix)
    else:
        _invert(matrix)
    return matrix


def _gram(x: csr_matrix, dtype: type[np.floating]) -> np.ndarray:
    """XᵀX, as a dense array."""
    size = x.shape[1]
    product = np.zeros((size, size), dtype)
    if x.nnz > _DENSE * size * x.shape[0]:
        for first in range(0, x.shape[0], 4 * _PIECE):
            rows = x[first : first + 4 * _PIECE].toarray().astype(dtype)
            _add_symmetric(product, rows.T, rows)
        return product
    x = x.sorted_indices()
    rows, columns = _parts(x), _parts(x.T.tocsr())
    for first in range(0, size, _PIECE):
        checkpoint()
        _lower_gram(*rows, *columns, product, first, min(first + _PIECE, size))
    _mirror(product)
    return product


def _invert(matrix: np.ndarray) -> None:
    """Invert a positive definite matrix in place, by halves.

    With W = A⁻¹B and S = D − BᵀW, the inverse of [A B; Bᵀ D] is [A⁻¹ + W S⁻¹ Wᵀ, −W S⁻¹; …, S⁻¹].
    """
    if len(matrix) <= _SMALLEST:
        matrix[:] = np.linalg.inv(matrix)
        _mirror_block(matrix)
        return
    half = len(matrix) // 2
    a, b, d = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    _invert(a)
    minus_w = _multiply(a, -b)
    _add_symmetric(d, b.T, minus_w)
    _invert(d)
    b[:] = _multiply(minus_w, d)
    _add_symmetric(a, b, minus_w.T)
    matrix[half:, :half] = b.T


def times(rows: csr_matrix, dense: np.ndarray) -> np.ndarray:
    """rows @ dense, summed in double precision whatever `dense` is held in."""
    return _times(*_parts(rows), dense)


def _multiply(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    product = np.empty((len(left), right.shape[1]), left.dtype)
    for first in range(0, len(left), _PIECE):
        checkpoint()
        np.matmul(left[first : first + _PIECE], right, product[first : first + _PIECE])
    return product


def _add_symmetric(total: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """total += left @ right, of which only the lower half need be worked out."""
    for first in range(0, len(total), _PIECE):
        checkpoint()
        last = first + _PIECE
        total[first:last, :last] += left[first:last] @ right[:, :last]
    _mirror(total)


def _mirror(matrix: np.ndarray) -> None:
    """Copy the lower half onto the upper."""
    for first in range(0, len(matrix), _STRIP):
        last = first + _STRIP
        matrix[:first, first:last] = matrix[first:last, :first].T
        _mirror_block(matrix[first:last, first:last])


def _mirror_block(block: np.ndarray) -> None:
    np.copyto(block, block.T, where=~np.tri(len(block), dtype=bool))


def _parts(matrix: csr_matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data


@kernel
def _lower_gram(
    row_starts: np.ndarray,
    columns: np.ndarray,
    row_values: np.ndarray,
    column_starts: np.ndarray,
    rows: np.ndarray,
    column_values: np.ndarray,
    product: np.ndarray,
    first: int,
    last: int,
) -> None:
    for column in range(first, last):
        sums = product[column]
        for entry in range(column_starts[column], column_starts[column + 1]):
            row, value = rows[entry], column_values[entry]
            start, stop = row_starts[row], row_starts[row + 1]
            others, values = columns[start:stop], row_values[start:stop]
            for n in range(len(others)):
                if others[n] > column:
                    break
                sums[others[n]] += value * values[n]


@kernel
def _times(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray
) -> np.ndarray:
    product = np.zeros((len(starts) - 1, dense.shape[1]))
    for first in range(0, dense.shape[1], _BAND):
        last = min(first + _BAND, dense.shape[1])
        for row in range(len(product)):
            sums, n, stop = product[row, first:last], starts[row], starts[row + 1]
            while n + 4 <= stop:  # four at a time, which spares three stores
                a, b = dense[columns[n], first:last], dense[columns[n + 1], first:last]
                c, d = dense[columns[n + 2], first:last], dense[columns[n + 3], first:last]
                x, y, z, w = values[n], values[n + 1], values[n + 2], values[n + 3]
                for at in range(len(sums)):
                    sums[at] += x * a[at] + y * b[at] + z * c[at] + w * d[at]
                n += 4
            for rest in range(n, stop):
                a, x = dense[columns[rest], first:last], values[rest]
                for at in range(len(sums)):
                    sums[at] += x * a[at]
    return product
