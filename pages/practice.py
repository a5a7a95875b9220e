"""A question on a small matrix, the same for everyone who has the link."""

import streamlit as st

from cfviz import cache
from cfviz.charts.question import marked_matrix
from cfviz.teaching.practice import KINDS, LAST_SEED, make_question
from cfviz.ui import layout, link
from cfviz.ui.practice_page import answering

layout.heading(
    "Practice", "Work it out on paper, then check. This page's link opens the same question."
)

with layout.extra("question", horizontal=True, vertical_alignment="bottom"):
    kind = link.buttons(
        "Ask for", "kind", {key: one.title for key, one in KINDS.items()}, size="large"
    )
    seed = link.number("Question", "seed", 1, 0, LAST_SEED, st.number_input, width=130)
    measure = link.choice("Similarity", "measure", answering.MEASURE_TITLES, width=205)
question = cache.shared(make_question)(seed, kind, measure)

st.subheader(question.text, anchor=False)
matrix, work = st.columns([5, 6], gap="large")
with matrix:
    figure = marked_matrix(question.ratings, question.user, question.target)
    layout.chart(figure, "practice-matrix", "The ratings that the question is about")
with work:
    st.markdown(question.rules)
    answering.answer_form(question)
    with st.container(horizontal=True, vertical_alignment="center"):
        page, view = question.solution
        link.page_link(page, "Open the worked solution", ":material/footprint:", **view)
        st.button("Next question", on_click=link.put, kwargs={"seed": seed % LAST_SEED + 1})
