"""Controls that the Similarity and Walkthrough pages share."""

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
    folded = layout.presenting()
    holder = beside_title.popover("Settings") if folded else st.container()
    return holder.container(
        horizontal=not folded, vertical_alignment="bottom", gap="xsmall", key="control-row"
    )


def axis_buttons(label: str, axis: Axis, save: Callable[[Axis], None]) -> None:
    arguments = link.bound("axis", axis, save)
    st.segmented_control(label, list(_AXES), format_func=_AXES.get, required=True, **arguments)


def measure_box(label: str, measure: str, save: Callable[[str], None], **style: Any) -> None:
    titles = {name: one.title for name, one in MEASURES.items()}
    arguments = link.bound(label, measure, save)
    st.selectbox(label, list(titles), format_func=titles.get, **arguments, **style)


def beta_slider(beta: float, overlap: int, save: Callable[[float], None], **style: Any) -> None:
    """It reaches past `overlap`, the largest in view, from where β lowers everyone alike."""
    most = max(beta, 10 if overlap < 10 else 100 if overlap < 100 else 500)
    label = "β, the overlap for full weight (0 is off)"
    arguments = link.bound("beta-slider", float(beta), save)
    st.slider(label, 0.0, float(most), step=1.0, format="%g", **arguments, **style)
