"""The matrix, as a grid to type in."""

import threading
from pathlib import Path

import streamlit as st

from cfviz.io import edits
from cfviz.io.window import SIZE, needs_window
from cfviz.ratings import Axis, Ratings
from cfviz.storage.draft import NAMES, Draft
from cfviz.ui import controls, data, layout
from cfviz.ui.text import md
from cfviz.views.data import SEARCH, DataPageView
from cfviz.words import counted

_ROW_HEIGHT = 36
_ROWS_IN_VIEW = 8
_HELD_LISTED = 3
_PRESENTING_ZOOM = 1.4
_PASTE_SCRIPT = Path(__file__).with_name("paste.js").read_text(encoding="utf-8")


def draft(view: DataPageView) -> Draft:
    """The grid's state, begun afresh if the data or the search has changed under it."""
    workspace = data.workspace()
    with _lock():
        wanted = view.searches
        kept: Draft | None = st.session_state.get("draft")
        # Streamlit forgets what was typed once a grid is out of sight, which would read as undone.
        if kept and kept.is_current and kept.searches == wanted and kept.key in st.session_state:
            return kept
        fresh = st.session_state["draft"] = Draft(workspace, wanted)
        return fresh


def show(ratings: Ratings, grid: Draft) -> None:
    with st.container():
        if needs_window(ratings):
            _search(ratings, grid)
    if not grid.window.cells.size:
        st.info("No name matches that search.")
        return
    with st.container():
        _held_back(ratings, grid)
    zoom = _PRESENTING_ZOOM if layout.presenting() else 1  # the grid's sizes are in pixels
    row_height = round(_ROW_HEIGHT * zoom)
    columns = {NAMES: st.column_config.TextColumn("User", pinned=True)} | {
        str(place): st.column_config.NumberColumn(
            name,
            width=round(min(max(8 * len(name) + 45, 80), 220) * zoom),
            help=md(name),
            alignment="center",
        )
        for place, name in enumerate(grid.item_names)
    }
    st.data_editor(
        grid.frame,
        key=grid.key,
        on_change=_apply,
        args=[grid],
        column_config=columns,
        hide_index=True,
        width="content",
        placeholder="·",
        row_height=row_height,
        height="auto" if len(grid.frame) <= _ROWS_IN_VIEW else row_height * (_ROWS_IN_VIEW + 1),
        alt="The rating matrix, with a row for each user and a column for each item",
    )
    _watch_pastes(grid)
    # A quick next click can cut the callback short, and Streamlit does not call it again.
    _apply(grid)
    if data.current() is not ratings:
        st.rerun()


def _watch_pastes(grid: Draft) -> None:
    key = "listener-paste"

    def report() -> None:
        if lost := st.session_state[key].get("lost"):
            sizes = zip(lost, ("row", "column"), strict=True)
            what = " and ".join(counted(count, unit) for count, unit in sizes if count)
            st.session_state["cut-paste"] = (
                grid.key,
                (
                    f"The pasted block ran past the edge of the grid, which left out {what}. Add "
                    "users or items first, or use the Paste button to read it as a new data set."
                ),
            )

    watch = st.components.v2.component("paste_listener", js=_PASTE_SCRIPT)
    watch(key=key, data=grid.frame.shape, on_lost_change=report)


def _lock() -> threading.Lock:
    """A run that the next click has overtaken may still be saving."""
    return st.session_state.setdefault("draft-lock", threading.Lock())


def _apply(grid: Draft, widen: bool = False) -> None:
    with _lock():
        if typed := st.session_state.get(grid.key):
            data.act(lambda _: grid.apply(typed["edited_rows"], widen))


def _search(ratings: Ratings, grid: Draft) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for axis in SIZE:
            _search_box(axis)
        users, items = grid.window.cells.shape
        st.caption(
            f"Showing {users:,} of {ratings.n_users:,} users and {items:,} of "
            f"{ratings.n_items:,} items. Search for the rest."
        )


def _search_box(axis: Axis) -> None:
    label = f"Find {axis}s"
    controls.text(
        label,
        SEARCH[axis],
        placeholder=label,
        label_visibility="collapsed",
        icon=":material/search:",
        width=200,
    )


def _held_back(ratings: Ratings, grid: Draft) -> None:
    problems = grid.refused[:_HELD_LISTED]
    pasted_in, cut = st.session_state.get("cut-paste", ("", ""))
    if pasted_in == grid.key:
        problems.append(cut)
    if grid.held:
        cells = [f"{value:.10g} for {user} × {item}" for (user, item), value in grid.held.items()]
        more = f" and {len(cells) - _HELD_LISTED:,} more" * (len(cells) > _HELD_LISTED)
        rule = "A count cannot be negative" if ratings.implicit else f"The scale is {ratings.scale}"
        problems.append(f"{rule}. Held back: {', '.join(cells[:_HELD_LISTED])}{more}.")
    if not problems:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.container().warning(md(" ".join(problems)))
        if grid.held and not ratings.implicit:
            wider = edits.widened(ratings.scale, grid.held.values())
            st.button(f"Widen to {wider}", type="primary", on_click=_apply, args=[grid, True])
        st.button(
            "Discard" if grid.held or grid.refused else "Close",
            on_click=lambda: st.session_state.pop("draft", None),
        )
