"""What every model can do. A new one fills in `_fit`, `score_pairs` and `score_block`."""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfviz.compute import blocks, serial_blas
from cfviz.displayed import Displayed
from cfviz.errors import CfvizError
from cfviz.files import write_whole
from cfviz.models import serving
from cfviz.models.answers import Explanation, Intervals, Prediction, ScoreKind, Scores, Term, TopN
from cfviz.models.seen import SEEN, Seen
from cfviz.models.settings import Settings
from cfviz.ratings import Axis, Ratings
from cfviz.similarity.kernels import best_per_row

# Called with the number of epochs done and the model as it then stands. It may raise, to cancel.
OnEpoch = Callable[[int, Any], None]


class Model[SettingsT: Settings](ABC, Displayed):
    """A recommender. Callers go by what it declares below, never by its class or its name.

    `predict`, `explain` and `recommend` take labels. The other methods take indices into the
    training data, in which some users and items may have no rating.
    """

    name: ClassVar[str]  # in a spec
    title: ClassVar[str]
    about: ClassVar[str] = ""
    color: ClassVar[str] = ""  # a hue of the charts' palette; if blank, the name picks one
    settings_type: ClassVar[type[Any]] = Settings

    # What it can do
    predicts_ratings: ClassVar[bool] = True
    explains: ClassVar[bool] = False  # `explain` and `explain_rank`
    folds_in: ClassVar[bool] = False  # `fold_in`
    relates_items: ClassVar[bool] = False  # `similar_items`, and `likeness` names the measure
    gives_intervals: ClassVar[bool] = False  # `intervals` and `chance_of_like`

    # How it works
    personalized: ClassVar[bool] = True  # if not, everyone's items are in the same order
    has_factors: ClassVar[bool] = False  # all that FactorModel has
    trains_in_epochs: ClassVar[bool] = False  # it has `epochs`, and can score after each
    random_start: ClassVar[bool] = False  # another seed gives other scores
    neighbor_axis: ClassVar[Axis | None] = None  # whose neighbors it seeks, with all that KNN has
    walkthrough: ClassVar[str | None] = None  # the kind of working that shows it by hand
    holds_gil: ClassVar[bool] = False  # if so it is run in a process of its own

    # What it is for
    is_baseline: ClassVar[bool] = False  # there to be beaten
    knows_nothing: ClassVar[bool] = False  # of any user or item: if it wins, there is no signal
    suits_implicit: ClassVar[bool] = True  # if not it still runs, but is no default there

    train: Ratings
    allowed: tuple[str, ...] | None = None  # the only items that its lists hold; see `only`

    def __init__(
        self, settings: SettingsT | None = None, seed: int = 0, seen: Seen = "exclude"
    ) -> None:
        if seen not in SEEN:
            raise CfvizError(f'seen must be one of {", ".join(SEEN)}, not "{seen}".')
        if not 0 <= seed < 2**32:
            raise CfvizError(f"A seed is a whole number from 0 to {2**32 - 1}, not {seed}.")
        self.given_settings: SettingsT = settings or self.settings_type()
        self.settings = self.given_settings  # once fitted, with every auto worked out
        self.seed = seed
        self.seen = seen  # whether a list may hold what its user already had

    def __repr__(self) -> str:
        return f"<{self.title}, fitted on {self.train if 'train' in vars(self) else 'nothing yet'}>"

    @classmethod
    def suits(cls, ratings: Ratings) -> bool:
        """Whether it is worth offering for this data."""
        return cls.suits_implicit or not ratings.implicit

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        """The values, for this data, of the settings whose default is None."""
        return {}

    def settings_for(self, ratings: Ratings) -> SettingsT:
        """The given settings, with every auto worked out."""
        return self._filled(self.automatic(ratings))

    def _filled(self, automatic: dict[str, Any]) -> SettingsT:
        given = self.given_settings
        return replace(given, **{k: v for k, v in automatic.items() if getattr(given, k) is None})

    def check(self, ratings: Ratings) -> None:
        """Refuse, before any work is done, data that the model cannot fit."""
        if len(ratings) == 0:
            raise CfvizError("There are no ratings to learn from yet.")

    def cost(self, ratings: Ratings) -> float:
        """Roughly how many seconds one core needs to fit this data and make every user's list."""
        return 0.002 + self._fit_cost(ratings) + 3e-9 * ratings.n_users * ratings.n_items

    def _fit_cost(self, ratings: Ratings) -> float:
        return len(ratings) * (1e-4 if self.holds_gil else 1e-7 if self.is_baseline else 2e-6)

    def fit(self, train: Ratings, on_epoch: OnEpoch | None = None) -> Self:
        """Learn from `train`, and return this model. Data that it cannot fit is a CfvizError.

        `on_epoch(epochs_done, model)` is called after each epoch, and may raise to stop the fit.
        """
        self.check(train)
        self.train, self.settings = train, self.settings_for(train)
        with serial_blas():
            self._fit(on_epoch or (lambda epoch, model: None))
        return self

    @abstractmethod
    def _fit(self, on_epoch: OnEpoch) -> None:
        """Learn from `self.train`, with `self.settings` and `self.seed`."""

    @abstractmethod
    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        """The predicted rating of each pair, or its score from a model that only ranks."""

    @abstractmethod
    def score_block(self, users: np.ndarray) -> np.ndarray:
        """A new array of these users × all items to rank by; NaN for what is not to be listed."""

    @property
    def score_kind(self) -> ScoreKind:
        """What the scores in a fitted model's lists are."""
        return "predicted rating" if self._rates else "ranking score"

    @property
    def _rates(self) -> bool:
        return self.predicts_ratings and not self.train.implicit

    def support(self, user: int, item: int) -> int | None:
        """How many neighbors the item's score in the user's list rests on, if it uses any."""
        return None

    def intervals(self, users: np.ndarray, items: np.ndarray) -> Intervals:
        """For each pair, the range that holds its rating with a chance of 80%."""
        raise CfvizError(f"{self.title} does not say how sure it is.")

    def chance_of_like(self, users: np.ndarray) -> np.ndarray:
        """These users × all items: the chance of a rating in the top quarter of the scale."""
        raise CfvizError(f"{self.title} does not say how sure it is.")

    def _terms(self, user: int, item: int) -> list[Term]:
        raise CfvizError(f"{self.title} does not explain its scores.")

    def _rank_terms(self, user: int, item: int) -> list[Term]:
        return self._terms(user, item)

    def fold_in(self, grown: Ratings) -> Self:
        """A copy that also knows the last user of `grown`: the training data plus one user.

        What was learned about the items stays as it is, and so does this model.
        """
        if not self.folds_in:
            raise CfvizError(f"{self.title} cannot fold in a user. Fit it again instead.")
        if (grown.n_users, grown.n_items) != (self.train.n_users + 1, self.train.n_items):
            raise CfvizError("Fold-in takes the training data with one user added, and no item.")
        folded = copy.copy(self)
        folded.train = grown
        with serial_blas():
            folded._fold_in(self)
        return folded

    def _fold_in(self, fitted: Self) -> None:
        """Take in the last user of `train`, without changing arrays shared with `fitted`."""
        raise NotImplementedError

    @property
    def likeness(self) -> str:
        """What `item_similarities` measures, as a heading."""
        return "Similarity"

    def item_similarities(self, item: int) -> np.ndarray:
        """A new array of how like this item each one is; NaN where the model cannot say."""
        raise CfvizError(f"{self.title} does not relate one item to another.")

    def similar_items(
        self, item: int, n: int = 10, among: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The n other items that are most similar, and above 0, with their similarities."""
        similarities = self.item_similarities(item)
        among = self.listable if among is None else among
        among = among[(among != item) & (similarities[among] > 0)]
        best = among[np.argsort(-similarities[among], kind="stable")[:n]]
        return best, similarities[best]

    def _terms_from(self, axis: Axis, indices: np.ndarray, values: np.ndarray) -> list[Term]:
        sources = zip(
            self.train.names(axis)[indices], values.tolist(), indices.tolist(), strict=True
        )
        return [Term(name, value, (axis, index)) for name, value, index in sources]

    def unseen(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Which pairs have a user or an item with no training rating."""
        return (self.train.counts("user")[users] == 0) | (self.train.counts("item")[items] == 0)

    def _fallback_reason(self, user: int, item: int) -> str:
        axis: Axis = "item" if self.train.counts("item")[item] == 0 else "user"
        name = self.train.names(axis)[user if axis == "user" else item]
        return f'The {axis} "{name}" has no ratings to learn from.'

    def newcomer_scores(self) -> np.ndarray:
        """Each item's score for a user of whom the model can say nothing: its popularity."""
        return self.train.counts("item").astype(float)

    def only(self, items: serving.Names | None) -> Self:
        """A copy whose lists hold only these ids or titles, or with None any item.

        Names that are not in the data are skipped. What was learned stays as it is.
        """
        limited = copy.copy(self)
        labels = self.train.item_labels
        limited.allowed = (
            None if items is None else tuple(labels[serving.listable(self.train, items)])
        )
        return limited

    @property
    def listable(self) -> np.ndarray:
        """The items that a list may hold, most rated first."""
        if self.allowed is None:
            return self.train.popular_items
        return serving.listable(self.train, self.allowed)

    def top_n(self, users: ArrayLike, n: int = 10) -> TopN:
        """Each user's best items, of those that someone has rated.

        The user's own are left out unless `seen` allows them. Ties go to the item with more
        training ratings. A user of whom the model can say nothing gets the newcomers' list.
        """
        serving.require_length(n)
        users, train, among = np.asarray(users, np.int32), self.train, self.listable
        shape = len(users), min(n, len(among))
        top = TopN(np.full(shape, -1, np.int32), np.full(shape, np.nan), np.empty(len(users), bool))

        def rank(places: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> None:
            for block in blocks(places, train.n_items):
                scores = np.ascontiguousarray(score(users[block]), dtype=float)
                if self.seen == "exclude":
                    scores[_rated_cells(train, users[block])] = np.nan
                best = best_per_row(scores, among, shape[1])
                top.items[block], top.scores[block] = best

        with serial_blas():
            rank(np.flatnonzero(train.counts("user")[users]), self.score_block)
        top.fallback[:] = top.items[:, 0] < 0
        popularity = self.newcomer_scores()
        rank(np.flatnonzero(top.fallback), lambda some: np.tile(popularity, (len(some), 1)))
        return top

    def predict(self, user: str, item: str) -> Prediction:
        """One pair's predicted rating, clipped to the scale, with the score behind it."""
        u, i = self.train.index("user", user), self.train.index("item", item)
        scores = self.score_pairs(np.array([u], np.int32), np.array([i], np.int32))
        return self._prediction(u, i, float(scores.values[0]), bool(scores.fallback[0]))

    def _prediction(self, user: int, item: int, score: float, fell_back: bool) -> Prediction:
        train = self.train
        prediction = float(train.scale.clip(score)) if self._rates else None
        reason = self._fallback_reason(user, item) if fell_back else None
        interval = None
        if self.gives_intervals and self._rates:
            low, high = self.intervals(np.array([user], np.int32), np.array([item], np.int32))
            interval = float(low[0]), float(high[0])
        labels = train.user_labels[user], train.item_labels[item]
        return Prediction(*labels, score, prediction, reason, interval=interval)

    def explain(self, user: str, item: str) -> Explanation:
        """The prediction, with terms that add up to its score."""
        terms = self._terms(self.train.index("user", user), self.train.index("item", item))
        return Explanation(**vars(self.predict(user, item)), terms=tuple(terms))

    def explain_rank(self, user: str, item: str) -> list[Term]:
        """Terms that add up to the item's score in the user's list: for KNN, its votes."""
        return self._rank_terms(self.train.index("user", user), self.train.index("item", item))

    def recommend(self, user: str, n: int = 10) -> pd.DataFrame:
        """The user's top n, best first: item, title, score, and whether it is a fallback.

        Where `seen` allows the user's own items, the column `had` marks them. From a model that
        gives intervals, `low` and `high` are their ends.
        """
        return self.recommend_all(n, [user]).drop(columns=["user", "rank"])

    def recommend_all(self, n: int = 10, users: serving.Names | None = None) -> pd.DataFrame:
        """Every user's top n, or these users': the columns of `recommend` after user and rank."""
        if users is None:
            return serving.lists(self, np.arange(self.train.n_users), n)
        indices = [self.train.index("user", user) for user in serving.as_list(users)]
        return serving.lists(self, np.array(indices, int), n)

    def recommend_new(self, items: serving.Given = (), n: int = 10) -> pd.DataFrame:
        """As `recommend`, for someone who is not in the data. This model stays as it is.

        `items` maps ids or titles to ratings, or lists those that they like, or is empty.
        """
        return serving.newcomers_list(self, items, n)

    def similar(self, items: serving.Names | None = None, n: int = 10) -> pd.DataFrame:
        """The n most like each of these items, or every item, among the well-known ones.

        The columns are item, title, rank, similar, similar_title and similarity.
        """
        return serving.similar(self, items, n)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `cfviz.load` reads. It holds the training data too."""
        from cfviz.storage import model_file

        write_whole(path, model_file.to_bytes(self))


def _rated_cells(ratings: Ratings, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where these users' ratings are in a block of users × items."""
    counts = ratings.counts("user")[users]
    shifts = ratings.by_user.starts[users] - (np.cumsum(counts) - counts)
    entries = np.arange(counts.sum()) + np.repeat(shifts, counts)
    return np.repeat(np.arange(len(users)), counts), ratings.by_user.others[entries]
