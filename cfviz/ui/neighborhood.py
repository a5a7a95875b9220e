"""What the Similarity and Walkthrough pages share."""

from collections.abc import Callable, Mapping

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cfviz.ratings import Axis
from cfviz.similarity import MEASURES
from cfviz.ui import layout
from cfviz.walkthrough import latex

AXES: dict[Axis, str] = {"user": "Users", "item": "Items"}
MEASURE_TITLES = {name: one.title for name, one in MEASURES.items()}


def control_row(beside_title: DeltaGenerator) -> DeltaGenerator:
    """A row under the title, which folds into a popover while presenting."""
    # Its place stays, or all below would be drawn anew, and miss a key that is pressed meanwhile.
    under_title = st.container()
    holder = beside_title.popover("Settings") if layout.presenting() else under_title
    return holder.container(
        horizontal=True, vertical_alignment="bottom", gap="xsmall", key="control-row"
    )


def take_away(label: str, beside_title: DeltaGenerator) -> DeltaGenerator | None:
    """A popover for downloads, while it is open."""
    with beside_title, layout.extra("take-away", width="content"):
        popover = st.popover(label, icon=":material/download:", key=label, on_change="rerun")
    return popover if popover.open else None


def as_latex(sheets: Mapping[str, Callable[[], Markup]]) -> None:
    """The one of these that is chosen, with a button that copies it."""
    chosen = st.segmented_control(
        "Copy as LaTeX", list(sheets), default=next(iter(sheets)), required=True
    )
    st.caption("It needs the amsmath package.")
    st.code(latex.of(sheets[chosen]()), None, wrap_lines=True, width=480)
