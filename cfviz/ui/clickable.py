"""HTML or SVG with many things to click, as one element, since a widget for each is slow."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def show(html: str, key: str, on_click: Callable[[str], None] = lambda action: None) -> None:
    """`on_click` is called, before the next run, with the `data-action` of what was clicked."""

    def clicked() -> None:
        if (action := st.session_state[key].get("clicked")) is not None:
            on_click(action)

    # Components belong to the running server, so this cannot be done once at import.
    mount = st.components.v2.component(
        "clickable", html='<div class="clickable"></div>', js=_SCRIPT, isolate_styles=False
    )
    mount(key=key, data=html, on_clicked_change=clicked)


def picture(svg: str, key: str, on_click: Callable[[str], None] = lambda action: None) -> None:
    """A wide drawing, which scrolls on a phone."""
    show(f'<div class="wide" tabindex="0">{svg}</div>', key, on_click)
