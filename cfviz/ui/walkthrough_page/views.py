"""The views beside the steps: what-ifs, both axes, k, the matrix filled in, and a book's answer."""

import numpy as np
import streamlit as st

from cfviz import cache
from cfviz.charts.neighbors import prediction_by_k
from cfviz.io.export import csv_bytes
from cfviz.models import Spec
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.ui import controls, layout, link, progress, sheet, waiting
from cfviz.ui.walkthrough_page.controls import change
from cfviz.views.parameters import Number
from cfviz.views.walkthrough import WalkthroughView as View
from cfviz.walkthrough import (
    Case,
    NeighborCase,
    filled,
    formulas,
    marking,
    matching,
    matrix,
    parting,
)
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.sentences import verdict
from cfviz.walkthrough.steps import breakdown
from cfviz.words import counted

_PAGE = 10  # users and items of the filled matrix


def what_if(view: View) -> None:
    given, case = view.ratings, view.case
    changed = {(given.index("user", u), given.index("item", i)) for (u, i), _ in view.what_ifs}
    untick = ", or untick a neighbor," if isinstance(case, NeighborCase) else ""
    sheet.sentence(verdict(case), f" Change a cell{untick} and see that move.")
    left, right = st.columns(2, gap="medium")
    with left:
        # The window is that of the data as given, so that it holds still while it is edited.
        sheet.show(marking.editable(case, matrix.window_on(view.case_as_given), changed))
    with right:
        sheet.show(breakdown(case, view.display.lines))


def _on(view: View, axis: Axis) -> NeighborCase:
    with waiting.spinner("Finding the neighbors", view.ratings):
        case = view.changed(*view.on_axis(axis)).case
    assert isinstance(case, NeighborCase)
    return case


def both_axes(view: View) -> None:
    users, items = _on(view, "user"), _on(view, "item")
    answers = [m.term("answer", one.written) for one in (users, items)]
    template = "Users like <b>{}</b> say {}, and items like <b>{}</b> say {}."
    sheet.sentence(m.say(template, users.name("user"), answers[0], items.name("item"), answers[1]))
    for column, one in zip(st.columns(2, gap="medium"), (users, items), strict=True):
        with column:
            heading = m.button(
                f"axis {one.axis}", f"{one.axis.title()}-based, step by step", kind="link"
            )
            picture = m.tag("div", breakdown(one, view.display.lines), inert="")
            remark = verdict(one) if one.explanation.fallback or one.clipped else ""
            sheet.show(m.tag("b", heading), picture, m.note(remark))
            sheet.show(formulas.prediction(one))


def effect_of_k(view: View) -> None:
    case, other = _on(view, view.axis), _on(view, other_axis(view.axis))
    curves = {f"{one.axis.title()}-based": (one.model.name, *one.by_k()) for one in (case, other)}
    levels = {f"{case.axis.title()} mean": case.train.means(case.axis)[case.one]}
    if case.actual is not None and (view.reveal or not case.hidden):
        levels["Hidden value" if case.hidden else "Real value"] = case.actual
    _, ks, answers = next(iter(curves.values()))
    if case.usable < 2 and not case.model.settings.rule.overall:
        story = f"With {counted(case.usable, 'usable candidate')}, k makes no difference."
    else:
        story = (
            f"The nearest {case.axis} alone says {case.write(answers[0])}, and the nearest "
            f"{ks[-1]:,} together say {case.write(answers[-1])}. Click a point to use its k."
        )
    sheet.sentence(story)
    title = "Score" if case.train.implicit else "Predicted rating"
    figure = prediction_by_k(curves, case.model.settings.k, levels, title)
    about = "The prediction against k"
    layout.chart(figure, "by-k", about, lambda k: change(lambda view: view.setting(k=k)))


def whole_matrix(view: View) -> None:
    ratings, model = view.edited, progress.fitted(view.model, view.edited)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        which = "blank" if model.settings.hide else "cell"
        sheet.sentence(f"Every {which} is predicted in the same way. Click a cell to see how.")
        popular = ratings.most_active("item", ratings.n_items)
        items = popular if ratings.n_items > _PAGE else np.sort(popular)
        window: matrix.Window = {
            "user": _page_of("Users", View.user_page, np.arange(ratings.n_users), view.user),
            "item": _page_of("Items", View.item_page, items, view.item),
        }
    best = filled.best_for(model, view.user) if ratings.n_items <= filled.MOST_RANKED else ""
    sheet.fitted(filled.filled(model, window), best)
    if ratings.n_users * ratings.n_items <= filled.MOST_CELLS:
        layout.extra("predictions").download_button(
            "Every prediction (CSV)",
            lambda: csv_bytes(filled.predictions(model)),
            "predictions.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )


def _page_of(title: str, parameter: Number[int], order: np.ndarray, current: int) -> list[int]:
    """One page of an axis: at first, the one that holds the current cell."""
    pages = -(-len(order) // _PAGE)
    page = min(link.value(parameter), pages) or int(np.argmax(order == current)) // _PAGE + 1
    if pages > 1:
        shown = controls.binding(parameter, page)
        st.number_input(f"{title}, page (of {pages:,})", 1, pages, width=170, **shown)
    return order[(page - 1) * _PAGE : page * _PAGE].tolist()


def my_book_says(view: View) -> None:
    case = view.case
    with st.container(horizontal=True, vertical_alignment="center"):
        typed = controls.text("My book says", View.says, placeholder="such as 2.6", width=150)
        template = "Type the answer that you expected for <b>{}</b> on <b>{}</b>, to find the "
        template += "conventions that give it."
        sheet.show(m.say(template, case.name("user"), case.name("item")))
    if typed.strip():
        printed = matching.Printed.read(typed, case.figures.places - 2)
        with st.spinner("Trying every convention"):
            sheet.fitted(_matches(view.edited, view.model, view.cell, printed))


@cache.shared
def _matches(ratings: Ratings, spec: Spec, cell: tuple[str, str], printed: matching.Printed) -> str:
    case = Case.of(ratings, spec, *cell)
    return parting.of_cell(ratings, case, printed, matching.search(ratings, case, printed))
