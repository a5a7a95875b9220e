"""What a lesson's placeholders can name. Each comes from the view of the page that shows it."""

import math
from collections.abc import Callable

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation.metrics import METRICS
from cfviz.evaluation.stress.long_tail import head_share, head_size, popularity
from cfviz.factorization.training import Run
from cfviz.models import Explanation, Model
from cfviz.models.candidates import KNNExplanation
from cfviz.models.settings import write
from cfviz.numbers import Figures
from cfviz.ratings import Axis
from cfviz.teaching.subject import Subject
from cfviz.views.compare import CompareView
from cfviz.views.factors import FactorsView
from cfviz.views.recommend import RecommendView
from cfviz.views.similarity import SimilarityView
from cfviz.views.walkthrough import WalkthroughView
from cfviz.words import listed


class Share(float):
    """Written as a percentage."""


Value = float | str
Quantity = Callable[[Subject], Value]


# The data


def _rating(about: Subject) -> float:
    rating = about.ratings.rating(about.text("user"), about.text("item"))
    return math.nan if rating is None else rating


def _mean(axis: Axis) -> Quantity:
    return lambda about: about.ratings.means(axis)[about.ratings.index(axis, about.text(axis))]


# A pair on the Similarity page


def _nearest(about: Subject) -> Value:
    view = about.view(SimilarityView)
    found = view.similarity().nearest([view.a], 1).indices.item()
    return about.ratings.names(view.axis)[found] if found >= 0 else math.nan


# One model


def _fitted(about: Subject) -> Model:
    if about.link.page == FactorsView.page:
        return about.view(FactorsView, model=about.spec).fitted()
    if about.link.page == RecommendView.page:
        return about.view(RecommendView).serving(about.spec)
    return cache.fitted(about.spec, about.ratings)


def _setting(about: Subject) -> str:
    settings = vars(_fitted(about).settings)
    return write(settings[about.one_of("name", settings)])


def _explanation(about: Subject) -> Explanation:
    if about.spec.model.walkthrough and about.link.page != RecommendView.page:
        return about.view(WalkthroughView, model=about.spec).case.explanation
    model = _fitted(about)
    is_newcomers = model.train.n_users > about.ratings.n_users
    user = model.train.user_labels[-1] if is_newcomers else about.text("user")
    return model.explain(user, about.text("item"))


def _prediction(about: Subject) -> float:
    explanation = _explanation(about)
    return explanation.score if explanation.prediction is None else explanation.prediction


def _term(about: Subject) -> float:
    terms = {term.label: term.value for term in _explanation(about).terms}
    return terms[about.one_of("name", terms)]


def _interval(about: Subject) -> str:
    if (interval := _explanation(about).interval) is None:
        raise CfvizError(f"{about.spec.model.title} does not say how sure it is.")
    return Figures.of(about.ratings).between(*interval)


def _with_neighbors(about: Subject) -> KNNExplanation:
    if not isinstance(explanation := _explanation(about), KNNExplanation):
        raise CfvizError(f"{about.spec.model.title} has no neighbors.")
    return explanation


def _of_neighbor(column: str) -> Quantity:
    def read(about: Subject) -> float:
        values = _with_neighbors(about).candidates.set_index("id")[column]
        return values[about.one_of("neighbor", values.index)]

    return read


def _of_other_item(column: str) -> Quantity:
    def read(about: Subject) -> float:
        view = about.view(WalkthroughView, model=about.spec)
        if view.model.model.walkthrough != "slopes" or not view.case.rows:
            raise CfvizError("It needs Slope One, and a user who has rated another item.")
        return view.case.candidate(view.display.neighbor)._asdict()[column]

    return read


def _training(about: Subject) -> Run:
    return about.view(FactorsView, model=about.spec).run()


# The Compare page


def _score(about: Subject) -> float:
    comparison, metric = about.view(CompareView).comparison, about.one_of("metric", METRICS)
    results = {one.name: one for one in reversed(comparison.results)}
    results |= {one.spec: one for one in comparison.results}
    score = results[about.one_of("of", results)].mean(metric)
    return Share(score) if METRICS[metric].format.endswith("%") else score


def _leader(about: Subject) -> Value:
    ranked = about.view(CompareView).comparison.ranked(about.one_of("metric", METRICS))
    return ranked[0].label if ranked else math.nan


QUANTITIES: dict[str, Quantity] = {
    "users": lambda about: about.ratings.n_users,
    "items": lambda about: about.ratings.n_items,
    "ratings": lambda about: len(about.ratings),
    "cells": lambda about: about.ratings.n_users * about.ratings.n_items,
    "density": lambda about: Share(about.ratings.density),
    "user_pairs": lambda about: math.comb(about.ratings.n_users, 2),
    "item_pairs": lambda about: math.comb(about.ratings.n_items, 2),
    "head_items": lambda about: head_size(len(about.ratings.popular_items)),
    "head_share": lambda about: Share(head_share(popularity(about.ratings))),
    "rating": _rating,
    "user_mean": _mean("user"),
    "item_mean": _mean("item"),
    "similarity": lambda about: about.view(SimilarityView).pair.similarity,
    "overlap": lambda about: about.view(SimilarityView).pair.overlap,
    "nearest": _nearest,
    "beta": lambda about: about.view(SimilarityView).beta,
    "setting": _setting,
    "prediction": _prediction,
    "unclipped": lambda about: _explanation(about).score,
    "term": _term,
    "interval": _interval,
    "interval_width": lambda about: about.view(RecommendView).doubt(about.spec),
    "candidates": lambda about: listed(_with_neighbors(about).candidates["name"]),
    "neighbors": lambda about: listed(_with_neighbors(about).neighbors["name"]),
    "neighbor_similarity": _of_neighbor("similarity"),
    "neighbor_deviation": _of_neighbor("deviation"),
    "neighbor_weight": lambda about: Share(_of_neighbor("weight")(about)),
    "difference": _of_other_item("difference"),
    "raters": _of_other_item("count"),
    "training_error": lambda about: _training(about).training[-1],
    "held_out_error": lambda about: _training(about).held_out[-1],
    "score": _score,
    "leader": _leader,
}
