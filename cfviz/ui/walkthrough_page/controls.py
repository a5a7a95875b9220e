"""The row of controls, and the line that says what is in force."""

import streamlit as st

from cfviz.models import Spec
from cfviz.models.settings import AUTO
from cfviz.similarity.parts import textbook_measure
from cfviz.ui import data, forms, layout, link, neighborhood, pickers, sheet
from cfviz.ui.walkthrough_page.state import OF_ONE_CELL, Question
from cfviz.walkthrough import Case, solution
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.steps import settings_in_force

_RARE = ("predictor", "beta", "min_overlap", "negatives")


def controls(question: Question) -> None:
    ratings, measure = question.given, vars(question.spec.settings)["similarity"]

    def save(spec: Spec) -> None:
        link.put(model=spec)

    with layout.extra("question", horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        pickers.pick("User", "user", ratings, "user", question.user, OF_ONE_CELL, width=150)
        pickers.pick("Item", "item", ratings, "item", question.item, OF_ONE_CELL)
        neighborhood.axis_buttons("Neighbors", question.axis, question.set_axis)
        neighborhood.measure_box(
            "Measure",
            textbook_measure(ratings) if measure == AUTO else measure,
            lambda name: question.set(similarity=name),
            width=205,
        )
        with st.container(width=130):
            forms.settings_form(question.spec, "main", save, ["k"])
        with st.popover("More"):
            forms.settings_form(question.spec, "more", save, _RARE)


def status(question: Question) -> Case:
    """The case, under a line with its settings and its answer, and another for any what-ifs."""
    line = st.container(gap=None)
    if what_ifs := question.what_ifs():
        # Drawn first, so that there is a way back even from a what-if that leaves no answer.
        undo = m.button("restore", "Put back", kind="link")
        with line:
            sheet.show(m.term("other", "What if"), f" {', '.join(what_ifs)}? ", undo)
    case = question.case()
    answer = m.term("answer", case.figures.answer(case.answer))
    if what_ifs:
        answer += f" (was {case.figures.answer(question.case_as_given().answer)})"
    cell = m.tag("span", f"{case.name('user')} · {case.name('item')}", kind="name")
    with line:
        settings = m.tag("span", settings_in_force(case), kind="settings")
        sheet.show(m.tag("div", settings, cell, m.whole("→ ", answer), kind="status"))
    return case


def download(question: Question, case: Case) -> None:
    name, changes = data.current_name(), question.what_ifs()
    st.download_button(
        "Solution",
        lambda: solution(case, name, changes),
        "worked-solution.html",
        "text/html",
        help="Every step on one page, to print or to send.",
        icon=":material/download:",
        on_click="ignore",
    )
