"""Sweep KNN's k or β from one pass over the co-ratings, which neither of them changes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cfviz.compute import MEMORY_BUDGET
from cfviz.evaluation.folds import Fold
from cfviz.models import Model, Scores, Spec
from cfviz.models.knn import ItemKNN, UserKNN
from cfviz.similarity import kernels
from cfviz.similarity.similarity import Neighbors


def applies(specs: Sequence[Spec], name: str, fold: Fold) -> bool:
    model, settings = specs[0].model, [vars(spec.settings) for spec in specs]
    if model not in (UserKNN, ItemKNN) or name not in ("k", "beta"):
        return False
    size = fold.train.n_users if model is UserKNN else fold.train.n_items
    held = len(specs) * (12 * size * min(max(one["k"] for one in settings), size))
    return settings[0]["rank_by"] == "votes" and held <= MEMORY_BUDGET / 4


def models(fold: Fold, specs: Sequence[Spec]) -> Iterator[Model]:
    """For each spec, a model that can score this fold and nothing else."""
    base: Any = specs[0].model
    knn = type(base.__name__, (_Prepared, base), {})(specs[0].settings, seen=fold.seen)
    knn.fit(fold.train)
    knn.prepare(fold, specs)
    for place, spec in enumerate(specs):
        knn.settings, knn.place = spec.settings, place
        vars(knn).pop("_items_voted_for", None)
        yield knn


class _Prepared:
    """Mixed into a KNN model, it reads averages and neighbors from what `prepare` worked out."""

    def prepare(self: Any, fold: Fold, specs: Sequence[Spec]) -> None:
        size = len(self.train.labels(self.axis))
        ks = np.array([min(vars(spec.settings)["k"], size) for spec in specs])
        betas = np.array([vars(spec.settings)["beta"] for spec in specs])
        ones, targets = self._orient(fold.test.users, fold.test.items)
        order, self.averages = np.argsort(ones, kind="stable"), np.empty((len(specs), len(ones)))
        self.averages[:, order] = kernels.averages_for_settings(
            self.similarity.space, ones[order], self._candidates, targets[order],
            ks, betas, self._floor, self.settings.predictor != "average",
        )  # fmt: skip
        self.neighbors = kernels.nearest_for_settings(
            self.vote_similarity.space, ks, betas, self._floor
        )
        self.vote_similarity = self
        self.fold, self.pairs = fold, pd.Index(fold.keys(fold.test.users, fold.test.items))

    def nearest(self: Any, ones: np.ndarray, k: int, floor: float) -> Neighbors:
        return Neighbors(*(part[self.place, ones, :k] for part in self.neighbors))

    def score_pairs(self: Any, users: np.ndarray, items: np.ndarray) -> Scores:
        averages = self.averages[self.place, self.pairs.get_indexer(self.fold.keys(users, items))]
        ones = self._orient(users, items)[0]
        estimates = self._centers(users, items) + self._spreads[ones] * averages
        alone = np.isnan(averages)
        return Scores(np.where(alone, self._means[ones], estimates), alone)
