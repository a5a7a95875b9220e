"""Page furniture: the heading, charts and the presentation switch."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfviz.charts import theme
from cfviz.ui import link

_PRESENTED, _EMBEDDED = (1.3, 1.15), (0.85, 0.76)  # the sizes of a chart's text and of its height


def presenting() -> bool:
    return link.frame().present


def embedded() -> bool:
    """Whether the address has `embed=true`, for a frame on another site."""
    return bool(st.context.is_embedded)


def heading(title: str, sentence: str = "") -> None:
    """The page's title and, in Markdown, what it shows."""
    st.title(title, anchor=False)
    if sentence:
        st.markdown(sentence)


def title_row(title: str) -> DeltaGenerator:
    """The page's title, in a row that has room for its tabs and a button or two."""
    row = st.container(horizontal=True, vertical_alignment="center", key="title-row")
    row.title(title, anchor=False)
    return row


def extra(key: str, **style: Any) -> DeltaGenerator:
    """A container for controls that are hidden while presenting."""
    return st.container(key=f"extra-{key}", **style)


def footnote(text: str) -> None:
    """Small print, in Markdown, which a projector has no room for."""
    if not presenting():
        st.caption(text)


def lines_in(height: int) -> float:
    """How tall `chart` draws a figure of this height, in units of its text's size."""
    zoom, stretch = _EMBEDDED if embedded() else _PRESENTED if presenting() else (1, 1)
    return height * stretch / (theme.FONT_SIZE * zoom)


def chart(
    figure: go.Figure, key: str, alt: str, on_click: Callable[[Any], None] | None = None
) -> None:
    """Show a figure. `on_click` is called, before the next run, with a point's `customdata`."""
    if embedded() or presenting():
        figure = theme.zoomed(figure, *(_EMBEDDED if embedded() else _PRESENTED))

    def clicked() -> None:
        points = [one for one in st.session_state[key].selection.points if "customdata" in one]
        if points and on_click:
            on_click(points[0]["customdata"])

    selection: dict[str, Any] = (
        {"on_select": clicked, "selection_mode": "points"} if on_click else {}
    )
    st.plotly_chart(figure, key=key, alt=alt, config={"displayModeBar": False}, **selection)
