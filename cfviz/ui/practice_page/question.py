"""One question: its kind and book, its matrix, and the way on from it."""

import streamlit as st

from cfviz.charts.question import marked_matrix
from cfviz.teaching.practice import KINDS, LAST_SEED, SOURCES, Exercise, is_small
from cfviz.ui import controls, layout, link
from cfviz.ui.practice_page import answering
from cfviz.ui.text import md
from cfviz.views.practice import PracticeView


def show(view: PracticeView) -> None:
    _controls(view)
    question = view.question
    st.subheader(md(question.text), anchor=False)
    matrix, work = st.columns([5, 6], gap="large")
    matrix.html(_matrix(question))
    with work:
        st.markdown(md(question.rules))
        if answering.ask(question):
            with st.container(horizontal=True, vertical_alignment="center"):
                link.anchor(view.solution, "Open the worked solution", ":material/footprint:")
                onward = PracticeView.seed.to(view.seed % LAST_SEED + 1)
                st.button("Next question", on_click=link.change, args=[onward])


def _controls(view: PracticeView) -> None:
    with layout.extra("question", horizontal=True, vertical_alignment="bottom"):
        titles = {key: kind.title for key, kind in KINDS.items()}
        controls.choice("Ask for", PracticeView.kind, titles, width=240)
        if KINDS[view.kind].follows_book:
            controls.choice("As in", PracticeView.book, SOURCES, width=340)
        with st.popover(f"Question {view.seed}", key="which-question"):
            controls.number("Question number", PracticeView.seed, st.number_input)
            if is_small(view.ratings):
                controls.toggle("Use the current matrix", PracticeView.own)
            st.caption("This page's link opens the same question for anyone.")


def _matrix(question: Exercise) -> str:
    if question.target_axis == "user":
        return marked_matrix(question.ratings, framed=question.indices)
    return marked_matrix(question.ratings, question.indices)
