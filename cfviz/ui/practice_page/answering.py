"""Taking a student's answer, and saying what is right or wrong with it."""

from typing import Any

import streamlit as st

from cfviz.similarity import MEASURES
from cfviz.teaching.practice import PEARSONS, NeighborsQuestion, Question

MEASURE_TITLES = {name: MEASURES[name].title for name in PEARSONS}


def answer_form(question: Question) -> None:
    """The answer stays out of the link, which is for sharing the question."""
    key = f"answer-{question.title}-{question.number}-{question.measure}"
    form = st.form(key, border=False)
    with form.container(key="answer", horizontal=True, vertical_alignment="bottom"):
        given = _ask(question)
        checked = st.form_submit_button("Check", type="primary")
    if checked:
        _report(question, given)


def _ask(question: Question) -> Any:
    if isinstance(question, NeighborsQuestion):
        others = question.ratings.user_labels.drop(question.user).tolist()
        return st.pills("Your answer", others, selection_mode="multi", size="large") or None
    return st.number_input("Your answer, to two decimals", value=None, step=0.01, width=250)


def _report(question: Question, given: Any) -> None:
    if given is None:
        st.info("Give an answer first.")
        return
    verdict = question.check(given)
    if verdict.right:
        st.success(f"Right: {question.written_answer}.", icon=":material/check:")
    elif verdict.slips:
        lead = "this slip" if len(verdict.slips) == 1 else "any of these slips"
        slips = "".join(f"\n\n**{slip.name}.** {slip.advice}" for slip in verdict.slips)
        st.warning(f"Not yet. Your answer is where {lead} would lead.{slips}")
    else:
        st.warning("Not yet, and it is none of the usual slips. Check each step, and try again.")
