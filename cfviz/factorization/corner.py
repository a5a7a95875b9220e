"""A corner of the matrix that is small enough to read, and a model's factors for it."""

from dataclasses import dataclass

import numpy as np

from cfviz.models import Term
from cfviz.models.factors import FactorModel
from cfviz.ratings import Ratings

WHOLE = 8  # a matrix with no more users or items than this is shown whole
USERS, ITEMS, FACTORS = 7, 6, 3


@dataclass(frozen=True)
class Corner:
    ratings: Ratings
    users: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, ratings: Ratings, rows: int = USERS) -> Corner:
        """Much rated items and active users, whose ratings vary enough to be worth a look."""
        users, items = np.arange(ratings.n_users), np.arange(ratings.n_items)
        if len(users) > WHOLE:
            users = ratings.most_active("user", 15 * USERS)
        if len(items) > WHOLE:
            items = ratings.most_active("item", 4 * ITEMS)
            items = items[_varied(cls(ratings, users, items).signal().T, ITEMS)]
        if len(users) > WHOLE:
            users = users[_varied(cls(ratings, users, items).signal(), rows)]
        return cls(ratings, users, items)

    def including(self, user: int, item: int) -> Corner:
        """With this cell in it, in the last row or column if it was not."""
        users = self.users if user in self.users else np.append(self.users[:-1], user)
        items = self.items if item in self.items else np.append(self.items[:-1], item)
        return Corner(self.ratings, users, items)

    @property
    def whole(self) -> bool:
        return (len(self.users), len(self.items)) == (self.ratings.n_users, self.ratings.n_items)

    @property
    def user_names(self) -> list[str]:
        return self.ratings.names("user")[self.users].tolist()

    @property
    def item_names(self) -> list[str]:
        return self.ratings.names("item")[self.items].tolist()

    def cell(self, number: int) -> tuple[int, int]:
        """The user and the item of a cell, counted along the rows."""
        row, column = divmod(number, len(self.items))
        return int(self.users[row]), int(self.items[column])

    def place(self, user: int, item: int) -> tuple[int, int]:
        return self.users.tolist().index(user), self.items.tolist().index(item)

    def first_cell(self, rated: bool) -> tuple[int, int]:
        """The first cell that is rated, or the first that is blank, if there is one."""
        return self.cell(int(np.argmax(np.isfinite(self.signal()) == rated)))

    def signal(self, part: Ratings | None = None) -> np.ndarray:
        """What models learn from, in the ratings or in a part of them; NaN where unrated."""
        ratings = self.ratings if part is None else part
        values = ratings.window(self.users, self.items)
        return np.log2(1 + values) if ratings.implicit else values

    def targets(self, model: FactorModel) -> np.ndarray:
        """What the model tries to reproduce: the ratings, or 1 for what a ranker counts."""
        if model.predicts_ratings:
            return self.signal()
        counted = np.isfinite(self.signal(model.positives(self.ratings)))
        return np.where(counted, 1.0, model.blank_target)

    def scores(self, model: FactorModel) -> np.ndarray:
        users, items = np.meshgrid(self.users, self.items, indexing="ij")
        return model.score_pairs(users.ravel(), items.ravel()).values.reshape(users.shape)


@dataclass(frozen=True)
class Product:
    """R ≈ P × Qᵀ in a corner, with P in the units of the ratings."""

    corner: Corner
    targets: np.ndarray
    scores: np.ndarray
    residuals: np.ndarray | None  # a model that orders pairs has no value to miss
    factors: np.ndarray  # those that matter most to one cell, and the columns of `p` and `q`
    p: np.ndarray
    q: np.ndarray
    limits: tuple[float, float]  # of the targets
    predicts_ratings: bool

    @classmethod
    def of(cls, model: FactorModel, corner: Corner, user: int, item: int) -> Product:
        sizes = np.abs(model.user_factors[user] * model.item_factors[item])
        factors = np.sort(np.argsort(-sizes, kind="stable")[:FACTORS])
        targets, scores = corner.targets(model), corner.scores(model)
        residuals = None if model.orders_pairs else targets - scores
        p = model.units.stretch * model.user_factors[corner.users][:, factors]
        q = model.item_factors[corner.items][:, factors]
        scale = model.train.signal_scale
        limits = (scale.low, scale.high) if model.predicts_ratings else (0, 1)
        return cls(
            corner, targets, scores, residuals, factors, p, q, limits, model.predicts_ratings
        )


def _varied(rows: np.ndarray, n: int) -> np.ndarray:
    """Rows from across the half whose values spread more. The very widest would be freaks."""
    spread = np.ma.masked_invalid(rows).var(axis=1).filled(-1)
    half = np.argsort(-spread, kind="stable")[: max(len(rows) // 2, n)]
    return np.sort(half[((np.arange(n) + 0.5) * len(half) / n).astype(int)])


def with_other_factors_summed(terms: tuple[Term, ...], shown: np.ndarray) -> list[Term]:
    kept = [term for term in terms if term.factor in (None, *shown)]
    rest = [term for term in terms if term not in kept]
    if len(rest) <= 1:
        return list(terms)
    return [*kept, Term(f"{len(rest)} other factors", sum(term.value for term in rest))]
