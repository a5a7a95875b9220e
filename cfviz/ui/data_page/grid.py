"""The matrix, as a grid to type in."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.window import SIZE, Window, find_window, needs_window, window_of
from cfviz.ratings import Axis, Ratings
from cfviz.storage.draft import Draft, Place
from cfviz.ui import controls, data, layout, outbox
from cfviz.ui.data_page import saving
from cfviz.ui.text import md
from cfviz.views.data import SEARCH, DataPageView

_HELD_LISTED = 3
_SCRIPT, _STYLE = (
    "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
    for names in (["grid-table.js", "grid.js"], ["grid.css"])
)


def window(view: DataPageView) -> Window:
    """The part in view. Its rows hold still while typing changes who is the most active."""
    ratings = view.ratings
    asked = data.workspace().lineage, view.searches, ratings.n_users, ratings.n_items
    asked_before, shown = st.session_state.get("grid-window", (None, None))
    if asked == asked_before:
        return window_of(ratings, shown.users, shown.items)
    shown = find_window(ratings, view.searches)
    st.session_state["grid-window"] = asked, shown
    return shown


def show(ratings: Ratings, shown: Window) -> None:
    draft: Draft = st.session_state.setdefault("draft", Draft(data.workspace()))
    # Whatever comes and goes stands below the grid, so that no cell moves from under a finger.
    with st.container():
        if shown.cells.size:
            parcel = _parcel(ratings, shown, draft)
            outbox.mount("grid", partial(_enter, draft), parcel, _SCRIPT, _STYLE)
        else:
            st.info("No name matches that search.")
    with st.container():
        _held_back(ratings, draft)
    with layout.extra("grid-help"):
        st.caption(f"{_extent(ratings, shown)} {saving.whose()}")


def _parcel(ratings: Ratings, shown: Window, draft: Draft) -> dict[str, Any]:
    values, codes = np.unique(shown.cells, return_inverse=True)
    texts = np.array(["" if np.isnan(value) else f"{value:.10g}" for value in values], object)
    return {
        "about": {
            "seen": draft.workspace.version.id,
            "lineage": draft.workspace.lineage,
            "renames": len(draft.renames),
        },
        "users": ratings.user_labels[shown.users].tolist(),
        "items": ratings.item_labels[shown.items].tolist(),
        "titles": ratings.names("item")[shown.items].tolist(),
        "cells": texts[codes].reshape(shown.cells.shape).tolist(),
        "scale": [ratings.scale.low, ratings.scale.high],
        "held": [[*place, one.text] for place, one in draft.held.items()],
    }


def _enter(draft: Draft, entries: list[Any]) -> None:
    # A visitor who has clicked elsewhere may never see the warning under the grid.
    if (refused := draft.enter(entries)) and entries[-1].get("leaving"):
        raise CfvizError(f"Not saved: {refused[-1].why}")


def _extent(ratings: Ratings, shown: Window) -> str:
    if not needs_window(ratings):
        return "Type over a rating or a name, press Delete to clear, or paste a block."
    users, items = shown.cells.shape
    return (
        f"Showing {users:,} of {ratings.n_users:,} users and {items:,} of {ratings.n_items:,} "
        "items. Search for the rest."
    )


def search(ratings: Ratings) -> None:
    for axis in SIZE if needs_window(ratings) else ():
        label = f"Find {axis}s"
        controls.text(
            label,
            SEARCH[axis],
            placeholder=label,
            label_visibility="collapsed",
            icon=":material/search:",
            width=150,
        )


def _held_back(ratings: Ratings, draft: Draft) -> None:
    if not (held := list(draft.held.items())):
        return
    said = [f"{_where(ratings, place)}: {one.why}" for place, one in held[-_HELD_LISTED:]]
    more = f" And {len(held) - _HELD_LISTED:,} more." * (len(held) > _HELD_LISTED)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="held"):
        st.container().warning(f"**Not saved.** {md(' '.join(said))}{more}")
        off_scale = [one.off_scale for _, one in held if one.off_scale is not None]
        if off_scale and not ratings.implicit:
            label = f"Widen to {edits.widened(ratings.scale, off_scale)}"
            st.button(
                label, "widen", type="primary", on_click=data.act, args=[lambda _: draft.widen()]
            )
        st.button("Discard", on_click=data.act, args=[lambda _: draft.held.clear()])


def _where(ratings: Ratings, place: Place) -> str:
    def name(axis: Axis, label: str) -> str:
        return ratings.name(axis, label) if label in ratings.labels(axis) else label

    pairs = zip(SIZE, place, strict=True)
    return " × ".join(name(axis, label) for axis, label in pairs if label is not None)
