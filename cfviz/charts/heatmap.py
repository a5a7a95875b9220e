"""A labelled matrix as a picture, in which a blank looks different from 0."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme

MOST_PRINTED = 15  # columns or rows, past which the values no longer fit in the cells
MOST_NAMED = 40


def heatmap(
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    limits: tuple[float, float],
    *,
    number_format: str = ".2f",
    blank: str = "unrated",
    clickable: bool = False,
    height: int | None = None,
    notes: np.ndarray | None = None,
    most_printed: int = MOST_PRINTED,
) -> go.Figure:
    """Cell (r, c) is at x = c, y = r. A click's `customdata` is r × len(columns) + c.

    The colors diverge from 0 if the limits are on both sides of it. `notes` is a line of
    plain text for each cell's hover.
    """
    printed = max(values.shape) <= most_printed
    shown = [["–" if np.isnan(v) else f"{v:z{number_format}}" for v in row] for row in values]
    row_names, column_names = ([theme.plain(name, 60) for name in n] for n in (rows, columns))
    hovers = [
        [
            f"{r}<br>{c}<br><b>{blank if v == '–' else v}</b>"
            for c, v in zip(column_names, row, strict=True)
        ]
        for r, row in zip(row_names, shown, strict=True)
    ]
    if notes is not None:
        hovers = (np.array(hovers, dtype=object) + "<br>" + notes.astype(object)).tolist()
    gap = 2 if printed else 1 if max(values.shape) <= MOST_NAMED else 0
    cells = go.Heatmap(
        z=values,
        zmin=limits[0],
        zmax=limits[1],
        colorscale=theme.DIVERGING if limits[0] < 0 < limits[1] else theme.SEQUENTIAL,
        showscale=not printed,
        colorbar={"thickness": 12},
        xgap=gap,
        ygap=gap,
        text=shown if printed else None,
        texttemplate="%{text}" if printed else None,
        textfont={"size": 20 if max(values.shape) <= 8 else 14},
        hovertext=None if clickable else hovers,
        hoverinfo="skip" if clickable else "text",
    )
    names = {"fixedrange": True, "ticks": "", "ticklabelstandoff": 6}
    return theme.figure(
        [cells, *([_click_targets(hovers)] if clickable else [])],
        height or min(90 + 52 * len(rows), 560),
        xaxis=_axis(columns, 16) | names | {"side": "top", "range": [-0.5, len(columns) - 0.5]},
        yaxis=_axis(rows, 24) | names | {"range": [len(rows) - 0.5, -0.5]},
        plot_bgcolor=theme.BLANK,
        hovermode="closest",
        hoverdistance=-1,
        showlegend=False,
    )


def outline(
    row: float, column: float, color: str = theme.ORANGE, size: tuple[int, int] = (1, 1)
) -> dict:
    """A shape that frames `size` rows and columns, starting at this cell."""
    corners = {"x0": column - 0.5, "x1": column + size[1] - 0.5}
    corners |= {"y0": row - 0.5, "y1": row + size[0] - 0.5}
    return {"type": "rect", **corners, "line": {"color": color, "width": 4}}


def _axis(names: Sequence[str], limit: int) -> dict:
    return theme.named_axis(names if len(names) <= MOST_NAMED else [], limit)


def _click_targets(hovers: list[list[str]]) -> go.Scatter:
    """Plotly reports no click on a heatmap, so an unseen point stands at each cell's center."""
    texts = np.array(hovers, dtype=object)
    rows, columns = np.indices(texts.shape).reshape(2, -1)
    unseen = {"marker": {"opacity": 0}}
    return go.Scatter(
        x=columns,
        y=rows,
        customdata=list(range(texts.size)),
        hovertext=texts.ravel(),
        hoverinfo="text",
        mode="markers",
        selected=unseen,
        unselected=unseen,
        **unseen,
    )
