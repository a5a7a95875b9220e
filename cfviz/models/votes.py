"""The product of two sparse matrices as dense rows, which spares building a sparse result."""

import numpy as np
from scipy.sparse import csr_matrix

from cfviz.compute import kernel


def tally(left: csr_matrix, right: csr_matrix) -> np.ndarray:
    """left @ right, with NaN where that is not above 0.

    >>> tally(csr_matrix([[1.0, 2.0]]), csr_matrix([[3.0, 0.0, -1.0], [1.0, 0.0, 0.0]]))
    array([[ 5., nan, nan]])
    """
    votes = np.zeros((left.shape[0], right.shape[1]))
    _add(left.indptr, left.indices, left.data, right.indptr, right.indices, right.data, votes)
    return votes


@kernel
def _add(
    starts: np.ndarray,
    voters: np.ndarray,
    weights: np.ndarray,
    ballot_starts: np.ndarray,
    items: np.ndarray,
    strengths: np.ndarray,
    votes: np.ndarray,
) -> None:
    for row, sums in enumerate(votes):
        for entry in range(starts[row], starts[row + 1]):
            voter, weight = voters[entry], weights[entry]
            for place in range(
                np.uint64(ballot_starts[voter]), np.uint64(ballot_starts[voter + 1])
            ):
                sums[np.uint32(items[place])] += weight * strengths[place]
        for item in range(len(sums)):
            sums[item] = sums[item] if sums[item] > 0 else np.nan
