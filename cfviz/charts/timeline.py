"""A split by time: when the events happened, and what each window learns from and is tested on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.moments import DAY, is_date, write_moment
from cfviz.ratings import Ratings

_MOST_BARS = 60
_MOST_ROWS = 6
_STRAY = 0.001  # this share of the times, at either end, may be mistakes
_STEPS = {"minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY, "30 days": 30 * DAY}


class Activity(NamedTuple):
    edges: np.ndarray
    counts: np.ndarray
    step: str  # the width of a bar, in words, if it has any


def activity(ratings: Ratings, cuts: Sequence[float]) -> Activity:
    """The events that count, in bars of which one begins at the first cut."""
    log = ratings.log
    assert log.times is not None
    times = log.times[(log.weight > 0) & ~np.isnan(log.times)]
    first, last = np.quantile(times, [_STRAY, 1 - _STRAY], method="nearest")
    if not first < cuts[0] <= cuts[-1] < last:
        first, last = times.min(), times.max()
    least = (last - first) / _MOST_BARS
    fitting = [(name, size) for name, size in _STEPS.items() if least <= size <= 10 * least]
    step, size = fitting[0] if fitting and is_date(last) else ("", least)
    places = np.arange((first - cuts[0]) // size, (last - cuts[0]) // size + 2)
    edges = cuts[0] + size * places
    return Activity(edges, np.histogram(times, edges)[0], step)


def timeline(events: Activity, cuts: Sequence[float], unit: str, height: int) -> go.Figure:
    edges, dated = events.edges, is_date(cuts[0])
    scale = 1000 if dated else 1  # Plotly counts milliseconds
    middles = (edges[1:] + edges[:-1]) / 2
    bars = go.Bar(
        x=middles * scale,
        y=events.counts,
        marker={"color": np.where(middles < cuts[0], theme.BLUE, theme.ORANGE).tolist()},
        customdata=[write_moment(edge) for edge in edges[:-1]],
        hovertemplate="From %{customdata}: %{y:,}<extra></extra>",
        showlegend=False,
    )
    ends = [*cuts[1:], edges[-1]]
    spans = {
        ("Learns from", theme.BLUE): [(edges[0], cut) for cut in cuts],
        ("Is tested on", theme.ORANGE): list(zip(cuts, ends, strict=True)),
    }
    rows = [
        go.Scatter(
            x=[x for start, end in some for x in (start * scale, end * scale, None)],
            y=[y for row in range(len(some)) for y in (row, row, None)],
            name=name,
            mode="lines",
            line={"color": color, "width": 12 if len(cuts) <= _MOST_ROWS else 3},
            hoverinfo="skip",
            yaxis="y2",
        )
        for (name, color), some in spans.items()
    ]
    labels = [f"Window {n + 1}" for n in range(len(cuts))] if len(cuts) > 1 else ["Each model"]
    share = min(20 * len(cuts) / (height - 70), 0.5)
    windows = theme.named_axis(labels if len(cuts) <= _MOST_ROWS else [], ticklabelstandoff=6)
    windows |= {"domain": [0, share], "range": [len(cuts) - 0.5, -0.5], "automargin": True}
    title = f"{unit.title()}s" + f"<br>per {events.step}" * bool(events.step)
    return theme.figure(
        [bars, *rows],
        height,
        xaxis={"type": "date" if dated else "linear", "anchor": "y2", "showgrid": False},
        yaxis={"domain": [share + 0.04, 1], "title": {"text": title}, "nticks": 4},
        yaxis2=windows,
        bargap=0.1,
    )
