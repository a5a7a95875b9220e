"""The rating matrix as a table: users down, items across, on either axis."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from markupsafe import Markup

from cfviz.numbers import Figures
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.titles import distinct_starts
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.wording import SURE_LETTERS, cell_ref, readable

WHOLE: dict[Axis, int] = {"user": 10, "item": 8}  # an axis up to this long is shown whole
ONES: dict[Axis, int] = {"user": 7, "item": 6}  # otherwise this many, if neighbors are on it
TARGETS: dict[Axis, int] = {"user": 7, "item": 5}  # or this many, if they are not

Window = Mapping[Axis, list[int]]


@dataclass
class Cell:
    text: object = ""
    kind: str = ""
    corner: str = ""  # the rating, when the text is derived from it
    lean: float = 0  # from -1 to 1: the length and the side of a bar under the text

    @property
    def rated(self) -> bool:
        return self.kind != "blank" and self.text != "?"


@dataclass
class Matrix:
    """A window on the ratings, whose cells, names and margins a step fills in and colors."""

    ratings: Ratings
    window: Window
    cells: dict[tuple[int, int], Cell]  # by user and item
    heads: dict[tuple[Axis, int], str] = field(default_factory=dict)  # a class for a name
    margin_axis: Axis = "user"
    margins: dict[str, dict[int, Markup]] = field(default_factory=dict)

    @classmethod
    def of(cls, ratings: Ratings, window: Window) -> Matrix:
        figures, values = Figures.of(ratings), ratings.window(window["user"], window["item"])
        cells = {
            (user, item): Cell(kind="blank") if math.isnan(value) else Cell(figures(value))
            for user, row in zip(window["user"], values.tolist(), strict=True)
            for item, value in zip(window["item"], row, strict=True)
        }
        return cls(ratings, window, cells)

    def at(self, axis: Axis, one: int, across: int) -> Cell:
        """The cell, or one that is not shown if it lies outside the window."""
        return self.cells.get((one, across) if axis == "user" else (across, one), Cell())

    def derive(self, centers: Callable[[np.ndarray], np.ndarray] | None = None) -> None:
        """Show the signal, less the centers of its rows if given, with each value in the corner."""
        ratings, figures = self.ratings, Figures.of(self.ratings)
        cells = {place: cell for place, cell in self.cells.items() if cell.rated}
        groups = ratings.by_user
        spans = ((groups.span(user), item) for user, item in cells)
        rows = np.array([groups.rows[s][groups.others[s] == item][0] for s, item in spans], int)
        numbers = ratings.signal[rows] - (centers(rows) if centers else 0)
        for cell, number in zip(cells.values(), numbers, strict=True):
            cell.corner, cell.text = str(cell.text), figures.brief(number, "+" if centers else "")
            cell.lean = number / np.abs(numbers).max() if centers and cell.text != "0" else 0

    def html(self, clickable: bool = True) -> Markup:
        users, items = self.window["user"], self.window["item"]
        beside = self.margins if self.margin_axis == "user" else {}
        below = self.margins if self.margin_axis == "item" else {}
        names = [self._name("item", item) for item in items]
        head = m.tag("tr", m.tag("td"), *names, *(m.tag("th", t, kind="margin") for t in beside))
        rows = [
            m.tag(
                "tr",
                self._name("user", user),
                *(self._cell(user, item, clickable) for item in items),
                *(m.tag("td", values.get(user, ""), kind="margin") for values in beside.values()),
            )
            for user in users
        ]
        for title, values in below.items():
            margin = (m.tag("td", values.get(item, ""), kind="margin") for item in items)
            rows.append(m.tag("tr", m.tag("th", title, kind="margin"), *margin))
        long_names = max(len(self._names["item", item]) for item in items) > 7
        kind = f"matrix{' titled' if long_names else ''}{' tall' if len(rows) > 6 else ''}"
        parts = m.tag("thead", head), m.tag("tbody", *rows)
        return m.scrolling(m.tag("table", *parts, kind=kind, style=f"--items:{len(items)}"))

    @cached_property
    def _names(self) -> dict[tuple[Axis, int], str]:
        return {
            (axis, index): name
            for axis, indices in self.window.items()
            for index, name in zip(indices, readable(self.ratings, axis, indices), strict=True)
        }

    @cached_property
    def _short_names(self) -> dict[str, str]:
        names = self._names.values()
        return dict(zip(names, distinct_starts(names, SURE_LETTERS), strict=True))

    def _name(self, axis: Axis, index: int) -> Markup:
        name = self._names[axis, index]
        shown = m.tag("span", self._short_names[name], kind="name", title=name)
        scope = "row" if axis == "user" else "col"
        return m.tag("th", shown, kind=self.heads.get((axis, index)), scope=scope)

    def _cell(self, user: int, item: int, clickable: bool) -> Markup:
        cell = self.cells[user, item]
        content = m.join(m.tag("small", cell.corner) if cell.corner else "", cell.text)
        if cell.lean:
            bar = f"left:{50 + 45 * min(cell.lean, 0):.0f}%;width:{45 * abs(cell.lean):.0f}%"
            content += m.tag("i", style=bar)
        if clickable:
            title = f"Predict {self._names['item', item]} for {self._names['user', user]}"
            content = m.button(f"cell {user} {item}", content, title=title)
        return m.tag("td", content, kind=cell.kind or None, ref=cell_ref("user", user, item))

    def caption(self) -> str:
        """Which part this is, unless it is the whole."""
        parts = [
            f"{len(shown)} of {size:,} {axis}s"
            for axis, shown in self.window.items()
            if len(shown) < (size := len(self.ratings.labels(axis)))
        ]
        return f"Showing {' and '.join(parts)}; every number uses them all. " if parts else ""


def window_on(case: Case, focus: int | None = None) -> Window:
    """The whole matrix if it is small, or else the nearest candidates and what they share most."""
    ratings, axis, across = case.train, case.axis, other_axis(case.axis)
    nearest = [one.index for one in case.rows[: ONES[axis] - 1]]
    if candidate := case.candidate(focus):
        focus = candidate.index
        nearest[-1] = nearest[-1] if focus in nearest else focus
    ones, groups = _filled(ratings, axis, [case.one, *nearest], ONES[axis]), ratings.groups(axis)
    shared = np.zeros(len(ratings.labels(across)))
    for one in ones:
        # The one's own ratings count most, and then those of the candidate in focus.
        shared[groups.others[groups.span(one)]] += {focus: 20, case.one: 40}.get(one, 1)
    best = np.argsort(-shared, kind="stable")[: TARGETS[across]].tolist()
    targets = _filled(ratings, across, [case.target, *best], TARGETS[across])
    return {"user": ones, "item": targets} if axis == "user" else {"user": targets, "item": ones}


def _filled(ratings: Ratings, axis: Axis, first: list[int], length: int) -> list[int]:
    size = len(ratings.labels(axis))
    if size <= WHOLE[axis]:
        return list(range(size))
    more = ratings.most_active(axis, length).tolist() if len(first) < length else []
    return list(dict.fromkeys([*first, *more]))[:length]


def shown_first(indices: np.ndarray, shown: list[int]) -> np.ndarray:
    """An order that begins with those in a window, so that a formula quotes cells in view."""
    places = pd.Index(shown).get_indexer(indices)
    return np.argsort(np.where(places < 0, len(shown), places), kind="stable")


def asking(case: Case, window: Window) -> Matrix:
    """The matrix that the model sees, with the question marked on it."""
    matrix = Matrix.of(case.train, window)
    matrix.margin_axis = case.axis
    asked = matrix.cells[case.cell["user"], case.cell["item"]]
    asked.text, asked.kind = asked.text or "?", "answer"
    matrix.heads |= {(case.axis, case.one): "one", (other_axis(case.axis), case.target): "asked"}
    return matrix
