"""What a lesson's placeholders can name. Each is computed from the data and a view."""

import math
from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache
from typing import Any

from cfviz.errors import CfvizError
from cfviz.evaluation.comparison import DEFAULT_MODELS, compare, with_baselines
from cfviz.evaluation.metrics import METRICS
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.stress.long_tail import head_share, head_size, popularity
from cfviz.factorization import training
from cfviz.models import Explanation, Spec, fit
from cfviz.models.knn import KNN
from cfviz.models.settings import write
from cfviz.ratings import Axis, Ratings
from cfviz.similarity import Similarity
from cfviz.similarity.parts import textbook_measure
from cfviz.teaching.view import View
from cfviz.walkthrough.case import Case
from cfviz.words import listed


class Share(float):
    """Written as a percentage."""


Value = float | str
Quantity = Callable[[Ratings, View], Value]


# The data


def _rating(ratings: Ratings, view: View) -> float:
    rating = ratings.rating(view.get("user"), view.get("item"))
    return math.nan if rating is None else rating


def _mean(axis: Axis) -> Quantity:
    return lambda ratings, view: ratings.means(axis)[ratings.index(axis, view.get(axis))]


# A pair on the Similarity page


def _similarity(ratings: Ratings, view: View) -> Similarity:
    if (axis := view.get("axis", "user")) not in ("user", "item"):
        raise CfvizError(f'axis must be user or item, not "{axis}".')
    measure = view.get("measure", textbook_measure(ratings))
    return Similarity(
        ratings, "user" if axis == "user" else "item", measure, view.number("beta", 0)
    )


def _overlap(ratings: Ratings, view: View) -> float:
    similarity = _similarity(ratings, view)
    a, b = (ratings.index(similarity.axis, view.get(name)) for name in "ab")
    return similarity.table([a], [b]).overlap.item()


def _nearest(ratings: Ratings, view: View) -> Value:
    similarity = _similarity(ratings, view)
    found = similarity.nearest([ratings.index(similarity.axis, view.get("a"))], 1).indices.item()
    return ratings.names(similarity.axis)[found] if found >= 0 else math.nan


# One model


def _spec(ratings: Ratings, view: View) -> Spec:
    """The model as its page fits it, with any of its settings that the placeholder changes."""
    spec = Spec.parse(view.get("model"))
    return spec.replace(**{name: view.get(name) for name in vars(spec.settings) if view.all(name)})


def _setting(ratings: Ratings, view: View) -> str:
    settings = vars(_spec(ratings, view).build().settings_for(ratings))
    return write(settings[view.one_of("name", settings)])


def _case(ratings: Ratings, view: View) -> Case:
    if view.all("set"):
        raise CfvizError("Ratings that are changed with set are not taken into account here.")
    cell = view.get("user"), view.get("item")
    return Case.of(ratings, _spec(ratings, view), *cell, view.all("off"))


def _explanation(ratings: Ratings, view: View) -> Explanation:
    if issubclass((spec := _spec(ratings, view)).model, KNN):
        return _case(ratings, view).explanation
    return fit(spec, ratings).explain(view.get("user"), view.get("item"))


def _prediction(ratings: Ratings, view: View) -> float:
    explanation = _explanation(ratings, view)
    return explanation.score if explanation.prediction is None else explanation.prediction


def _term(ratings: Ratings, view: View) -> float:
    terms = {term.label: term.value for term in _explanation(ratings, view).terms}
    return terms[view.one_of("name", terms)]


def _of_neighbor(column: str) -> Quantity:
    def read(ratings: Ratings, view: View) -> float:
        values = _case(ratings, view).explanation.candidates.set_index("id")[column]
        return values[view.one_of("neighbor", values.index)]

    return read


def _training(ratings: Ratings, view: View) -> training.Run:
    if not (spec := _spec(ratings, view)).model.trains_in_epochs:
        raise CfvizError(f"{spec.model.title} is not trained in epochs.")
    return training.watch(spec, ratings)


# The Compare page


@lru_cache(maxsize=4)  # a lesson draws many numbers from one comparison
def _compared(ratings: Ratings, models: tuple[Spec, ...], protocol: Protocol) -> Comparison:
    return compare(ratings, models, **vars(protocol))


def _comparison(ratings: Ratings, view: View) -> Comparison:
    given = {field.name: field.default for field in fields(Protocol) if view.all(field.name)}
    read: dict[str, Any] = {
        n: view.get(n) if isinstance(d, str) else view.number(n) for n, d in given.items()
    }
    models = with_baselines(view.all("model") or DEFAULT_MODELS, ratings)
    return _compared(ratings, tuple(models), Protocol(**read))


def _score(ratings: Ratings, view: View) -> float:
    comparison, metric = _comparison(ratings, view), view.one_of("metric", METRICS)
    results = {one.name: one for one in reversed(comparison.results)}
    results |= {one.spec: one for one in comparison.results}
    score = results[view.one_of("of", results)].mean(metric)
    return Share(score) if METRICS[metric].format.endswith("%") else score


def _leader(ratings: Ratings, view: View) -> Value:
    ranked = _comparison(ratings, view).ranked(view.one_of("metric", METRICS))
    return ranked[0].label if ranked else math.nan


QUANTITIES: dict[str, Quantity] = {
    "users": lambda ratings, view: ratings.n_users,
    "items": lambda ratings, view: ratings.n_items,
    "ratings": lambda ratings, view: len(ratings),
    "cells": lambda ratings, view: ratings.n_users * ratings.n_items,
    "density": lambda ratings, view: Share(ratings.density),
    "user_pairs": lambda ratings, view: math.comb(ratings.n_users, 2),
    "item_pairs": lambda ratings, view: math.comb(ratings.n_items, 2),
    "head_items": lambda ratings, view: head_size(len(ratings.popular_items)),
    "head_share": lambda ratings, view: Share(head_share(popularity(ratings))),
    "rating": _rating,
    "user_mean": _mean("user"),
    "item_mean": _mean("item"),
    "similarity": lambda r, view: _similarity(r, view).between(view.get("a"), view.get("b")),
    "overlap": _overlap,
    "nearest": _nearest,
    "beta": lambda ratings, view: view.number("beta", 0),
    "setting": _setting,
    "prediction": _prediction,
    "unclipped": lambda ratings, view: _explanation(ratings, view).score,
    "term": _term,
    "candidates": lambda r, view: listed(_case(r, view).explanation.candidates["name"]),
    "neighbors": lambda r, view: listed(_case(r, view).explanation.neighbors["name"]),
    "neighbor_similarity": _of_neighbor("similarity"),
    "neighbor_deviation": _of_neighbor("deviation"),
    "neighbor_weight": lambda ratings, view: Share(_of_neighbor("weight")(ratings, view)),
    "training_error": lambda ratings, view: _training(ratings, view).training[-1],
    "held_out_error": lambda ratings, view: _training(ratings, view).held_out[-1],
    "score": _score,
    "leader": _leader,
}
