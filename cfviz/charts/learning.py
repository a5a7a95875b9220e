"""Training as an animation that plays in the browser."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import panels, theme
from cfviz.charts.panels import Panel
from cfviz.factorization.training import Run

_CURVES = {"Training": theme.BLUE, "Held out": theme.ORANGE}
_PLAYING_TIME = 7000  # milliseconds


def learning_chart(run: Run, height: int) -> go.Figure:
    """The corner's reconstruction beside the error curves. It opens on the last epoch."""
    corner, scale = run.corner, run.corner.ratings.signal_scale
    users, items, rates = corner.user_names, corner.item_names, run.predicts_ratings
    limits = (scale.low, scale.high) if rates else panels.spanning(run.scores[-1])
    known = Panel("<b>R</b> known", run.targets, users, items, limits=limits if rates else None)
    title = "<b>R̂</b> predicted" if rates else "<b>R̂</b> scores"
    built = Panel(title, run.scores[-1], users, items, known.right, limits=limits)
    held = [
        panel.frame(row, column)
        for panel in (known, built)
        for row, column in np.argwhere(run.held_out_cells).tolist()
    ]
    curves = np.array([run.training, run.held_out])
    drawn = curves[np.isfinite(curves)] if np.isfinite(curves).any() else np.zeros(1)
    room = 0.08 * np.ptp(drawn) or 0.1
    figure = panels.figure(
        [known, built],
        height,
        share=0.58,
        shapes=[*_curves_so_far(run, len(run.epochs)), *held],
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0.67,
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        margin={"l": 10, "r": 10, "t": 28, "b": 112},
        xaxis2={"domain": [0.67, 1], "anchor": "y2", "range": [0, 1.03 * run.epochs[-1]]},
        yaxis2={
            "anchor": "x2",
            "range": [max(drawn.min() - room, -room / 4), drawn.max() + room],
            "title": {"text": "RMSE" if rates else "Pairs in the wrong order", "standoff": 4},
            "tickformat": "" if rates else ".0%",
        },
        **_controls(run.epochs.tolist()),
    )
    for (name, color), curve in zip(_CURVES.items(), curves, strict=True):
        style = {"name": name, "mode": "lines+markers", "marker_size": 4, "line_width": 1}
        figure.add_scatter(x=run.epochs, y=curve, line_color=color, xaxis="x2", yaxis="y2", **style)
    figure.frames = [_frame(run, built, at) for at in range(len(run.epochs))]
    return figure


def _frame(run: Run, built: Panel, at: int) -> dict:
    cells = replace(built, values=run.scores[at])
    heatmap = {"type": "heatmap", "z": cells.values.tolist(), "text": panels.numbers(cells)}
    grown = [{"path": shape["path"]} for shape in _curves_so_far(run, at + 1)]
    return {
        "name": str(run.epochs[at]),
        "data": [heatmap],
        "traces": [1],
        "layout": {"shapes": grown},
    }


def _curves_so_far(run: Run, snapshots: int) -> list[dict]:
    """They are shapes, since Plotly blanks a heatmap while it animates a line trace."""
    shapes = []
    for color, curve in zip(_CURVES.values(), (run.training, run.held_out), strict=True):
        points = zip(run.epochs, np.nan_to_num(curve[:snapshots]), strict=False)
        path = "M" + "L".join(f"{epoch},{error:f}" for epoch, error in points)
        look = {"line": {"color": color, "width": 5}, "visible": bool(np.isfinite(curve[-1]))}
        shapes.append({"type": "path", "path": path, "xref": "x2", "yref": "y2", **look})
    return shapes


def _controls(epochs: list[int]) -> dict:
    def animate(label: str, frames: list | None, duration: float = 0) -> dict:
        timing = {"frame": {"duration": duration, "redraw": True}, "transition": {"duration": 0}}
        options = timing | {"mode": "immediate", "fromcurrent": True}
        return {"label": label, "method": "animate", "args": [frames, options]}

    play = animate("▶ Play", None, min(_PLAYING_TIME / len(epochs), 500))
    below = {"y": 0, "yanchor": "top", "xanchor": "left"}
    buttons = {
        "type": "buttons",
        "direction": "left",
        "buttons": [play, animate("Pause", [None])],
        "showactive": False,
        # Plotly's hover color is always pale, so these stay pale in the dark theme too.
        "bgcolor": theme.SEQUENTIAL[1],
        "borderwidth": 0,
        "font": {"color": theme.SEQUENTIAL[-1]},
        "x": 0,
        "pad": {"t": 58},
    }
    slider = {
        "steps": [animate(str(epoch), [str(epoch)]) for epoch in epochs],
        "active": len(epochs) - 1,
        "currentvalue": {"prefix": "Epoch ", "xanchor": "right", "offset": 2},
        "x": 0.2,
        "len": 0.8,
        "pad": {"t": 32},
        "bgcolor": theme.BLUE,
        "activebgcolor": theme.SKY,
        "borderwidth": 0,
        "ticklen": 0,
        "minorticklen": 0,
        "transition": {"duration": 0},
    }
    return {"updatemenus": [buttons | below], "sliders": [slider | below]}
