"""Going through the steps, one at a time or all at once."""

from typing import Any

import streamlit as st

from cfviz.ui import link, neighborhood, pickers, sheet, waiting
from cfviz.ui.walkthrough_page.state import Question
from cfviz.walkthrough import TITLES, Case, step

_ALL = "all"
_STEPS = {str(n): f"{n} {title}" for n, title in enumerate(TITLES, 1)} | {_ALL: "All"}


def steps(question: Question, case: Case) -> None:
    chosen = _stepper()
    for number in range(1, len(TITLES) + 1) if chosen == _ALL else [int(chosen)]:
        if chosen == _ALL:
            st.subheader(_STEPS[str(number)], anchor=False, divider="gray")
        _show(question, case, number)


def _stepper() -> str:
    def move(by: int) -> None:
        now = link.get("step", "1")
        link.put(step=1 if now == _ALL else min(max(int(now) + by, 1), len(TITLES)))

    def button(label: str, by: int, key: str, **style: Any) -> None:
        shortcut = None if link.get("lesson") else key  # a lesson has buttons of its own
        st.button(
            label, f"step-{label.lower()}", on_click=move, args=(by,), shortcut=shortcut, **style
        )

    chosen = link.parsed("step", link.one_of(_STEPS), "1")
    with st.container(horizontal=True, gap="xsmall", key="stepper"):
        button("Back", -1, "Left", disabled=chosen in ("1", _ALL))
        link.buttons("Step", "step", _STEPS, label_visibility="collapsed", width="stretch")
        button("Next", 1, "Right", disabled=chosen in (str(len(TITLES)), _ALL), type="primary")
    return chosen


def _show(question: Question, case: Case, number: int) -> None:
    view, title = question.view, TITLES[number - 1]
    with waiting.spinner("Working out this step", case.train):
        worked = step(case, number, view)
    sheet.sentence(worked.sentence)
    picture, formula = st.columns([8, 7], gap="medium")
    with picture:
        sheet.show(worked.picture)
    with formula:
        sheet.show(worked.formula)
        if title == "Similarity":
            _candidate_box(case, view.neighbor)
        elif title == "Discount" and len(case.candidates):
            beta, overlap = case.model.settings.beta, case.candidates["overlap"].max()
            neighborhood.beta_slider(beta, lambda new: question.set(beta=new), overlap)
        elif title == "Result" and case.actual is not None:
            link.toggle("Reveal the hidden value", "reveal")
    if worked.details:
        sheet.show(worked.details)


def _candidate_box(case: Case, asked: int | None) -> None:
    """A search among all the candidates, when there are more than the matrix shows."""
    focus = case.candidate(asked)
    if focus is None or len(case.candidates) <= 5:
        return
    listed = case.candidates.head(pickers.MOST_LISTED)
    labels = dict(zip(listed["name"], listed["id"], strict=True)) | {focus.name: focus.id}
    arguments = link.bound("neighbor", focus.name, lambda name: link.put(neighbor=labels[name]))
    st.selectbox("Any candidate, most similar first", list(labels), **arguments)
