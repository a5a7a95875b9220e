"""A similarity matrix as SVG, which a browser draws at once."""

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup
from plotly.colors import hex_to_rgb

from cfviz.charts import theme
from cfviz.charts.heatmap import MOST_NAMED
from cfviz.numbers import fixed
from cfviz.similarity.similarity import SimilarityTable
from cfviz.titles import shortened
from cfviz.walkthrough.markup import join, tag

# In the drawing's units, which are about pixels on half a page.
_WIDTH, _CELL, _LINE, _KEY = (
    470,
    33,
    17,
    26,
)  # the whole, a printed value, a name, and the color key
_LETTER = 0.55  # a letter's width, as a share of its size
_LETTERS = 22  # of a name beside the cells
_SHADES = 41


def names_columns(names: Sequence[str]) -> bool:
    """The columns repeat the rows, so their names are left out where they would crowd the cells."""
    longest = max(map(len, names))
    return (len(names) + 1) * max(longest * _LETTER * 13 + 4, _CELL) <= _WIDTH


def similarity_map(
    table: SimilarityTable, names: Sequence[str], signed: bool, height: int, about: str
) -> Markup:
    """An undefined similarity is gray, unlike 0. In the inner drawing, a cell is 1 by 1."""
    count, beside = len(names), shortened(names, _LETTERS) if len(names) <= MOST_NAMED else []
    longest = max(map(len, beside), default=0)
    size = 17 if (count + 1) * longest * _LETTER * 19 <= _WIDTH else 13
    left, top = round(longest * _LETTER * size) + 10, 8 + size if names_columns(names) else 3
    printed = count * _CELL <= _WIDTH - left
    below = 3 if printed else _KEY
    height = max(height, (_LINE - 3) * len(beside) + top + below)
    wide, tall = _WIDTH - left - 3, height - top - below
    xs, ys = ((np.arange(count) + 0.5) * a / count + b for a, b in ((wide, left), (tall, top)))
    low, colors = -1 if signed else 0, _colors(theme.DIVERGING if signed else theme.SEQUENTIAL)
    shades = np.rint(np.clip((table.similarity - low) / (1 - low), 0, 1) * (_SHADES - 1))

    box = {"x": left, "y": top, "width": wide, "height": tall, "viewBox": f"0 0 {count} {count}"}
    cells = tag("svg", *_cells(shades, colors), _frame(), preserveAspectRatio="none", **box)
    rows = (_text(name, left - 6, y) for name, y in zip(beside, ys, strict=False))
    parts = [cells, _group(rows, size, "end", "rows")]
    if names_columns(names):
        parts.append(_group((_text(n, x, top / 2) for n, x in zip(names, xs, strict=True)), size))
    if printed:
        value_size = min(wide // count // 3 + 1, tall // count - 4, 19)
        parts.append(_group(_values(table, shades, colors, xs, ys), value_size))
    else:
        parts.append(_key(colors, low, left, height - _KEY / 2 + 2))
    shape = {"viewBox": f"0 0 {_WIDTH} {height}", "xmlns": "http://www.w3.org/2000/svg"}
    return tag("svg", *parts, kind="chart", role="img", label=about, tabindex=0, **shape)


def _colors(scale: Sequence[str]) -> np.ndarray:
    stops, places = np.array([hex_to_rgb(one) for one in scale]), np.linspace(0, 1, len(scale))
    channels = [np.interp(np.linspace(0, 1, _SHADES), places, one) for one in stops.T]
    return np.rint(channels).astype(int).T


def _fill(color: np.ndarray) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color)


def _cells(shades: np.ndarray, colors: np.ndarray) -> Iterator[Markup]:
    """One path for each shade, so that ten thousand cells are a few dozen elements."""
    side = 0.96 if len(shades) <= MOST_NAMED else 1
    shades = np.nan_to_num(shades, nan=-1).astype(int)
    for shade in np.unique(shades):
        places = np.argwhere(shades == shade).tolist()
        squares = "".join(f"M{x} {y}h{side}v{side}H{x}" for y, x in places)
        yield tag("path", d=squares, fill=theme.BLANK if shade < 0 else _fill(colors[shade]))


def _frame() -> Markup:
    """Dark within light shows on any color, in either theme. The page moves it to the open pair."""
    rings = (
        {"stroke": color, "stroke-width": width, "vector-effect": "non-scaling-stroke"}
        for color, width in (("#fff", 7), ("#111", 3))
    )
    return tag(
        "g", *(tag("path", d="M0 0h.96v.96H0z", **r) for r in rings), kind="frame", fill="none"
    )


def _text(text: str, x: float, y: float, fill: str | None = None) -> Markup:
    return tag("text", text, x=f"{x:.1f}", y=f"{y:.1f}", dy="0.33em", fill=fill)


def _group(
    texts: Iterator[Markup], size: int, anchor: str = "middle", kind: str | None = None
) -> Markup:
    style = {"font-size": size, "text-anchor": anchor}
    return tag("g", *texts, kind=kind, fill="currentColor", **style)


def _values(
    table: SimilarityTable, shades: np.ndarray, colors: np.ndarray, xs: np.ndarray, ys: np.ndarray
) -> Iterator[Markup]:
    light = colors @ [0.299, 0.587, 0.114] > 135
    for (row, column), value in np.ndenumerate(table.similarity):
        if np.isnan(value):
            yield _text("?" if table.overlap[row, column] else "–", xs[column], ys[row])
        else:
            ink = "#111" if light[int(shades[row, column])] else "#fff"
            yield _text(fixed(value, 2), xs[column], ys[row], ink)


def _key(colors: np.ndarray, low: int, left: float, y: float) -> Markup:
    start, step = left + 22, 4
    strip = (
        tag("rect", x=start + step * n, y=y - 5, width=step + 0.5, height=10, fill=_fill(color))
        for n, color in enumerate(colors)
    )
    ends = _text(fixed(low, 0), start - 12, y), _text("1", start + step * _SHADES + 10, y)
    return join(*strip, _group(iter(ends), 13))
