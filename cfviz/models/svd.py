"""SVD and SVD++, trained by stochastic gradient descent to the same numbers as Surprise."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import exprel

from cfviz.compute import kernel
from cfviz.models.answers import Term
from cfviz.models.base import OnEpoch
from cfviz.models.factors import (
    FactorModel,
    Units,
    UpdateRule,
    diverged,
    epochs_setting,
    factors_setting,
    fits_training_data,
    penalty_setting,
    rate_setting,
)
from cfviz.models.settings import Settings, setting
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class SVDSettings(Settings):
    factors: int = factors_setting(100, tune=(24, 128))
    epochs: int = epochs_setting(20, tune=(20, 60))
    learning_rate: float = rate_setting(0.005, tune=(0.004, 0.02))
    regularization: float = penalty_setting(0.02, tune=(0.02, 0.15))
    init_sd: float = setting(
        0.1, "The spread of the factors' random starting values.", (1e-4, 1.0), tune=(0.01, 0.1)
    )


@dataclass(frozen=True)
class SVDppSettings(SVDSettings):
    factors: int = factors_setting(20, tune=(16, 96))
    learning_rate: float = rate_setting(0.007, tune=(0.004, 0.02))


class SVD(FactorModel[SVDSettings]):
    """r̂(u, i) = μ + b_u + b_i + p_u · q_i"""

    name = "svd"
    title = "SVD"
    about = "Biases plus a product of learned user and item factors, fitted to the known ratings."
    settings_type = SVDSettings
    color = "orange"
    folds_in = True
    trains_in_epochs = True
    random_start = True
    suits_implicit = False

    @property
    def update_rule(self) -> UpdateRule:
        return "descent"

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self.settings_for(ratings)
        return settings.epochs * (2e-5 + len(ratings) * (10 + 0.5 * settings.factors) * 1e-9)

    def _fit(self, on_epoch: OnEpoch) -> None:
        self.units = Units.of(self.train)
        self.mean = float(self.units.to_training(self.train.mean))
        self._start_biases()
        self._start_factors(np.random.RandomState(self.seed))
        by_user, order = self.train.by_user, self.train.first_seen("user")
        values = self.units.to_training(by_user.values)
        for epoch in range(1, self.settings.epochs + 1):
            error = _epoch(
                order, by_user.starts, by_user.others, values, self.mean,
                self.user_bias, self.item_bias, self.user_factors, self.item_factors,
                self.implicit_factors, self.settings.learning_rate, self.settings.regularization,
            )  # fmt: skip
            self._after_epoch()
            last = epoch == self.settings.epochs
            if not np.isfinite(error) or (last and not fits_training_data(self)):
                raise diverged(self, "learning_rate", "Try a smaller one.")
            on_epoch(epoch, self)

    def _start_factors(self, random: np.random.RandomState) -> None:
        spread = self.settings.init_sd
        self.user_factors = self._place(
            "user", random.normal(0, spread, self._shape("user", self.settings.factors))
        )
        self.item_factors = self._place(
            "item", random.normal(0, spread, self._shape("item", self.settings.factors))
        )
        self.implicit_factors = np.empty((0, self.settings.factors))

    def _after_epoch(self) -> None:
        pass

    def implicit_part(self, items: np.ndarray) -> np.ndarray:
        """What having rated these items adds to a user's factors."""
        return np.zeros(self.settings.factors)

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        """Gradient descent from 0, in closed form, for as long as training ran.

        Training stops early, so the exact minimum would fit this user harder than any other.
        """
        settings, q = self.settings, self.item_factors[rated.items]
        known = self.mean + self.item_bias[rated.items] + q @ self.implicit_part(rated.items)
        features = np.column_stack([np.ones(len(q)), q])
        left = self.units.to_training(rated.signal) - known
        curvatures, directions = np.linalg.eigh(features.T @ features)
        curvatures += len(q) * settings.regularization  # the penalty counts once for each rating
        time = settings.epochs * settings.learning_rate
        solved = directions @ (time * exprel(-time * curvatures) * (left @ features @ directions))
        return float(solved[0]), solved[1:]

    def _bias_terms(self, user: int, item: int) -> list[Term]:
        return [
            Term("Global mean", self.units.to_ratings(self.mean), base=True),
            Term("User bias", float(self.units.stretch * self.user_bias[user])),
            Term("Item bias", float(self.units.stretch * self.item_bias[item])),
        ]


