"""The stress lab's pictures."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.heatmap import heatmap, outline
from cfviz.evaluation.stress.long_tail import head_share, head_size
from cfviz.evaluation.stress.shilling import Disguise
from cfviz.models import Spec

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
                    "symbol": "diamond" if spec.model.name == "item-knn" else "circle",
                },
            )
        )
    ticks = {"tickvals": levels} if levels[-1] <= _MOST_TICKED else {}
    return theme.figure(
        lines,
        _HEIGHT,
        xaxis={"title": {"text": across, "standoff": 6}, "zeroline": False, **ticks},
        yaxis={"title": {"text": up}, "tickformat": number_format, "zeroline": False},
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


def spread(rated: np.ndarray, shown: Mapping[Spec, np.ndarray]) -> go.Figure:
    """A row of bars for the ratings and one for each model, each drawn to its own tallest."""
    rows = [("Ratings", theme.GRAY, rated)]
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
                y=0.85 * totals / max(totals.max(), 1),
                base=-row,
                width=0.9 * (ends - starts),
                marker={"color": color, "line": {"width": 0}},
                name=theme.plain(name, 40),
                hovertext=hovers,
                hoverinfo="text+name",
            )
        )
        note = f"<b>{head_share(counts):.0%}</b> in the head, {np.count_nonzero(counts):,} items"
        notes.append(note)
    middles = [0.3 - row for row in range(len(rows))]
    edge = head_size(len(rated)) + 0.5
    head = {"type": "rect", "x0": 0.5, "x1": edge, "y0": 0, "y1": 1, "yref": "paper"}
    beside = {"x": 1, "xref": "paper", "xanchor": "left", "xshift": 8, "showarrow": False}
    return theme.figure(
        bars,
        max(_HEIGHT, 50 * len(rows)),
        xaxis={
            "title": {"text": "Items, most rated first", "standoff": 6},
            "range": [0.5, len(rated) + 0.5],
        },
        yaxis=theme.named_axis(
            [name for name, *_ in rows], 28, tickvals=middles, ticklabelstandoff=8
        ),
        shapes=[
            head | {"fillcolor": theme.BLANK, "opacity": 0.6, "line_width": 0, "layer": "below"}
        ],
        annotations=[
            beside | {"y": y, "text": note} for y, note in zip(middles, notes, strict=True)
        ],
        margin={"l": 10, "r": 270, "t": 6, "b": 10},
        barmode="overlay",
        showlegend=False,
    )
