"""Pictures of one pair, and of a neighborhood's prediction."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.ratings import other_axis
from cfviz.scale import Scale
from cfviz.similarity.pair import Pair
from cfviz.titles import shortened

_MOST_DOTS, _GRID = 1_000, 21
_NAMED_POINTS = 8
_NAMED_IN_HOVER = 5


def pair_scatter(pair: Pair, x_title: str, y_title: str) -> go.Figure:
    """One's ratings against the other's. A dot's area is the number of entries on that spot."""
    scale, ratings = pair.ratings.signal_scale, np.column_stack([pair.a.ratings, pair.b.ratings])
    if pair.overlap > _MOST_DOTS and len(np.unique(ratings)) > _GRID:
        step = scale.span / (_GRID - 1)  # on a continuous scale, near values share a dot
        ratings = scale.low + step * np.rint((ratings - scale.low) / step)
    spots, spot_of, counts = np.unique(ratings, axis=0, return_inverse=True, return_counts=True)
    named = pair.overlap <= _NAMED_POINTS
    names = shortened(pair.ratings.names(other_axis(pair.axis))[pair.shared], 24 if named else 50)
    here: list[list[str]] = [[] for _ in spots]
    for spot, name in zip(spot_of.ravel(), names, strict=True):
        if len(here[spot]) < _NAMED_IN_HOVER:
            here[spot].append(name)
    hovers = [
        "<br>".join([*(theme.plain(name) for name in some), *(["…"] * (count > len(some)))])
        for some, count in zip(here, counts.tolist(), strict=True)
    ]
    labels = (
        [theme.plain(", ".join(some), 40) for some in here]
        if named
        else [str(count) if count > 1 else "" for count in counts]
    )
    few = len(spots) <= 100
    share = np.sqrt(counts / counts.max(initial=8))
    sizes = np.maximum(44 * share, 14) if few else np.maximum(16 * share, 4)
    dots = go.Scatter(
        x=spots[:, 0],
        y=spots[:, 1],
        mode="markers+text" if few else "markers",
        text=labels,
        textposition="top center" if named else "middle center",
        marker={"size": sizes, "color": theme.PINK, "opacity": 0.7},
        hovertext=hovers,
        hoverinfo="text",
        cliponaxis=False,
    )
    x_title, y_title = shortened([x_title, y_title], 34)
    ends = [scale.low, scale.high]
    agreement = {"line": {"color": theme.GRAY, "dash": "dot"}, "hoverinfo": "skip"}
    axis = {"range": _padded(scale), "fixedrange": True, "zeroline": False}
    return theme.figure(
        [go.Scatter(x=ends, y=ends, mode="lines", **agreement), dots],
        350,
        xaxis=axis | {"title": {"text": theme.plain(x_title)}},
        yaxis=axis | {"title": {"text": theme.plain(y_title)}},
        showlegend=False,
    )


def prediction_by_k(
    curves: Mapping[str, tuple[str, np.ndarray, np.ndarray]],
    k: int,
    levels: Mapping[str, float],
    title: str,
) -> go.Figure:
    """A line for each name, given as its model, values of k and answers. A click gives its k."""
    lines = [
        go.Scatter(
            x=ks,
            y=answers,
            name=name,
            customdata=ks.tolist(),
            mode="lines+markers",
            line={"color": theme.model_color(model), "width": 3, "dash": "dot" if place else None},
            marker={
                "size": np.where(ks == min(k, ks[-1]), 18, 10 if len(ks) < 40 else 5),
                "opacity": 1,
            },
            unselected={"marker": {"opacity": 1}},
            hovertemplate="k = %{x}: %{y:.4~g}<extra></extra>",
        )
        for place, (name, (model, ks, answers)) in enumerate(curves.items())
    ]
    most = max(int(ks[-1]) for _, ks, _ in curves.values())
    for (name, level), color in zip(levels.items(), (theme.GREEN, theme.ORANGE), strict=False):
        style = {"line": {"color": color, "dash": "dash"}, "hoverinfo": "skip", "mode": "lines"}
        lines.append(go.Scatter(x=[1, most], y=[level, level], name=name, **style))
    round_ks = [step * 10**power for power in range(5) for step in (1, 2, 5)]
    spacing = {"dtick": 1} if most <= 20 else {"type": "log", "tickvals": round_ks}
    return theme.figure(
        lines,
        400,
        xaxis={"title": {"text": "k, the most neighbors used"}, "fixedrange": True} | spacing,
        yaxis={"title": {"text": title}, "fixedrange": True},
    )


def _padded(scale: Scale) -> list[float]:
    return [scale.low - 0.12 * scale.span, scale.high + 0.12 * scale.span]
