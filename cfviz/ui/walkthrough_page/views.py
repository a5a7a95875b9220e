"""The views beside the steps: what-ifs, both axes, the effect of k, and the matrix filled in."""

import streamlit as st

from cfviz.charts.neighbors import prediction_by_k
from cfviz.io.export import csv_bytes
from cfviz.ratings import Axis, other_axis
from cfviz.ui import cache, layout, link, sheet
from cfviz.ui.walkthrough_page.state import Question
from cfviz.walkthrough import Case, bars, filled, formulas, matrix
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.numbers import counted
from cfviz.walkthrough.steps import verdict

_PAGE: dict[Axis, int] = {"user": 12, "item": 9}  # of the filled matrix


def what_if(question: Question, case: Case) -> None:
    given = question.given
    changed = {(given.index("user", u), given.index("item", i)) for (u, i), _ in question.changes}
    sheet.sentence(verdict(case), " Change a cell, or untick a neighbor, and see that move.")
    left, right = st.columns(2, gap="medium")
    with left:
        # The window is that of the data as given, so that it holds still while it is edited.
        sheet.show(matrix.editable(case, matrix.window_on(question.case_as_given()), changed))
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
            sheet.show(heading, m.tag("div", picture, inert=""), m.note(verdict(one)))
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
    answers, answer = next(iter(curves.values()))[2], case.figures.answer
    if case.usable < 2:
        story = f"With {counted(case.usable, 'usable candidate')}, k makes no difference."
    else:
        story = (
            f"The nearest {case.axis} alone says {answer(answers[0])}, and {case.usable:,} "
            f"candidates are usable; the most that k can take say {answer(answers[-1])}."
        )
    sheet.sentence(story, " Click a point to use its k.")
    title = "Score" if case.train.implicit else "Predicted rating"
    figure = prediction_by_k(curves, case.model.settings.k, levels, title)
    layout.chart(figure, "by-k", "The prediction against k", lambda k: question.set(k=k))


def whole_matrix(question: Question, case: Case) -> None:
    ratings, model = question.ratings, cache.fitted(question.spec, question.ratings)
    sheet.sentence("Every blank is predicted in the same way. Click a cell to see how.")
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        window = {axis: _page_of(question, axis) for axis in _PAGE}
        if ratings.n_users * ratings.n_items <= filled.MOST_CELLS:
            st.download_button(
                "Every prediction (CSV)",
                lambda: csv_bytes(filled.predictions(model)),
                "predictions.csv",
                "text/csv",
                icon=":material/download:",
                on_click="ignore",
            )
    with picture:
        sheet.show(filled.filled(model, window))


def _page_of(question: Question, axis: Axis) -> list[int]:
    """All of a short axis, or one page of a long one, the most active first."""
    ratings, length = question.given, _PAGE[axis]
    size = len(ratings.labels(axis))
    if size <= length:
        return list(range(size))
    pages = -(-size // length)
    label = f"Page of {axis}s, most active first (of {pages:,})"
    page = link.number(label, f"{axis}_page", 1, 1, pages, st.number_input, width=300)
    return ratings.most_active(axis, page * length)[(page - 1) * length :].tolist()
