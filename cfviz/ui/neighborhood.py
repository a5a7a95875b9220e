"""The controls that the Similarity and Walkthrough pages share."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfviz.ratings import Axis
from cfviz.similarity import MEASURES
from cfviz.ui import layout, link

_AXES = {"user": "Users", "item": "Items"}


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
    st.segmented_control(
        label, list(_AXES), format_func=_AXES.__getitem__, required=True, **arguments
    )


def measure_box(label: str, measure: str, save: Callable[[str], None], **style: Any) -> None:
    titles = {name: one.title for name, one in MEASURES.items()}
    arguments = link.bound(label, measure, save)
    st.selectbox(label, list(titles), format_func=titles.__getitem__, **arguments, **style)


def beta_slider(beta: float, save: Callable[[float], None], overlap: int, reach: int = 100) -> None:
    """It ends a little past the largest `overlap`, where β lowers everyone alike, or at `reach`."""
    most = max(beta, min(10 * (overlap // 10 + 1), reach))
    label = "β, the overlap for full weight (0 is off)"
    arguments = link.bound("beta-slider", float(beta), save)
    st.slider(label, 0.0, float(most), step=1.0, format="%g", **arguments)
