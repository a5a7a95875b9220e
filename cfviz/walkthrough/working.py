"""A matrix, a similarity and a prediction as they are written on paper, and copied as LaTeX."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from cfviz.numbers import fixed
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity.pair import Pair
from cfviz.titles import shortened
from cfviz.walkthrough import markup as m
from cfviz.walkthrough import pair_working
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.matrix import Cell, Matrix, Window, window_on
from cfviz.walkthrough.steps import step, steps_of
from cfviz.walkthrough.wording import Wording
from cfviz.walkthrough.worked import Display

_ON_PAPER: dict[Axis, int] = {"user": 15, "item": 12}  # the largest matrix that is written whole
_LINES = 12


def matrix(
    ratings: Ratings, asked: tuple[int, int] | None = None, window: Window | None = None
) -> Markup:
    """All of it or a window, with a question mark at a user's and an item's index."""
    whole: Window = {axis: list(range(len(ratings.labels(axis)))) for axis in _ON_PAPER}
    shown = Matrix.of(ratings, window or whole)
    if asked:
        shown.cells[asked] = Cell("?", "answer")
    return shown.html(clickable=False) + m.note(shown.caption())


def matrix_of(case: Case) -> Markup:
    """What the model saw: all of a small matrix, and of a large one the part that matters most."""
    known = case.actual is not None and not case.hidden
    asked = None if known else (case.cell["user"], case.cell["item"])
    return matrix(case.train, asked, None if _fits(case.train) else window_on(case))


def matrix_of_pair(pair: Pair) -> Markup:
    """All of a small matrix, and of a large one the two over the first entries that they share."""
    ones = list(dict.fromkeys([pair.a.index, pair.b.index]))
    across = other_axis(pair.axis)
    shared = pair.shared[: _ON_PAPER[across]].tolist() or [0]
    return matrix(
        pair.ratings, None, None if _fits(pair.ratings) else {pair.axis: ones, across: shared}
    )


def _fits(ratings: Ratings) -> bool:
    return all(len(ratings.labels(axis)) <= most for axis, most in _ON_PAPER.items())


def similarities(names: Sequence[str], values: np.ndarray) -> Markup:
    """A square table, or as much of it as a page holds. Its columns are numbered if need be."""
    most = _ON_PAPER["item"]
    short = shortened(names[:most], 24)
    numbered = sum(map(len, short)) > 60
    heads = [str(number) for number in range(1, len(short) + 1)] if numbered else short
    rows = (
        m.row(f"{head}. {name}" if numbered else name, m.cells(*(fixed(v, 2) for v in row[:most])))
        for head, name, row in zip(heads, short, values, strict=False)
    )
    part = m.note(f"The first {most} of {len(names)}.") if len(names) > most else ""
    return m.table("list", ["", *heads], rows) + part


def similarity(pair: Pair) -> Markup:
    parts = [pair_working.table(pair, _LINES), pair_working.formula(pair)]
    if pair.beta and not math.isnan(pair.raw):
        parts.append(pair_working.discount(Wording.of(pair.ratings, pair.axis), pair))
    return m.join(m.tag("p", pair_working.sentence(pair, discounted=True)), *parts)


def prediction(case: Case, until: str = "result") -> Markup:
    """The steps up to the one named, with no matrix."""
    names = list(steps_of(case))
    display = Display(lines=_LINES, revealed=True, printed=True)
    return m.join(
        *(
            m.tag("section", m.tag("h2", f"{n}. {name.title()}"), step(case, name, display).html())
            for n, name in enumerate(names[: names.index(until) + 1], 1)
        )
    )