class SVDpp(SVD):
    """r̂(u, i) = μ + b_u + b_i + q_i · (p_u + |I_u|^-½ Σ y_j), over the items j that u rated"""

    name = "svdpp"
    title = "SVD++"
    about = "SVD that also learns from which items a user chose to rate."
    settings_type = SVDppSettings
    color = "red"

    _vectors: np.ndarray | None = None

    @property
    def user_vectors(self) -> np.ndarray:
        if self._vectors is None:
            train = self.train
            rated = train.sparse(train.counts("user")[train.users] ** -0.5)
            self._vectors = self.user_factors + rated @ self.implicit_factors
        return self._vectors

    def _start_factors(self, random: np.random.RandomState) -> None:
        super()._start_factors(random)
        drawn = random.normal(0, self.settings.init_sd, self._shape("item", self.settings.factors))
        self.implicit_factors = self._place("item", drawn)

    def _after_epoch(self) -> None:
        self._vectors = None

    def implicit_part(self, items: np.ndarray) -> np.ndarray:
        return self.implicit_factors[items].sum(axis=0) / max(len(items), 1) ** 0.5

    def _fold_in(self, fitted: Self) -> None:
        super()._fold_in(fitted)
        items = self.train.items[self.train.users == self.train.n_users - 1]
        vector = self.user_factors[-1] + self.implicit_part(items)
        self._vectors = np.vstack([fitted.user_vectors, vector])

    def _terms(self, user: int, item: int) -> list[Term]:
        implicit = (self.user_vectors[user] - self.user_factors[user]) @ self.item_factors[item]
        term = Term("Implicit feedback", float(self.units.stretch * implicit))
        return [*super()._terms(user, item), term]


@kernel
def _epoch(
    order: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    ratings: np.ndarray,
    mean: float,
    user_bias: np.ndarray,
    item_bias: np.ndarray,
    p: np.ndarray,
    q: np.ndarray,
    y: np.ndarray,
    rate: float,
    penalty: float,
) -> float:
    """One pass over the ratings, returning its squared error. With an empty y it is plain SVD.

    During one user's run all of that user's y_j take the same step, y ← decay × y + step. So only
    their scaled sum and the combined step are tracked, and the y_j are written when the run ends.
    """
    factors, decay, squared_error = p.shape[1], 1 - rate * penalty, 0.0
    p_u, y_sum, y_step = np.empty(factors), np.zeros(factors), np.zeros(factors)
    for user in order:
        start, stop = starts[user], starts[user + 1]
        norm, b_u = (stop - start) ** -0.5, user_bias[user]
        for f in range(factors):
            p_u[f], y_sum[f], y_step[f] = p[user, f], 0.0, 0.0
        if len(y):
            for item in items[start:stop]:
                for f in range(factors):
                    y_sum[f] += norm * y[item, f]

        for entry in range(start, stop):
            item, product = items[entry], 0.0
            for f in range(factors):
                product += q[item, f] * (p_u[f] + y_sum[f])
            error = ratings[entry] - (mean + b_u + item_bias[item] + product)
            squared_error += error * error
            step = rate * error
            b_u = decay * b_u + step
            item_bias[item] = decay * item_bias[item] + step
            if len(y):
                for f in range(factors):
                    q_f = q[item, f]
                    q[item, f] = decay * q_f + step * (p_u[f] + y_sum[f])
                    p_u[f] = decay * p_u[f] + step * q_f
                    y_sum[f] = decay * y_sum[f] + step * q_f
                    y_step[f] = decay * y_step[f] + step * q_f
            else:
                for f in range(factors):
                    q_f = q[item, f]
                    q[item, f] = decay * q_f + step * p_u[f]
                    p_u[f] = decay * p_u[f] + step * q_f

        user_bias[user] = b_u
        for f in range(factors):
            p[user, f] = p_u[f]
        if len(y):
            whole_decay = decay ** (stop - start)
            for item in items[start:stop]:
                for f in range(factors):
                    y[item, f] = whole_decay * y[item, f] + norm * y_step[f]
    return squared_error
