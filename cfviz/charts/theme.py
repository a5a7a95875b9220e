"""One look for every chart, in colors that hold in light and dark and for color-blind readers."""

import html
import zlib
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from cfviz.titles import shortened

FONT_SIZE = 15

# After Okabe and Ito, with their yellow and black swapped for colors that show on both themes.
BLUE, ORANGE, GREEN, RED = "#1f83c9", "#e69f00", "#009e73", "#d55e00"
PINK, SKY, VIOLET, OLIVE, GRAY = "#cc79a7", "#56b4e9", "#8a6fdf", "#a3a32b", "#8c939c"
PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, VIOLET, OLIVE)

BLANK = "rgba(128, 134, 142, 0.3)"  # unrated or undefined; no scale below has a gray
SEQUENTIAL = ("#eaf4fb", "#bfdef3", "#8cc3e8", "#1a6fb3", "#0a3f73")
DIVERGING = ("#b34700", "#f0a35c", "#fdf8ec", "#74b3de", "#0f5a9c")

_HUES = {"blue": BLUE, "sky": SKY, "orange": ORANGE, "red": RED, "pink": PINK, "green": GREEN}
_HUES |= {"violet": VIOLET, "olive": OLIVE, "teal": "#0e7c86", "wine": "#b03a68"}
_HUES |= {"magenta": "#c23fc9"}
_HUES |= {"gray": GRAY, "brown": "#a68a6d", "slate": "#6b7280"}  # for baselines


def model_color(name: str) -> str:
    """The same on every page: the hue that the model declares, or else one picked by its name."""
    from cfviz.models import MODELS  # a slow import that a chart of the data does not need

    declared = _HUES.get(MODELS[name].color) if name in MODELS else None
    return declared or PALETTE[zlib.crc32(name.encode()) % len(PALETTE)]


def plain(text: object, limit: int = 200) -> str:
    """Users' text for a tick, a legend or a hover, where Plotly would read tags."""
    text = " ".join(str(text).split())
    short = text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
    # Plotly also fills in %{...}, and hands $...$ to MathJax where a page has it.
    return html.escape(short, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def named_axis(names: Iterable[object], limit: int = 24, **style: Any) -> dict[str, Any]:
    """An axis with a name at 0, 1, 2 and so on. As categories, equal names would be merged."""
    ticks = [plain(name) for name in shortened(map(str, names), limit)]
    places = {"tickmode": "array", "tickvals": list(range(len(ticks))), "ticktext": ticks}
    return {**places, "showgrid": False, "zeroline": False, **style}


def figure(traces: Iterable[Any], height: int = 380, **layout: Any) -> go.Figure:
    """A figure in the house style. Give `xaxis` and `yaxis`, and their titles, as dicts."""
    style = {
        "template": {},  # copying a stock template takes longer than the rest
        "height": height,
        "colorway": PALETTE,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10, "pad": 0},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "dragmode": False,
    }
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"automargin": True, **layout.get(axis, {})}
    return go.Figure(list(traces), _lettered(style | layout, FONT_SIZE))


def zoomed(figure: go.Figure, text: float, height: float) -> go.Figure:
    """A copy, with its text and its height multiplied."""
    layout = _lettered(figure.layout.to_plotly_json(), round(FONT_SIZE * text))
    copy = go.Figure(figure.data, layout | {"height": round(layout["height"] * height)})
    for trace in copy.data:
        if "textfont" in trace and trace.textfont.size:
            trace.textfont.size *= text
    return copy


def _lettered(layout: dict[str, Any], size: int) -> dict[str, Any]:
    """Streamlit's theme sizes each kind of text on its own, and small."""

    def sized(part: dict[str, Any], font: str = "font") -> dict[str, Any]:
        return part | {font: part.get(font, {}) | {"size": size}}

    parts = {name: sized(layout.get(name, {})) for name in ("legend", "hoverlabel")}
    for name, axis in layout.items():
        if name[1:5] == "axis":
            parts[name] = sized(axis, "tickfont") | {"title": sized(axis.get("title", {}))}
    return sized(layout) | parts
