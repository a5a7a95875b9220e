"""Non-negative matrix factorization, by multiplicative updates, to Surprise's numbers."""

from dataclasses import dataclass

import numpy as np

from cfviz.compute import kernel
from cfviz.models.answers import Scores, Term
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
)
from cfviz.models.settings import Settings
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class NMFSettings(Settings):
    factors: int = factors_setting(15, tune=(8, 40))
    epochs: int = epochs_setting(50, tune=(40, 150))
    regularization: float = penalty_setting(0.06, tune=(0.04, 0.25))


class NMF(FactorModel[NMFSettings]):
    """r̂(u, i) = p_u · q_i with no negative factor, and the overall mean for the unseen"""

    name = "nmf"
    title = "NMF"
    about = "A product of factors that are never negative, so each reads as a topic."
    settings_type = NMFSettings
    color = "pink"
    folds_in = True
    trains_in_epochs = True
    random_start = True
    suits_implicit = False
    has_topics = True

    @property
    def update_rule(self) -> UpdateRule:
        return "scaling"

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self.settings_for(ratings)
        return settings.epochs * (2e-5 + len(ratings) * (10 + 1.3 * settings.factors) * 1e-9)

    def _fit(self, on_epoch: OnEpoch) -> None:
        self.units = Units.of(self.train)
        self._start_biases()
        random = np.random.RandomState(self.seed)
        self.user_factors = self._place(
            "user", random.uniform(0, 1, self._shape("user", self.settings.factors))
        )
        self.item_factors = self._place(
            "item", random.uniform(0, 1, self._shape("item", self.settings.factors))
        )
        by_user, by_item = self.train.by_user, self.train.by_item
        user_lists = by_user.starts, by_user.others, self.units.to_training(by_user.values)
        item_lists = by_item.starts, by_item.others, self.units.to_training(by_item.values)
        for epoch in range(1, self.settings.epochs + 1):
            p, q, penalty = self.user_factors, self.item_factors, self.settings.regularization
            self.user_factors = _update(*user_lists, p, q, penalty)
            self.item_factors = _update(*item_lists, q, p, penalty)
            on_epoch(epoch, self)
        if not fits_training_data(self):
            raise diverged(self, "factors", "Try fewer, or more epochs or regularization.")

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        from scipy.optimize import nnls  # a slow import that few runs need

        q, ratings = self.item_factors[rated.items], self.units.to_training(rated.signal)
        # The penalty counts once for each rating, and enters as rows whose target is 0.
        penalty = (len(q) * self.settings.regularization) ** 0.5 * np.eye(q.shape[1])
        return 0.0, nnls(np.vstack([q, penalty]), np.pad(ratings, (0, len(penalty))))[0]

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        values, unseen = super().score_pairs(users, items)
        return Scores(np.where(unseen, self.train.mean, values), unseen)

    def _terms(self, user: int, item: int) -> list[Term]:
        if self.unseen(np.array(user), np.array(item)):
            return [Term("Global mean", self.train.mean, base=True)]
        return super()._terms(user, item)

    def _bias_terms(self, user: int, item: int) -> list[Term]:
        return [Term("Shift back to the scale", self.units.shift)] if self.units.shift else []


@kernel
def _update(
    starts: np.ndarray,
    others: np.ndarray,
    ratings: np.ndarray,
    own: np.ndarray,
    fixed: np.ndarray,
    penalty: float,
) -> np.ndarray:
    """One side's next factors: p × Σ q r / (Σ q r̂ + n λ p)."""
    factors, updated = own.shape[1], np.zeros(own.shape)
    actual, estimated = np.empty(factors), np.empty(factors)
    for one in range(len(own)):
        for f in range(factors):
            actual[f], estimated[f] = 0.0, (starts[one + 1] - starts[one]) * penalty * own[one, f]
        for entry in range(starts[one], starts[one + 1]):
            other, rating, estimate = others[entry], ratings[entry], 0.0
            for f in range(factors):
                estimate += own[one, f] * fixed[other, f]
            for f in range(factors):
                actual[f] += fixed[other, f] * rating
                estimated[f] += fixed[other, f] * estimate
        for f in range(factors):
            if estimated[f] > 0:
                updated[one, f] = own[one, f] * actual[f] / estimated[f]
    return updated
