"""Ratings, models, explanations and comparisons as a notebook shows them."""

from functools import singledispatch
from html import escape

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import panels, standings, svg
from cfviz.charts.terms import terms_table
from cfviz.evaluation.conditions import conditions
from cfviz.evaluation.question import about_entrants, question
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.verdict import verdicts
from cfviz.models import Explanation, Model, Spec, Term
from cfviz.numbers import fixed, places_for
from cfviz.ratings import Axis, Ratings
from cfviz.report import tables
from cfviz.words import counted

Parts = list[str | go.Figure]  # HTML and figures, in order

_SIDE = 12  # users and items in the picture of a matrix
_MOST_TERMS = 12


@singledispatch
def parts(value: object) -> Parts:
    raise NotImplementedError


@parts.register
def _ratings(ratings: Ratings) -> Parts:
    heading = _paragraph(repr(ratings).strip("<>"))
    if not ratings.n_users * ratings.n_items:
        return [heading]
    users, items = _most_active(ratings, "user"), _most_active(ratings, "item")
    names = ratings.names("user")[users].tolist(), ratings.names("item")[items].tolist()
    title = "" if len(users) * len(items) == ratings.n_users * ratings.n_items else "(a corner)"
    limits = None if ratings.implicit else (ratings.scale.low, ratings.scale.high)
    panel = panels.Panel("R", title, ratings.window(users, items), *names, limits=limits)
    height = 120 + 30 * len(users)
    grid = panels.Grid([panel], height, share=0.2 + 0.06 * len(items))
    return [
        heading + _column(svg.picture([grid.draw()], height, "The matrix, with blanks in gray"))
    ]


def _most_active(ratings: Ratings, axis: Axis) -> np.ndarray:
    return np.sort(np.argsort(-ratings.counts(axis), kind="stable")[:_SIDE])


@parts.register(Model)
def _model(model: Model) -> Parts:
    facts: dict[str, object] = {
        "Spec": Spec(type(model), model.settings).resolved.replace(",", ", ")
    }
    facts["Fitted on"] = repr(model.train).strip("<>") if "train" in vars(model) else "nothing yet"
    if model.allowed:
        facts["Lists hold only"] = counted(len(model.allowed), "allowed item")
    return [_paragraph(model.title, model.about) + _column(tables.facts_table(facts))]


@parts.register
def _explanation(answer: Explanation) -> Parts:
    places = places_for([answer.score])
    score, what = fixed(answer.score, places), "Score"
    if answer.prediction is not None:
        clipped = f" (clipped from {score})" * (answer.prediction != answer.score)
        score, what = fixed(answer.prediction, places) + clipped, "Prediction"
    notes = [answer.fallback or ""]
    if answer.interval:
        notes.append("80% interval: {} to {}.".format(*(fixed(e, places) for e in answer.interval)))
    said = _paragraph(f"{what} for {answer.user} and {answer.item}: {score}.", " ".join(notes))
    terms = _largest(answer.terms)
    return [said + _column(terms_table(terms, [""] * len(terms)))]


def _largest(terms: tuple[Term, ...]) -> list[Term]:
    """In their order, and then the sum of the rest."""
    order = np.argsort([-abs(term.value) for term in terms], kind="stable")
    if len(rest := [terms[place].value for place in order[_MOST_TERMS:]]) < 2:
        return list(terms)
    kept = [terms[place] for place in sorted(order[:_MOST_TERMS])]
    return [*kept, Term(f"{len(rest):,} smaller terms", sum(rest))]


@parts.register
def _comparison(comparison: Comparison) -> Parts:
    shown: Parts = []
    for one in verdicts(comparison):
        shown.append(_paragraph(one.headline, one.detail))
        if comparison.contestants(one.task):
            shown += standings.dots(comparison, one), _paragraph("", standings.reading([one]))
    shown += [_paragraph("", x) for x in (question(comparison), *about_entrants(comparison)) if x]
    board = tables.leaderboard(comparison, next(iter(tables.views(comparison))))
    return [*shown, _column(board) + _paragraph("", conditions(comparison))]


def _paragraph(bold: str, rest: str = "") -> str:
    return f'<p class="tex2jax_ignore mathjax_ignore"><b>{escape(bold)}</b> {escape(rest)}</p>'


def _column(html: str) -> str:
    """The classes keep a notebook from reading a name with dollar signs as a formula."""
    look = 'class="tex2jax_ignore mathjax_ignore" style="max-width: 52rem"'
    return f"<div {look}><style>{tables.STYLE}</style>{html}</div>"
