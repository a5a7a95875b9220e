"""The rating matrix as a table: users down, items across, on either axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from markupsafe import Markup

from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.numbers import Figures
from cfviz.walkthrough.wording import cell_ref

WHOLE: dict[Axis, int] = {"user": 10, "item": 8}  # an axis up to this long is shown whole
PART: dict[Axis, int] = {"user": 7, "item": 6}

Window = Mapping[Axis, list[int]]


@dataclass
class Cell:
    text: object = ""
    kind: str = ""
    corner: str = ""  # the rating, when the text is derived from it
    lean: float = 0  # from -1 to 1: the length and the side of a bar under the text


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

    def derive(self, value: Callable[[int], float], signed: bool) -> None:
        """Show a function of each rating's row, with the rating itself in the corner."""
        ratings, figures = self.ratings, Figures.of(self.ratings)
        derived = {}
        for user, item in self.cells:
            row = ratings.row_of(ratings.user_labels[user], ratings.item_labels[item])
            if row is not None:
                derived[user, item] = value(row)
        largest = max(map(abs, derived.values()), default=0)
        for place, number in derived.items():
            cell = self.cells[place]
            cell.corner, cell.text = str(cell.text), figures.brief(number, "+" if signed else "")
            cell.lean = number / largest if signed and cell.text != "0" else 0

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
        long_names = max(map(len, self.ratings.names("item")[items])) > 8
        kind = f"matrix{' titled' if long_names else ''}{' tall' if len(rows) > 6 else ''}"
        return m.tag("table", m.tag("thead", head), m.tag("tbody", *rows), kind=kind)

    def _name(self, axis: Axis, index: int) -> Markup:
        name = self.ratings.names(axis)[index]
        shown = m.tag("span", name, kind="name", title=name)
        scope = "row" if axis == "user" else "col"
        return m.tag("th", shown, kind=self.heads.get((axis, index)), scope=scope)

    def _cell(self, user: int, item: int, clickable: bool) -> Markup:
        cell = self.cells[user, item]
        content = m.join(m.tag("small", cell.corner) if cell.corner else "", cell.text)
        if cell.lean:
            bar = f"left:{50 + 45 * min(cell.lean, 0):.0f}%;width:{45 * abs(cell.lean):.0f}%"
            content += m.tag("i", style=bar)
        if clickable:
            names = self.ratings.names("user")[user], self.ratings.names("item")[item]
            title = "Predict {1} for {0}".format(*names)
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
    nearest = case.candidates["index"].head(PART[axis] - 1).tolist()
    if focus is not None and focus not in nearest:
        nearest[-1:] = [focus]
    ones, groups = _filled(ratings, axis, [case.one, *nearest]), ratings.groups(axis)
    shared = np.zeros(len(ratings.labels(across)))
    for one in ones:
        # The one's own ratings count most, and then those of the candidate in focus.
        shared[groups.others[groups.span(one)]] += {focus: 20, case.one: 40}.get(one, 1)
    best = np.argsort(-shared, kind="stable")[: PART[across]].tolist()
    targets = _filled(ratings, across, [case.target, *best])
    return {"user": ones, "item": targets} if axis == "user" else {"user": targets, "item": ones}


def _filled(ratings: Ratings, axis: Axis, first: list[int]) -> list[int]:
    size = len(ratings.labels(axis))
    if size <= WHOLE[axis]:
        return list(range(size))
    more = ratings.most_active(axis, PART[axis]).tolist() if len(first) < PART[axis] else []
    return list(dict.fromkeys([*first, *more]))[: PART[axis]]


def asking(case: Case, window: Window) -> Matrix:
    """The matrix that the model sees, with the question marked on it."""
    matrix = Matrix.of(case.train, window)
    matrix.margin_axis = case.axis
    matrix.cells[case.cell["user"], case.cell["item"]] = Cell("?", "answer")
    matrix.heads |= {(case.axis, case.one): "one", (other_axis(case.axis), case.target): "asked"}
    return matrix


def editable(case: Case, window: Window, changed: set[tuple[int, int]]) -> Markup:
    """The matrix with a field in every cell but the one being predicted."""
    matrix, ratings = asking(case, window), case.train
    values = ratings.window(window["user"], window["item"])
    for ((user, item), cell), value in zip(matrix.cells.items(), values.flat, strict=True):
        if cell.kind != "answer":
            label = f"{ratings.names('user')[user]}, {ratings.names('item')[item]}"
            given = "" if math.isnan(value) else f"{value:.10g}"
            act = f"rate {user} {item}"
            cell.text = m.tag("input", value=given, inputmode="decimal", act=act, label=label)
            cell.kind = "changed" if (user, item) in changed else cell.kind
    for neighbor in case.neighbors["index"]:
        matrix.heads[case.axis, neighbor] = "other"
    how = "Type a value and press Enter, or empty a cell to clear it."
    return m.join(matrix.html(clickable=False), m.note(matrix.caption(), how))
