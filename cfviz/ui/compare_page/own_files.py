"""Bringing a test set, and another system's lists or predicted ratings."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cfviz.errors import CfvizError
from cfviz.evaluation.entrants import LONGEST_NAME, Entrant, names_a_model
from cfviz.storage.records import Record
from cfviz.storage.shelf import TEST, Shelf
from cfviz.ui import data, deleting, link
from cfviz.ui.compare_page import future
from cfviz.ui.text import md
from cfviz.views.compare import MOST_FILES, CompareView, obstacles

_UPLOADS = {
    "lists": ("Lists", "A row for each user and item, best first or with a rank or a score."),
    "predictions": ("Predicted ratings", "A row for each user, item and prediction, or a matrix."),
}


def shelf() -> Shelf:
    space = data.workspace()
    return Shelf(space.store, space.version, space.owner)


def offer(view: CompareView) -> None:
    """On ratings it appears only once a split has been chosen that it can be used with."""
    if view.lacks_its_test or not (view.ratings.implicit or view.has_one_test):
        return
    icon = ":material/upload_file:"
    popover = st.popover("Your files", icon=icon, key="compare-files", on_change="rerun")
    if popover.open:
        with popover, st.container(width=520, gap="xsmall"):
            _the_test(view)
            _the_entrants(view)


def ask_for_the_test(view: CompareView) -> None:
    st.info("Upload the test set. The models will learn from all of the open data.")
    with st.container(width=520, gap="xsmall"):
        _test_files(view)


def _the_test(view: CompareView) -> None:
    st.markdown("**1. One fixed test set**")
    if not obstacles(view.ratings)["time"]:
        future.moment(view, "time", "files-from")
    if not (view.has_one_test and view.test_from):
        _test_files(view)


def _test_files(view: CompareView) -> None:
    def use(record: Record, on: bool = True) -> None:
        split, file = ("fixed", record.id) if on else (None, None)
        link.change(CompareView.split.to(split), CompareView.test_file.to(file))

    def add(file: UploadedFile) -> str:
        record, notes = shelf().add_test(file.name[:LONGEST_NAME], file.getvalue())
        use(record)
        return " ".join(notes)

    _uploader("Test file", TEST, add, "Any file that the Data page reads.")
    _switches([TEST], [view.test_file] if view.test_file else [], use)


def _the_entrants(view: CompareView) -> None:
    st.markdown("**2. The system to beat**")
    if not view.has_one_test:
        st.caption("First choose a date or a test file that the system has not learned from.")
        return
    for kind in Entrant.KINDS[: 1 if view.ratings.implicit else None]:
        title, shape = _UPLOADS[kind]
        _uploader(title, kind, partial(_enter, kind), shape)
    _switches(list(Entrant.KINDS), list(view.files), _use_entrant)
    st.caption("Each goes by its file's name. This page's address shares the files in use.")


def _enter(kind: str, file: UploadedFile) -> str:
    stem = PurePath(file.name).stem[: LONGEST_NAME - 10]
    stem = f"my {stem}" if names_a_model(stem) else stem
    view = cast(CompareView, link.view_with(CompareView.files))
    taken = {one.name for one in shelf().own(*Entrant.KINDS)} | set(map(str, view.entrants))
    names = (f"{stem} {number}".removesuffix(" 1") for number in range(1, len(taken) + 2))
    name = next(one for one in names if one not in taken)
    _use_entrant(shelf().add_entrant(kind, name, file.getvalue()))
    return ""


def _use_entrant(record: Record, on: bool = True) -> None:
    others = [one for one in link.value(CompareView.files) if one != record.id]
    if on and len(others) >= MOST_FILES:
        st.toast(f"A comparison takes up to {MOST_FILES} files. Switch one off first.")
    else:
        link.change(CompareView.files.to([*others, *[record.id] * on] or None))


def _uploader(title: str, role: str, add: Callable[[UploadedFile], str], about: str) -> None:
    """A file is taken in at once, which empties the box. `add` returns any notes on it."""
    state = st.session_state.setdefault(f"compare upload {role}", {"edition": 0})
    key, several = f"compare-upload-{role}-{state['edition']}", role != TEST

    def arrived() -> None:
        files, said = st.session_state[key], []
        for file in files if several else filter(None, [files]):
            try:
                said.append((False, add(file)))
            except CfvizError as refusal:
                said.append((True, str(refusal)))
        state.update(edition=state["edition"] + 1, said=said, about=data.current_id())

    st.file_uploader(title, accept_multiple_files=several, key=key, help=about, on_change=arrived)
    for refused, text in state["said"] if state.get("about") == data.current_id() else ():
        if text:
            (st.error if refused else st.caption)(md(text))


def _switches(roles: list[str], in_use: list[str], use: Callable[[Record, bool], None]) -> None:
    """A row for each of this browser's files, and for any other that the link brought."""
    files = shelf()
    linked = (files.record(one, *roles) for one in in_use)
    for record in {one.id: one for one in (*files.own(*roles), *linked)}.values():
        _switch(record, record.id in in_use, use)


def _switch(record: Record, on: bool, use: Callable[[Record, bool], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        binding = link.bound(record.id, on, lambda new: use(record, new))
        st.checkbox(md(record.name), width="stretch", **binding)
        if record.belongs_to(data.owner()) and st.button("Delete", f"delete-{record.id}"):
            deleting.ask(
                f"the file {record.name}",
                [record],
                lambda space: space.store.records.delete([record], space.owner),
            )
