"""ALS and BPR as the implicit library itself trains them, to set beside cfviz's kernels."""

from typing import Any

import numpy as np

from cfviz.compute import serial_blas
from cfviz.models.als import ALS
from cfviz.models.base import OnEpoch
from cfviz.models.bpr import BPR
from cfviz.models.factors import FactorModel, diverged
from cfviz.ratings import Ratings


class ImplicitALS(ALS):
    name = "implicit-als"
    title = "implicit's ALS"
    about = "ALS, trained by the implicit library."
    color = ""
    has_factors = trains_in_epochs = False  # Factors shows `als`, which has the same numbers

    def _fit(self, on_epoch: OnEpoch) -> None:
        from implicit.cpu.als import AlternatingLeastSquares  # slow to import, and seldom needed

        counted = self.positives(self.train)
        self.user_factors, self.item_factors = _trained(
            self, AlternatingLeastSquares, counted, self.confidences(counted)
        )


class ImplicitBPR(BPR):
    name = "implicit-bpr"
    title = "implicit's BPR"
    about = "BPR, trained by the implicit library, with popularity added back."
    color = ""
    has_factors = trains_in_epochs = False

    def _fit(self, on_epoch: OnEpoch) -> None:
        from implicit.cpu.bpr import BayesianPersonalizedRanking

        likes, rate = self.likes(self.train), self.settings.learning_rate
        factors = _trained(
            self, BayesianPersonalizedRanking, likes, np.ones(len(likes)), learning_rate=rate
        )
        self._take_factors(likes.counts("item"), *factors)


def _trained(
    model: FactorModel, algorithm: Any, ratings: Ratings, weights: np.ndarray, **more: float
) -> tuple[np.ndarray, np.ndarray]:
    """The users' and the items' factors."""
    from implicit.recommender_base import ModelFitError

    model._start_biases()
    settings, train = model.settings, model.train
    # Those that only the future has come last, and would move the random start.
    users, items = train.users.max() + 1, train.items.max() + 1
    with serial_blas():
        fitted = algorithm(
            factors=settings.factors,
            regularization=settings.regularization,
            iterations=settings.epochs,
            num_threads=1,  # with more, a seed does not repeat
            random_state=model.seed,
            **more,
        )
        try:
            fitted.fit(ratings.sparse(weights)[:users, :items], show_progress=False)
        except ModelFitError:
            raise diverged(model, "regularization", "Try a larger one.") from None
    return (
        np.pad(fitted.user_factors.astype(float), ((0, train.n_users - users), (0, 0))),
        np.pad(fitted.item_factors.astype(float), ((0, train.n_items - items), (0, 0))),
    )
