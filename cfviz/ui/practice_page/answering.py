"""Taking a student's answer, and saying what is right or wrong with it."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.teaching.practice import Exercise
from cfviz.teaching.practice.neighbors import NeighborsExercise
from cfviz.ui import link
from cfviz.ui.text import md


@dataclass
class _Attempt:
    """It stays out of the link, which is for sharing the question."""

    question: Exercise
    given: Any = None
    handed_in: bool = False
    marked: bool = False  # at least once
    gave_up: bool = False

    def take(self, given: Any, handed_in: bool) -> None:
        self.given, self.handed_in = given, handed_in

    def hand_in(self) -> None:
        self.handed_in = True

    def give_up(self) -> None:
        self.gave_up = True


def ask(question: Exercise) -> bool:
    """Whether the student has answered it or given up."""
    attempt = st.session_state.get("attempt")
    if attempt is None or attempt.question != question:
        attempt = st.session_state["attempt"] = _Attempt(question)
    with st.container(key="answer", horizontal=True, vertical_alignment="bottom"):
        _field(attempt)
        st.button("Check", type="primary", on_click=attempt.hand_in)
        st.button("I give up", type="tertiary", on_click=attempt.give_up)
    right = attempt.handed_in and _report(attempt)
    if attempt.gave_up and not right:
        st.info(f"The answer is **{md(question.written_answer)}**.")
    return attempt.marked or attempt.gave_up


def _field(attempt: _Attempt) -> None:
    if isinstance(question := attempt.question, NeighborsExercise):
        names = question.others
        chosen = link.bound("pair", attempt.given or [], lambda new: attempt.take(new, False))
        st.pills(
            "Your answer",
            list(names),
            format_func=lambda label: md(names[label]),
            selection_mode="multi",
            size="large",
            **chosen,
        )
    else:
        typed = link.bound("number", attempt.given or "", lambda new: attempt.take(new, True))
        st.text_input(f"Your answer, {question.precision}", autocomplete="off", width=230, **typed)


def _report(attempt: _Attempt) -> bool:
    """Whether it is right."""
    try:
        mark = attempt.question.check(attempt.given or "")
    except CfvizError as refusal:
        st.info(md(refusal))
        return False
    attempt.marked = True
    if mark.right:
        st.success(f"Right: {md(attempt.question.written_answer)}.", icon=":material/check:")
    elif mark.slips:
        lead = "this slip" if len(mark.slips) == 1 else "any of these slips"
        slips = "".join(f"\n\n**{slip.name}.** {md(slip.advice)}" for slip in mark.slips)
        st.warning(f"Not yet. Your answer is where {lead} would lead.{slips}")
    else:
        st.warning("Not yet, and it is none of the usual slips. Check each step, and try again.")
    return mark.right
