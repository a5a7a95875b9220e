"""Pictures drawn as plain SVG, which a browser shows several times sooner than a Plotly figure."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from cfviz.charts import theme

WIDTH = 980  # of a picture, in units that are pixels at a projector's width


def tag(name: str, inside: str = "", /, **attributes: object) -> str:
    """`inside` is markup. In an attribute's name, an underscore stands for a hyphen.

    >>> tag("rect", x=1 / 3, stroke_width=2)
    '<rect x="0.3" stroke-width="2"></rect>'
    """
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="'
        f'{f"{value:.1f}" if isinstance(value, float) else escape(str(value))}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{inside}</{name}>"


def text(inside: str, x: float, y: float, anchor: str = "middle", **style: object) -> str:
    return tag("text", inside, x=x, y=y, dy=".35em", text_anchor=anchor, **style)


def bold(words: str) -> str:
    return tag("tspan", escape(words), font_weight=700)


def picture(parts: Iterable[str], height: float, alt: str) -> str:
    look = {"fill": "currentColor", "font_size": theme.FONT_SIZE}
    box = f"0 0 {WIDTH} {height:.0f}"
    return tag(
        "svg", "".join(parts), class_="chart", viewBox=box, role="img", aria_label=alt, **look
    )


def round_ticks(low: float, high: float) -> list[float]:
    """Up to six round numbers between the two.

    >>> round_ticks(0, 206), round_ticks(0.48, 0.93)
    ([0.0, 50.0, 100.0, 150.0, 200.0], [0.5, 0.6, 0.7, 0.8, 0.9])
    """
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * one for one in (1, 2, 5, 10) if (high - low) / (power * one) <= 5)
    places = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [round(place * step, 12) for place in places]


@dataclass(frozen=True)
class Axes:
    """A plot in part of a picture: the values at its edges, and where those edges are."""

    across: tuple[float, float]
    up: tuple[float, float]
    left: float
    top: float
    bottom: float
    right: float = WIDTH - 14

    def x(self, value: float) -> float:
        return float(np.interp(value, self.across, (self.left, self.right)))

    def y(self, value: float) -> float:
        return float(np.interp(value, self.up, (self.bottom, self.top)))

    def ticks(self, title: str, levels: Sequence[float], write: Callable[[float], str]) -> str:
        """Whole numbers and a title below, and a line across at each level."""
        whole = [one for one in round_ticks(*self.across) if one.is_integer()]
        parts = [text(f"{one:,.0f}", self.x(one), self.bottom + 14) for one in whole]
        for level in levels:
            y = self.y(level)
            parts.append(tag("line", x1=self.left, x2=self.right, y1=y, y2=y, stroke=theme.BLANK))
            parts.append(text(write(level), self.left - 6, y, "end"))
        return "".join(parts) + text(title, (self.left + self.right) / 2, self.bottom + 34)
