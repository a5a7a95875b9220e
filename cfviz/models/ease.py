"""EASE (Steck, 2019): one ridge regression of each item on all the others, in closed form."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cfviz.compute import blocks, require_memory
from cfviz.execution.progress import checkpoint
from cfviz.models.answers import Scores, Term
from cfviz.models.base import Model, OnEpoch
from cfviz.models.dislikes import dislikes_setting, endorsements
from cfviz.models.factors import chance_strength
from cfviz.models.inverse import ridge_inverse, times
from cfviz.models.settings import Settings, setting
from cfviz.ratings import Ratings

_MOST_IN_DOUBLE = 2000  # items; past this, single precision halves a wait that has become long


@dataclass(frozen=True)
class EASESettings(Settings):
    regularization: float = setting(
        None,
        "The penalty on large weights. Auto grows with the ratings per user and per item.",
        (1e-3, 1e8),
        tune=(200.0, 50_000.0),
    )
    max_items: int = setting(
        4000,
        "When there are more users and more items than this, only this many items take part: "
        "those with the most ratings.",
        (1, 100_000),
    )
    count_dislikes: bool = dislikes_setting()


class EASE(Model[EASESettings]):
    """score = X B, where B = I − P / diag(P) and P = (XᵀX + λ I)⁻¹

    With fewer users than items the smaller X Xᵀ + λ I is inverted, since X P = (X Xᵀ + λ I)⁻¹ X.
    """

    name = "ease"
    title = "EASE"
    about = "A learned weight from every item to every other, summed over what the user rated."
    settings_type = EASESettings
    color = "olive"
    predicts_ratings = False
    explains = True
    folds_in = True
    relates_items = True

    def automatic(self, ratings: Ratings) -> dict[str, float]:
        penalty = chance_strength(ratings) ** 2 * np.mean(ratings.strengths**2)
        return {"regularization": float(f"{penalty:.2g}")}

    def check(self, ratings: Ratings) -> None:
        super().check(ratings)
        size = min(ratings.n_users, ratings.n_items, self.settings.max_items)
        require_memory(size**2 * 8 * 4, f"EASE with max_items={self.settings.max_items}")

    def _fit_cost(self, ratings: Ratings) -> float:
        size = min(ratings.n_users, ratings.n_items, self.settings.max_items)
        return 2e-11 * size**3 + 3e-10 * size * len(ratings)

    def _fit(self, on_epoch: OnEpoch) -> None:
        train, penalty, limit = self.train, self.settings.regularization, self.settings.max_items
        self.items = np.sort(train.popular_items[: None if train.n_users <= limit else limit])
        self._rated = x = self._endorsed()
        self._by_item = x.T.tocsr()
        self._over_users = train.n_users < len(self.items)
        if self._over_users:
            self._inverse = ridge_inverse(self._by_item, penalty)
            parts = blocks(np.arange(train.n_users), len(self.items))
            explained = sum(x[part].multiply(self._xp(part)).sum(axis=0) for part in parts)
            self._diagonal = (1 - np.ravel(explained)) / penalty
        else:
            self._inverse = ridge_inverse(x, penalty, single=len(self.items) > _MOST_IN_DOUBLE)
            self._diagonal = self._inverse.diagonal().astype(float)

    def _endorsed(self) -> csr_matrix:
        x = self.train.sparse(endorsements(self.train, self.settings.count_dislikes))
        x.eliminate_zeros()
        return x[:, self.items]

    def _xp(self, users: np.ndarray) -> np.ndarray:
        checkpoint()
        if not self._over_users:
            return times(self._rated[users], self._inverse)
        if np.all(users < len(self._inverse)):
            return times(self._by_item, self._inverse.take(users, axis=1)).T
        rated = self._rated[users]  # a folded-in user is no row of X
        explained = rated @ self._by_item @ self._inverse @ self._by_item.T
        return (rated.toarray() - explained) / self.settings.regularization

    def _fold_in(self, fitted: Self) -> None:
        self._rated = self._endorsed()

    @property
    def likeness(self) -> str:
        return "Weight"

    def item_similarities(self, item: int) -> np.ndarray:
        """The weight from each item to this one."""
        return self.weights_to(item)

    def weights_to(self, item: int) -> np.ndarray:
        """The item's column of B, over all items."""
        weights = np.zeros(self.train.n_items)
        for place in np.flatnonzero(self.items == item):
            if self._over_users:
                column = times(self._by_item[[place]], self._inverse)[0]
                p = -(self._by_item @ column) / self.settings.regularization
            else:
                p = self._inverse[place]
            weights[self.items] = -p / self._diagonal[place]
        weights[item] = 0
        return weights

    def score_block(self, users: np.ndarray) -> np.ndarray:
        scores, rated = np.full((len(users), self.train.n_items), np.nan), self._rated[users]
        found, cells = self._xp(users), rated.tocoo()
        found /= -self._diagonal
        found[cells.row, cells.col] += cells.data
        scores[:, self.items] = found
        scores[rated.getnnz(axis=1) == 0] = np.nan
        return scores

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        scores = pairs_by_block(self, users, items)
        return Scores(np.nan_to_num(scores), np.isnan(scores))

    def _fallback_reason(self, user: int, item: int) -> str:
        if self.unseen(np.array(user), np.array(item)):
            return super()._fallback_reason(user, item)
        return "The user has only dislikes, or the items in question are past max_items."

    def _terms(self, user: int, item: int) -> list[Term]:
        rated = self._rated[[user]]
        items = self.items[rated.indices]
        return self._terms_from("item", items, rated.data * self.weights_to(item)[items])


def pairs_by_block(model: Model, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """These pairs' scores, from a model that can only score whole rows."""
    scores = np.empty(len(users))
    for some in blocks(np.unique(users), model.train.n_items):
        pairs = np.isin(users, some)
        scores[pairs] = model.score_block(some)[np.searchsorted(some, users[pairs]), items[pairs]]
    return scores
