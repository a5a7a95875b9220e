"""Short ranked lists side by side. They are one element, since a button for each row is slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

import streamlit as st

from cfviz.charts import theme

_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".ranked-root");
  root.innerHTML = data;
  root.onclick = (event) => {
    const button = event.target.closest("[data-action]");
    if (button) setTriggerValue("clicked", button.dataset.action);
  };
  root.onmouseover = root.onmouseleave = (event) => {
    const twin = event.target.closest("[data-twin]")?.dataset.twin;
    for (const row of root.querySelectorAll("[data-twin]"))
      row.classList.toggle("pointed", row.dataset.twin === twin);
  };
}
"""


@dataclass(frozen=True)
class Row:
    name: str
    value: str = ""
    detail: str = ""
    share: float | None = None  # the length of a bar under the row
    lists: int = 1  # how many of the cards hold this name; it is shaded if several do
    shaded: bool = False
    action: str | None = None  # what a click on the row reports
    choices: Sequence[tuple[str, str, bool]] = ()  # buttons: the text, the action, and if it is on


@dataclass(frozen=True)
class Card:
    title: str
    subtitle: str
    rows: Sequence[Row]
    empty: str = ""  # shown in place of no rows
    color: str = theme.GRAY


def show(cards: Sequence[Card], key: str, on_click: Callable[[str], None] | None = None) -> None:
    """`on_click` is called, before the next run, with the action of what was clicked."""
    columns = len(cards) if len(cards) <= 5 else 4
    body = "".join(map(_card, cards))
    html = f'<div class="ranked" style="--columns: {columns}">{body}</div>'
    if on_click is None:
        st.html(html)
        return

    def clicked() -> None:
        if (action := st.session_state[key].get("clicked")) is not None:
            on_click(action)

    # Components belong to the running server, so this cannot be done once at import.
    mount = st.components.v2.component(
        "ranked", html='<div class="ranked-root"></div>', js=_SCRIPT, isolate_styles=False
    )
    mount(key=key, data=html, on_clicked_change=clicked)


def _card(card: Card) -> str:
    rows = "".join(map(_row, card.rows)) or f"<p>{escape(card.empty)}</p>"
    heading = f"<b>{escape(card.title)}</b> <small>{escape(card.subtitle)}</small>"
    return f'<section style="--color: {card.color}"><header>{heading}</header>{rows}</section>'


def _row(row: Row) -> str:
    name, shared = escape(row.name), bool(row.shaded or row.lists > 1)
    badge = f'<mark title="In {row.lists} lists">×{row.lists}&ensp;</mark>' if row.lists > 1 else ""
    inside = f'<span class="name" title="{name}">{name}</span>'
    if row.detail:
        inside += f"<small>{escape(row.detail)}</small>"
    if row.value:
        inside += f'<span class="value">{badge}<b>{escape(row.value)}</b></span>'
    if row.choices:
        buttons = "".join(
            f'<button data-action="{escape(action)}" aria-label="{name}: {escape(text)}" '
            f'aria-pressed="{str(on).lower()}">{escape(text)}</button>'
            for text, action, on in row.choices
        )
        inside += f'<span class="choices">{buttons}</span>'
    tag = "div" if row.action is None else "button"
    action = "" if row.action is None else f' data-action="{escape(row.action)}"'
    look = f'class="row{" shared" * shared}" style="--share: {row.share or 0:.1%}"'
    return f'<{tag} {look} data-twin="{name}"{action}>{inside}</{tag}>'
