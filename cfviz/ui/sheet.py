"""Showing the HTML of `cfviz.walkthrough` on a page, and hearing of clicks on it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from cfviz.walkthrough import markup

_SCRIPT = Path(__file__).with_name("sheet.js").read_text(encoding="utf-8")


class Action(NamedTuple):
    """What was done: "cell" with a user's and an item's index, for one."""

    verb: str
    indices: list[int]
    typed: str


def listen(key: str, on_action: Callable[[Action], None] | None = None) -> None:
    """Call once on a page that shows sheets. `on_action` is called before the next run."""
    key = f"listener-{key}"

    def acted() -> None:
        if on_action and (sent := st.session_state[key].get("act")):
            verb, *indices = sent[0].split()
            on_action(Action(verb, [int(index) for index in indices], sent[1]))

    st.html(f"<style>{markup.STYLE}</style>")
    st.components.v2.component("sheet_listener", js=_SCRIPT)(key=key, on_act_change=acted)


def show(*parts: object) -> None:
    st.html(str(markup.tag("div", *parts, kind="sheet")))


def sentence(*parts: object) -> None:
    show(markup.tag("p", *parts, kind="sentence"))
