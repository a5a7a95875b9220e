"""The buttons above the matrix: undo, and every edit that is not typing in a cell."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.reading import with_titles
from cfviz.io.window import SIZE, Window
from cfviz.ratings import Axis, Ratings
from cfviz.scale import Scale
from cfviz.storage.workspace import Workspace
from cfviz.ui import data, layout, link
from cfviz.ui.data_page import grid
from cfviz.ui.text import md
from cfviz.views.data import SEARCH

_TO_IMPLICIT = "Treat as implicit"

Edit = Callable[..., tuple[Ratings, str]]  # from ratings and inputs, new ratings and the step


def show(ratings: Ratings, window: Window) -> None:
    workspace = data.workspace()
    with st.container(horizontal=True, gap="xsmall", key="control-row"):
        _history("Undo", "undo", Workspace.undo, workspace.undoable)
        _history("Redo", "redo", Workspace.redo, workspace.redoable)
        with st.container(width="content"):  # so that what follows keeps its place
            if workspace.undoable:
                back = "back to the data as it was loaded"
                _history("Reset", "restart_alt", Workspace.reset, back)
        with layout.extra("edits", horizontal=True, gap="xsmall", horizontal_alignment="right"):
            grid.search(ratings)
            for axis in SIZE:
                with st.popover(f"{axis.capitalize()}s"):
                    _members(ratings, axis, ratings.names(axis)[window.indices(axis)].tolist())
                    if axis == "item":
                        _titles_file()
            with st.popover("Filter"):
                _filters(ratings)
            with st.popover("Scale"):
                _scale(ratings, workspace.undoable)


def _history(label: str, icon: str, action: Callable[[Workspace], None], step: str | None) -> None:
    st.button(
        label,
        key=label.lower(),
        icon=f":material/{icon}:",
        help=step and md(f"{label}: {step}"),
        disabled=not step,
        on_click=data.act,
        args=[action],
    )


def _editing(edit: Edit, *keys: str) -> Callable[[], None]:
    """A callback that makes an edit from the inputs with these keys."""

    def commit() -> None:
        inputs = [st.session_state[key] for key in keys]
        data.edit(lambda ratings: edit(ratings, *inputs))

    return commit


def _row(key: str, clear: bool = True) -> Any:
    form = st.form(key, clear_on_submit=clear, border=False, width=430)
    return form.container(horizontal=True, vertical_alignment="bottom", wrap=False)


def _members(ratings: Ratings, axis: Axis, shown: list[str]) -> None:
    def label_of(ratings: Ratings, name: str | None) -> str:
        if name not in ratings.names(axis):
            raise CfvizError(f"Choose the {axis} first.")
        return ratings.labels(axis)[ratings.names(axis).get_loc(name)]

    def add() -> None:
        _editing(lambda ratings, name: (edits.add(ratings, axis, name), f"Add {name}"), new)()
        labels, name = data.current().labels(axis), st.session_state[new].strip()
        # With no ratings, or past a search, it would be out of sight.
        if name in labels and (len(labels) > SIZE[axis] or link.value(SEARCH[axis])):
            link.change(SEARCH[axis].to(name))

    def rename(ratings: Ratings, old: str | None, new: str) -> tuple[Ratings, str]:
        return edits.rename(ratings, axis, label_of(ratings, old), new), f"Rename {old}"

    def remove(ratings: Ratings, names: list[str]) -> tuple[Ratings, str]:
        rest = edits.remove(ratings, axis, [label_of(ratings, name) for name in names])
        return rest, f"Remove {names[0]}" if len(names) == 1 else f"Remove {len(names)} {axis}s"

    new, old, name, gone = (f"{axis}-{part}" for part in ("new", "old", "name", "gone"))
    with _row(f"add-{axis}"):
        st.text_input(f"New {axis}", key=new)
        st.form_submit_button("Add", key=f"{new}-go", on_click=add)
    with _row(f"rename-{axis}"):
        st.selectbox("Rename", shown, index=None, key=old, placeholder="Choose")
        st.text_input("To", key=name)
        st.form_submit_button("Rename", key=f"{old}-go", on_click=_editing(rename, old, name))
    with _row(f"remove-{axis}"):
        st.multiselect("Remove", shown, key=gone, placeholder="Choose")
        st.form_submit_button("Remove", key=f"{gone}-go", on_click=_editing(remove, gone))
    if len(shown) < len(ratings.labels(axis)):
        st.caption(f"These lists hold the {axis}s in the grid. Search it for the others.")


def _filters(ratings: Ratings) -> None:
    def keep(ratings: Ratings, per_user: int, per_item: int) -> tuple[Ratings, str]:
        step = f"Keep users with {per_user:,} or more and items with {per_item:,} or more"
        return edits.keep_active(ratings, per_user, per_item), step

    def sample(ratings: Ratings, count: int) -> tuple[Ratings, str]:
        return edits.sample_users(ratings, count), f"Sample {count:,} users"

    with _row("minimums", clear=False):
        for axis in SIZE:
            st.number_input(f"Minimum per {axis}", 0, value=2, key=f"per-{axis}")
        st.form_submit_button("Filter", on_click=_editing(keep, "per-user", "per-item"))
    with _row("sample", clear=False):
        half, key = max(ratings.n_users // 2, 1), f"sample-of-{ratings.n_users}"
        st.number_input("Users to keep, at random", 1, value=half, key=key)
        st.form_submit_button("Sample", on_click=_editing(sample, key))


def _scale(ratings: Ratings, last_step: str | None) -> None:
    def rescale(ratings: Ratings, low: float, high: float) -> tuple[Ratings, str]:
        scale = Scale(low, high)
        return edits.with_scale(ratings, scale), f"Set the scale to {scale}"

    def switch(implicit: bool) -> None:
        if implicit:
            data.edit(lambda ratings: (edits.as_implicit(ratings), _TO_IMPLICIT))
        elif data.workspace().undoable == _TO_IMPLICIT:
            data.act(Workspace.undo)

    if not ratings.implicit:
        ends = {"Lowest": ratings.scale.low, "Highest": ratings.scale.high}
        keys = [f"{label}-of-{ratings.scale}" for label in ends]
        with _row("scale", clear=False):
            for key, (label, end) in zip(keys, ends.items(), strict=True):
                st.number_input(label, value=end, step=1.0, format="%g", key=key)
            st.form_submit_button("Set scale", on_click=_editing(rescale, *keys))
    fixed = ratings.implicit and last_step != _TO_IMPLICIT
    st.toggle(_TO_IMPLICIT, disabled=fixed, **link.bound("implicit", ratings.implicit, switch))
    st.caption(
        "This data counts events. If it began as ratings, Undo and Reset bring them back."
        if fixed
        else "Keeps only whether each item was rated, as ALS and BPR are often taught.",
        width=430,
    )


def titles(button: str) -> None:
    with st.popover(button):
        _titles_file()


def _titles_file() -> None:
    def name_items() -> None:
        if file := st.session_state[key]:
            before, step = data.current(), f"Add titles from {file.name}"
            data.edit(lambda ratings: (with_titles(ratings, file.getvalue()), step))
            if (named := data.current()) != before:
                titled = sum(map(bool, named.titles or ()))
                st.toast(f"Items with a title: {titled:,} of {named.n_items:,}.")

    key = f"titles-for-{data.workspace().lineage}"
    label = "Titles: a file of item ids, titles and, optionally, genres"
    st.file_uploader(label, key=key, on_change=name_items, width=430)
