"""Alternating least squares for implicit feedback, to the same numbers as the implicit library."""

from dataclasses import dataclass

import numpy as np

from cfviz.models.answers import Scores
from cfviz.models.base import OnEpoch
from cfviz.models.conjugate import improve
from cfviz.models.coordinates import Rows
from cfviz.models.dislikes import dislikes_setting, endorsements
from cfviz.models.factors import (
    FactorModel,
    UpdateRule,
    chance_strength,
    diverged,
    epochs_setting,
    uniform_start,
)
from cfviz.models.settings import Settings, setting
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class ALSSettings(Settings):
    factors: int = setting(
        None,
        "How many numbers describe each user and item. Auto is two for every five ratings that "
        "the average user has, from 2 to 32.",
        (1, 1000),
        tune=(2, 96),
    )
    epochs: int = epochs_setting(10)
    regularization: float = setting(
        None,
        "The penalty on large factors. Auto grows with the factors and the ratings.",
        (1e-6, 1e6),
        tune=(2.0, 100.0),
    )
    confidence: float = setting(
        0.5,
        "A rated cell weighs this times its stars on 1 to 5, and a blank weighs 1. A click "
        "weighs like a five-star rating, and more as it is repeated.",
        (1e-3, 1e4),
        tune=(0.25, 4.0),
    )
    count_dislikes: bool = dislikes_setting()


class ALS(FactorModel[ALSSettings]):
    """Minimizes Σ c(u, i) (rated(u, i) − p_u · q_i)² + λ (Σ |p_u|² + Σ |q_i|²), over every cell

    A dislike counts as a blank.
    """

    name = "als"
    title = "ALS"
    about = "Factors that tell rated cells from blank ones, trusting high ratings more."
    settings_type = ALSSettings
    predicts_ratings = False
    color = "green"
    folds_in = True
    trains_in_epochs = True
    random_start = True
    blank_target = 0.0

    @property
    def update_rule(self) -> UpdateRule:
        return "solve"

    def overfitting(self, ratings: Ratings) -> dict[str, float]:
        return {"factors": 64, "epochs": 20, "regularization": 0.1, "confidence": 10}

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self.settings_for(ratings)
        solves = (ratings.n_users + ratings.n_items) * (200 + 0.2 * settings.factors**2)
        return settings.epochs * (2e-4 + (len(ratings) * (16 + settings.factors) + solves) * 1e-9)

    def automatic(self, ratings: Ratings) -> dict[str, float]:
        factors = self.given_settings.factors or round(
            min(max(0.4 * ratings.mean_count("user"), 2), 32)
        )
        # The penalty removes patterns weaker than itself, and more factors find more chance ones.
        penalty = 0.21 * chance_strength(ratings) * factors**0.5
        return {"factors": factors, "regularization": float(f"{penalty:.2g}")}

    def positives(self, ratings: Ratings) -> Ratings:
        counted = endorsements(ratings, self.settings.count_dislikes) > 0
        return ratings if counted.all() else ratings.take(counted)

    def confidences(self, ratings: Ratings) -> np.ndarray:
        return self.settings.confidence * ratings.strengths

    def equations(self, rated: Ratings) -> tuple[np.ndarray, np.ndarray]:
        """A and b of A p = b for one user: A = QᵀQ + Σ (c − 1) q qᵀ + λ I, and b = Σ c q."""
        rated = self.positives(rated)
        every, q, c = self.item_factors, self.item_factors[rated.items], self.confidences(rated)
        penalty = self.settings.regularization * np.eye(q.shape[1])
        return every.T @ every + (q.T * (c - 1)) @ q + penalty, c @ q

    def _voiceless(self, users: np.ndarray) -> np.ndarray:
        """Which users have nothing that counts, and so no factors."""
        return ~self.user_factors[users].any(axis=-1)

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        values, unseen = super().score_pairs(users, items)
        return Scores(values, unseen | self._voiceless(users))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        scores = self.user_factors[users] @ self.item_factors.T
        scores[self._voiceless(users)] = np.nan
        return scores

    def _fallback_reason(self, user: int, item: int) -> str:
        if self.unseen(np.array(user), np.array(item)):
            return super()._fallback_reason(user, item)
        return "The user has only dislikes, which speak for no item."

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        return 0.0, np.linalg.solve(*self.equations(rated))

    def _fit(self, on_epoch: OnEpoch) -> None:
        self._start_biases()
        settings, counted = self.settings, self.positives(self.train)
        confidences = self.confidences(counted)
        by_user, by_item = (
            Rows.of(groups, confidences[groups.rows])
            for groups in (counted.by_user, counted.by_item)
        )
        random = np.random.default_rng(self.seed)
        p = 0.01 * uniform_start(self.train, "user", settings.factors, random)
        q = 0.01 * uniform_start(self.train, "item", settings.factors, random)
        for epoch in range(1, settings.epochs + 1):
            with np.errstate(over="ignore", invalid="ignore"):
                improve(by_user, p, q, settings.regularization)
                improve(by_item, q, p, settings.regularization)
            if not (np.isfinite(p).all() and np.isfinite(q).all()):
                raise diverged(self, "regularization", "Try a larger one.")
            self.user_factors, self.item_factors = p.astype(float), q.astype(float)
            on_epoch(epoch, self)
