"""Sweep KNN's k or β from one pass over the co-ratings, which neither of them changes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cfviz.compute import MEMORY_BUDGET
from cfviz.evaluation.folds import Fold
from cfviz.execution.progress import checkpoint
from cfviz.models import Model, Scores, Spec
from cfviz.models.knn import ItemKNN, KNNSettings, UserKNN
from cfviz.similarity import dense, kernels
from cfviz.similarity.search import Neighbors


def applies(specs: Sequence[Spec], name: str, fold: Fold) -> bool:
    model, settings = specs[0].model, [vars(spec.settings) for spec in specs]
    if model not in (UserKNN, ItemKNN) or name not in ("k", "beta"):
        return False
    size = fold.train.n_users if model is UserKNN else fold.train.n_items
    held = len(specs) * (12 * size * min(max(one["k"] for one in settings), size))
    usual = {"rank_by": "votes", "neighborhood": "raters", "own_neighbor": False}
    if not usual.items() <= settings[0].items() or held > MEMORY_BUDGET / 4:
        return False
    # On a matrix that is mostly full, a dense search for each value is quicker than one pass.
    knn: Any = specs[0].build().fit(fold.train)
    return not dense.suits(knn.similarity.space, max(one["k"] for one in settings))


def models(fold: Fold, specs: Sequence[Spec]) -> Iterator[Model]:
    """For each spec, a model that can score this fold and nothing else."""
    base: Any = specs[0].model
    knn = type(base.__name__, (_Prepared, base), {})(specs[0].settings, seen=fold.seen)
    knn.fit(fold.train)
    settings = [spec.build().settings_for(fold.train) for spec in specs]
    knn.prepare(fold, settings)
    for place, one in enumerate(settings):
        knn.settings, knn.place = one, place
        vars(knn).pop("_items_voted_for", None)
        yield knn


class _Prepared:
    """Mixed into a KNN model, it reads averages and neighbors from what `prepare` worked out."""

    def prepare(self: Any, fold: Fold, settings: Sequence[KNNSettings]) -> None:
        size = len(self.train.labels(self.axis))
        ks = np.array([min(one.k, size) for one in settings])
        betas = np.array([one.beta for one in settings])
        ones, targets = self.predictor.orient(fold.test.users, fold.test.items)
        floor, self.averages = self.settings.rule.floor, np.empty((len(ks), len(ones)))
        candidates = self.predictor.candidates
        for some in self.similarity.search.pieces(ones, checkpoint, candidates.sizes(targets)):
            self.averages[:, some] = kernels.averages_for_settings(
                self.similarity.space, ones[some], candidates, targets[some],
                ks, betas, floor, self.predictor.weighted,
            )  # fmt: skip
        voting, everyone = self.vote_similarity, np.arange(size, dtype=np.int32)
        found = [
            kernels.nearest_for_settings(voting.space, everyone[some], ks, betas, floor)
            for some in voting.search.pieces(everyone, checkpoint)
        ]
        self.neighbors = [np.concatenate(parts, axis=1) for parts in zip(*found, strict=True)]
        self.vote_similarity = self
        self.fold, self.pairs = fold, pd.Index(fold.keys(fold.test.users, fold.test.items))

    def nearest(self: Any, ones: np.ndarray, k: int, *_: object) -> Neighbors:
        return Neighbors(*(part[self.place, ones, :k] for part in self.neighbors))

    def score_pairs(self: Any, users: np.ndarray, items: np.ndarray) -> Scores:
        averages = self.averages[self.place, self.pairs.get_indexer(self.fold.keys(users, items))]
        return self.predictor.scores(users, items, averages)
