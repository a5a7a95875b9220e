"""SVD and SVD++, trained by stochastic gradient descent to the same numbers as Surprise."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import exprel

from cfviz.compute import kernel
from cfviz.execution.progress import checkpoint
from cfviz.models.answers import Term
from cfviz.models.base import OnEpoch
from cfviz.models.factors import (
    FactorModel,
    Units,
    UpdateRule,
    all_numbers_set,
    diverged,
    epochs_setting,
    factors_setting,
    fits_training_data,
    penalty_setting,
    rate_setting,
    rescale_setting,
    rescales,
    rounded,
    typical_count,
)
from cfviz.models.settings import Settings, setting
from cfviz.models.validation import FEWEST_RATINGS, Validation, searched
from cfviz.ratings import Ratings

_MOST_EPOCHS = 200  # that auto will choose


def init_setting(default: float | None) -> Any:
    about = "The spread of the factors' random starting values."
    return setting(default, about, (1e-4, 1.0), tune=(0.01, 0.1))


@dataclass(frozen=True)
class SVDSettings(Settings):
    factors: int = factors_setting(None, tune=(16, 128))
    epochs: int = epochs_setting(None)
    learning_rate: float = rate_setting(None, tune=(0.004, 0.02))
    regularization: float = penalty_setting(None, tune=(0.02, 0.15))
    init_sd: float = init_setting(None)
    rescale: bool = rescale_setting()


class SVD(FactorModel[SVDSettings]):
    """r̂(u, i) = μ + b_u + b_i + p_u · q_i

    Factors that start small pick up the strongest patterns first and the noise last. So the one
    automatic setting that needs a search is when to stop, and the rest follow from the data's size.
    """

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

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        settings = self._filled(self._by_rule(ratings))
        if settings.epochs is None and len(ratings) >= FEWEST_RATINGS:
            longest = replace(settings, epochs=_MOST_EPOCHS)
            epochs = searched(ratings, longest, lambda split: _when_to_stop(longest, split))
            return vars(settings) | {"epochs": epochs}
        return vars(settings) | {"epochs": settings.epochs or 1}

    def _by_rule(self, ratings: Ratings) -> dict[str, Any]:
        given, scale, count = self.given_settings, ratings.signal_scale, typical_count(ratings)
        rescale = rescales(given, scale)
        deviation = np.std(ratings.signal) if len(ratings) else 0.0
        spread = max(deviation / Units.of(scale, rescale).stretch, 0.4)
        # A user or item moves once for each rating, so those with few need longer steps.
        busiest = max(np.sum(ratings.counts(axis) ** 2) for axis in ("user", "item"))
        step = np.clip(0.5 * len(ratings) / max(busiest, 1), 0.01, 0.03)
        # With the epochs set, the penalty alone has to keep the noise out.
        penalty = 0.045 if given.epochs is None else 0.09
        return {
            "factors": int(np.clip(count, 2, 32)),
            "learning_rate": rounded(step / spread**0.5),
            "regularization": rounded(penalty * spread),
            "init_sd": 0.1 if all_numbers_set(given) else rounded(min(0.02 * spread**0.5, 1)),
            "rescale": rescale,
        }

    def overfitting(self, ratings: Ratings) -> dict[str, Any]:
        return {"factors": 40, "epochs": 200, "regularization": 0.0, "init_sd": 0.1}

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self._filled(self._by_rule(ratings))
        epochs = settings.epochs or min(70 + _patience(len(ratings)), _MOST_EPOCHS)
        return epochs * (5e-5 + len(ratings) * (15 + 0.5 * settings.factors) * 1e-9)

    def _fit(self, on_epoch: OnEpoch) -> None:
        self.units = Units.of(self.train.signal_scale, self.settings.rescale)
        self.mean = float(self.units.to_training(self.train.mean))
        self._start_biases()
        self._start_factors(np.random.RandomState(self.seed))
        by_user, order = self.train.by_user, self.train.first_seen("user")
        items, values = by_user.others.astype(np.uint32), self.units.to_training(by_user.values)
        for epoch in range(1, self.settings.epochs + 1):
            error = _epoch(
                order, by_user.starts, items, values, self.mean,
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
    color = "red"

    @property
    def user_vectors(self) -> np.ndarray:
        return self._vectors

    @cached_property
    def _vectors(self) -> np.ndarray:
        train = self.train
        rated = train.sparse(train.counts("user")[train.users] ** -0.5)
        return self.user_factors + rated @ self.implicit_factors

    def _start_factors(self, random: np.random.RandomState) -> None:
        super()._start_factors(random)
        drawn = random.normal(0, self.settings.init_sd, self._shape("item", self.settings.factors))
        self.implicit_factors = self._place("item", drawn)

    def _after_epoch(self) -> None:
        vars(self).pop("_vectors", None)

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


def _patience(size: int) -> int:
    """Epochs to wait for a better error. Small data can sit still for long, and waits cheaply."""
    return max(300_000 // max(size, 1), 4)


def _when_to_stop(settings: SVDSettings, split: Validation) -> int:
    """The epoch after which SVD predicts best. SVD++ peaks with it, and shares the search."""
    best_epoch, least = 1, np.inf

    def watch(epoch: int, model: SVD) -> None:
        nonlocal best_epoch, least
        checkpoint()
        # On a few dozen ratings, a second dip is luck unless it is a deep one.
        margin = 1e-4 if epoch == best_epoch + 1 else max(5 / split.size, 1e-4)
        if (error := split.error(model)) < least * (1 - margin):
            best_epoch, least = epoch, error
        if epoch - best_epoch >= _patience(split.size):
            raise StopIteration

    with suppress(StopIteration):
        SVD(settings).fit(split.train, watch)
    return best_epoch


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

    During one user's run, p_u and the scaled sum of that user's y_j all take the same step:
    x ← decay × x + step. So only their total is tracked, and they are written when the run ends.
    """
    factors, decay, squared_error = p.shape[1], 1 - rate * penalty, 0.0
    total, first, parts = np.empty(factors), np.empty(factors), 2 if len(y) else 1
    for user in order:
        start, stop = starts[user], starts[user + 1]
        rated, given = items[start:stop], ratings[start:stop]
        norm, b_u = len(rated) ** -0.5, user_bias[user]
        for f in range(factors):
            total[f] = p[user, f]
        if len(y):
            for item in rated:
                for f in range(factors):
                    total[f] += norm * y[item, f]
        for f in range(factors):
            first[f] = total[f]

        for n in range(len(rated)):
            item, product = rated[n], 0.0
            for f in range(factors):
                product += q[item, f] * total[f]
            error = given[n] - (mean + b_u + item_bias[item] + product)
            squared_error += error * error
            step = rate * error
            b_u = decay * b_u + step
            item_bias[item] = decay * item_bias[item] + step
            for f in range(factors):
                q_f = q[item, f]
                q[item, f] = decay * q_f + step * total[f]
                total[f] = decay * total[f] + parts * step * q_f

        user_bias[user], whole_decay = b_u, decay ** len(rated)
        for f in range(factors):
            total[f] = (total[f] - whole_decay * first[f]) / parts  # the steps, combined
            p[user, f] = whole_decay * p[user, f] + total[f]
        if len(y):
            for item in rated:
                for f in range(factors):
                    y[item, f] = whole_decay * y[item, f] + norm * total[f]
    return squared_error
