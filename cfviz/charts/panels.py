"""Several small matrices side by side on one grid of cells, as in R ≈ P × Qᵀ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.heatmap import outline

GAP = 0.7  # between two panels, in cells
_LEVEL_NAMES, _SLANTED_NAMES = 24, 104  # the pixels that they take above the first panel


@dataclass(frozen=True)
class Panel:
    """A matrix whose first cell is at x = left, y = top."""

    title: str
    values: np.ndarray
    rows: Sequence[str]
    columns: Sequence[str]
    left: float = 0
    top: float = 0
    limits: tuple[float, float] | None = None  # by default, around the values
    faint: np.ndarray | None = None  # cells whose numbers are set in italics

    @property
    def right(self) -> float:
        """Where the next panel starts."""
        return self.left + len(self.columns) + GAP

    def frame(self, row: int | None, column: int | None, **line: Any) -> dict:
        """A shape around a cell, or around a whole row or column if the other is None."""
        size = len(self.rows) if row is None else 1, len(self.columns) if column is None else 1
        shape = outline(self.top + (row or 0), self.left + (column or 0), size=size)
        return shape | {"line": shape["line"] | {"width": 3} | line}


def spanning(values: np.ndarray) -> tuple[float, float]:
    """Color limits that hold the values: from 0, or evenly around it if one is negative."""
    known = values[np.isfinite(values)]
    reach = float(np.abs(known).max(initial=0)) or 1
    return (-reach if (known < 0).any() else 0), reach


def numbers(panel: Panel) -> list[list[str]]:
    """The text of each cell, in about three digits."""
    known = panel.values[np.isfinite(panel.values)]
    reach = max(np.abs(panel.limits or spanning(known)))
    decimals = 0 if reach >= 20 or (known == known.round()).all() else 1 if reach > 2.5 else 2
    faint = np.zeros(panel.values.shape, bool) if panel.faint is None else panel.faint

    def written(value: float, italic: bool) -> str:
        text = f"{value:z.{decimals}f}" if abs(value) < 1e4 else f"{value:.0e}"
        text = text.replace("0.", ".") if decimals == 2 and text.lstrip("-")[0] == "0" else text
        return "" if np.isnan(value) else f"<i>({text})</i>" if italic else text

    return [list(map(written, *row)) for row in zip(panel.values, faint, strict=True)]


def figure(panels: Sequence[Panel], height: int, share: float = 1, **layout: Any) -> go.Figure:
    """The panels, across this share of the width, named after the first one's rows and columns."""
    first = panels[0]
    right = max(panel.right for panel in panels) - GAP - 0.5
    bottom = len(first.rows) - 0.5
    cell_width = (950 * share - 110) / (right + 0.5)  # in pixels, at a projector's width
    level = max(map(len, first.columns)) * 7.6 <= cell_width
    margin = layout.pop("margin", {"l": 10, "r": 4, "t": 4, "b": 30})
    room = (_LEVEL_NAMES if level else _SLANTED_NAMES) / (height - margin["t"] - margin["b"])
    top = min(-len(first.rows) * room / (1 - room), *(panel.top for panel in panels)) - 0.5
    names = [_name(at, name, level) for at, name in enumerate(first.columns)]
    titles = [
        label(panel.title, (panel.left + panel.right - GAP - 1) / 2, bottom, yanchor="top")
        for panel in panels
        if panel.top == 0
    ]
    still = {"fixedrange": True, "showgrid": False, "zeroline": False}
    across = {"visible": False, "range": [-0.55, right + 0.05], "domain": [0, share]}
    down = theme.named_axis(first.rows, 14, range=[bottom + 0.05, top], ticklabelstandoff=6)
    return theme.figure(
        [_cells(panel, int(np.clip(cell_width / 2.5, 10, 19))) for panel in panels],
        height,
        xaxis=still | across,
        yaxis=still | down,
        shapes=[*layout.pop("shapes", []), *map(_backdrop, panels)],
        annotations=[*names, *titles, *layout.pop("annotations", [])],
        margin=margin,
        **{"showlegend": False} | layout,
    )


def label(text: str, x: float, y: float, **style: Any) -> dict:
    return {"text": text, "x": x, "y": y, "showarrow": False, **style}


def click_targets(panels: Sequence[Panel]) -> go.Scatter:
    """Unseen points on panels of one shape. A click gives the cell's number along the rows."""
    rows, columns = np.indices(panels[0].values.shape).reshape(2, -1)
    unseen = {"marker": {"opacity": 0}}
    return go.Scatter(
        x=np.concatenate([panel.left + columns for panel in panels]),
        y=np.tile(rows, len(panels)),
        customdata=list(range(len(rows))) * len(panels),
        hovertext=[hover for panel in panels for row in _hovers(panel) for hover in row],
        hoverinfo="text",
        mode="markers",
        selected=unseen,
        unselected=unseen,
        **unseen,
    )


def _name(column: int, name: str, level: bool) -> dict:
    slant = {} if level else {"textangle": -40, "xanchor": "left", "xshift": -10}
    return label(theme.plain(name, 17), column, -0.5, yanchor="bottom", **slant)


def _backdrop(panel: Panel) -> dict:
    return panel.frame(None, None, width=0) | {"fillcolor": theme.BLANK, "layer": "below"}


def _hovers(panel: Panel) -> list[list[str]]:
    return [
        [
            f"{theme.plain(row, 60)}<br>{theme.plain(column, 60)}<br>"
            f"<b>{'blank' if np.isnan(value) else f'{value:z.4g}'}</b>"
            for column, value in zip(panel.columns, values, strict=True)
        ]
        for row, values in zip(panel.rows, panel.values, strict=True)
    ]


def _cells(panel: Panel, font_size: int) -> go.Heatmap:
    low, high = panel.limits or spanning(panel.values)
    return go.Heatmap(
        z=panel.values.tolist(),
        x0=panel.left,
        y0=panel.top,
        dx=1,
        dy=1,
        zmin=low,
        zmax=high,
        colorscale=theme.DIVERGING if low < 0 < high else theme.SEQUENTIAL,
        showscale=False,
        xgap=2,
        ygap=2,
        text=numbers(panel),
        texttemplate="%{text}",
        textfont={"size": font_size},
        hoverinfo="skip",
    )
