"""The views beside the steps: what-ifs, both axes, the effect of k, and the matrix filled in."""

import numpy as np
import streamlit as st

from cfviz.charts.neighbors import prediction_by_k
from cfviz.io.export import csv_bytes
from cfviz.ratings import Axis, other_axis
from cfviz.ui import layout, link, progress, sheet
from cfviz.ui.walkthrough_page.state import Question
from cfviz.walkthrough import Case, bars, filled, formulas, marking, matrix
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.sentences import verdict
from cfviz.words import counted

_PAGE: dict[Axis, int] = {"user": 10, "item": 10}  # of the filled matrix


def what_if(question: Question, case: Case) -> None:
    given = question.given
    changed = {(given.index("user", u), given.index("item", i)) for (u, i), _ in question.changes}
    sheet.sentence(verdict(case), " Change a cell, or untick a neighbor, and see that move.")
    left, right = st.columns(2, gap="medium")
    with left:
        # The window is that of the data as given, so that it holds still while it is edited.
        sheet.show(marking.editable(case, matrix.window_on(question.case_as_given()), changed))
    with right:
        sheet.show(bars.waterfall(case, question.view.lines))


def both_axes(question: Question, case: Case) -> None:
    cases = question.case("user"), question.case("item")
    answers = [m.term("answer", case.figures.answer(one.answer)) for one in cases]
    template = "Users like <b>{}</b> say {}, and items like <b>{}</b> say {}."
    sheet.sentence(m.say(template, case.name("user"), answers[0], case.name("item"), answers[1]))
    for column, one in zip(st.columns(2, gap="medium"), cases, strict=True):
        with column:
            heading = m.tag("b", f"{one.axis.title()}-based")
            picture = bars.waterfall(one, question.view.lines)
            remark = verdict(one) if one.explanation.fallback or one.clipped else ""
            sheet.show(heading, m.tag("div", picture, inert=""), m.note(remark))
            sheet.show(formulas.prediction(one))
            st.button(
                f"Walk through the {one.axis}-based steps",
                on_click=_walk_through,
                args=(question, one.axis),
            )


def _walk_through(question: Question, axis: Axis) -> None:
    if axis != question.axis:
        question.set_axis(axis)
    link.put(tab=None, step=None)


def effect_of_k(question: Question, case: Case) -> None:
    cases = case, question.case(other_axis(case.axis))
    curves = {f"{one.axis.title()}-based": (one.model.name, *one.by_k()) for one in cases}
    levels = {f"{case.axis.title()} mean": case.train.means(case.axis)[case.one]}
    if case.actual is not None and question.view.revealed:
        levels["Hidden value"] = case.actual
    (_, ks, answers), answer = next(iter(curves.values())), case.figures.answer
    if case.usable < 2:
        story = f"With {counted(case.usable, 'usable candidate')}, k makes no difference."
    else:
        story = (
            f"The nearest {case.axis} alone says {answer(answers[0])}, and the nearest "
            f"{ks[-1]:,} together say {answer(answers[-1])}. Click a point to use its k."
        )
    sheet.sentence(story)
    title = "Score" if case.train.implicit else "Predicted rating"
    figure = prediction_by_k(curves, case.model.settings.k, levels, title)
    layout.chart(figure, "by-k", "The prediction against k", lambda k: question.set(k=k))


def whole_matrix(question: Question, case: Case) -> None:
    ratings, model = question.ratings, progress.fitted(question.spec, question.ratings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sheet.sentence("Every blank is predicted in the same way. Click a cell to see how.")
        popular = ratings.most_active("item", ratings.n_items)
        items = popular if ratings.n_items > _PAGE["item"] else np.sort(popular)
        window: matrix.Window = {
            "user": _page_of("user", np.arange(ratings.n_users), question.user),
            "item": _page_of("item", items, question.item),
        }
    sheet.show(filled.filled(model, window))
    if ratings.n_users * ratings.n_items <= filled.MOST_CELLS:
        st.download_button(
            "Every prediction (CSV)",
            lambda: csv_bytes(filled.predictions(model)),
            "predictions.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )


def _page_of(axis: Axis, order: np.ndarray, current: int) -> list[int]:
    """One page of an axis: at first, the one that holds the current cell."""
    length = _PAGE[axis]
    pages, page = -(-len(order) // length), int(np.argmax(order == current)) // length + 1
    if pages > 1:
        label = f"{axis.title()}s, page (of {pages:,})"
        page = link.number(label, f"{axis}_page", page, 1, pages, st.number_input, width=170)
    return order[(page - 1) * length : page * length].tolist()
