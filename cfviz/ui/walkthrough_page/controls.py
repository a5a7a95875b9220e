"""The row of controls, and the line that says what is in force."""

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cfviz.errors import CfvizError
from cfviz.models import Spec
from cfviz.models.settings import AUTO
from cfviz.similarity.parts import textbook_measure
from cfviz.ui import data, forms, link, neighborhood, pickers, sheet
from cfviz.ui.walkthrough_page.state import OF_ONE_CELL, Question
from cfviz.walkthrough import Case, solution
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.sentences import settings_in_force

_RARE = ("predictor", "beta", "min_overlap", "negatives")


def controls(question: Question, row: DeltaGenerator) -> None:
    ratings, measure = question.given, vars(question.spec.settings)["similarity"]

    def save(spec: Spec) -> None:
        link.put(model=spec)

    with row:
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
    what_ifs, way_back = question.what_ifs(), Markup()
    if what_ifs:
        undo = m.button("restore", "Put back", kind="link")
        way_back = m.join(m.term("other", "What if"), f" {', '.join(what_ifs)}? ", undo)
    try:
        case = question.case()
    except CfvizError:  # a what-if may leave nothing to predict from
        sheet.show(way_back)
        raise
    being_asked = link.get("lesson") and link.get("step") == "1"
    answer = m.term("answer", "?" if being_asked else case.figures.answer(case.answer))
    if what_ifs:
        answer += f" (was {case.figures.answer(question.case_as_given().answer)})"
    cell = m.tag("span", f"{case.name('user')} · {case.name('item')}", kind="name")
    settings = m.tag("span", settings_in_force(case), kind="settings")
    sheet.show(m.tag("div", settings, cell, m.whole("→ ", answer), kind="status"), way_back)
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
