"""Training as an animation that plays in the browser."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import panels, theme
from cfviz.charts.panels import Panel
from cfviz.insight.training import Run

_CURVES = {"Training": theme.BLUE, "Held out": theme.ORANGE}
_PLAYING_TIME = 7000  # milliseconds


def learning_chart(run: Run) -> go.Figure:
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
    highest = curves[np.isfinite(curves)].max(initial=0) or 1
    figure = panels.figure(
        [known, built],
        height=400,
        share=0.56,
        shapes=held,
        showlegend=True,
        legend={"orientation": "h", "x": 0.65, "y": 1, "yanchor": "bottom"},
        margin={"l": 10, "r": 10, "t": 30, "b": 110},
        xaxis2={"domain": [0.65, 1], "anchor": "y2", "range": [0, 1.03 * run.epochs[-1]]},
        yaxis2={
            "anchor": "x2",
            "range": [0, 1.05 * highest],
            "title": {"text": "RMSE" if rates else "Pairs in the wrong order", "standoff": 4},
            "tickformat": "" if rates else ".0%",
        },
        **_controls(run.epochs.tolist()),
    )
    for (name, color), curve in zip(_CURVES.items(), curves, strict=True):
        line = {"color": color, "width": 3}
        mode = "lines+markers" if len(curve) <= 12 else "lines"
        figure.add_scatter(
            x=run.epochs.tolist(), y=curve.tolist(), name=name, line=line, mode=mode,
            xaxis="x2", yaxis="y2",
        )  # fmt: skip
    figure.frames = [_frame(run, built, at) for at in range(len(run.epochs))]
    return figure


def _frame(run: Run, built: Panel, at: int) -> dict:
    cells, so_far = replace(built, values=run.scores[at]), slice(at + 1)
    curves = [
        {"type": "scatter", "x": run.epochs[so_far].tolist(), "y": curve[so_far].tolist()}
        for curve in (run.training, run.held_out)
    ]
    heatmap = {"type": "heatmap", "z": cells.values.round(4).tolist()}
    data = [heatmap | {"text": panels.numbers(cells)}, *curves]
    return {"name": str(run.epochs[at]), "data": data, "traces": [1, 2, 3]}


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
