"""Run any of Surprise's algorithms as a cfviz model."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from cfviz.errors import CfvizError
from cfviz.models.answers import Scores
from cfviz.models.base import Model, OnEpoch
from cfviz.models.factors import Units, diverged, fits_training_data
from cfviz.models.settings import Settings
from cfviz.scale import Scale


class SurpriseModel[SettingsT: Settings](Model[SettingsT]):
    """Subclass this with a name, a title and `build`."""

    holds_gil = True
    fails_on_zero: ClassVar[bool] = False  # if so, a scale that has a 0 is mapped to 1 to 5

    @abstractmethod
    def build(self) -> Any:
        """A new `surprise.AlgoBase`, from `self.settings` and `self.seed`."""

    def choose_units(self, scale: Scale) -> Units:
        return Units.of(scale, rescale=self.fails_on_zero and scale.low <= 0)

    def _fit(self, on_epoch: OnEpoch) -> None:
        import surprise  # slow to import, and seldom needed

        train, self.units = self.train, self.choose_units(self.train.signal_scale)
        ends = train.signal_scale.low, train.signal_scale.high
        reader = surprise.Reader(rating_scale=tuple(self.units.to_training(end) for end in ends))
        values = self.units.to_training(train.signal).tolist()
        rows = zip(train.users.tolist(), train.items.tolist(), values, values, strict=True)
        self.algorithm = self.build()
        try:
            self.algorithm.fit(surprise.Dataset(reader).construct_trainset(list(rows)))
        except ZeroDivisionError:
            raise CfvizError(f"{self.title} divides by zero on this data.") from None
        self._after_fit()

    def _after_fit(self) -> None:
        pass

    def require_convergence(self, setting: str) -> None:
        """Surprise would clip a diverged estimate to the top rating."""
        if not fits_training_data(self, sample=2000):
            raise diverged(self, setting, "Try a smaller one.")

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        pairs = zip(np.asarray(users).tolist(), np.asarray(items).tolist(), strict=True)
        answers = [self.algorithm.predict(user, item, clip=False) for user, item in pairs]
        values = self.units.to_ratings(np.array([answer.est for answer in answers], float))
        impossible = np.array([answer.details["was_impossible"] for answer in answers], bool)
        return Scores(values, impossible | self.unseen(users, items))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        inner = np.array([self.algorithm.trainset.to_inner_uid(user) for user in users.tolist()])
        scores = np.full((len(users), self.train.n_items), np.nan)
        scores[:, self.train.first_seen("item")] = self.units.to_ratings(self.estimate_all(inner))
        return scores

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        """Estimates for these users × all items, by Surprise's inner ids.

        This asks for one at a time, which is slow. Override it where there is a formula.
        """
        raw_users, items = self.train.first_seen("user")[users], self.train.first_seen("item")
        scores = self.score_pairs(np.repeat(raw_users, len(items)), np.tile(items, len(users)))
        return self.units.to_training(scores.values).reshape(len(users), len(items))
