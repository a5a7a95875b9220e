"""The terms of a score, as bars."""

from collections.abc import Iterable

import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.recommending.reasons import Reason


def precision(values: Iterable[float]) -> str:
    """A number format with two decimals, or up to four when all of the values are small."""
    largest = max(map(abs, values), default=0)
    return "z.2f" if largest >= 0.5 or largest == 0 else "z.3f" if largest >= 0.05 else "z.4f"


def equals_sign(terms: Iterable[float], total: float) -> str:
    """Whether the terms still add up to the total once each is shown with two decimals.

    >>> equals_sign([1.004, 2.004], 3.008), equals_sign([1.001, 2.001], 3.002)
    ('≈', '=')
    """
    return "=" if round(sum(round(term, 2) for term in terms), 2) == round(total, 2) else "≈"


def terms_chart(reason: Reason) -> go.Figure:
    values = [term.value for term in reason.terms]
    ticks = [
        f"<b>{theme.plain(term.label, 44)}</b>" + f"<br>{theme.plain(note, 64)}" * bool(note)
        for term, note in zip(reason.terms, reason.notes, strict=True)
    ]
    low, high = min(0, *values), max(0, *values)
    room = 0.2 * (high - low) or 1  # for the numbers at the bars' ends
    bars = go.Bar(
        x=values,
        y=list(range(len(values))),
        orientation="h",
        marker_color=[theme.BLUE if value >= 0 else theme.ORANGE for value in values],
        text=[f"{value:+{precision(values)}}" for value in values],
        textposition="outside",
        textfont={"size": 17},
        hoverinfo="skip",
    )
    names = theme.named_axis(ticks, ticktext=ticks, autorange="reversed", ticklabelstandoff=8)
    return theme.figure(
        [bars],
        20 + 50 * len(values),
        xaxis={"visible": False, "range": [low - room * (low < 0), high + room]},
        yaxis=names,
        margin={"l": 10, "r": 10, "t": 4, "b": 4},
    )
