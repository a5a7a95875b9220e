"""The models that any other has to beat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cfviz.biases import fit_biases, mean_offsets
from cfviz.models.answers import ScoreKind, Scores, Term
from cfviz.models.base import Model, OnEpoch
from cfviz.models.conventions import ByHand, clip_setting, hide_setting
from cfviz.models.settings import Settings, setting


class Popular(Model[Settings]):
    """score(u, i) = the number of ratings of i"""

    name = "popular"
    title = "Most popular"
    about = "The items with the most ratings, the same for everyone."
    color = "gray"
    is_baseline = True
    predicts_ratings = False
    personalized = False
    explains = True
    folds_in = True

    @property
    def score_kind(self) -> ScoreKind:
        return "popularity"

    def _fit(self, on_epoch: OnEpoch) -> None:
        self.counts = self.train.counts("item").astype(float)

    def _fold_in(self, fitted: Self) -> None:
        """There is nothing to learn about a user."""

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        return Scores(self.counts[items], self.counts[items] == 0)

    def score_block(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.counts, (len(users), 1))

    def _terms(self, user: int, item: int) -> list[Term]:
        return [Term("Number of ratings", float(self.counts[item]))]


class Mean(Model[Settings]):
    """r̂(u, i) = μ. Its lists are all ties, and so go by popularity."""

    name = "mean"
    title = "Global mean"
    about = "The mean of all the ratings, guessed for everyone and everything."
    color = "slate"
    is_baseline = True
    knows_nothing = True
    suits_implicit = False
    personalized = False
    explains = True
    folds_in = True

    def _fit(self, on_epoch: OnEpoch) -> None:
        self.mean = self.train.mean

    def _fold_in(self, fitted: Self) -> None:
        """There is nothing to learn about a user."""

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        return Scores(np.full(len(users), self.mean), np.zeros(len(users), bool))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        return np.full((len(users), self.train.n_items), self.mean)

    def _terms(self, user: int, item: int) -> list[Term]:
        return [Term("Global mean", self.mean, base=True)]


@dataclass(frozen=True)
class BiasSettings(Settings):
    method: str = setting(
        "fitted",
        "Fit the biases together, with penalties, or take each mean's plain offset from the "
        "overall mean, with none.",
        choices=("fitted", "means"),
    )
    user_penalty: float = setting(
        15.0, "Shrinks a user's bias as this many average ratings would.", (0.0, 1e6), tune=(1, 30)
    )
    item_penalty: float = setting(
        10.0, "Shrinks an item's bias as this many average ratings would.", (0.0, 1e6), tune=(1, 30)
    )
    hide: bool = hide_setting()
    clip: bool = clip_setting()


class Bias(ByHand[BiasSettings]):
    """r̂(u, i) = μ + b_u + b_i"""

    name = "bias"
    title = "Biases"
    about = "The overall mean, plus how generous the user is and how well liked the item is."
    color = "brown"
    settings_type = BiasSettings
    walkthrough = "biases"
    is_baseline = True
    suits_implicit = False
    personalized = False
    explains = True
    folds_in = True

    def _fit(self, on_epoch: OnEpoch) -> None:
        penalties = self.settings.user_penalty, self.settings.item_penalty
        plain = self.settings.method == "means"
        self.biases = mean_offsets(self.train) if plain else fit_biases(self.train, *penalties)

    def _fold_in(self, fitted: Self) -> None:
        rated, old = self.train.take(self.train.users == self.train.n_users - 1), self.biases
        plain = self.settings.method == "means"
        left = rated.signal - old.mean - (0 if plain else old.item[rated.items])
        bias = left.sum() / max(len(rated) + (0 if plain else self.settings.user_penalty), 1)
        self.biases = old._replace(user=np.append(old.user, bias))

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        return Scores(self.biases.estimate(users, items), self.unseen(users, items))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        return self.biases.estimate(users[:, None], np.arange(self.train.n_items))

    def _terms(self, user: int, item: int) -> list[Term]:
        return [
            Term("Global mean", self.biases.mean, base=True),
            Term("User bias", float(self.biases.user[user])),
            Term("Item bias", float(self.biases.item[item])),
        ]


class Random(Model[Settings]):
    """r̂(u, i) is uniform over the scale, and fixed by the seed and the pair"""

    name = "random"
    title = "Random"
    about = "A rating drawn evenly from the scale: what knowing nothing scores."
    color = "slate"
    is_baseline = True
    knows_nothing = True
    random_start = True
    personalized = False

    def _fit(self, on_epoch: OnEpoch) -> None:
        random = np.random.default_rng(self.seed)
        self._user_keys = random.integers(2**63, size=self.train.n_users, dtype=np.uint64) * 2 + 1
        self._item_keys = random.integers(2**64, size=self.train.n_items, dtype=np.uint64)

    def _draw(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        # Multiplicative hashing: a pair gets the same number in whatever batch it comes.
        uniform = self._user_keys[users] * self._item_keys[items] / 2.0**64
        return self.train.signal_scale.low + self.train.signal_scale.span * uniform

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        return Scores(self._draw(users, items), np.zeros(len(users), bool))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        return self._draw(users[:, None], np.arange(self.train.n_items))
