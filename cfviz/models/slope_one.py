"""Weighted Slope One, after Lemire and Maclachlan."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from cfviz.compute import blocks
from cfviz.models.answers import Scores, Term
from cfviz.models.base import OnEpoch
from cfviz.models.conventions import ByHand, clip_setting, hide_setting
from cfviz.models.settings import Settings
from cfviz.ratings import Ratings

_MOST_TABLED = 4_000  # items, for which two tables of items × items take 256 MB


@dataclass(frozen=True)
class SlopeOneSettings(Settings):
    hide: bool = hide_setting()
    clip: bool = clip_setting()


class SlopeOne(ByHand[SlopeOneSettings]):
    """r̂(u, i) = Σ n(i, j) (r(u, j) + dev(i, j)) / Σ n(i, j), over the other items j that u rated

    n(i, j) users rated both items, and dev(i, j) is the mean of their r(i) − r(j).
    """

    name = "slope-one"
    title = "Slope One"
    about = "The user's other ratings, each shifted by how much more people like this item."
    color = "teal"
    settings_type = SlopeOneSettings
    walkthrough = "slopes"
    suits_implicit = False
    explains = True
    folds_in = True

    def _fit_cost(self, ratings: Ratings) -> float:
        width = ratings.n_items if ratings.n_items <= _MOST_TABLED else ratings.n_users
        return 8e-9 * len(ratings) * width

    def _fit(self, on_epoch: OnEpoch) -> None:
        self._learned = self.train
        self._rated, self._values = self._own = _matrices(self.train)
        self._tables: tuple[np.ndarray, np.ndarray] | None = None

    def _fold_in(self, fitted: Self) -> None:
        self._own = _matrices(self.train)

    def _sums(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The formula's top and bottom for these users × all items."""
        rated, values = self._rated, self._values
        own_rated, own_values = (matrix[users] for matrix in self._own)
        if self._tables is not None:
            counts, gaps = self._tables
            top, bottom = own_values @ counts + own_rated @ gaps, own_rated @ counts
        else:  # the same products, multiplied in the order that holds no table of items × items
            overlaps = (own_rated @ rated.T).toarray()
            leads = (own_values @ rated.T - own_rated @ values.T).toarray()
            top, bottom = leads @ rated + overlaps @ values, overlaps @ rated
        raters = self._learned.counts("item")  # n(i, i), whose term is taken out again
        return top - own_values.toarray() * raters, bottom - own_rated.toarray() * raters

    def _tabulate(self) -> tuple[np.ndarray, np.ndarray]:
        sums = (self._rated.T @ self._values).toarray()
        return (self._rated.T @ self._rated).toarray(order="C"), np.subtract(
            sums, sums.T, order="C"
        )

    def score_block(self, users: np.ndarray) -> np.ndarray:
        train = self.train
        if self._tables is None and len(users) > 20 and train.n_items <= _MOST_TABLED:
            self._tables = self._tabulate()
        scores = np.empty((len(users), train.n_items))
        width = train.n_items + (train.n_users if self._tables is None else 0)
        for block in blocks(np.arange(len(users)), width):
            top, bottom = self._sums(users[block])
            scores[block] = top / np.where(bottom > 0, bottom, np.nan)
        return scores

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        distinct, places = np.unique(users, return_inverse=True)
        order, scores = np.argsort(places, kind="stable"), np.empty(len(users))
        starts = np.searchsorted(places[order], np.arange(len(distinct) + 1))
        for block in blocks(np.arange(len(distinct)), self.train.n_items):
            pairs = order[starts[block[0]] : starts[block[-1] + 1]]
            rows = self.score_block(distinct[block])
            scores[pairs] = rows[places[pairs] - block[0], items[pairs]]
        alone = np.isnan(scores)
        return Scores(np.where(alone, self.train.means("user")[users], scores), alone)

    def estimates(self, user: int, item: int) -> pd.DataFrame:
        """A row for each other item that the user rated, the one with most raters in common first.

        The columns are its `index`, the user's `rating`, the `count` of those who rated both, their
        mean `difference` (NaN if there are none), and the `weight` of rating + difference.
        """
        by_user, by_item = self.train.by_user, self._learned.by_item
        own, raters = by_user.span(user), by_item.span(item)
        others, rated = by_user.others[own], self._rated[by_item.others[raters]]
        counts = (np.ones(rated.shape[0]) @ rated)[others]
        theirs = np.ones(rated.shape[0]) @ self._values[by_item.others[raters]]
        gaps = (by_item.values[raters] @ rated - theirs)[others]
        columns = {
            "index": others,
            "rating": by_user.values[own],
            "count": counts.astype(int),
            "difference": gaps / np.where(counts > 0, counts, np.nan),
            "weight": counts / (counts[others != item].sum() or 1),
        }
        table = pd.DataFrame(columns)[others != item]
        return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)

    def _terms(self, user: int, item: int) -> list[Term]:
        used = self.estimates(user, item).dropna()
        if used.empty:
            return [Term("User mean", float(self.train.means("user")[user]), base=True)]
        parts = used["weight"] * (used["rating"] + used["difference"])
        return self._terms_from("item", used["index"].to_numpy(), parts.to_numpy())

    def _fallback_reason(self, user: int, item: int) -> str:
        whose = "the user's" if self.train.counts("user")[user] else "the overall"
        return f"Nobody rated both this item and another of the user's, so this is {whose} mean."


def _matrices(ratings: Ratings) -> tuple[csr_matrix, csr_matrix]:
    """Users × items: a 1 for each rating, and its value."""
    return ratings.sparse(np.ones(len(ratings))), ratings.sparse(ratings.signal)
