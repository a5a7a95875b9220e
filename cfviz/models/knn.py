"""Neighborhood models, the same on either axis."""

import copy
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_matrix

from cfviz.compute import require_memory
from cfviz.execution.progress import checkpoint
from cfviz.models.answers import Prediction, ScoreKind, Scores, Term
from cfviz.models.base import OnEpoch
from cfviz.models.candidates import USED, KNNExplanation, list_candidates, screened
from cfviz.models.conventions import ByHand, clip_setting, hide_setting
from cfviz.models.dislikes import dislikes_setting, endorsements
from cfviz.models.predictors import PREDICTORS, Predictor
from cfviz.models.settings import AUTO, Settings, setting
from cfviz.models.votes import tally
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity import MEASURES, Similarity, kernels
from cfviz.similarity.parts import textbook_measure, usual_beta

MOST_K = 10_000


@dataclass(frozen=True)
class KNNSettings(Settings):
    k: int = setting(40, "The most neighbors that are used.", (1, MOST_K), tune=(10, 150))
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
        None,
        "Similarity is multiplied by min(overlap, β) / β, to discount small overlaps. 0 is off. "
        "Auto is 0 on a matrix of up to 400 cells, and otherwise 50.",
        (0.0, 100_000.0),
        tune=(5.0, 200.0),
    )
    min_overlap: int = setting(1, "The fewest co-rated entries that count.", (1, 100_000))
    negatives: bool = setting(False, "Keep neighbors whose similarity is 0 or less.")
    neighborhood: str = setting(
        "raters",
        "Take the k nearest of those who have a rating to give, or the k nearest overall and then "
        "those of them who have one.",
        choices=("raters", "overall"),
    )
    own_neighbor: bool = setting(False, "Let a rated cell be one of its own neighbors.")
    hide: bool = hide_setting()
    clip: bool = clip_setting()
    rank_by: str = setting(
        "votes",
        "Order lists by votes (Σ similarity × rating over the k nearest), or by predicted rating, "
        "which favors items that a single neighbor rated.",
        choices=("votes", "prediction"),
    )
    count_dislikes: bool = dislikes_setting()

    @property
    def rule(self) -> kernels.Rule:
        floor = -np.inf if self.negatives else 0.0
        return kernels.Rule(self.k, floor, self.neighborhood == "overall", self.own_neighbor)


