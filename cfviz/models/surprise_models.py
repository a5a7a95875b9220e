"""Surprise's own algorithms as contestants.

Ratings are predicted by Surprise itself. A list needs every item's estimate, millions of calls,
so `estimate_all` reads them off the fitted arrays at once.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cfviz.compute import require_memory
from cfviz.models.factors import (
    Units,
    epochs_setting,
    factors_setting,
    penalty_setting,
    rate_setting,
)
from cfviz.models.settings import Settings, setting
from cfviz.models.surprise_adapter import SurpriseModel
from cfviz.models.svd import init_setting
from cfviz.ratings import Axis, Ratings
from cfviz.scale import Scale
from cfviz.similarity import kernels
from cfviz.similarity.similarity import lists

# Our names for the measures that Surprise has, and its own.
SURPRISE_MEASURES = {
    "msd": "msd",
    "cosine": "cosine",
    "pearson-corated": "pearson",
    "pearson-baseline": "pearson_baseline",
}


def _surprise() -> Any:
    import surprise

    return surprise


@dataclass(frozen=True)
class SurpriseSVDSettings(Settings):
    factors: int = factors_setting(100, tune=(24, 128))
    epochs: int = epochs_setting(20, tune=(20, 60))
    learning_rate: float = rate_setting(0.005, tune=(0.004, 0.02))
    regularization: float = penalty_setting(0.02, tune=(0.02, 0.15))
    init_sd: float = init_setting(0.1)


@dataclass(frozen=True)
class SurpriseSVDppSettings(SurpriseSVDSettings):
    factors: int = factors_setting(20, tune=(16, 96))
    learning_rate: float = rate_setting(0.007, tune=(0.004, 0.02))


class SurpriseSVD(SurpriseModel[SurpriseSVDSettings]):
    name = "surprise-svd"
    title = "Surprise SVD"
    about = "Surprise's own SVD."
    settings_type = SurpriseSVDSettings
    color = "orange"
    random_start = True
    suits_implicit = False
    algorithm_name = "SVD"

    def build(self) -> Any:
        return getattr(_surprise(), self.algorithm_name)(
            n_factors=self.settings.factors,
            n_epochs=self.settings.epochs,
            lr_all=self.settings.learning_rate,
            reg_all=self.settings.regularization,
            init_std_dev=self.settings.init_sd,
            random_state=self.seed,
        )

    def _after_fit(self) -> None:
        self.require_convergence("learning_rate")

    def user_vectors(self, users: np.ndarray) -> np.ndarray:
        return self.algorithm.pu[users]

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        fitted = self.algorithm
        biases = fitted.trainset.global_mean + fitted.bu[users, None] + fitted.bi
        return biases + self.user_vectors(users) @ fitted.qi.T


class SurpriseSVDpp(SurpriseSVD):
    name = "surprise-svdpp"
    title = "Surprise SVD++"
    about = "Surprise's own SVD++, which is slow."
    settings_type = SurpriseSVDppSettings
    color = "red"
    algorithm_name = "SVDpp"

    def user_vectors(self, users: np.ndarray) -> np.ndarray:
        rated = ([item for item, _ in self.algorithm.trainset.ur[user]] for user in users)
        implicit = [self.algorithm.yj[items].sum(axis=0) / len(items) ** 0.5 for items in rated]
        return self.algorithm.pu[users] + np.array(implicit)


@dataclass(frozen=True)
class SurpriseNMFSettings(Settings):
    factors: int = factors_setting(15, tune=(8, 40))
    epochs: int = epochs_setting(50, tune=(40, 150))
    regularization: float = penalty_setting(0.06, tune=(0.04, 0.25))


class SurpriseNMF(SurpriseModel[SurpriseNMFSettings]):
    name = "surprise-nmf"
    title = "Surprise NMF"
    about = "Surprise's own NMF."
    settings_type = SurpriseNMFSettings
    color = "pink"
    random_start = True
    suits_implicit = False
    fails_on_zero = True

    def build(self) -> Any:
        return _surprise().NMF(
            n_factors=self.settings.factors,
            n_epochs=self.settings.epochs,
            reg_pu=self.settings.regularization,
            reg_qi=self.settings.regularization,
            random_state=self.seed,
        )

    def _after_fit(self) -> None:
        self.require_convergence("factors")

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        return self.algorithm.pu[users] @ self.algorithm.qi.T


@dataclass(frozen=True)
class SurpriseKNNSettings(Settings):
    k: int = setting(40, "The most neighbors that are used.", (1, 10_000), tune=(10, 150))
    similarity: str = setting("msd", "How alike two are.", choices=tuple(SURPRISE_MEASURES))
    axis: Axis = setting("user", "Whose neighbors are sought.", choices=("user", "item"))  # noqa: RUF009


class SurpriseKNN(SurpriseModel[SurpriseKNNSettings]):
    name = "surprise-knn"
    title = "Surprise KNN"
    about = "Surprise's KNNWithMeans. It ranks by predicted rating."
    settings_type = SurpriseKNNSettings
    suits_implicit = False
    fails_on_zero = True

    def check(self, ratings: Ratings) -> None:
        super().check(ratings)
        size = len(ratings.first_seen(self.settings.axis))
        arrays = {"msd": 3, "pearson-corated": 7}.get(self.settings.similarity, 5)
        require_memory(size**2 * 8 * arrays, self.title)

    def build(self) -> Any:
        measure = SURPRISE_MEASURES[self.settings.similarity]
        options = {"name": measure, "user_based": self.settings.axis == "user"}
        return _surprise().KNNWithMeans(k=self.settings.k, sim_options=options, verbose=False)

    def _after_fit(self) -> None:
        np.fill_diagonal(self.algorithm.sim, 0)  # or a rater would be their own neighbor

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        fitted, inner = self.algorithm, _by_inner_ids(self.train)
        items, for_users = np.arange(inner.n_items), self.settings.axis == "user"
        ones, targets = (users, items) if for_users else (items, users)
        deviations = self.units.to_training(inner.signal)
        deviations = deviations - fitted.means[inner.indices(self.settings.axis)]
        candidates = lists(inner.groups("item" if for_users else "user"), deviations)
        averages, targets = np.empty((len(ones), len(targets))), targets.astype(np.int32)
        for one, out in zip(ones, averages, strict=True):
            kernels.average_neighbors(
                fitted.sim[one], candidates, targets, fitted.k, 0.0, True, out
            )
        estimates = fitted.means[ones, None] + np.nan_to_num(averages)
        return estimates if for_users else estimates.T


class _Truncating(SurpriseModel):
    """For algorithms that cut ratings to whole numbers, but are not changed by a change of unit."""

    suits_implicit = False

    def choose_units(self, scale: Scale) -> Units:
        units = Units.of(scale)
        return Units(units.shift, units.stretch / 1024)


class SurpriseSlopeOne(_Truncating):
    name = "surprise-slope-one"
    title = "Surprise Slope One"
    about = "The user's mean, plus how much better the item is rated than those the user knows."

    def check(self, ratings: Ratings) -> None:
        super().check(ratings)
        require_memory(len(ratings.first_seen("item")) ** 2 * 16, self.title)

    def build(self) -> Any:
        return _surprise().SlopeOne()

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        fitted, rows = self.algorithm, []
        for user in users:
            rated = [item for item, _ in fitted.trainset.ur[user]]
            # Rows are quicker to take than columns, and dev[i, j] = −dev[j, i].
            shared = fitted.freq[rated] > 0
            total = -np.where(shared, fitted.dev[rated], 0).sum(axis=0)
            rows.append(fitted.user_mean[user] + total / np.maximum(shared.sum(axis=0), 1))
        return np.array(rows)


@dataclass(frozen=True)
class CoClusteringSettings(Settings):
    user_clusters: int = setting(3, "How many groups of users.", (1, 100), tune=(2, 8))
    item_clusters: int = setting(3, "How many groups of items.", (1, 100), tune=(2, 8))
    epochs: int = epochs_setting(20)


class SurpriseCoClustering(_Truncating):
    name = "surprise-co-clustering"
    title = "Surprise co-clustering"
    about = "The mean rating that the user's group gives to the item's group, adjusted for both."
    settings_type = CoClusteringSettings
    random_start = True

    def build(self) -> Any:
        return _surprise().CoClustering(
            n_cltr_u=self.settings.user_clusters,
            n_cltr_i=self.settings.item_clusters,
            n_epochs=self.settings.epochs,
            random_state=self.seed,
        )

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        fitted = self.algorithm
        user_groups, item_groups = fitted.cltr_u[users, None], fitted.cltr_i
        user_offsets = fitted.user_mean[users, None] - fitted.avg_cltr_u[user_groups]
        item_offsets = fitted.item_mean - fitted.avg_cltr_i[item_groups]
        return fitted.avg_cocltr[user_groups, item_groups] + user_offsets + item_offsets


def _by_inner_ids(train: Ratings) -> Ratings:
    """The same rows, indexed in order of first appearance as Surprise indexes them."""
    return Ratings.from_rows(
        train.users, train.items, train.values, scale=train.scale, kind=train.kind
    )
