"""One step of training for each family, with every number on the way, in training units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cfviz.errors import CfvizError
from cfviz.models.als import ALS
from cfviz.models.bpr import BPR
from cfviz.models.nmf import NMF
from cfviz.models.svd import SVD
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class Nudge:
    """after = before + rate × (size × direction − penalty × before)"""

    before: np.ndarray
    direction: np.ndarray
    after: np.ndarray


def _nudge(model: SVD | BPR, size: float, before: object, direction: object) -> Nudge:
    old, toward = np.atleast_1d(np.array(before, float), np.array(direction, float))
    rate, penalty = model.settings.learning_rate, model.settings.regularization
    return Nudge(old, toward, old + rate * (size * toward - penalty * old))


def history(ratings: Ratings, user: int) -> Ratings:
    """One user's rows. A step for a user needs at least one."""
    rated = ratings.take(ratings.by_user.rows[ratings.by_user.span(user)])
    if not len(rated):
        name = ratings.names("user")[user]
        raise CfvizError(f'"{name}" has no ratings, so training never visits them. Choose another.')
    return rated


@dataclass(frozen=True)
class DescentStep:
    """SVD or SVD++ meets one rating."""

    rating: float
    product: float  # q_i times the user's factors, with their implicit part
    before: float  # the prediction
    error: float
    user_bias: Nudge
    item_bias: Nudge
    p: Nudge
    q: Nudge
    y: Nudge | None  # this item's y_j; those of the user's other items move in the same way
    after: float


def descent_step(model: SVD, user: int, item: int) -> DescentStep:
    rated = history(model.train, user)
    rating = float(model.units.to_training(rated.signal[rated.items == item][0]))
    p, q = model.user_factors[user], model.item_factors[item]
    implicit = model.implicit_part(rated.items)
    product = float((p + implicit) @ q)
    before = model.mean + model.user_bias[user] + model.item_bias[item] + product
    error = rating - before
    b_u = _nudge(model, error, model.user_bias[user], 1)
    b_i = _nudge(model, error, model.item_bias[item], 1)
    new_p, new_q, y = _nudge(model, error, p, q), _nudge(model, error, q, p + implicit), None
    if len(model.implicit_factors):
        y = _nudge(model, error, model.implicit_factors[item], q / len(rated) ** 0.5)
        implicit = _nudge(model, error, implicit, q).after  # the scaled sum of all their steps
    after = model.mean + b_u.after[0] + b_i.after[0] + (new_p.after + implicit) @ new_q.after
    return DescentStep(rating, product, before, error, b_u, b_i, new_p, new_q, y, after)


@dataclass(frozen=True)
class ScalingStep:
    """NMF multiplies each of a user's factors by actual / (estimated + penalty)."""

    items: np.ndarray
    ratings: np.ndarray
    predictions: np.ndarray
    q: np.ndarray
    before: np.ndarray
    actual: np.ndarray  # Σ q r
    estimated: np.ndarray  # Σ q r̂
    penalty: np.ndarray  # n λ p
    after: np.ndarray
    errors: tuple[float, float]  # RMSE on the user's ratings, before and after


def scaling_step(model: NMF, user: int) -> ScalingStep:
    rated = history(model.train, user)
    ratings = model.units.to_training(rated.signal)
    p, q = model.user_factors[user], model.item_factors[rated.items]
    predictions = q @ p
    actual, estimated = ratings @ q, predictions @ q
    penalty = len(q) * model.settings.regularization * p
    below = estimated + penalty
    after = np.divide(p * actual, below, out=np.zeros(len(p)), where=below > 0)
    was, now = (float(np.mean((ratings - q @ one) ** 2) ** 0.5) for one in (p, after))
    return ScalingStep(
        rated.items, ratings, predictions, q, p, actual, estimated, penalty, after, (was, now)
    )