class KNN(ByHand[KNNSettings]):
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

    def _fit_cost(self, ratings: Ratings) -> float:
        overlaps = np.sum(ratings.counts(other_axis(self.axis)).astype(float) ** 2)
        return 8e-9 * overlaps + 1e-8 * len(ratings.labels(self.axis)) ** 2

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        return {"beta": usual_beta(ratings)}

    def _fit(self, on_epoch: OnEpoch) -> None:
        for cached in ("_strengths", "_items_voted_for", "vote_similarity"):
            vars(self).pop(cached, None)
        self.similarity = self._measure(textbook_measure(self.train), self.train)
        self.predictor = Predictor(self.train, self.axis, self.settings.predictor)

    def _fold_in(self, fitted: Self) -> None:
        self._fit(lambda epoch, model: None)  # which only regroups the ratings

    def _measure(self, automatic: str, ratings: Ratings) -> Similarity:
        settings = self.settings
        measure = automatic if settings.similarity == AUTO else settings.similarity
        return Similarity(ratings, self.axis, measure, settings.beta, settings.min_overlap)

    def predicting_with(self, **changes: Any) -> Self:
        """A copy with the same similarities, and another predictor or choice of neighbors."""
        other = copy.copy(self)
        other.settings = replace(self.settings, **changes)
        if other.settings.predictor != self.settings.predictor:
            other.predictor = Predictor(self.train, self.axis, other.settings.predictor)
        return other

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        predictor = self.predictor
        ones, targets = predictor.orient(np.array(users, np.int32), np.array(items, np.int32))
        averages = self.similarity.search.averages(
            ones, predictor.candidates, targets, self.settings.rule, predictor.weighted, checkpoint
        )
        return predictor.scores(np.asarray(users), np.asarray(items), averages)

    def _one_and_target(self, user: int, item: int) -> tuple[int, int]:
        return (user, item) if self.axis == "user" else (item, user)

    def _fallback_reason(self, user: int, item: int) -> str:
        one = self._one_and_target(user, item)[0]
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
            return self._votes(users)
        items = np.arange(self.train.n_items)
        values, alone = self.score_pairs(np.repeat(users, len(items)), np.tile(items, len(users)))
        return np.where(alone, np.nan, values).reshape(len(users), len(items))

    def _votes(self, users: np.ndarray) -> np.ndarray:
        if self.axis == "user":
            return tally(self._voters(users), self._strengths)
        return tally(self._strengths[users], self._items_voted_for)

    @cached_property
    def _strengths(self) -> csr_matrix:
        return self.train.sparse(endorsements(self.train, self.settings.count_dislikes))

    @cached_property
    def _items_voted_for(self) -> csr_matrix:
        return self._voters(np.arange(self.train.n_items)).T.tocsr()

    @cached_property
    def vote_similarity(self) -> Similarity:
        if self.settings.similarity != AUTO:
            return self.similarity
        # By a raw cosine, a user who hates an item would resemble one who loves it.
        counted = endorsements(self.train, self.settings.count_dislikes or self.axis == "item") > 0
        return self._measure(
            "cosine-full", self.train if counted.all() else self.train.take(counted)
        )

    @property
    def list_similarity(self) -> Similarity:
        return self.vote_similarity if self.settings.rank_by == "votes" else self.similarity

    def _voters(self, ones: np.ndarray) -> csr_matrix:
        """For each one, a row that holds the similarities of its k nearest."""
        size, rule = len(self.train.labels(self.axis)), self.settings.rule
        require_memory(size * min(rule.k, size) * 32, f"{self.title}'s lists with k={rule.k}")
        nearest = self.vote_similarity.nearest(ones, min(rule.k, size), rule.floor, checkpoint)
        found = nearest.indices >= 0
        starts = np.concatenate([[0], np.cumsum(found.sum(axis=1))])
        entries = nearest.similarity[found], nearest.indices[found], starts
        return csr_matrix(entries, shape=(len(ones), size))

    def _rank_terms(self, user: int, item: int) -> list[Term]:
        if self.settings.rank_by == "prediction":
            return self._terms(user, item)
        one, target = self._one_and_target(user, item)
        strengths = self._strengths.T if self.axis == "user" else self._strengths
        votes = self._voters(np.array([one])).multiply(strengths[[target]]).tocoo()
        cast = votes.data != 0
        return self._terms_from(self.axis, votes.col[cast], votes.data[cast])

    def support(self, user: int, item: int) -> int:
        """How many neighbors the item's score in the user's list rests on."""
        return sum(term.source is not None for term in self._rank_terms(user, item))

    # Explanations

    def _terms(self, user: int, item: int) -> list[Term]:
        labels = self.train.user_labels[user], self.train.item_labels[item]
        return list(self.explain(*labels).terms)

    def predict(self, user: str, item: str, without: Collection[str] = ()) -> Prediction:
        (score,), (alone,) = self.scores_by_k(user, item, [self.settings.k], without)
        u, i = self.train.index("user", user), self.train.index("item", item)
        return self._prediction(u, i, float(score), bool(alone))

    def explain(self, user: str, item: str, without: Collection[str] = ()) -> KNNExplanation:
        """The prediction and every step to it, with the neighbors in `without` switched off."""
        train, axis, predictor, rule = self.train, self.axis, self.predictor, self.settings.rule
        u, i = train.index("user", user), train.index("item", item)
        one, target = self._one_and_target(u, i)
        off = [train.index(axis, label) for label in without]
        table = list_candidates(train, self.similarity, predictor, rule, one, target, off)
        prediction = self.predict(user, item, without)
        alone = prediction.fallback is not None
        base = float(
            prediction.score if alone else predictor.centers(np.array([u]), np.array([i]))[0]
        )

        used = table[table["status"] == USED]
        terms = self._terms_from(axis, used["index"].to_numpy(), used["contribution"].to_numpy())
        if alone or predictor.centered:
            label = "Baseline" if predictor.biases and not alone else f"{axis.title()} mean"
            terms.insert(0, Term(label, base, base=True))
        idle = {}
        if rule.overall:
            usable = screened(self.similarity.row(one), one, rule, off)
            others = np.setdiff1d(np.flatnonzero(~np.isnan(usable)), table["index"])
            idle = dict(zip(others.tolist(), usable[others].tolist(), strict=True))
        return KNNExplanation(
            **vars(prediction),
            terms=tuple(terms),
            axis=axis,
            base=base,
            spread=float(predictor.spreads[one]),
            candidates=table,
            idle=idle,
        )

    def scores_by_k(
        self, user: str, item: str, ks: Iterable[int], without: Collection[str] = ()
    ) -> Scores:
        """The score that `explain` would give with each of these values of k."""
        u, i = self.train.index("user", user), self.train.index("item", item)
        one, target = self._one_and_target(u, i)
        row, off = self.similarity.row(one), [self.train.index(self.axis, o) for o in without]
        rules = (self.settings.rule._replace(k=k) for k in ks)
        averages = [self.predictor.average(screened(row, one, r, off), target, r) for r in rules]
        return self.predictor.scores(np.array([u]), np.array([i]), np.array(averages))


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
