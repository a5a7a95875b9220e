"""The terms of a score, as bars."""

import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.insight.reasons import Reason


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
        text=[f"{value:+z.2f}" for value in values],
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
