"""A fold keeps the labels of what it holds out, and implicit's random start goes by their number.

Those that only the future or a test file has come last, so they are cut off for the fit.
"""

import numpy as np
from scipy.sparse import csr_matrix

from cfviz.ratings import Ratings


def trimmed(matrix: csr_matrix, train: Ratings) -> csr_matrix:
    """Up to the last user and the last item that have a rating."""
    return matrix[: train.users.max() + 1, : train.items.max() + 1]


def padded(factors: np.ndarray, rows: int) -> np.ndarray:
    """A copy, with zeros for those that were cut off."""
    return np.pad(factors.astype(float), ((0, rows - len(factors)), (0, 0)))
