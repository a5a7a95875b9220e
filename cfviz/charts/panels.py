"""Several small matrices side by side on one grid of cells, as in R ≈ P × Qᵀ."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from cfviz.charts import svg, theme
from cfviz.numbers import fixed
from cfviz.titles import shortened

GAP = 0.6  # between two panels, in cells
_LETTER = 7.6  # the width of an average one
_LEVEL_NAMES, _SLANTED_NAMES, _TITLES = 24, 92, 28  # the height that they take
_ROW_LETTERS, _COLUMN_LETTERS = 14, 17

Look = tuple[str, str, str]  # of a cell: its color, its text's color, and its text


@dataclass(frozen=True)
class Panel:
    """A matrix whose first cell is this many cells from the grid's left and top."""

    symbol: str
    title: str
    values: np.ndarray
    rows: Sequence[str]
    columns: Sequence[str]
    left: float = 0
    top: float = 0
    limits: tuple[float, float] | None = None  # by default, around the values
    bracketed: np.ndarray | None = None  # cells whose numbers are not the data's own
    clickable: bool = False  # a click gives the cell's number along the rows

    @property
    def right(self) -> float:
        """Where the next panel starts."""
        return self.left + len(self.columns) + GAP

    @property
    def heading(self) -> str:
        return f"{svg.bold(self.symbol)} {escape(self.title)}"

    @property
    def looks(self) -> list[Look]:
        """Along the rows, with numbers of about three digits."""
        values = self.values.ravel()
        low, high = self.limits or spanning(values)
        known, reach = values[np.isfinite(values)], max(abs(low), abs(high))
        places = 0 if reach >= 20 or (known == known.round()).all() else 1 if reach > 2.5 else 2
        colors = _colors(np.nan_to_num(values), low, high)
        bracketed = np.zeros(len(values)) if self.bracketed is None else self.bracketed.ravel()

        def look(value: float, color: np.ndarray, in_brackets: object) -> Look:
            if np.isnan(value):
                return theme.BLANK, "none", ""
            number = fixed(value, places) if abs(value) < 1e4 else f"{value:.0e}"
            number = number.replace("0.", ".") if places == 2 and abs(value) < 1 else number
            ink = "black" if color @ (0.3, 0.59, 0.11) > 128 else "white"
            return f"#{color.tobytes().hex()}", ink, f"({number})" if in_brackets else number

        return list(map(look, values, colors, bracketed, strict=True))


def spanning(values: np.ndarray) -> tuple[float, float]:
    """Color limits that hold the values: from 0, or evenly around it if one is negative."""
    known = values[np.isfinite(values)]
    reach = float(np.abs(known).max(initial=0)) or 1
    return (-reach if (known < 0).any() else 0), reach


def _colors(values: np.ndarray, low: float, high: float) -> np.ndarray:
    scale = theme.DIVERGING if low < 0 < high else theme.SEQUENTIAL
    channels = np.transpose([list(bytes.fromhex(color[1:])) for color in scale])
    stops = np.linspace(low, high, len(scale))
    return np.column_stack([np.interp(values, stops, one) for one in channels]).astype(np.uint8)


class Grid:
    """Panels across a share of a picture's width, named after the first one's rows and columns."""

    def __init__(self, panels: Sequence[Panel], height: int, share: float = 1) -> None:
        self._panels, first = panels, panels[0]
        self._rows = shortened(first.rows, _ROW_LETTERS)
        self._columns = shortened(first.columns, _COLUMN_LETTERS)
        self._left = 12 + _LETTER * max(map(len, self._rows))
        across = max(panel.right for panel in panels) - GAP
        self._width = (svg.WIDTH * share - self._left - 3) / across
        self._level = max(map(len, self._columns)) * _LETTER <= self._width
        names, room = _LEVEL_NAMES if self._level else _SLANTED_NAMES, height - _TITLES - 3
        rows, above = len(first.rows), -min(panel.top for panel in panels)
        self._height = min((room - names) / rows, room / (rows + above))
        self._top = height - _TITLES - rows * self._height

    def _x(self, column: float) -> float:
        return self._left + column * self._width

    def _y(self, row: float) -> float:
        return self._top + row * self._height

    def draw(self) -> str:
        parts = [self._cells(panel) for panel in self._panels]
        for row, name in enumerate(self._rows):
            parts.append(svg.text(escape(name), self._left - 6, self._y(row + 0.5), "end"))
        for column, name in enumerate(self._columns):
            x, y = self._x(column + 0.5), self._top - 11
            slant = {} if self._level else {"transform": f"rotate(-40 {x:.0f} {y:.0f})"}
            parts.append(svg.text(escape(name), x, y, "start" if slant else "middle", **slant))
        for panel in self._panels:
            if panel.top == 0:
                x = self._x(panel.left + len(panel.columns) / 2)
                parts.append(svg.text(panel.heading, x, self._y(len(panel.rows)) + 14))
        return "".join(parts)

    def factor_names(self, beside: Panel, above: Panel) -> str:
        """For the two panels that are multiplied, of which one stands above their product."""
        parts = [
            svg.text(name, self._x(beside.left + column + 0.5), self._top - 11)
            for column, name in enumerate(beside.columns)
        ]
        for row, name in enumerate(above.rows):
            parts.append(
                svg.text(name, self._x(above.left) - 4, self._y(above.top + row + 0.5), "end")
            )
        corner = self._x(above.right - GAP) + 5, self._y(above.top + len(above.rows) / 2)
        return "".join(parts) + svg.text(above.heading, *corner, "start")

    def frame(self, panel: Panel, row: int | None, column: int | None) -> str:
        """Around a cell, or around a whole row or column if the other is None."""
        return svg.tag(
            "rect",
            x=self._x(panel.left + (column or 0)),
            y=self._y(panel.top + (row or 0)),
            width=self._width * (len(panel.columns) if column is None else 1),
            height=self._height * (len(panel.rows) if row is None else 1),
            fill="none",
            stroke=theme.ORANGE,
            stroke_width=3,
        )

    def _cells(self, panel: Panel) -> str:
        cells, size = [], {"width": self._width - 2, "height": self._height - 2}
        for number, (color, ink, words) in enumerate(panel.looks):
            row, column = divmod(number, len(panel.columns))
            x, y = self._x(panel.left + column), self._y(panel.top + row)
            hover = svg.tag("title", escape(f"{panel.rows[row]}, {panel.columns[column]}"))
            box = svg.tag("rect", "", x=x + 1, y=y + 1, fill=color, **size)
            value = svg.text(words, x + self._width / 2, y + self._height / 2, fill=ink)
            action = {"data_action": number} if panel.clickable else {}
            cells.append(svg.tag("g", hover + box + value, **action))
        letters = int(np.clip(min(self._width / 2.4, self._height / 1.3), 10, 19))
        return svg.tag("g", "".join(cells), font_size=letters, data_panel=panel.symbol)
