"""What the factor models share: a score that is a few biases plus a dot product."""

from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from cfviz.compute import kernel, require_memory
from cfviz.errors import CfvizError
from cfviz.models.answers import Scores, Term
from cfviz.models.base import Model
from cfviz.models.settings import Settings, setting, write
from cfviz.ratings import Axis, Ratings
from cfviz.scale import Scale

UpdateRule = Literal["descent", "scaling", "coordinate", "solve", "triple", "draw"]


class Units(NamedTuple):
    """rating = shift + stretch × what is trained on.

    The usual learning rates and penalties suit ratings within 0 to 10, so those are used as they
    are unless `rescale` is set. Any other scale is mapped to 1 to 5.
    """

    shift: float = 0
    stretch: float = 1

    @classmethod
    def of(cls, scale: Scale, rescale: bool = False) -> Units:
        return cls.stars(scale) if rescale or scale.low < 0 or scale.high > 10 else cls()

    @classmethod
    def stars(cls, scale: Scale) -> Units:
        return cls(scale.low - scale.span / 4, scale.span / 4)

    def to_training(self, ratings: Any) -> Any:
        return (ratings - self.shift) / self.stretch

    def to_ratings(self, trained: Any) -> Any:
        return self.shift + self.stretch * trained


def factors_setting(default: int | None, tune: tuple[int, ...] = ()) -> Any:
    return setting(default, "How many numbers describe each user and item.", (1, 1000), tune=tune)


def epochs_setting(default: int | None, tune: tuple[int, ...] = ()) -> Any:
    return setting(default, "How many passes are made over the data.", (1, 10_000), tune=tune)


def rate_setting(default: float | None, tune: tuple[float, float]) -> Any:
    return setting(default, "The size of each gradient step.", (1e-6, 100.0), tune=tune)


def penalty_setting(default: float | None, tune: tuple[float, float]) -> Any:
    about = "The penalty on large factors, which holds back overfitting."
    return setting(default, about, (0.0, 1e6), tune=tune)


def rescale_setting() -> Any:
    about = (
        "Train on the ratings mapped to 1 to 5. Auto does, unless they are stars already or every "
        "number is set."
    )
    return setting(None, about, (False, True))


def all_numbers_set(settings: Settings) -> bool:
    """Such a spec leaves nothing to the data, and stands for Surprise's own model."""
    numbers = "factors", "epochs", "learning_rate", "regularization"
    return all(getattr(settings, name, 0) is not None for name in numbers)


def rescales(settings: Any, scale: Scale) -> bool:
    """The `rescale` setting, with auto worked out."""
    if settings.rescale is not None:
        return settings.rescale
    return not all_numbers_set(settings) and not (scale.high == 5 and 0 <= scale.low <= 1)


def typical_count(ratings: Ratings) -> float:
    """Between the ratings that an average user has and those that an average item has."""
    return (ratings.mean_count("user") * ratings.mean_count("item")) ** 0.5


def rounded(value: float) -> float:
    """To two digits, so that an automatic setting can be read out."""
    return float(f"{value:.2g}")


