"""The matrix as each step marks it, in the colors of that step's formula."""

import math
from typing import Any

import numpy as np
from markupsafe import Markup

from cfviz.biases import Biases
from cfviz.numbers import ratio
from cfviz.ratings import other_axis
from cfviz.similarity.measures import distance_of
from cfviz.similarity.pair import Pair
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, NeighborCase
from cfviz.walkthrough.matrix import Matrix, Window, asking, window_on
from cfviz.walkthrough.wording import readable


def _shown(case: Case, matrix: Matrix) -> list[Any]:
    return [one for one in case.rows if one.index in matrix.window[case.axis]]


def _used(case: Case, matrix: Matrix) -> list[Any]:
    sources = {term.source for term in case.explanation.terms}
    return [one for one in _shown(case, matrix) if (case.axis, one.index) in sources]


def _mark_helper(case: Case, matrix: Matrix, index: int) -> None:
    if index != case.one:
        matrix.at(case.axis, index, case.target).kind = matrix.heads[case.axis, index] = "other"


def _center_margin(case: NeighborCase, matrix: Matrix, centers: np.ndarray) -> dict[int, Markup]:
    axis = matrix.margin_axis
    ref = "m" if axis == case.axis else f"m{axis}"
    shown = matrix.window[axis]
    return {one: m.term("center", case.figures(centers[one]), ref=f"{ref}{one}") for one in shown}


def candidates(case: Case) -> Matrix:
    matrix = asking(case, window_on(case))
    for one in _shown(case, matrix):
        _mark_helper(case, matrix, one.index)
    return matrix


def centered(case: NeighborCase, focus: Any, biases: Biases | None) -> Matrix:
    """Less the means, or less the baselines if there are `biases`."""
    ratings, axis = case.train, case.mean_axis
    matrix = asking(case, window_on(case, focus and focus.index))
    matrix.margin_axis = axis
    matrix.heads = {(case.axis, case.one): "one"}
    if biases is None:
        means = ratings.means(axis)
        matrix.derive(lambda rows: means[ratings.indices(axis)[rows]])
        matrix.margins["mean"] = _center_margin(case, matrix, means)
    else:
        matrix.derive(lambda rows: biases.estimate(ratings.users[rows], ratings.items[rows]))
        matrix.margins["bias"] = _center_margin(case, matrix, biases.on(axis))
    for across in matrix.window[other_axis(case.axis)]:
        cell = matrix.at(case.axis, case.one, across)
        cell.kind = cell.kind or "one"
    if focus and case.centered:
        _mark_helper(case, matrix, focus.index)
    return matrix


def compared(case: NeighborCase, pair: Pair) -> Matrix:
    """As the measure sees it, with the entries that the pair shares and every similarity."""
    axis, measure = case.axis, pair.measure
    matrix = asking(case, window_on(case, pair.b.index))
    if measure.centering != "none":
        matrix.derive(case.model.similarity.centers().__getitem__)
    elif case.train.implicit:
        matrix.derive()
    for side, role in ((pair.a, "one"), (pair.b, "other")):
        matrix.heads[axis, side.index] = role
        for place in np.flatnonzero(np.isin(pair.shared, matrix.window[case.words.across_axis])):
            cell = matrix.at(axis, side.index, pair.shared[place])
            cell.kind = role
            if measure.signed:  # co-rated means belong to this pair alone
                cell.corner = cell.corner or str(cell.text)
                cell.text = case.figures.brief(side.compared[place], "+")
    if measure.distance:
        matrix.margins["distance"] = {
            one.index: m.join(case.figures(distance_of(one.raw_similarity)))
            for one in _shown(case, matrix)
        }
    matrix.margins["similarity"] = {
        one.index: m.button(
            f"focus {one.index}",
            m.term("similarity", ratio(one.raw_similarity), ref=f"s{one.index}"),
            kind="chosen" if one.index == pair.b.index else None,
            title=f"Show the arithmetic for {one.name}",
        )
        for one in _shown(case, matrix)
    }
    return matrix


def sources(case: NeighborCase) -> Matrix:
    """Where each number of the prediction comes from."""
    matrix = asking(case, window_on(case))
    if case.train.implicit:
        matrix.derive()
    if case.explanation.fallback or case.model.settings.predictor in ("mean-centered", "z-score"):
        matrix.margins["mean"] = _center_margin(case, matrix, case.train.means(case.axis))
    for one in _used(case, matrix):
        _mark_helper(case, matrix, one.index)
        similarities = matrix.margins.setdefault("similarity", {})
        similarities[one.index] = m.term("similarity", ratio(one.similarity), ref=f"s{one.index}")
    return matrix


def editable(case: Case, window: Window, changed: set[tuple[int, int]]) -> Markup:
    """With a field in every cell but the one being predicted."""
    matrix, ratings = asking(case, window), case.train
    for one in _used(case, matrix):
        _mark_helper(case, matrix, one.index)
    values = ratings.window(window["user"], window["item"])
    names = {
        axis: dict(zip(s, readable(ratings, axis, s), strict=True)) for axis, s in window.items()
    }
    for ((user, item), cell), value in zip(matrix.cells.items(), values.flat, strict=True):
        if cell.kind != "answer":
            cell.kind = "changed" if (user, item) in changed else cell.kind
            cell.text = m.tag(
                "input",
                value="" if math.isnan(value) else f"{value:.10g}",
                type="number",
                step="any",
                min=ratings.scale.low,
                max=None if ratings.implicit else ratings.scale.high,
                act=f"rate {user} {item}",
                label=f"{names['user'][user]}, {names['item'][item]}",
            )
    how = "Type a value and press Enter, or empty a cell. The data set itself is not changed."
    return m.join(matrix.html(clickable=False), m.note(matrix.caption(), how))
