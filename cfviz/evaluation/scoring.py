"""Fit one model on one fold, and score it."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.evaluation import list_metrics
from cfviz.evaluation.folds import Fold
from cfviz.evaluation.protocol import TASKS
from cfviz.execution.progress import checkpoint
from cfviz.models import Model, Scores, Spec
from cfviz.ratings import Axis, Ratings

# Users and items are grouped by their number of training ratings, from each of these upward.
COUNT_GROUPS = np.array([0, 1, 3, 5, 10, 20, 50, 100, 200, 500, 2000])
# Between two chances to cancel:
_USERS_AT_ONCE = 1024
_PAIRS_AT_ONCE = 25_000


@dataclass
class Score:
    """One model on one fold. A metric that does not apply is absent."""

    resolved: str  # the spec as it was fitted
    metrics: dict[str, float] = field(default_factory=dict)
    # By task, two rows over the users: each one's part of the deciding metric, and its weight.
    by_user: dict[str, np.ndarray] = field(default_factory=dict)
    # By breakdown, three rows over the groups: where each starts, its total, and its cases.
    by_group: dict[str, np.ndarray] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)  # their names, by attribute
    lists: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.int32))  # a sample
    facts: dict[str, float] = field(default_factory=dict)  # about the fold
    trials: list[dict[str, Any]] = field(default_factory=list)
    restarts: list[dict[str, float]] = field(default_factory=list)  # the metrics, with other seeds


def evaluate(fold: Fold, spec: Spec, seed: int = 0, tasks: Collection[str] = TASKS) -> Score:
    """Fit and score. Inside a run it can be cancelled."""
    start = time.perf_counter()
    model = spec.build(seed, fold.seen).fit(fold.train, checkpoint)
    fit_seconds = time.perf_counter() - start
    scored = score(fold, model, tasks)
    scored.metrics["fit_seconds"] = fit_seconds
    return scored


def score(fold: Fold, model: Model, tasks: Collection[str] = TASKS) -> Score:
    """Score a model that was fitted on the fold's training ratings."""
    scored = Score(Spec(type(model), model.settings).resolved, {"score_seconds": 0.0})
    scored.facts = {
        "tested": len(fold.test),
        "relevant": len(fold.relevant_items),
        "had": int(fold.had.sum()),
        "unseen_users": int(fold.unseen_user.sum()),
        "unseen_items": int(fold.unseen_item.sum()),
        "unseen": int((fold.unseen_user | fold.unseen_item).sum()),
    }
    scored.groups = {grouping: trait.names for grouping, trait in fold.traits.items()}
    if "ratings" in tasks and model.predicts_ratings and not fold.train.implicit and len(fold.test):
        _score_ratings(fold, model, scored)
    if "ranking" in tasks and len(fold.ranked_users):
        _score_lists(fold, model, scored)
    scored.metrics = {name: float(value) for name, value in scored.metrics.items()}
    return scored


def _score_ratings(fold: Fold, model: Model, scored: Score) -> None:
    train, test, start = fold.train, fold.test, time.perf_counter()
    predictions, fallback = _predict(model, test)
    scored.metrics["score_seconds"] += time.perf_counter() - start
    if not np.isfinite(predictions).all():
        raise CfvizError(f"{model.title} did not give a finite number for every rating.")
    errors = train.scale.clip(predictions) - test.values
    squares = errors**2
    rmse = np.sqrt(squares.mean())
    scored.metrics |= {"rmse": rmse, "mae": np.abs(errors).mean()}
    scored.metrics["fallback_share"] = np.mean(fallback)
    # The tangent to the square root: these average to the RMSE, and vary as it does.
    parts = (squares + rmse**2) / (2 * rmse) if rmse else squares
    scored.by_user["ratings"] = _totals(test.users, parts, test.n_users) / len(test)
    for grouping, axis, starts, groups in _groupings(fold):
        cases = groups[test.indices(axis)]
        scored.by_group[f"rmse by {grouping}"] = _grouped(starts, cases, squares)
    nearest = np.searchsorted((fold.levels[1:] + fold.levels[:-1]) / 2, test.values)
    scored.by_group["rmse by rating"] = _grouped(fold.levels, nearest, squares)


def _predict(model: Model, test: Ratings) -> Scores:
    scores = Scores(np.empty(len(test)), np.empty(len(test), bool))
    # KNN works out a row of similarities for each user or item, so their pairs stay together.
    order = test.groups(model.neighbor_axis or "user").rows
    for first in range(0, len(test), _PAIRS_AT_ONCE):
        checkpoint()
        rows = order[first : first + _PAIRS_AT_ONCE]
        some = model.score_pairs(test.users[rows], test.items[rows])
        scores.values[rows], scores.fallback[rows] = some
    return scores


def _score_lists(fold: Fold, model: Model, scored: Score) -> None:
    train, users, tops, start = fold.train, fold.ranked_users, [], time.perf_counter()
    for first in range(0, len(users), _USERS_AT_ONCE):
        checkpoint()
        tops.append(model.top_n(users[first : first + _USERS_AT_ONCE], fold.cutoff))
    scored.metrics["score_seconds"] += time.perf_counter() - start
    listed = np.concatenate([top.items for top in tops])
    hits = fold.hits(listed)
    each = list_metrics.accuracy(hits, fold.relevant_counts, fold.cutoff)
    each["list_fallback_share"] = np.concatenate([top.fallback for top in tops])
    surprising = hits & ~list_metrics.shared(listed, fold.popular_lists)
    each["serendipity"] = surprising.sum(axis=1) / fold.cutoff
    scored.metrics |= {name: values.mean() for name, values in each.items()}
    scored.metrics |= list_metrics.reach(listed, train)
    scored.lists = list_metrics.sample(listed)
    scored.by_user["ranking"] = _totals(users, each["ndcg"], train.n_users) / len(users)
    for grouping, axis, starts, groups in _groupings(fold):
        if axis == "user":
            scored.by_group[f"ndcg by {grouping}"] = _grouped(starts, groups[users], each["ndcg"])
        else:
            found, relevant = (
                np.bincount(groups[items], minlength=len(starts))
                for items in (listed[hits], fold.relevant_items)
            )
            scored.by_group[f"recall by {grouping}"] = np.array([starts, found, relevant], float)


def _groupings(fold: Fold) -> Iterator[tuple[str, Axis, np.ndarray, np.ndarray]]:
    """Each one's name and axis, where its groups start, and the group of each user or item."""
    axes: tuple[Axis, ...] = "user", "item"
    for axis in axes:
        groups = np.searchsorted(COUNT_GROUPS, fold.train.counts(axis), side="right") - 1
        yield axis, axis, COUNT_GROUPS, groups
    for grouping, trait in fold.traits.items():
        yield grouping, trait.axis, np.arange(len(trait.names)), trait.groups


def _totals(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return np.array([np.bincount(groups, values, size), np.bincount(groups, minlength=size)])


def _grouped(starts: np.ndarray, groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.vstack([starts, _totals(groups, values, len(starts))])
