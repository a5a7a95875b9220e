"""A class's homework: what goes into it, the first worksheet, and the files."""

import io
import zipfile
from collections.abc import Callable

import streamlit as st

from cfviz import cache
from cfviz.teaching.homework import Homework, paper, unguessable_seed
from cfviz.teaching.practice import KINDS, SOURCES
from cfviz.ui import controls, layout, link, progress, sheet
from cfviz.views.practice import PracticeView
from cfviz.walkthrough import markup as m


def show(view: PracticeView) -> None:
    if not view.has(PracticeView.homework):
        link.change(PracticeView.homework.to(unguessable_seed()))
    st.markdown(
        "Each student gets a numbered worksheet with its own numbers. You also get the answer key, "
        "the solutions and a Moodle quiz."
    )
    choices, first = st.columns([3, 2] if layout.presenting() else [2, 3], gap="large")
    with choices:
        titles = {key: kind.title for key, kind in KINDS.items()}
        controls.choices(
            "Questions", PracticeView.kinds, titles, st.pills, selection_mode="multi", wrap=True
        )
        if any(KINDS[kind].follows_book for kind in view.kinds):
            controls.choice("As in", PracticeView.book, SOURCES)
        with st.container(horizontal=True):
            controls.number("Students", PracticeView.students, st.number_input)
            seed = controls.number("Homework number", PracticeView.homework, st.number_input)
        homework = Homework(view.students, view.book, tuple(view.kinds), seed)
        _files(homework)
        st.caption("Keep this page's link and the number to yourself: they give the key.")
    with first, st.container(border=True, key="worksheet"):
        sheet.style()
        with st.spinner("Setting the first worksheet"):
            label, worksheet = "The first worksheet", _first_worksheet(homework)
        sheet.show(m.tag("section", worksheet, kind="preview", label=label, tabindex=0))


def _files(homework: Homework) -> None:
    slot, made = st.empty(), st.session_state.get("homework") == homework
    if not (made or slot.button("Make the homework", type="primary")):
        return
    with progress.bar(f"Setting {homework.students} variants") as report:
        files = _zipped(homework, report=report)
    st.session_state["homework"] = homework
    name, icon = f"homework-{homework.seed}.zip", ":material/download:"
    slot.download_button("Download it", files, name, type="primary", icon=icon, on_click="ignore")


@cache.shared
def _first_worksheet(homework: Homework) -> str:
    return paper.worksheet(next(homework.variants()))


@cache.shared
def _zipped(homework: Homework, report: Callable[[float], None]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in homework.files(report).items():
            archive.writestr(name, text)
    return packed.getvalue()
