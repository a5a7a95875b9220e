"""The banner that carries a lesson's words and buttons above the page that a step pins."""

from functools import partial
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.ratings import Ratings
from cfviz.teaching.lessons import Lesson, Step, load_lesson
from cfviz.teaching.placeholders import fill
from cfviz.ui import data, link
from cfviz.ui.text import md


def linked() -> Lesson | None:
    lesson = link.parsed("lesson", load_lesson, None)
    if lesson is None:
        link.put(at=None)
    return lesson


def banner(lesson: Lesson) -> None:
    if not link.get("at"):
        _open_step(lesson, 1)
    at = link.parsed("at", link.one_of(range(1, len(lesson.steps) + 1)), 1)
    link.put(at=at)
    with st.container(key="banner", gap="xxsmall"):
        _title_row(lesson, at)
        with st.container(key="lesson-words", horizontal=True, vertical_alignment="center"):
            st.container().markdown(_words(lesson.steps[at - 1]))
            _back_and_next(lesson, at)


def _title_row(lesson: Lesson, at: int) -> None:
    view = lesson.steps[at - 1].view
    as_pinned = all(tuple(link.get_all(name)) == values for name, values in view.parameters)
    with st.container(key="lesson-title", horizontal=True, vertical_alignment="center"):
        st.title(f"{md(lesson.title)} · {at} of {len(lesson.steps)}", anchor=False, width="content")
        link.toggle("Controls", "controls")
        small: dict[str, Any] = {"type": "tertiary", "size": "small"}
        st.button("Leave", "lesson-leave", icon=":material/close:", on_click=_leave, **small)
        if link.page() != view.page or not as_pinned:
            restore = partial(_open_step, lesson, at)
            st.button(
                "Restore the view",
                "lesson-restore",
                icon=":material/replay:",
                on_click=restore,
                **small,
            )


def _words(step: Step) -> str:
    if link.page() != step.view.page:
        return "This step is about another page. Restore the view to go on."
    try:
        return _filled(step, data.store().open(step.view.get("data")).ratings)
    except CfvizError as problem:
        return f":red[This step's text cannot be shown.] {md(problem)}"


@cache.shared
def _filled(step: Step, ratings: Ratings) -> str:
    return fill(step.text, step.view, ratings, md)


def _back_and_next(lesson: Lesson, at: int) -> None:
    with st.container(horizontal=True, width="content", gap="xsmall"):
        back = partial(_open_step, lesson, at - 1)
        st.button("Back", "lesson-back", on_click=back, disabled=at == 1)
        last = at == len(lesson.steps)
        label, onward = (
            ("Finish", _finish) if last else ("Next", partial(_open_step, lesson, at + 1))
        )
        st.button(label, "lesson-next", on_click=onward, type="primary")


def _open_step(lesson: Lesson, at: int) -> None:
    link.put(controls=None)
    link.go(lesson.steps[at - 1].view.page, **lesson.link(at))


def _leave() -> None:
    link.end_detour()


def _finish() -> None:
    link.return_to("lessons")
