"""Showing the HTML of `cfviz.walkthrough` on a page, and hearing of clicks on it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from cfviz.ui import clickable, layout, link, outbox
from cfviz.views.base import Change, DataView
from cfviz.walkthrough import markup

_SCRIPT = Path(__file__).with_name("sheet.js").read_text(encoding="utf-8")


class Action(NamedTuple):
    """What was done: an element's `data-act`, such as "cell 2 0", and the value of a field."""

    words: list[str]
    typed: str


def handler[V: DataView](view: V, act: Callable[[V, Action], Iterable[Change]]) -> outbox.Apply:
    """What applies actions to the latest view, unless the visitor has moved on from their data."""
    kind, parameter = type(view), next(iter(view.parameters().values()))

    def apply(entries: list[dict[str, Any]]) -> None:
        for entry in entries:
            latest = link.view_with(parameter)
            if isinstance(latest, kind) and entry["about"] == latest.ratings.digest:
                link.change(*act(latest, Action(entry["act"].split(), entry.get("value", ""))))

    return apply


def style() -> None:
    """Call once on a page that shows sheets."""
    st.html(f"<style>{markup.STYLE}</style>")


def listen[V: DataView](
    view: V, act: Callable[[V, Action], Iterable[Change]], step: str = ""
) -> None:
    """In place of `style`, on a page whose sheets have buttons. `step` is the one to show."""
    style()
    shown = {"fitted": layout.presenting() or layout.embedded()}
    data = {"about": view.ratings.digest, "step": step, **shown}
    outbox.mount(f"listener-{view.page}", handler(view, act), data, _SCRIPT)


def show(*parts: object) -> None:
    st.html(str(markup.tag("div", *parts, kind="sheet")))


def show_long(key: str, *parts: object) -> None:
    """Without the sanitizer of `st.html`, which would be most of the browser's work here."""
    clickable.show(str(markup.tag("div", *parts, kind="sheet")), key)


def fitted(*parts: object) -> None:
    """A sheet that shrinks to fit a presented page."""
    show(markup.tag("div", *parts, kind="fitted"))


def sentence(*parts: object) -> None:
    show(markup.tag("p", *parts, kind="sentence"))
