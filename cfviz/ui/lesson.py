"""The banner that carries a lesson's words and buttons above the page that a step pins."""

from functools import partial
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.ratings import Ratings
from cfviz.teaching.lessons import Lesson, LessonStep, load_lesson
from cfviz.teaching.placeholders import fill
from cfviz.ui import controls, data, link
from cfviz.ui.text import md
from cfviz.views.base import view_of
from cfviz.views.frame import Frame


def linked() -> Lesson | None:
    """The lesson that the link names. If there is none such, the detour ends with a message."""
    try:
        return load_lesson(link.frame().lesson)
    except CfvizError as problem:
        link.problems().append(f"The link's lesson was left out. {problem}")
        link.end_detour()
        return None


def banner(lesson: Lesson) -> None:
    at, steps = link.frame().at, len(lesson.steps)
    if not at:
        _open_step(lesson, 1)
    if at > steps:
        link.problems().append(f"The link's step was left out. This lesson ends at step {steps}.")
        link.change(Frame.at.to(at := steps))
    with st.container(key="banner", gap="xxsmall"):
        _title_row(lesson, at)
        with st.container(key="lesson-words", horizontal=True, vertical_alignment="center"):
            with st.container(), st.spinner("Working out this step's numbers"):
                st.markdown(_words(lesson.steps[at - 1]))
            _back_and_next(lesson, at)


def _title_row(lesson: Lesson, at: int) -> None:
    small: dict[str, Any] = {"type": "tertiary", "size": "small"}
    with st.container(key="lesson-title", horizontal=True, vertical_alignment="center"):
        st.title(f"{md(lesson.title)} · {at} of {len(lesson.steps)}", anchor=False, width="content")
        controls.toggle("Controls", Frame.controls)
        st.button(
            "Leave", "lesson-leave", icon=":material/close:", on_click=link.end_detour, **small
        )
        if not _is_showing(lesson.steps[at - 1]):
            restore, icon = partial(_open_step, lesson, at), ":material/replay:"
            st.button("Restore the view", "lesson-restore", icon=icon, on_click=restore, **small)


def _is_showing(step: LessonStep) -> bool:
    ratings = data.current()
    pinned, shown = (view_of(one, ratings).link for one in (step.link, link.here()))
    same_view = (pinned.page, pinned.parameters) == (shown.page, shown.parameters)
    return same_view and link.frame().data == step.data


def _words(step: LessonStep) -> str:
    if link.page() != step.link.page:
        return "This step is about another page. Restore the view to go on."
    try:
        return _filled(step, data.store().open(step.data).ratings)
    except CfvizError as problem:
        return f":red[This step's text cannot be shown.] {md(problem)}"


@cache.shared
def _filled(step: LessonStep, ratings: Ratings) -> str:
    return fill(step.text, step.link, ratings, md)


def _back_and_next(lesson: Lesson, at: int) -> None:
    back, onward = (partial(_open_step, lesson, at + by) for by in (-1, 1))
    last, finish = at == len(lesson.steps), partial(link.return_to, "lessons")
    with st.container(horizontal=True, width="content", gap="xsmall"):
        st.button("Back", "lesson-back", on_click=back, disabled=at == 1)
        label = "Finish" if last else "Next"
        st.button(label, "lesson-next", on_click=finish if last else onward, type="primary")


def _open_step(lesson: Lesson, at: int) -> None:
    link.change(Frame.controls.to(None))
    link.visit(lesson.link(at))
