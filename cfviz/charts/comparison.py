"""Pictures of a comparison."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.heatmap import heatmap
from cfviz.evaluation.breakdowns import GROUPINGS, Breakdown
from cfviz.evaluation.curves import Curve
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.significance import Lead
from cfviz.models.settings import write

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")
_HEIGHT = 360
_LABEL = 34  # characters


def _styles(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """By spec. Versions of one model share its color, so their lines and markers differ."""
    styles, seen = {}, Counter[str]()
    for result in comparison.results:
        color = theme.model_color(result.name)
        nth = seen[color] % len(_DASHES)
        seen[color] += 1
        styles[result.spec] = {
            "name": theme.plain(result.label, 2 * _LABEL),
            "line": {"color": color, "dash": _DASHES[nth], "width": 2.5},
            "marker": {"color": color, "symbol": _SYMBOLS[nth], "size": 9},
        }
    return styles


def metric_axis(comparison: Comparison, metric: str, **style: Any) -> dict[str, Any]:
    described, title = METRICS[metric], comparison.title(metric)
    if metric in DECIDING.values() or metric in ("mae", "recall"):
        title += f" ({'lower' if described.lower_is_better else 'higher'} is better)"
    shares = {"tickformat": "~%"} if described.format.endswith("%") else {}
    return {"title": {"text": title}, "hoverformat": described.format, **shares, **style}


def _lines(
    comparison: Comparison,
    series: Iterable[tuple[Result, Any]],
    ticks: Sequence[object],
    title: str,
    yaxis: dict[str, Any],
) -> go.Figure:
    styles = _styles(comparison)
    traces = [
        go.Scatter(x=list(range(len(y))), y=list(y), mode="lines+markers", **styles[result.spec])
        for result, y in series
    ]
    named = theme.named_axis(ticks) if len(ticks) <= 20 else {"showticklabels": False}
    xaxis = named | {"title": {"text": title}}
    return theme.figure(traces, _HEIGHT, xaxis=xaxis, yaxis=yaxis, hovermode="x unified")


def height_for(rows: int) -> int:
    """Of a picture with a row for each model, so that the usual ones fit a projector."""
    return 62 + 22 * max(rows, 4)


def _rows(
    results: Sequence[Result], traces: Iterable[Any], height: int, **layout: Any
) -> go.Figure:
    """A figure with a row for each model, the first on top."""
    yaxis = theme.named_axis([one.label for one in results], _LABEL, ticklabelstandoff=8)
    yaxis["range"] = [len(results) - 0.5, -0.5]
    return theme.figure(traces, height, yaxis=yaxis, **layout)


def by_fold(comparison: Comparison, metric: str) -> go.Figure:
    series = [(one, one.folds[metric]) for one in comparison.ranked(metric)]
    ticks = range(1, len(series[0][1]) + 1)
    title = "Window" if comparison.protocol.split == "rolling" else "Fold"
    return _lines(comparison, series, ticks, title, metric_axis(comparison, metric))


def times(comparison: Comparison) -> go.Figure:
    timed = (one for one in comparison.scored if not one.entered)
    results = sorted(timed, key=lambda one: one.seconds)
    colors = {"tune_seconds": theme.GRAY, "fit_seconds": theme.BLUE, "score_seconds": theme.ORANGE}
    bars = [
        go.Bar(
            x=[one.mean(metric) for one in results],
            y=list(range(len(results))),
            name=METRICS[metric].name,
            orientation="h",
            marker={"color": color},
            hovertemplate="%{x:.3f} s",
        )
        for metric, color in colors.items()
        if metric in comparison.metrics
    ]
    xaxis = {"title": {"text": "Seconds in one fold"}}
    height = 110 + 32 * len(results)
    return _rows(results, bars, height, xaxis=xaxis, barmode="stack", legend_traceorder="normal")


def intervals(comparison: Comparison, task: str, leads: Sequence[Lead], rows: int) -> go.Figure:
    """How far each model is behind the leader. A hollow mark could be noise."""
    traces = [
        go.Scatter(
            x=[lead.size],
            y=[row],
            mode="markers",
            marker={
                "color": (color := theme.model_color(lead.worse.name)),
                "symbol": "circle" if lead.real else "circle-open",
                "size": 11,
                "line": {"width": 2, "color": color},
            },
            error_x={"array": [lead.high - lead.size], "color": color, "thickness": 2.5},
            hovertemplate=f"{lead.size:.4f} ({lead.low:.4f} to {lead.high:.4f})<extra></extra>",
        )
        for row, lead in enumerate(leads)
    ]
    leader = theme.plain(leads[0].better.label, 24)
    xaxis = {
        "title": {"text": f"{comparison.title(DECIDING[task])} behind {leader}", "standoff": 4},
        "rangemode": "tozero",
        "zeroline": True,
        "zerolinecolor": theme.GRAY,
        "zerolinewidth": 2,
    }
    behind, margin = [lead.worse for lead in leads], {"l": 10, "r": 10, "t": 2, "b": 10}
    return _rows(behind, traces, height_for(rows), xaxis=xaxis, showlegend=False, margin=margin)


def one_against_another(comparison: Comparison, x: str, y: str) -> go.Figure:
    styles = _styles(comparison)
    both = [one for one in comparison.scored if x in one.folds and y in one.folds]
    points = np.array([[one.mean(x), one.mean(y)] for one in both]).reshape(-1, 2)
    traces = [
        go.Scatter(
            x=[across],
            y=[up],
            name=(name := styles[one.spec]["name"]),
            text=[name],
            textposition=side,
            textfont={"size": theme.FONT_SIZE},
            mode="markers+text",
            marker=styles[one.spec]["marker"] | {"size": 14},
            cliponaxis=False,
        )
        for one, (across, up), side in zip(both, points, _label_sides(points), strict=True)
    ]
    axes = {"xaxis": metric_axis(comparison, x), "yaxis": metric_axis(comparison, y)}
    margin = {"l": 10, "r": 60, "t": 30, "b": 10}
    return theme.figure(traces, _HEIGHT, showlegend=False, margin=margin, **axes)


def _label_sides(points: np.ndarray) -> list[str]:
    """For each point, the side where its label is farthest from the other points and labels."""
    if len(points) == 0:
        return []
    # In units of about one label's width and height.
    places = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12) * (9, 16)
    steps = {"top center": (0.0, 1.0), "bottom center": (0.0, -1.0)}
    steps |= {"middle right": (0.6, 0), "middle left": (-0.6, 0)}
    taken, sides = list(places), []
    for at, place in enumerate(places):
        others = np.array([*taken[:at], *taken[at + 1 :], (np.inf, np.inf)])
        room = {
            s: min(abs(others - place - step).max(axis=1).min(), 1) for s, step in steps.items()
        }
        sides.append(max(room, key=room.__getitem__))
        taken.append(place + steps[sides[-1]])
    return sides


def by_group(comparison: Comparison, breakdown: Breakdown) -> go.Figure:
    series = zip(breakdown.results, breakdown.values, strict=True)
    yaxis = metric_axis(comparison, breakdown.metric)
    title = theme.plain(breakdown.title)
    title = comparison.worded(title) if breakdown.grouping in GROUPINGS else title
    return _lines(comparison, series, breakdown.groups, title, yaxis)


def overlap(results: Sequence[Result], shares: np.ndarray) -> go.Figure:
    labels = [one.label for one in results]
    return heatmap(shares, labels, labels, (0, 1), number_format=".0%", blank="no lists")


def sweep(comparison: Comparison, name: str, curve: Curve, metric: str) -> go.Figure:
    """A setting's curve, with the standard deviation between folds."""
    results, values = list(curve.values()), [write(value) for value in curve]
    color, numeric = theme.model_color(results[0].name), type(next(iter(curve))) in (int, float)
    trace = go.Scatter(
        x=list(range(len(results))),
        y=[one.mean(metric) for one in results],
        error_y={"array": [one.spread(metric) for one in results], "color": theme.GRAY},
        mode="lines+markers" if numeric else "markers",
        line={"color": color, "width": 2.5},
        marker={"color": color, "size": 10},
        name="",
    )
    xaxis = theme.named_axis(values, title={"text": theme.plain(name)})
    return theme.figure([trace], 340, xaxis=xaxis, yaxis=metric_axis(comparison, metric))


def growth(comparison: Comparison, curves: Mapping[Any, Curve], metric: str) -> go.Figure:
    series = [
        (curve[1.0], [one.mean(metric) for one in curve.values()])
        for curve in curves.values()
        if metric in curve[1.0].folds
    ]
    ticks = [f"{share:.0%}" for share in next(iter(curves.values()))]
    yaxis = metric_axis(comparison, metric)
    return _lines(comparison, series, ticks, f"Share of the training {comparison.unit}s", yaxis)


def trials(comparison: Comparison, metric: str) -> go.Figure:
    """The best validation score so far, trial by trial, averaged over the folds."""
    better = np.fmin if METRICS[metric].lower_is_better else np.fmax
    series = []
    for one in comparison.scored:
        folds = [fold for fold in one.trials if fold and fold[0]["metric"] == metric]
        if folds:
            values = np.array([[trial["value"] for trial in fold] for fold in folds], float)
            series.append((one, better.accumulate(values, axis=1).mean(axis=0)))
    ticks = range(1, comparison.protocol.tune + 1)
    return _lines(comparison, series, ticks, "Trial", metric_axis(comparison, metric))
