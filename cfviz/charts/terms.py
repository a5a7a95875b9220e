"""The terms of a score, as bars in a table that wraps to any width."""

from collections.abc import Sequence
from html import escape

from cfviz.charts import theme
from cfviz.models import Term
from cfviz.numbers import fixed, places_for

_TABLE = (
    "display: grid; grid-template-columns: minmax(0, 3fr) minmax(3em, 2fr) auto; gap: .45em .7em"
)


def terms_table(terms: Sequence[Term], notes: Sequence[str]) -> str:
    """HTML that needs no style sheet. Each note stands under its term's label."""
    values = [term.value for term in terms]
    low, places = min(0, *values), places_for(values)
    span = max(0, *values) - low or 1

    def row(term: Term, note: str) -> str:
        start, color = min(term.value, 0) - low, theme.BLUE if term.value >= 0 else theme.ORANGE
        bar = f"margin-left: {start / span:.1%}; width: {abs(term.value) / span:.1%}"
        return (
            f'<div style="line-height: 1.2; overflow-wrap: anywhere"><b>{escape(term.label)}</b>'
            f"<br><small>{escape(note)}</small></div>"
            f'<div><div style="{bar}; height: 1.4em; background: {color}"></div></div>'
            f'<b style="text-align: right">{fixed(term.value, places, "+")}</b>'
        )

    rows = "".join(map(row, terms, notes, strict=True))
    return f'<div class="terms" style="{_TABLE}; align-items: center">{rows}</div>'
