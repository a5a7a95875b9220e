"""Non-negative matrix factorization, by coordinate descent or by Surprise's updates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from cfviz.compute import kernel
from cfviz.execution.progress import checkpoint
from cfviz.models.answers import Scores, Term
from cfviz.models.base import OnEpoch
from cfviz.models.coordinates import Rows, sweep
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
    rescale_setting,
    rescales,
    rounded,
    typical_count,
)
from cfviz.models.settings import Settings, setting
from cfviz.models.validation import FEWEST_RATINGS, Validation, searched
from cfviz.ratings import Ratings

PASSES = 3  # over a row's factors, in each epoch of coordinate descent
_USUAL_PULL, _PULL_RATIO, _MOST_STEPS = 10.0, 2.5, 4  # where the search for a penalty looks


@dataclass(frozen=True)
class NMFSettings(Settings):
    factors: int = factors_setting(None, tune=(4, 40))
    epochs: int = epochs_setting(None)
    regularization: float = penalty_setting(None, tune=(0.06, 0.25))
    solver: str = setting(
        None,
        "Coordinate descent converges. Multiplicative updates are the textbook's and Surprise's. "
        "Auto is coordinate, unless every number is set.",
        choices=("coordinate", "multiplicative"),
    )
    rescale: bool = rescale_setting()


class NMF(FactorModel[NMFSettings]):
    """r̂(u, i) = p_u · q_i, with no negative factor

    Coordinate descent minimizes Σ (r − r̂)² + pull × Σ (factor − center)². With every factor at the
    center each prediction is the mean, so the penalty shrinks toward a sensible guess, not to 0.
    """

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

    center: float  # √(mean / factors)
    pull: float  # regularization × the typical number of ratings

    @property
    def update_rule(self) -> UpdateRule:
        return "scaling" if self._multiplies else "coordinate"

    @property
    def _multiplies(self) -> bool:
        return self.settings.solver == "multiplicative"

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        settings = self._filled(self._by_rule(ratings))
        if settings.regularization is not None:
            return vars(settings)
        pull = _USUAL_PULL
        if len(ratings) >= FEWEST_RATINGS:
            brief = replace(settings, epochs=4 if len(ratings) > 20_000 else 8)
            pull = searched(ratings, brief, lambda split: _best_pull(brief, split))
        return vars(settings) | {"regularization": rounded(pull / max(typical_count(ratings), 1))}

    def _by_rule(self, ratings: Ratings) -> dict[str, Any]:
        given = self.given_settings
        solver = given.solver or ("multiplicative" if all_numbers_set(given) else "coordinate")
        chosen = {"solver": solver, "rescale": rescales(given, ratings.signal_scale)}
        if solver == "multiplicative":
            return chosen | {"factors": 15, "epochs": 50, "regularization": 0.06}
        factors = int(np.clip(1.3 * typical_count(ratings) ** 0.5, 2, 20))
        return chosen | {"factors": factors, "epochs": 12 if len(ratings) > 20_000 else 30}

    def overfitting(self, ratings: Ratings) -> dict[str, Any]:
        return {"solver": "coordinate", "factors": 20, "epochs": 60, "regularization": 0.001}

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self._filled(self._by_rule(ratings))
        epochs = settings.epochs + (20 if settings.regularization is None else 0)
        work = 2 * len(ratings) + 40 * (ratings.n_users + ratings.n_items)
        return epochs * (5e-5 + work * (5 + settings.factors) * 1e-9)

    def _fit(self, on_epoch: OnEpoch) -> None:
        train, settings = self.train, self.settings
        self.units = Units.of(train.signal_scale, settings.rescale)
        self.center = float(self.units.to_training(train.mean) / settings.factors) ** 0.5
        self.pull = max(settings.regularization * typical_count(train), 1e-6)
        self._start_biases()
        random = np.random.RandomState(self.seed)
        p = self._place("user", random.uniform(0, 1, self._shape("user", settings.factors)))
        q = self._place("item", random.uniform(0, 1, self._shape("item", settings.factors)))
        epochs = self._multiply(p, q) if self._multiplies else self._descend(p, q)
        for epoch in range(1, settings.epochs + 1):
            self.user_factors, self.item_factors = next(epochs)
            on_epoch(epoch, self)
        if self._multiplies and not fits_training_data(self):
            raise diverged(self, "factors", "Try fewer, or more epochs or regularization.")

    def _multiply(self, p: np.ndarray, q: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        by_user, by_item = (
            (groups.starts, groups.others, self.units.to_training(groups.values))
            for groups in (self.train.by_user, self.train.by_item)
        )
        penalty = self.settings.regularization
        while True:
            p, q = _update(*by_user, p, q, penalty), _update(*by_item, q, p, penalty)
            yield p, q

    def _descend(self, p: np.ndarray, q: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        by_user, by_item = (
            Rows.of(groups, self.units.to_training(groups.values))
            for groups in (self.train.by_user, self.train.by_item)
        )
        p, q = ((self.center * (0.5 + drawn)).astype(np.float32) for drawn in (p, q))
        pulls = np.full(p.shape[1], self.pull, np.float32)
        size = max(len(p), len(q))
        zeros, ones = np.zeros(size, np.float32), np.ones(size, np.float32)
        centers = np.full((size, len(pulls)), self.center, np.float32)
        still = np.zeros_like(centers)
        while True:
            for rows, own, fixed in (by_user, p, q), (by_item, q, p):
                sweep(rows, own, fixed, zeros, ones, ones, centers, pulls, still, 0.0, PASSES, 0.0)
            yield p.astype(float), q.astype(float)

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        from scipy.optimize import nnls  # a slow import that few runs need

        q, ratings = self.item_factors[rated.items], self.units.to_training(rated.signal)
        center, pull = self.center, self.pull
        if self._multiplies:  # whose penalty counts once for each rating
            center, pull = 0, len(q) * self.settings.regularization
        penalty = pull**0.5 * np.eye(q.shape[1])  # it enters as rows whose target is the center
        return 0.0, nnls(np.vstack([q, penalty]), np.append(ratings, center * penalty.diagonal()))[
            0
        ]

    def _guesses_mean(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Coordinate descent leaves the unseen at the center, and so needs no such rule."""
        return self.unseen(users, items) & self._multiplies

    def _blank_user(self) -> tuple[float, np.ndarray]:
        return 0.0, np.full(self.settings.factors, 0.0 if self._multiplies else self.center)

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        values, unseen = super().score_pairs(users, items)
        return Scores(np.where(self._guesses_mean(users, items), self.train.mean, values), unseen)

    def _terms(self, user: int, item: int) -> list[Term]:
        if self._guesses_mean(np.array(user), np.array(item)):
            return [Term("Global mean", self.train.mean, base=True)]
        return super()._terms(user, item)

    def _bias_terms(self, user: int, item: int) -> list[Term]:
        return [Term("Shift back to the scale", self.units.shift)] if self.units.shift else []


def _best_pull(settings: NMFSettings, split: Validation) -> float:
    """Walk downhill over a ladder of pulls, and take the bottom of a parabola through the last."""

    @cache
    def error(step: int) -> float:
        penalty = _USUAL_PULL * _PULL_RATIO**step / typical_count(split.train)
        model = NMF(replace(settings, regularization=penalty))
        return split.error(model.fit(split.train, checkpoint))

    step = 0
    while (best := min(step, step + 1, step - 1, key=error)) != step:
        step = best
        if abs(step) == _MOST_STEPS:
            return _USUAL_PULL * _PULL_RATIO**step
    below, above = error(step - 1) - error(step), error(step + 1) - error(step)
    return _USUAL_PULL * _PULL_RATIO ** (step + (below - above) / max(2 * (below + above), 1e-12))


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