class FactorModel[SettingsT: Settings](Model[SettingsT]):
    """score(u, i) = μ + b_u + b_i + p_u · q_i, in training units; all 0 for the unseen.

    `_fit` has only to set `user_factors` and `item_factors`, with a row for every index.
    """

    has_factors = True
    explains = True
    relates_items = True

    has_topics: ClassVar[bool] = False  # no factor is negative, so each has one end only
    orders_pairs: ClassVar[bool] = False  # it learns an order, and so has no value to miss
    blank_target: ClassVar[float] = np.nan  # what it fits an unrated cell to, if anything
    mean_label: ClassVar[str] = "Global mean"

    units = Units()
    mean = 0.0
    user_factors: np.ndarray
    item_factors: np.ndarray

    @cached_property
    def user_bias(self) -> np.ndarray:
        return np.zeros(self.train.n_users)

    @cached_property
    def item_bias(self) -> np.ndarray:
        return np.zeros(self.train.n_items)

    @property
    def update_rule(self) -> UpdateRule | None:
        """Which of the steps that can be worked by hand it trains by, if any."""
        return None

    def positives(self, ratings: Ratings) -> Ratings:
        """The rows that it tries to put first, if it only ranks."""
        return ratings

    def overfitting(self, ratings: Ratings) -> dict[str, Any]:
        """Settings under which it learns this data by heart, if it has such."""
        return {}

    def check(self, ratings: Ratings) -> None:
        super().check(ratings)
        if factors := getattr(self.given_settings, "factors", None):
            cells = (ratings.n_users + ratings.n_items) * factors
            require_memory(cells * 8 * 2, f"{self.title} with {factors} factors")

    @property
    def user_vectors(self) -> np.ndarray:
        """What the item factors are multiplied by."""
        return self.user_factors

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        users, items = np.array(users, np.int32), np.array(items, np.int32)
        products = _dot_pairs(self.user_vectors, self.item_factors, users, items)
        scores = self.mean + self.user_bias[users] + self.item_bias[items] + products
        return Scores(self.units.to_ratings(scores), self.unseen(users, items))

    def score_block(self, users: np.ndarray) -> np.ndarray:
        scores = (self.units.stretch * self.user_vectors[users]) @ self.item_factors.T
        scores += self.units.stretch * self.item_bias
        scores += self.units.to_ratings(self.mean + self.user_bias[users, None])
        return scores

    def _terms(self, user: int, item: int) -> list[Term]:
        products = self.units.stretch * self.user_factors[user] * self.item_factors[item]
        factors = [
            Term(f"Factor {f + 1}", one, factor=f) for f, one in enumerate(products.tolist())
        ]
        return [*self._bias_terms(user, item), *factors]

    def _bias_terms(self, user: int, item: int) -> list[Term]:
        """The terms besides the factors'. Those that the model does not use are left out."""
        stretch, start = self.units.stretch, self.units.to_ratings(self.mean)
        terms = [Term(self.mean_label, float(start), base=True)] if start or self.mean else []
        sides = ("User bias", self.user_bias, user), ("Item bias", self.item_bias, item)
        return terms + [Term(name, float(stretch * b[at])) for name, b, at in sides if b.any()]

    @property
    def likeness(self) -> str:
        return "Cosine of factors"

    def item_similarities(self, item: int) -> np.ndarray:
        """The cosine between the items' factors."""
        lengths = np.linalg.norm(self.item_factors, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.item_factors @ self.item_factors[item] / (lengths * lengths[item])

    def _fold_in(self, fitted: Self) -> None:
        rated = self.train.take(self.train.users == self.train.n_users - 1)
        bias, factors = self.fit_user(rated) if len(rated) else self._blank_user()
        self.user_bias = np.append(fitted.user_bias, bias)
        self.user_factors = np.vstack([self.user_factors, factors])

    def _blank_user(self) -> tuple[float, np.ndarray]:
        """The bias and the factors of a user with no ratings."""
        return 0.0, np.zeros(self.item_factors.shape[1])

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        """The bias and the factors that best suit one user's ratings, with the items fixed."""
        raise NotImplementedError

    def _start_biases(self) -> None:
        self.user_bias, self.item_bias = np.zeros(self.train.n_users), np.zeros(self.train.n_items)

    def _place(self, axis: Axis, drawn: np.ndarray) -> np.ndarray:
        """Rows in order of first appearance, as Surprise draws them, put at our indices."""
        placed = np.zeros((len(self.train.labels(axis)), *drawn.shape[1:]))
        placed[self.train.first_seen(axis)] = drawn
        return placed

    def _shape(self, axis: Axis, factors: int) -> tuple[int, int]:
        return int(np.count_nonzero(self.train.counts(axis))), factors


def uniform_start(
    train: Ratings, axis: Axis, width: int, random: np.random.Generator
) -> np.ndarray:
    """Random factors from 0 to 1, as the implicit library draws them.

    Those that only the future or a test file has come last and get none, so they move no draw.
    """
    start = np.zeros((len(train.labels(axis)), width), np.float32)
    random.random(dtype=np.float32, out=start[: train.indices(axis).max() + 1])
    return start


def chance_strength(ratings: Ratings) -> float:
    """About the largest singular value that chance alone gives a 0/1 matrix as full as this."""
    return ratings.mean_count("user") ** 0.5 + ratings.mean_count("item") ** 0.5


def diverged(model: Model, name: str, advice: str) -> CfvizError:
    value = write(getattr(model.settings, name))
    return CfvizError(f"{model.title} diverged with {name}={value}. {advice}")


def fits_training_data(model: Model, sample: int = 20_000) -> bool:
    """False when the model misses its own training ratings by more than the whole scale."""
    train, rows = model.train, slice(None, None, len(model.train) // sample + 1)
    with np.errstate(over="ignore", invalid="ignore"):
        errors = model.score_pairs(train.users[rows], train.items[rows]).values - train.signal[rows]
        return bool(np.sqrt(np.mean(errors**2)) <= train.signal_scale.span)


@kernel
def _dot_pairs(p: np.ndarray, q: np.ndarray, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    products = np.empty(len(users))
    for pair in range(len(users)):
        user, item, product = users[pair], items[pair], 0.0
        for f in range(p.shape[1]):
            product += p[user, f] * q[item, f]
        products[pair] = product
    return products
