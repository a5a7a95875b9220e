"""The models as dots with intervals, beside the baselines."""

import math
from collections.abc import Iterable

import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.comparison import height_for, metric_axis
from cfviz.evaluation.metrics import DECIDING
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.significance import leads_with, own_margin
from cfviz.evaluation.verdict import Verdict

_LABEL = 26  # characters


def reading(verdicts: Iterable[Verdict]) -> str:
    """How to read their `dots`."""
    lined = {bool(one.leader or one.unbeaten) for one in verdicts}
    if True not in lined:
        return "Baselines are shaded. Each bar is a 95% interval."
    rest = " With no line, a bar is a 95% interval." if False in lined else ""
    return f"Baselines are shaded. If a bar reaches the line, that gap could be noise.{rest}"


def dots(comparison: Comparison, verdict: Verdict, rows: int = 0) -> go.Figure:
    """A bar reaches the dashed line exactly when the verdict takes the gap for noise.

    Without a leader the models are not put in order. `rows` makes room for that many.
    """
    task, against = verdict.task, verdict.leader or verdict.unbeaten
    metric, ranked = DECIDING[task], comparison.contestants(task)
    results = ranked if verdict.leader else [one for one in comparison.results if one in ranked]
    results = sorted(results, key=lambda one: one.model.is_baseline)
    margins, shapes = {one: own_margin(one, task) for one in results}, []
    if against:
        for lead in leads_with(comparison, task, against):
            margins[lead.better] = margins[lead.worse] = lead.reach
        margins[against], at = 0, against.mean(metric)
        line = {"color": theme.GRAY, "dash": "dash", "width": 1.5}
        shapes = [
            {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": line}
        ]
    first = sum(not one.model.is_baseline for one in results)
    if 0 < first < len(results):
        band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": first - 0.5}
        shade = {"fillcolor": "rgba(128, 134, 142, 0.14)", "line": {"width": 0}, "layer": "below"}
        shapes.append(band | shade | {"y1": len(results) - 0.5})
    trace = go.Scatter(
        x=[one.mean(metric) for one in results],
        y=list(range(len(results))),
        mode="markers",
        marker={"color": [theme.model_color(one.name) for one in results], "size": 13},
        error_x={
            "array": [margins[one] if math.isfinite(margins[one]) else 0 for one in results],
            "color": theme.GRAY,
            "thickness": 2,
        },
        hovertext=[theme.plain(one.label) for one in results],
        hovertemplate="%{hovertext}: %{x}<extra></extra>",
    )
    yaxis = theme.named_axis([one.label for one in results], _LABEL, ticklabelstandoff=8)
    xaxis = metric_axis(comparison, metric, zeroline=False)
    xaxis["title"]["standoff"] = 4
    return theme.figure(
        [trace],
        height_for(max(rows, len(results))),
        xaxis=xaxis,
        yaxis=yaxis | {"range": [len(results) - 0.5, -0.5]},
        shapes=shapes,
        margin={"l": 10, "r": 10, "t": 2, "b": 10},
    )
