"""The baselines that know about time, which any model has to beat on a log."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cfviz.models.answers import ScoreKind, Scores, Term
from cfviz.models.base import Model, OnEpoch
from cfviz.models.recency import faded, freshness, half_life_setting, half_lives, is_timed_log
from cfviz.models.rehearsal import rehearsed
from cfviz.models.settings import Settings, setting
from cfviz.ratings import Ratings

TIE = 1e-12  # the trend's weight where it only settles ties: less than the most faded event's


@dataclass(frozen=True)
class TrendingSettings(Settings):
    half_life: float = half_life_setting("a user's latest event with an item")


class Trending(Model[TrendingSettings]):
    """score(u, i) = Σ 2^(−age / half_life), over the latest event of each of i's users"""

    name = "trending"
    title = "Trending"
    about = "The items with the most users lately, the same for everyone."
    settings_type = TrendingSettings
    color = "slate"
    is_baseline = True
    predicts_ratings = False
    personalized = False
    explains = True
    folds_in = True

    @classmethod
    def suits(cls, ratings: Ratings) -> bool:
        return ratings.times is not None

    @property
    def score_kind(self) -> ScoreKind:
        return "popularity"

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        options = half_lives(ratings, 1 / 8, 1 / 24, 1 / 64, 1 / 200)
        return rehearsed(self, ratings, ({"half_life": one} for one in options))

    def _fit_cost(self, ratings: Ratings) -> float:
        return 5e-7 * len(ratings.log) + 2e-5 * ratings.n_items

    def _fit(self, on_epoch: OnEpoch) -> None:
        train = self.train
        weights = np.ones(len(train)) * freshness(train, train.times, self.settings.half_life)
        self.trend = np.bincount(train.items, weights, train.n_items)

    def _fold_in(self, fitted: Self) -> None:
        """There is nothing to learn about a user."""

    def newcomer_scores(self) -> np.ndarray:
        return self.trend

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        return Scores(self.trend[items], self.unseen(users, items))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.trend, (len(users), 1))

    def _terms(self, user: int, item: int) -> list[Term]:
        return [Term("Recent users", float(self.trend[item]))]


def quantity_setting() -> Any:
    about = "With 1 the events' quantities add up, and with 0 each counts once. Auto tries both."
    return setting(None, about, (0.0, 1.0))


@dataclass(frozen=True)
class AgainSettings(Settings):
    half_life: float = half_life_setting("an event")
    quantity: float = quantity_setting()
    trending_half_life: float = half_life_setting("an event in the trend that breaks ties")


class Again(Model[AgainSettings]):
    """score(u, i) = Σ weight × value^quantity × 2^(−age / half_life), over u's events with i

    It is divided by the user's highest. The trend settles ties, and fills a short list.
    """

    name = "again"
    title = "Same again"
    about = "The user's own items, recent and frequent first, and then what is trending."
    settings_type = AgainSettings
    color = "brown"
    is_baseline = True
    predicts_ratings = False
    explains = True
    folds_in = True

    @classmethod
    def suits(cls, ratings: Ratings) -> bool:
        return is_timed_log(ratings) and ratings.events is not None

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        trending = Trending(TrendingSettings(self.given_settings.trending_half_life), 0, self.seen)
        trend = {"trending_half_life": trending.settings_for(ratings).half_life}
        powers = (1, 0) if ratings.implicit and (ratings.log.values != 1).any() else (1,)
        # Lists of new items hold none of the user's own, so only lists of any item can tell.
        judge = Again(self.given_settings, self.seed, "allow")
        lives = half_lives(ratings, 1 / 2, 1 / 6, 1 / 20, 1 / 64)
        options = (
            {"half_life": life, "quantity": one, **trend} for life in lives for one in powers
        )
        return rehearsed(judge, ratings, options)

    def _fit_cost(self, ratings: Ratings) -> float:
        return 3e-6 * len(ratings.log) + 8e-5 * ratings.n_items

    def _fit(self, on_epoch: OnEpoch) -> None:
        settings = TrendingSettings(self.settings.trending_half_life)
        self.trend = Trending(settings).fit(self.train).trend
        self._fold_in(self)

    def _fold_in(self, fitted: Self) -> None:
        own = faded(self.train, self.settings.half_life, self.settings.quantity)
        highest = np.zeros(own.n_users)
        np.maximum.at(highest, own.users, own.values)
        self.own = own.sparse(own.values / highest[own.users])

    def newcomer_scores(self) -> np.ndarray:
        return self.trend

    @property
    def _ties(self) -> np.ndarray:
        return TIE * self.trend / self.trend.max()

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        own = np.ravel(self.own[users, items]) if len(users) else 0
        return Scores(own + self._ties[items], self.unseen(users, items))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        return self.own[users].toarray() + self._ties

    def _terms(self, user: int, item: int) -> list[Term]:
        return [
            Term("Had before", float(self.own[user, item])),
            Term("Trending, to settle ties", float(self._ties[item])),
        ]
