"""Neighborhood models, the same on either axis."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from cfviz.biases import fit_biases
from cfviz.compute import require_memory
from cfviz.lazy import cached_property
from cfviz.models.answers import Explanation, ScoreKind, Scores, Term
from cfviz.models.base import Model, OnEpoch
from cfviz.models.settings import AUTO, Settings, setting
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity import MEASURES, Similarity, kernels
from cfviz.similarity.similarity import lists

PREDICTORS = {
    "average": "The plain average of the neighbors' ratings.",
    "weighted": "The neighbors' ratings, weighted by similarity.",
    "mean-centered": "The mean, plus the neighbors' weighted deviations from their own means.",
    "z-score": "As mean-centered, with each deviation counted in standard deviations.",
    "baseline": "The baseline estimate, plus the neighbors' weighted deviations from theirs.",
}

# What becomes of a candidate.
USED = "used"
BEYOND_K = "beyond the k nearest"
NOT_POSITIVE = "similarity is not above 0"
NO_OVERLAP = "nothing in common"
LITTLE_OVERLAP = "too little in common"
UNDEFINED = "similarity is undefined"
SWITCHED_OFF = "switched off"


@dataclass(frozen=True)
class KNNSettings(Settings):
    k: int = setting(40, "The most neighbors that are used.", (1, 10_000), tune=(10, 150))
    similarity: str = setting(
        AUTO,
        "How alike two are. Auto is pearson, but cosine-full for votes and on implicit data.",
        choices=(AUTO, *MEASURES),
        tune=(AUTO, "pearson-baseline"),
    )
    predictor: str = setting(
        "mean-centered",
        "How the neighbors' ratings are combined.",
        choices=tuple(PREDICTORS),
        tune=("mean-centered", "z-score", "baseline"),
    )
    beta: float = setting(
        50.0,
        "Similarity is multiplied by min(overlap, β) / β, to discount small overlaps. 0 is off.",
        (0.0, 100_000.0),
        tune=(5.0, 200.0),
    )
    min_overlap: int = setting(1, "The fewest co-rated entries that count.", (1, 100_000))
    negatives: bool = setting(False, "Keep neighbors whose similarity is 0 or less.")
    rank_by: str = setting(
        "votes",
        "Order lists by votes (Σ similarity × rating over the k nearest), or by predicted rating, "
        "which favors items that a single neighbor rated.",
        choices=("votes", "prediction"),
    )


@dataclass(frozen=True, eq=False)
class KNNExplanation(Explanation):
    """score = base + spread × Σ weight × deviation, over the candidates that are used.

    `candidates` has a row for everyone who could help, most similar first: `index`, `id` and
    `name`; the `rating` (damped, if a count), its `center` and `spread`, and `deviation` =
    (rating − center) / spread; `overlap`, `raw_similarity` and `similarity` (after the discount);
    `status`; and, 0 unless used, `weight` (its share of Σ |similarity|) and `contribution`.
    """

    axis: Axis
    base: float
    spread: float
    candidates: pd.DataFrame

    @property
    def neighbors(self) -> pd.DataFrame:
        return self.candidates[self.candidates["status"] == USED]


class KNN(Model[KNNSettings]):
    """r̂(u, i) = mean(u) + Σ sim(u, v) (r(v, i) − mean(v)) / Σ |sim(u, v)|

    That is the mean-centered predictor for users, over the k users v most like u who rated i.
    For items, the two axes change places. Below, `one` is the user or item whose neighbors are
    sought, and `target` is what they have in common on the other axis.
    """

    axis: ClassVar[Axis]
    settings_type = KNNSettings
    walkthrough = "neighbors"
    explains = True
    folds_in = True

    def check(self, ratings: Ratings) -> None:
        super().check(ratings)
        size, k = len(ratings.labels(self.axis)), self.settings.k
        require_memory(size * min(k, size) * 32, f"{self.title} with k={k}")

    def _fit_cost(self, ratings: Ratings) -> float:
        overlaps = np.sum(ratings.counts(other_axis(self.axis)).astype(float) ** 2)
        return 8e-9 * overlaps + 1e-8 * len(ratings.labels(self.axis)) ** 2

    def _fit(self, on_epoch: OnEpoch) -> None:
        train, predictor = self.train, self.settings.predictor
        for cached in ("_strengths", "_items_voted_for", "vote_similarity"):
            vars(self).pop(cached, None)
        self.similarity = self._measure("cosine-full" if train.implicit else "pearson")
        self._floor = -np.inf if self.settings.negatives else 0.0
        self._means, self._spreads = train.means(self.axis), np.ones(len(train.labels(self.axis)))
        self._biases = fit_biases(train) if predictor == "baseline" else None
        deviations = train.signal - self._centers(train.users, train.items)
        if predictor == "z-score":
            self._spreads = _standard_deviations(train, self.axis, deviations)
            deviations /= self._spreads[train.indices(self.axis)]
        self._candidates = lists(train.groups(other_axis(self.axis)), deviations)

    def _fold_in(self, fitted: Self) -> None:
        self._fit(lambda epoch, model: None)  # which only regroups the ratings

    def _measure(self, automatic: str) -> Similarity:
        settings = self.settings
        measure = automatic if settings.similarity == AUTO else settings.similarity
        return Similarity(self.train, self.axis, measure, settings.beta, settings.min_overlap)

    def _orient(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users and items as ones and targets, or the other way round."""
        return (users, items) if self.axis == "user" else (items, users)

    def _centers(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """What the predictor measures each pair's rating from."""
        if self._biases is not None:
            return self._biases.estimate(users, items)
        if self.settings.predictor in ("average", "weighted"):
            return np.zeros(len(users))
        return self._means[self._orient(users, items)[0]]

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        ones, targets = self._orient(np.array(users, np.int32), np.array(items, np.int32))
        order, averages = np.argsort(ones, kind="stable"), np.empty(len(ones))
        averages[order] = kernels.average_for_pairs(
            self.similarity.space, ones[order], self._candidates, targets[order],
            self.settings.k, self._floor, self.settings.predictor != "average",
        )  # fmt: skip
        alone = np.isnan(averages)
        estimates = self._centers(users, items) + self._spreads[ones] * averages
        return Scores(np.where(alone, self._means[ones], estimates), alone)

    def _fallback_reason(self, user: int, item: int) -> str:
        one = user if self.axis == "user" else item
        whose = f"the {self.axis}'s" if self.train.counts(self.axis)[one] else "the overall"
        return f"There is no usable neighbor, so this is {whose} mean."

    # Lists

    @property
    def score_kind(self) -> ScoreKind:
        return "votes" if self.settings.rank_by == "votes" else super().score_kind

    @property
    def likeness(self) -> str:
        return self.list_similarity.measure.title

    def score_block(self, users: np.ndarray) -> np.ndarray:
        if self.settings.rank_by == "votes":
            votes = self._votes(users).toarray()
            votes[votes <= 0] = np.nan
            return votes
        items = np.arange(self.train.n_items)
        values, alone = self.score_pairs(np.repeat(users, len(items)), np.tile(items, len(users)))
        return np.where(alone, np.nan, values).reshape(len(users), len(items))

    def _votes(self, users: np.ndarray) -> csr_matrix:
        if self.axis == "user":
            return self._voters(users) @ self._strengths
        return self._strengths[users] @ self._items_voted_for

    @cached_property
    def _strengths(self) -> csr_matrix:
        return self.train.sparse(self.train.strengths)

    @cached_property
    def _items_voted_for(self) -> csr_matrix:
        return self._voters(np.arange(self.train.n_items)).T.tocsr()

    @cached_property
    def vote_similarity(self) -> Similarity:
        return self._measure("cosine-full") if self.settings.similarity == AUTO else self.similarity

    @property
    def list_similarity(self) -> Similarity:
        return self.vote_similarity if self.settings.rank_by == "votes" else self.similarity

    def _voters(self, ones: np.ndarray) -> csr_matrix:
        """For each one, a row that holds the similarities of its k nearest."""
        size = len(self.train.labels(self.axis))
        nearest = self.vote_similarity.nearest(ones, min(self.settings.k, size), self._floor)
        found = nearest.indices >= 0
        starts = np.concatenate([[0], np.cumsum(found.sum(axis=1))])
        entries = nearest.similarity[found], nearest.indices[found], starts
        return csr_matrix(entries, shape=(len(ones), size))

    def _rank_terms(self, user: int, item: int) -> list[Term]:
        if self.settings.rank_by == "prediction":
            return self._terms(user, item)
        ones, targets = self._orient(np.array([user]), np.array([item]))
        strengths = self._strengths.T if self.axis == "user" else self._strengths
        votes = self._voters(ones).multiply(strengths[targets]).tocoo()
        return self._terms_from(self.axis, votes.col, votes.data)

    def support(self, user: int, item: int) -> int:
        """How many neighbors the item's score in the user's list rests on."""
        (one,), (target,) = self._orient(np.array([user]), np.array([item]))
        groups = self.train.groups(other_axis(self.axis))
        others = groups.others[groups.span(target)]
        if self.settings.rank_by == "votes":
            return int(np.isin(self._voters(np.array([one])).indices, others).sum())
        usable = self.similarity.row(one).similarity[others[others != one]] > self._floor
        return min(int(usable.sum()), self.settings.k)

    # Explanations

    def _terms(self, user: int, item: int) -> list[Term]:
        labels = self.train.user_labels[user], self.train.item_labels[item]
        return list(self.explain(*labels).terms)

    def explain(self, user: str, item: str, without: Collection[str] = ()) -> KNNExplanation:
        """The prediction and every step to it, with the neighbors in `without` switched off."""
        train, axis = self.train, self.axis
        u, i = train.index("user", user), train.index("item", item)
        users, items = np.array([u], np.int32), np.array([i], np.int32)
        ones, targets = self._orient(users, items)
        row = self.similarity.row(ones[0])
        switched_off = [train.index(axis, label) for label in without]
        usable = row.similarity.copy()
        usable[[ones[0], *switched_off]] = np.nan

        table = self._list_candidates(ones[0], targets[0], row)
        table["status"] = self._statuses(table, usable, switched_off)
        weighted = self.settings.predictor != "average"
        weights = np.where(table["status"] == USED, table["similarity"] if weighted else 1.0, 0.0)
        average = np.empty(1)
        kernels.average_neighbors(
            usable, self._candidates, targets, self.settings.k, self._floor, weighted, average
        )
        alone, spread = bool(np.isnan(average[0])), float(self._spreads[ones[0]])
        base = float(self._means[ones[0]] if alone else self._centers(users, items)[0])
        table["weight"] = weights if alone else weights / np.abs(weights).sum()
        table["contribution"] = spread * table["weight"] * table["deviation"]
        table = table[table["index"] != ones[0]]
        table = table.sort_values("similarity", ascending=False, kind="stable", ignore_index=True)

        used = table[table["status"] == USED]
        terms = self._terms_from(axis, used["index"].to_numpy(), used["contribution"].to_numpy())
        if alone or self.settings.predictor not in ("average", "weighted"):
            label = "Baseline" if self._biases and not alone else f"{axis.title()} mean"
            terms.insert(0, Term(label, base, base=True))
        score = base if alone else base + spread * float(average[0])
        prediction = vars(self._prediction(u, i, score, alone))
        return KNNExplanation(
            **prediction, terms=tuple(terms), axis=axis, base=base, spread=spread, candidates=table
        )

    def scores_by_k(
        self, user: str, item: str, ks: Iterable[int], without: Collection[str] = ()
    ) -> np.ndarray:
        """The score that `explain` would give with each of these values of k."""
        users, items = [self.train.index("user", user)], [self.train.index("item", item)]
        ones, targets = self._orient(np.array(users, np.int32), np.array(items, np.int32))
        usable = self.similarity.row(ones[0]).similarity
        usable[[ones[0], *(self.train.index(self.axis, label) for label in without)]] = np.nan
        weighted, ks = self.settings.predictor != "average", list(ks)
        averages = np.empty((len(ks), 1))
        for k, average in zip(ks, averages, strict=True):
            kernels.average_neighbors(
                usable, self._candidates, targets, k, self._floor, weighted, average
            )
        centers = self._centers(*self._orient(ones, targets))
        scores = centers + self._spreads[ones] * averages[:, 0]
        return np.where(np.isnan(scores), self._means[ones], scores)

    def _list_candidates(self, one: int, target: int, row: kernels.Row) -> pd.DataFrame:
        train, groups = self.train, self.train.groups(other_axis(self.axis))
        span = groups.span(target)
        others, rows = groups.others[span], groups.rows[span]
        return pd.DataFrame(
            {
                "index": others,
                "id": train.labels(self.axis)[others],
                "name": train.names(self.axis)[others],
                "rating": groups.values[span],
                "center": self._centers(train.users[rows], train.items[rows]),
                "spread": self._spreads[others],
                "deviation": self._candidates.values[span],
                "overlap": row.sums[others, kernels.N].astype(int),
                "raw_similarity": self.similarity.undiscounted().row(one).similarity[others],
                "similarity": row.similarity[others],
            }
        )

    def _statuses(self, table: pd.DataFrame, usable: np.ndarray, off: list[int]) -> np.ndarray:
        others, k = table["index"].to_numpy(np.int32, copy=True), self.settings.k
        places = np.empty(k, np.int32)
        found = kernels.choose_best(usable, others, self._floor, places, np.empty(k))
        cases = {
            USED: np.isin(np.arange(len(others)), places[:found]),
            SWITCHED_OFF: np.isin(others, off),
            NO_OVERLAP: table["overlap"] == 0,
            LITTLE_OVERLAP: table["overlap"] < self.settings.min_overlap,
            UNDEFINED: table["similarity"].isna(),
            NOT_POSITIVE: table["similarity"] <= self._floor,
        }
        return np.select(list(cases.values()), list(cases), BEYOND_K)


class UserKNN(KNN):
    name = "user-knn"
    title = "User KNN"
    about = "What the most similar users thought of the item."
    color = "blue"
    axis = neighbor_axis = "user"


class ItemKNN(KNN):
    name = "item-knn"
    title = "Item KNN"
    about = "What the user thought of the most similar items."
    color = "sky"
    axis = neighbor_axis = "item"
    relates_items = True

    def _fold_in(self, fitted: Self) -> None:
        super()._fold_in(fitted)
        self.similarity, self.vote_similarity = fitted.similarity, fitted.vote_similarity
        if self.settings.rank_by == "votes":
            self._items_voted_for = fitted._items_voted_for

    def item_similarities(self, item: int) -> np.ndarray:
        return self.list_similarity.row(item).similarity


def _standard_deviations(ratings: Ratings, axis: Axis, deviations: np.ndarray) -> np.ndarray:
    """Each one's, or, as in Surprise, that of all the ratings where its own is 0."""
    counts, tiny = ratings.counts(axis), 1e-9 * ratings.signal_scale.span
    squares = np.bincount(ratings.indices(axis), deviations**2, len(counts))
    own, overall = np.sqrt(squares / np.maximum(counts, 1)), ratings.signal.std()
    return np.where(own > tiny, own, overall if overall > tiny else 1.0)
