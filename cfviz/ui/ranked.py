"""Short ranked lists side by side."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import streamlit as st

from cfviz.charts import theme
from cfviz.ui import clickable

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


@dataclass(frozen=True)
class RankedRow:
    name: str
    value: str = ""
    detail: str = ""
    share: float | None = None  # the length of a bar under the row
    lists: int = 1  # how many of the cards hold this name; it is shaded if several do
    shaded: bool = False
    action: str | None = None  # what a click on the row reports


@dataclass(frozen=True)
class Card:
    title: str
    subtitle: str
    rows: Sequence[RankedRow]
    empty: str = ""  # shown in place of no rows
    color: str = theme.GRAY


def show(cards: Sequence[Card], key: str, on_click: Callable[[str], None] | None = None) -> None:
    """`on_click` is called, before the next run, with the action of what was clicked."""
    columns = math.ceil(len(cards) / math.ceil(len(cards) / 5))  # in even rows of up to five
    body = "".join(map(_card, cards))
    html = f'<div class="ranked" style="--columns: {columns}">{body}</div><style>{_STYLE}</style>'
    if on_click is None:
        st.html(html)
    else:
        clickable.show(html, key, on_click)


def _card(card: Card) -> str:
    rows = "".join(map(_row, card.rows)) or f"<p>{escape(card.empty)}</p>"
    heading = f"<b>{escape(card.title)}</b> <small>{escape(card.subtitle)}</small>"
    return f'<section style="--color: {card.color}"><header>{heading}</header>{rows}</section>'


def _row(row: RankedRow) -> str:
    name, shared = escape(row.name), bool(row.shaded or row.lists > 1)
    badge = f'<mark title="In {row.lists} lists">×{row.lists}&ensp;</mark>' if row.lists > 1 else ""
    inside = f'<span class="name" title="{name}">{name}</span>'
    if row.detail:
        inside += f"<small>{escape(row.detail)}</small>"
    if row.value:
        inside += f'<span class="value">{badge}<b>{escape(row.value)}</b></span>'
    tag = "div" if row.action is None else "button"
    action = "" if row.action is None else f' data-action="{escape(row.action)}"'
    look = f'class="row{" shared" * shared}" style="--share: {row.share or 0:.1%}"'
    return f'<{tag} {look} data-twin="{name}"{action}>{inside}</{tag}>'
