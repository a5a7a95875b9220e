"""Baseline estimates: how far each user and each item lies from the overall mean."""

from typing import NamedTuple

import numpy as np

from cfviz.ratings import Axis, Ratings


class Biases(NamedTuple):
    """b(u, i) = μ + b_u + b_i"""

    mean: float
    user: np.ndarray
    item: np.ndarray

    def on(self, axis: Axis) -> np.ndarray:
        return self.user if axis == "user" else self.item

    def estimate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + self.user[users] + self.item[items]


def mean_offsets(ratings: Ratings) -> Biases:
    """How far each user's and each item's own mean lies from the overall mean."""
    mean = ratings.mean
    return Biases(mean, ratings.means("user") - mean, ratings.means("item") - mean)


def fit_biases(
    ratings: Ratings, user_penalty: float = 15, item_penalty: float = 10, sweeps: int = 10
) -> Biases:
    """Alternating least squares, with Surprise's defaults."""
    rated = ratings.sparse(np.ones(len(ratings)))
    raters = rated.T
    residuals = ratings.signal - ratings.mean
    user_sums = np.bincount(ratings.users, residuals, ratings.n_users)
    item_sums = np.bincount(ratings.items, residuals, ratings.n_items)
    user_weights = np.maximum(ratings.counts("user") + user_penalty, 1)
    item_weights = np.maximum(ratings.counts("item") + item_penalty, 1)
    user, item = np.zeros(ratings.n_users), np.zeros(ratings.n_items)
    for _ in range(sweeps):
        item = (item_sums - raters @ user) / item_weights
        user = (user_sums - rated @ item) / user_weights
    return Biases(ratings.mean, user, item)
