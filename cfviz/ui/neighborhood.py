"""The controls and the cache that the Similarity and Walkthrough pages share."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar, cast

import streamlit as st
from cachetools import LRUCache, cached
from cachetools.keys import hashkey
from streamlit.delta_generator import DeltaGenerator

from cfviz.ratings import Axis, Ratings
from cfviz.similarity import MEASURES
from cfviz.ui import layout, link

_AXES = {"user": "Users", "item": "Items"}


F = TypeVar("F", bound=Callable[..., Any])

_HELD = 4_000_000  # ratings, over all that `recent` keeps
_recent: LRUCache = LRUCache(_HELD, lambda entry: min(max(entry[0], _HELD // 200), _HELD // 2))
_computing = threading.Condition()


def recent(function: F) -> F:
    """Cache a function of ratings whose result is as large as they are, and quick to make again.

    Every click can make a new one, and the shared cache would keep ten, however large the data.
    """

    @cached(_recent, partial(hashkey, function), _computing, _computing)
    def weighed(ratings: Ratings, *arguments: object) -> tuple[int, object]:
        return len(ratings), function(ratings, *arguments)

    return cast(F, lambda *arguments: weighed(*arguments)[1])


def title_row(title: str, tabs: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """The title with the page's views beside it, which leaves the height to the picture."""
    row = st.container(horizontal=True, vertical_alignment="center", key="title-row")
    with row:
        layout.heading(title)
        tab = link.buttons("View", "tab", tabs, label_visibility="collapsed")
    return tab, row


def control_row(beside_title: DeltaGenerator) -> DeltaGenerator:
    """A row under the title, which folds into a popover while presenting."""
    holder = beside_title.popover("Settings") if layout.presenting() else st.container()
    return holder.container(
        horizontal=True, vertical_alignment="bottom", gap="xsmall", key="control-row"
    )


def axis_buttons(label: str, axis: Axis, save: Callable[[Axis], None]) -> None:
    arguments = link.bound("axis", axis, save)
    st.segmented_control(label, list(_AXES), format_func=_AXES.get, required=True, **arguments)


def measure_box(label: str, measure: str, save: Callable[[str], None], **style: Any) -> None:
    titles = {name: one.title for name, one in MEASURES.items()}
    arguments = link.bound(label, measure, save)
    st.selectbox(label, list(titles), format_func=titles.get, **arguments, **style)


def beta_slider(beta: float, save: Callable[[float], None], overlap: int, reach: int = 100) -> None:
    """It ends a little past the largest `overlap`, where β lowers everyone alike, or at `reach`."""
    most = max(beta, min(10 * (overlap // 10 + 1), reach))
    label = "β, the overlap for full weight (0 is off)"
    arguments = link.bound("beta-slider", float(beta), save)
    st.slider(label, 0.0, float(most), step=1.0, format="%g", **arguments)
