"""The singular value decomposition of linear algebra, which needs every blank filled first."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import aslinearoperator, svds

from cfviz.compute import serial_blas
from cfviz.errors import CfvizError
from cfviz.factorization.corner import Corner
from cfviz.ratings import Ratings

FILLS = {
    "item": "the item's mean",
    "user": "the user's mean",
    "mean": "the overall mean",
    "zero": "0",
}
MOST_RANKS = 30
_DENSE_CELLS = 200_000  # past this the filled matrix is never built
_SAMPLE = 200_000  # ratings behind the error


@dataclass(frozen=True)
class Decomposition:
    """R = U Σ Vᵀ, or its first MOST_RANKS ranks. The last two fields have one entry a rank."""

    u: np.ndarray
    sigma: np.ndarray
    v: np.ndarray
    user_fills: np.ndarray  # a blank is filled with user_fills[user] × item_fills[item]
    item_fills: np.ndarray
    kept: np.ndarray  # the share of the filled matrix's sum of squares
    errors: np.ndarray  # RMSE on the known ratings

    def filled(self, corner: Corner) -> np.ndarray:
        fills = np.outer(self.user_fills[corner.users], self.item_fills[corner.items])
        return np.where(np.isnan(known := corner.signal()), fills, known)

    def rebuilt(self, corner: Corner, rank: int) -> np.ndarray:
        return (self.u[corner.users, :rank] * self.sigma[:rank]) @ self.v[corner.items, :rank].T


def decompose(ratings: Ratings, fill: str) -> Decomposition:
    """The filled matrix is a sparse one plus an outer product, so it is multiplied unbuilt."""
    if not len(ratings):
        raise CfvizError("There are no ratings to decompose yet.")
    a, b = _fills(ratings, fill)
    under = a[ratings.users] * b[ratings.items]
    sparse = ratings.sparse(ratings.signal - under)
    squares = (a @ a) * (b @ b) - under @ under + ratings.signal @ ratings.signal
    if squares <= 0:
        raise CfvizError("Every cell of the filled matrix is 0, so it has no singular values.")
    with serial_blas():
        if len(a) * len(b) <= _DENSE_CELLS or min(sparse.shape) <= MOST_RANKS:
            u, sigma, vt = np.linalg.svd(sparse.toarray() + np.outer(a, b), full_matrices=False)
        else:
            outer = aslinearoperator(a[:, None]) @ aslinearoperator(b[None])
            u, sigma, vt = svds(aslinearoperator(sparse) + outer, MOST_RANKS, tol=1e-4, rng=0)
    order = np.argsort(-sigma, kind="stable")[:MOST_RANKS]
    signs = np.where(vt[order].sum(axis=1) < 0, -1, 1)  # either sign would do
    u, sigma, v = u[:, order] * signs, sigma[order], vt[order].T * signs

    rows = slice(None, None, len(ratings) // _SAMPLE + 1)
    users, items, left = ratings.users[rows], ratings.items[rows], ratings.signal[rows].copy()
    errors = np.empty(len(sigma))
    for rank in range(len(sigma)):
        left -= sigma[rank] * u[users, rank] * v[items, rank]
        errors[rank] = np.mean(left**2) ** 0.5
    return Decomposition(u, sigma, v, a, b, np.cumsum(sigma**2) / squares, errors)


def _fills(ratings: Ratings, fill: str) -> tuple[np.ndarray, np.ndarray]:
    users, items = np.ones(ratings.n_users), np.ones(ratings.n_items)
    if fill == "user":
        return ratings.means("user"), items
    if fill == "item":
        return users, ratings.means("item")
    return users, {"mean": ratings.mean, "zero": 0}[fill] * items
