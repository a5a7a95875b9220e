"""A first look at ratings: their values, how many each user gave, and the long tail of items."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.ratings import Axis, Ratings

_HEIGHT = 270
_MOST_BARS = 21
_MOST_NAMED = 8
_MOST_TICKS = 6
_MOST_POINTS = 600
_HEAD = 0.2  # the share of items that count as the head


class Picture(NamedTuple):
    figure: go.Figure
    sentence: str


def unit(ratings: Ratings) -> str:
    """What the rows are called."""
    return "interactions" if ratings.implicit else "ratings"


def histogram(ratings: Ratings) -> Picture:
    values = ratings.values
    if ratings.implicit:
        figure = _doubling(values, "Count", "Interactions", theme.BLUE)
        once = np.mean(values <= 1)
        return Picture(
            figure, f"{once:.0%} happened once; the largest count is {values.max():,.0f}."
        )

    # A sample shows at once that continuous ratings are too many to count one by one.
    tally = pd.Series(values[:1_000]).value_counts()
    if len(tally) <= _MOST_BARS:
        tally = pd.Series(values).value_counts()
    scale = ratings.scale
    if len(tally) <= _MOST_BARS:
        places, heights = tally.index.to_numpy(), tally.to_numpy()
    else:
        heights, edges = np.histogram(values, _MOST_BARS - 1, (scale.low, scale.high))
        places = (edges[:-1] + edges[1:]) / 2
    bars = _bars(heights, (f"{place:.4g}" for place in places), theme.BLUE, x=places)
    margin = (np.diff(np.sort(places)).min() if len(places) > 1 else scale.span / 4) / 2
    across = {
        "title": {"text": "Rating"},
        "range": [scale.low - margin, scale.high + margin],
        "dtick": 1 if 2 <= scale.span <= 10 else None,
    }
    sentence = f"The mean is {ratings.mean:.2f}, and {ratings.liked().mean():.0%} are in the top"
    return Picture(_figure([bars], across, "Ratings"), f"{sentence} quarter of the scale.")


def per_user(ratings: Ratings) -> Picture:
    counts, what = ratings.counts("user"), unit(ratings).capitalize()
    if len(counts) <= _MOST_NAMED:
        figure = _by_name(ratings, "user", theme.GREEN)
    else:
        figure = _doubling(counts, what, "Users", theme.GREEN)
    spread = f"from {counts.min():,} to {counts.max():,}"
    return Picture(figure, f"Users have {spread}; the median is {np.median(counts):,.10g}.")


def long_tail(ratings: Ratings) -> Picture:
    order = ratings.most_active("item", ratings.n_items)
    counts = ratings.counts("item")[order]
    head = max(round(_HEAD * len(order)), 1)
    top = "The top item has" if head == 1 else f"The top {head:,} items have"
    sentence = f"{top} {counts[:head].sum() / len(ratings):.0%} of all {unit(ratings)}."
    if len(order) <= _MOST_NAMED:
        return Picture(_by_name(ratings, "item", theme.ORANGE), sentence)

    # The curve is steepest at its start, so that is where the points are closest.
    ranks = np.union1d(np.geomspace(1, len(order), _MOST_POINTS).round().astype(int), [head])
    parts = (
        (ranks[ranks <= head], theme.ORANGE),
        (ranks[ranks >= head], theme.GRAY),
    )
    traces = [
        go.Scatter(
            x=part,
            y=counts[part - 1],
            text=[theme.plain(name) for name in ratings.names("item")[order[part - 1]]],
            mode="lines",
            fill="tozeroy",
            line_color=color,
            hovertemplate="%{x:,}. %{text}: %{y:,}<extra></extra>",
        )
        for part, color in parts
    ]
    figure = _figure(
        traces, {"title": {"text": "Items, by popularity"}}, unit(ratings).capitalize()
    )
    return Picture(figure, sentence)


def _doubling(numbers: np.ndarray, across: str, up: str, color: str) -> go.Figure:
    """Bars for 0, 1, 2–3, 4–7 and so on, which show a few large numbers beside many small ones."""
    bins = np.maximum(np.frexp(numbers)[1], 0)
    heights = np.bincount(bins)[bins.min() :]
    edges = [2**at // 2 for at in range(int(bins.min()), int(bins.max()) + 2)]
    spans = [f"{low:,}–{end - 1:,}" if end - low > 1 else str(low) for low, end in pairwise(edges)]
    ticks = range(0, len(edges), -(-len(edges) // _MOST_TICKS))
    xaxis = {
        "title": {"text": f"{across} (doubling)"},
        "tickvals": [at - 0.5 for at in ticks],
        "ticktext": [f"{edges[at]:,}" for at in ticks],
    }
    return _figure([_bars(heights, spans, color)], xaxis, up)


def _by_name(ratings: Ratings, axis: Axis, color: str) -> go.Figure:
    order = ratings.most_active(axis, _MOST_NAMED)
    names = ratings.names(axis)[order]
    bars = _bars(ratings.counts(axis)[order], map(theme.plain, names), color)
    return _figure([bars], theme.named_axis(names, limit=16), unit(ratings).capitalize())


def _bars(heights: np.ndarray, names: Iterable[str], color: str, **place: np.ndarray) -> go.Bar:
    hover = {"hovertext": list(names), "hovertemplate": "%{hovertext}: %{y:,}<extra></extra>"}
    return go.Bar(y=heights, marker_color=color, **hover, **place)


def _figure(traces: list[go.Bar] | list[go.Scatter], xaxis: dict, up: str) -> go.Figure:
    whole_numbers = 1 if max(trace.y.max() for trace in traces) <= 6 else None
    yaxis = {"title": {"text": up}, "dtick": whole_numbers, "rangemode": "tozero"}
    style = {"bargap": 0.12, "showlegend": False, "margin": {"l": 10, "r": 10, "t": 10, "b": 10}}
    return theme.figure(traces, _HEIGHT, xaxis=xaxis, yaxis=yaxis, **style)
