"""The stress lab's pictures."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.heatmap import heatmap, outline
from cfviz.evaluation.stress.long_tail import head_share, head_size
from cfviz.evaluation.stress.shilling import Disguise
from cfviz.models import Spec
from cfviz.words import counted

_HEIGHT = 340
_DASHES = ("solid", "dot", "dash", "dashdot")
_MOST_BARS = 150
_MOST_TICKED = 20  # up to this level, each has room for its own tick


def curves(
    values: Mapping[Spec, np.ndarray],
    levels: Sequence[int],
    across: str,
    up: str,
    number_format: str,
    everyone: Collection[Spec],
) -> go.Figure:
    """A line for each model. Of `everyone`, a model's variants share a color and differ in dash."""
    lines = []
    for spec, curve in values.items():
        variant = [other for other in everyone if other.model is spec.model].index(spec)
        line = {"color": theme.model_color(spec.model.name), "width": 3}
        lines.append(
            go.Scatter(
                x=levels,
                y=curve,
                name=theme.plain(spec.label, 40),
                mode="lines+markers",
                line=line | {"dash": _DASHES[variant % len(_DASHES)]},
                marker={
                    "size": 9,
                    "symbol": "diamond" if spec.model.neighbor_axis == "item" else "circle",
                },
            )
        )
    ticks = {"tickvals": levels} if levels[-1] <= _MOST_TICKED else {}
    yaxis = {"title": {"text": up}, "tickformat": number_format, "zeroline": False}
    if number_format.endswith("%"):  # left to itself, a flat line gets an axis of ±100 points
        top = min(max(1.1 * max(curve.max() for curve in values.values()), 0.1), 1)
        yaxis["range"] = [-0.04 * top, 1.04 * top]
    return theme.figure(
        lines,
        _HEIGHT,
        xaxis={"title": {"text": across, "standoff": 6}, "zeroline": False, **ticks},
        yaxis=yaxis,
        hovermode="x unified",
        showlegend=True,
    )


def fakes_among_users(disguise: Disguise, beta: float) -> go.Figure:
    """The colors reach as far as the values do, since a discount shrinks them all."""
    values = disguise.tables[beta].copy()
    np.fill_diagonal(values, np.nan)
    reach = float(np.abs(np.nan_to_num(values)).max()) or 1
    names, real = disguise.names, len(disguise.names) - disguise.fakes
    figure = heatmap(values, names, names, (-reach, reach), blank="undefined", height=_HEIGHT)
    if len(names) > 12:
        places = [(real - 1) / 2, real + (disguise.fakes - 1) / 2]
        groups = {"tickvals": places, "ticktext": ["Real users", "Fakes"]}
        figure.update_layout(xaxis=groups, yaxis=groups | {"tickangle": -90})
    return figure.update_layout(shapes=[outline(0, real, theme.GREEN, (real, disguise.fakes))])


def spread(data: str, rated: np.ndarray, shown: Mapping[Spec, np.ndarray]) -> go.Figure:
    """A row of bars for the data, so named, and one for each model, each to its own tallest.

    A row's words stand above it, which leaves the whole width of a phone to the bars.
    """
    rows = [(data, theme.GRAY, rated)]
    rows += [(spec.label, theme.model_color(spec.model.name), c) for spec, c in shown.items()]
    width = -(-len(rated) // _MOST_BARS)
    starts = np.arange(0, len(rated), width)
    ends = np.minimum(starts + width, len(rated))
    ranks = [
        f"{a + 1:,} to {b:,}" if b > a + 1 else f"{b:,}" for a, b in zip(starts, ends, strict=True)
    ]
    bars, notes = [], []
    for row, (name, color, counts) in enumerate(rows):
        totals = np.add.reduceat(counts, starts)
        hovers = [f"Rank {r}: {t:,}" for r, t in zip(ranks, totals, strict=True)]
        bars.append(
            go.Bar(
                x=(starts + ends + 1) / 2,
                y=0.58 * totals / max(totals.max(), 1),
                base=-row,
                width=0.9 * (ends - starts),
                marker={"color": color, "line": {"width": 0}},
                name=theme.plain(name, 40),
                hovertext=hovers,
                hoverinfo="text+name",
            )
        )
        items = counted(int(np.count_nonzero(counts)), "item")
        reach = f"{head_share(counts):.0%} in the head, {items}"
        notes.append({"y": 0.58 - row, "text": f"<b>{theme.plain(name, 40)}</b>: {reach}"})
    edge = head_size(len(rated)) + 0.5
    head = {"type": "rect", "x0": 0.5, "x1": edge, "y0": 0, "y1": 1, "yref": "paper"}
    above = {"x": 0, "xref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return theme.figure(
        bars,
        max(_HEIGHT + 40, 50 + 64 * len(rows)),
        xaxis={
            "title": {"text": "Items, most popular first", "standoff": 6},
            "range": [0.5, len(rated) + 0.5],
        },
        yaxis={"visible": False, "range": [0.95 - len(rows), 1]},
        shapes=[
            head | {"fillcolor": theme.BLANK, "opacity": 0.6, "line_width": 0, "layer": "below"}
        ],
        annotations=[above | note for note in notes],
        margin={"l": 4, "r": 4, "t": 0, "b": 10},
        barmode="overlay",
        showlegend=False,
    )