@dataclass(frozen=True)
class CoordinateStep:
    """NMF gives each of a user's factors its best value in turn, with the others held still.

    after = max(0, before + (slope + pull × (center − before)) / (curve + pull))
    """

    items: np.ndarray
    ratings: np.ndarray
    predictions: np.ndarray  # before any factor moves
    q: np.ndarray
    before: np.ndarray
    slopes: np.ndarray  # Σ q e, with the errors that the earlier factors' moves left
    curves: np.ndarray  # Σ q²
    after: np.ndarray
    losses: tuple[float, float]  # the user's share of the objective, before and after


def coordinate_step(model: NMF, user: int) -> CoordinateStep:
    rated = history(model.train, user)
    ratings, pull, center = model.units.to_training(rated.signal), model.pull, model.center
    before, q = model.user_factors[user], model.item_factors[rated.items]
    p, slopes, curves = before.copy(), np.empty(len(before)), np.sum(q**2, axis=0)
    for f in range(len(p)):
        slopes[f] = q[:, f] @ (ratings - q @ p)
        p[f] = max(0, p[f] + (slopes[f] + pull * (center - p[f])) / (curves[f] + pull))
    was, now = (
        float(np.sum((ratings - q @ one) ** 2) + pull * np.sum((one - center) ** 2))
        for one in (before, p)
    )
    return CoordinateStep(
        rated.items, ratings, q @ before, q, before, slopes, curves, p, (was, now)
    )


@dataclass(frozen=True)
class Solve:
    """ALS finds one user's factors from A p = b."""

    items: np.ndarray
    values: np.ndarray
    confidences: np.ndarray
    q: np.ndarray
    a: np.ndarray
    b: np.ndarray
    after: np.ndarray
    losses: tuple[float, float]  # the user's share of the objective, before and after


def solve_step(model: ALS, user: int) -> Solve:
    rated = model.positives(history(model.train, user))
    (a, b), confidences = model.equations(rated), model.confidences(rated)
    before, after = model.user_factors[user], np.linalg.solve(a, b)
    was, now = (float(p @ a @ p - 2 * b @ p + confidences.sum()) for p in (before, after))
    q = model.item_factors[rated.items]
    return Solve(rated.items, rated.values, confidences, q, a, b, after, (was, now))


@dataclass(frozen=True)
class TripleStep:
    """BPR pushes a liked item above another, for one user."""

    liked_score: float
    other_score: float
    gap: float
    chance: float  # σ(gap): how sure the model is of the order
    pull: float  # 1 − σ(gap)
    p: Nudge
    q_liked: Nudge
    q_other: Nudge
    bias_liked: Nudge
    bias_other: Nudge
    gap_after: float
    chance_after: float


def triple_choices(model: BPR, user: int) -> tuple[np.ndarray, np.ndarray]:
    """The user's liked items, and the others that training can draw, most often drawn first."""
    liked = model.likes(history(model.train, user)).items
    others, chances = model.rivals(liked)
    if not len(liked) or not len(others):
        name = model.train.names("user")[user]
        why = "every item that anyone likes" if len(liked) else "no item"
        raise CfvizError(f'"{name}" likes {why}, so BPR has no pair to learn from. Choose another.')
    return liked, others[np.argsort(-chances, kind="stable")]


def triple_step(model: BPR, user: int, liked: int, other: int) -> TripleStep:
    p, (q_i, q_j) = model.user_factors[user], model.item_factors[[liked, other]]
    b_i, b_j = (model.item_bias - model.popularity_bias)[[liked, other]]
    x_i, x_j = b_i + p @ q_i, b_j + p @ q_j
    pull = float(expit(x_j - x_i))
    moves = (p, q_i - q_j), (q_i, p), (q_j, -p), (b_i, 1), (b_j, -1)
    new_p, new_i, new_j, bias_i, bias_j = (_nudge(model, pull, *move) for move in moves)
    after = bias_i.after[0] - bias_j.after[0] + new_p.after @ (new_i.after - new_j.after)
    return TripleStep(
        x_i, x_j, x_i - x_j, 1 - pull, pull, new_p, new_i, new_j, bias_i, bias_j,
        after, float(expit(after)),
    )  # fmt: skip
