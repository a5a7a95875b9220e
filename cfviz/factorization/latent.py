"""Latent space made visible: a flat map of it, and the items at the ends of each factor."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cfviz.models.factors import FactorModel
from cfviz.models.serving import well_known
from cfviz.ratings import Ratings

FAMILIAR_ITEMS, MAPPED_USERS = 300, 300
GENRES = 8  # as many as there are colors
NO_GENRE = "Other"


def familiar(ratings: Ratings) -> np.ndarray:
    """The items that a reader is likely to know, which is what gives a picture its meaning."""
    return well_known(ratings)[:FAMILIAR_ITEMS]


@dataclass(frozen=True)
class LatentMap:
    items: np.ndarray
    item_points: np.ndarray
    genres: list[str]  # one for each item
    users: np.ndarray
    user_points: np.ndarray
    kept: float | None  # the share of the variance in view; None if the axes are the factors


def latent_map(model: FactorModel, also: np.ndarray) -> LatentMap:
    """The most rated items, those in `also`, and the most active users, on a plane.

    Past two factors, the plane is the first two principal components of the items' directions.
    """
    train = model.train
    usual = familiar(train)
    items = np.concatenate([usual, np.setdiff1d(also, usual)])
    users = train.most_active("user", MAPPED_USERS)
    users = users[train.counts("user")[users] > 0]
    q, p, kept = model.item_factors[items], model.user_vectors[users], None
    if q.shape[1] > 2:
        q, p = _directions(q), _directions(p)
        center = q[: len(usual)].mean(axis=0)
        _, sizes, axes = np.linalg.svd(q[: len(usual)] - center, full_matrices=False)
        q, p = (q - center) @ axes[:2].T, (p - center) @ axes[:2].T
        kept = float(np.sum(sizes[:2] ** 2) / np.sum(sizes**2)) if sizes.any() else 1.0
    q, p = (np.pad(points, [(0, 0), (0, 2 - points.shape[1])]) for points in (q, p))
    return LatentMap(items, q, _main_genres(train, items, usual), users, p, kept)


def _directions(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)


def _main_genres(ratings: Ratings, items: np.ndarray, usual: np.ndarray) -> list[str]:
    """Of the commonest genres, each item's rarest, which says the most about it."""
    genres = ratings.genres or ((),) * ratings.n_items
    common = Counter(genre for item in usual for genre in genres[item]).most_common(GENRES)
    rarest_first = [genre for genre, _ in reversed(common)]
    return [next((g for g in rarest_first if g in genres[item]), NO_GENRE) for item in items]


def strongest_factors(model: FactorModel) -> np.ndarray:
    """Every factor, in order of how much it adds to the scores."""
    sizes = np.linalg.norm(model.user_vectors, axis=0) * np.linalg.norm(model.item_factors, axis=0)
    return np.argsort(-sizes, kind="stable")


@dataclass(frozen=True)
class Ends:
    """A factor's items, from each end inward. NMF's factors have no low end."""

    high: np.ndarray
    low: np.ndarray
    largest: float  # the largest size of a value at either end


def ends(model: FactorModel, factor: int, n: int) -> Ends:
    items = familiar(model.train)
    items = items[np.argsort(-model.item_factors[items, factor], kind="stable")]
    values = model.item_factors[items, factor]
    return Ends(items[values > 0][:n], items[values < 0][::-1][:n], float(np.abs(values).max()))


def shared_genre(ratings: Ratings, items: np.ndarray) -> str:
    """The genre that most of these items have, if one does."""
    counts = Counter(genre for item in items for genre in (ratings.genres or {item: ()})[item])
    return next((genre for genre, n in counts.most_common(1) if n > max(len(items) / 2, 1)), "")
