"""Training as a picture of its last epoch, and what changes in it at each earlier one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cfviz.charts import panels, svg, theme
from cfviz.charts.panels import Grid, Look, Panel
from cfviz.factorization.training import Run

_CURVES = {"Training": theme.BLUE, "Held out": theme.ORANGE}


class Film(NamedTuple):
    picture: str
    epochs: list[int]
    frames: list[list[Look]]  # for each of those epochs, the cells of the panel R̂


def learning_film(run: Run, height: int) -> Film:
    """The corner's reconstruction beside the error curves."""
    corner, scale = run.corner, run.corner.ratings.signal_scale
    users, items, rates = corner.user_names, corner.item_names, run.predicts_ratings
    limits = (scale.low, scale.high) if rates else panels.spanning(run.scores[-1])
    known = Panel("R", "known", run.targets, users, items, limits=limits if rates else None)
    title = "predicted" if rates else "scores"
    built = Panel("R̂", title, run.scores[-1], users, items, known.right, limits=limits)
    grid, held = Grid([known, built], height, share=0.58), np.argwhere(run.held_out_cells).tolist()
    frames = [grid.frame(panel, row, column) for panel in (known, built) for row, column in held]
    alt = "The predictions and the errors, epoch by epoch"
    return Film(
        svg.picture([grid.draw(), *frames, _curves(run, height)], height, alt),
        run.epochs.tolist(),
        [replace(built, values=scores).looks for scores in run.scores],
    )


def _curves(run: Run, height: int) -> str:
    """Each is thin throughout, and thick as far as it has been played."""
    curves, rates = np.array([run.training, run.held_out]), run.predicts_ratings
    drawn = curves[np.isfinite(curves)] if np.isfinite(curves).any() else np.zeros(1)
    room = max(0.08 * np.ptp(drawn), 1e-3 * drawn.max()) or 0.1
    up = max(drawn.min() - room, -room / 4), drawn.max() + room
    axes = svg.Axes((0, 1.03 * run.epochs[-1]), up, 0.67 * svg.WIDTH, 30, height - 48)
    levels = svg.round_ticks(*up)
    parts = [axes.ticks("Epoch", levels, lambda y: f"{y:g}" if rates else f"{100 * y:g}%")]
    x, y = axes.left - 60, (axes.top + axes.bottom) / 2
    title = "RMSE" if rates else "Pairs in the wrong order"
    parts.append(svg.text(title, x, y, transform=f"rotate(-90 {x:.0f} {y:.0f})"))
    for place, ((name, color), curve) in enumerate(zip(_CURVES.items(), curves, strict=True)):
        if not np.isfinite(curve).all():
            continue
        spots = [f"{axes.x(e):.1f},{axes.y(v):.1f}" for e, v in zip(run.epochs, curve, strict=True)]
        points = " ".join(spots * 2 if len(spots) == 1 else spots)  # twice draws a dot
        line = {"points": points, "fill": "none", "stroke": color, "stroke_linecap": "round"}
        key = axes.left + 120 * place
        parts += [
            svg.tag("polyline", **line),
            svg.tag("polyline", stroke_width=5, data_points=points, **line),
            svg.tag("line", x1=key, x2=key + 26, y1=12, y2=12, stroke=color, stroke_width=5),
            svg.text(name, key + 32, 12, "start"),
        ]
    return "".join(parts)
