"""Bayesian personalized ranking, to the same numbers as the implicit library."""

from dataclasses import dataclass

import numpy as np

from cfviz.models import triples
from cfviz.models.answers import Term
from cfviz.models.base import OnEpoch
from cfviz.models.factors import (
    FactorModel,
    UpdateRule,
    diverged,
    factors_setting,
    penalty_setting,
    rate_setting,
    uniform_start,
)
from cfviz.models.settings import Settings, setting
from cfviz.ratings import Axis, Ratings

_RUNAWAY = 1e3  # no factor of a fit that converges comes near this
_MOST_RIVALS = 1000  # other items that a folded-in user's likes are set against


@dataclass(frozen=True)
class BPRSettings(Settings):
    factors: int = factors_setting(63, tune=(15, 127))
    epochs: int = setting(
        None,
        "How many passes are made over the data. Auto is 30, or up to 300 on small data.",
        (1, 10_000),
        tune=(20, 100),
    )
    learning_rate: float = rate_setting(0.05, tune=(0.02, 0.12))
    regularization: float = penalty_setting(0.02, tune=(0.005, 0.06))
    liked_only: bool = setting(True, "Learn only from ratings in the top quarter of the scale.")
    popularity: float = setting(
        1.0,
        "Add this times log(1 + an item's likes) to its score. Training draws the other item by "
        "popularity, which cancels popularity out; 0 leaves it out.",
        (0.0, 10.0),
        tune=(0.4, 1.5),
    )


class BPR(FactorModel[BPRSettings]):
    """Maximizes Σ log σ(x(u, i) − x(u, j)) over liked i and other j, with x = b_i + p_u · q_i

    The score is x(u, i) + popularity × log(1 + likes of i).
    """

    name = "bpr"
    title = "BPR"
    about = "Factors that put each liked item above the others, with popularity added back."
    settings_type = BPRSettings
    predicts_ratings = False
    color = "violet"
    folds_in = True
    trains_in_epochs = True
    random_start = True
    orders_pairs = True

    popularity_bias: np.ndarray  # the part of item_bias that is not learned

    @property
    def update_rule(self) -> UpdateRule:
        return "triple"

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self.settings_for(ratings)
        return settings.epochs * (2e-4 + len(ratings) * (18 + 0.4 * settings.factors) * 1e-9)

    def automatic(self, ratings: Ratings) -> dict[str, int]:
        # An epoch takes one step per like, and the factors need some thousands of steps.
        return {"epochs": min(max(30_000 // max(len(self.likes(ratings)), 1), 30), 300)}

    def overfitting(self, ratings: Ratings) -> dict[str, float]:
        return {"factors": 40, "epochs": 150, "learning_rate": 0.1, "regularization": 0}

    def likes(self, ratings: Ratings) -> Ratings:
        return ratings.take(ratings.liked()) if self.settings.liked_only else ratings

    def positives(self, ratings: Ratings) -> Ratings:
        return self.likes(ratings)

    def _fit(self, on_epoch: OnEpoch) -> None:
        settings, likes = self.settings, self.likes(self.train)
        self._start_biases()
        counts = likes.counts("item")
        random = np.random.default_rng(self.seed)
        q, p = self._start(likes, "item", random), self._start(likes, "user", random)
        p[:, -1] = 1  # so that an item's last factor is its bias
        draws = int(random.integers(2**31))
        training = triples.epochs(
            likes, p, q, settings.learning_rate, settings.regularization, draws
        )
        for epoch in range(1, settings.epochs + 1):
            next(training)
            self._take_factors(counts, p, q)
            on_epoch(epoch, self)

    def _take_factors(self, like_counts: np.ndarray, p: np.ndarray, q: np.ndarray) -> None:
        if not all(-_RUNAWAY < side.min() <= side.max() < _RUNAWAY for side in (p, q)):
            raise diverged(self, "learning_rate", "Try a smaller one.")
        self.like_counts = like_counts
        self.popularity_bias = self.settings.popularity * np.log1p(like_counts)
        self.user_factors, self.item_factors = p[:, :-1].astype(float), q[:, :-1].astype(float)
        self.item_bias = q[:, -1] + self.popularity_bias

    def _start(self, likes: Ratings, axis: Axis, random: np.random.Generator) -> np.ndarray:
        factors = self.settings.factors
        start = (uniform_start(self.train, axis, factors + 1, random) - 0.5) / factors
        start[likes.counts(axis) == 0] = 0
        return start

    def rivals(self, liked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items that training may draw as the other one, and the chance of each."""
        counts = self.like_counts.copy()
        counts[liked] = 0
        if np.count_nonzero(counts) > _MOST_RIVALS:
            evenly = (np.arange(_MOST_RIVALS) + 0.5) * counts.sum() / _MOST_RIVALS
            counts = np.bincount(np.searchsorted(np.cumsum(counts), evenly))
        items = np.flatnonzero(counts)
        return items, counts[items] / max(counts.sum(), 1)

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        from scipy.optimize import minimize  # a slow import that few runs need

        liked, penalty = self.likes(rated).items, self.settings.regularization
        others, chances = self.rivals(liked)
        weights, bias = chances / max(len(liked), 1), self.item_bias - self.popularity_bias
        q_liked, q_other = self.item_factors[liked], self.item_factors[others]

        def loss(p: np.ndarray) -> tuple[float, np.ndarray]:
            gaps = (bias[liked] + q_liked @ p)[:, None] - (bias[others] + q_other @ p)
            pulls = weights * np.exp(-np.logaddexp(0, gaps))
            slope = penalty * p - pulls.sum(axis=1) @ q_liked + pulls.sum(axis=0) @ q_other
            return np.sum(weights * np.logaddexp(0, -gaps)) + penalty / 2 * p @ p, slope

        start = np.zeros(self.settings.factors)
        return 0.0, minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x

    def _bias_terms(self, user: int, item: int) -> list[Term]:
        popularity = float(self.popularity_bias[item])
        bias = Term("Item bias", float(self.item_bias[item]) - popularity)
        return [bias, Term("Popularity", popularity)] if self.settings.popularity else [bias]
