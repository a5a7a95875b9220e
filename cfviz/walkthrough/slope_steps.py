"""Weighted Slope One: the differences between items, and an estimate from each."""

from typing import Any

import numpy as np
from markupsafe import Markup

from cfviz.numbers import factor
from cfviz.walkthrough import bars, formulas, marking, sentences
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.matrix import Window, asking, shown_first, window_on
from cfviz.walkthrough.wording import cell_ref
from cfviz.walkthrough.worked import Display, WorkedStep
from cfviz.words import counted

_WRITTEN = 4  # terms of a sum
_PRINTED = 6  # differences that are worked on paper
_DEVIATION = m.say("dev({}, {})", m.symbol("i"), m.symbol("j"))
_COUNT = m.symbol("n", "ij")


def _question(case: Case, display: Display) -> WorkedStep:
    count = m.term("other", counted(len(case.rows), "other item"))
    plan = m.say("The {} that this user {} can each give an estimate.", count, case.words.rated)
    picture = display.matrix(marking.candidates(case), "Click any cell to predict it.")
    return WorkedStep(sentences.asking(case, plan), picture, formulas.unknown(case))


def _both(case: Case, other: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The users who rated both items, and their ratings of each."""
    groups = case.train.by_item
    first, second = groups.span(case.one), groups.span(other)
    users, a, b = np.intersect1d(groups.others[first], groups.others[second], return_indices=True)
    return users, groups.values[first][a], groups.values[second][b]


def _difference(case: Case, one: Any) -> Markup:
    return m.term("center", case.figures(one.difference, "+"), ref=f"d{one.index}")


def _difference_sides(case: Case, one: Any, window: Window) -> tuple[Markup, ...]:
    (users, ours, theirs), figures = _both(case, one.index), case.figures
    first = shown_first(users, window["user"])[: _WRITTEN if one.count <= _WRITTEN else 2]
    terms = [
        m.say(
            "({} − {})",
            m.term("one", factor(figures(a)), ref=cell_ref("user", user, case.one)),
            m.term("other", factor(figures(b)), ref=cell_ref("user", user, one.index)),
        )
        for user, a, b in zip(users[first], ours[first], theirs[first], strict=True)
    ]
    total = m.fraction(figures((ours - theirs).sum()), one.count)
    return m.fraction(m.series(terms, one.count), one.count), total, _difference(case, one)


def _differences(case: Case, display: Display) -> WorkedStep:
    focus, used = case.candidate(display.neighbor), [one for one in case.rows if one.count]
    matrix = asking(case, window_on(case, display.neighbor))
    gap = m.say(
        "({} − {})", m.term("one", m.symbol("r", "vi")), m.term("other", m.symbol("r", "vj"))
    )
    rule = m.fraction(m.sigma(gap), _COUNT)
    legend = m.note(m.say("Σ runs over the {} users {} who rated both.", _COUNT, m.symbol("v")))
    matrix.margins["difference"] = {
        one.index: m.button(
            f"focus {one.index}",
            _difference(case, one),
            kind="chosen" if one is focus else None,
            title=f"Show the arithmetic for {one.name}",
        )
        for one in used
        if one.index in matrix.window["item"]
    }
    item, formula = m.term("one", case.name("item")), m.equation(_DEVIATION, rule)
    if focus is None or not focus.count:
        other = focus.name if focus else "another of this user’s items"
        said = m.say("Nobody rated both {} and {}, so they have no difference.", item, other)
    else:
        matrix.heads["item", focus.index] = "other"
        for user in np.intersect1d(_both(case, focus.index)[0], matrix.window["user"]):
            matrix.at("user", user, case.one).kind = "one"
            matrix.at("user", user, focus.index).kind = "other"
        said = m.say(
            "Among the {} who rated both, {} differs from {} by {} on average.",
            *(counted(focus.count, "user"), item, m.term("other", focus.name)),
            _difference(case, focus),
        )
        terms, *rest = _difference_sides(case, focus, matrix.window)
        formula = m.equation(_DEVIATION, rule, terms, tuple(rest))
    formula += legend
    for one in (one for one in used[: _PRINTED * display.printed] if one is not focus):
        left = m.say("dev({}, {})", m.symbol("i"), m.label(one.name))
        formula += m.equation(left, _difference_sides(case, one, matrix.window))
    picture = display.matrix(matrix, "Click a difference to open it.")
    return WorkedStep(said, picture + display.chooser(case, matrix), formula)


def breakdown(case: Case, lines: int) -> Markup:
    """Each item's estimate on the scale, and their weighted average."""
    figures, used = case.figures, [one for one in case.rows if one.count]
    shown, score = used[: lines if len(used) <= lines else lines - 2], case.explanation.score
    track = bars.Track.over([score, *(one.rating + one.difference for one in shown)])
    line, rows = track.mark("rule", score), []
    for one in shown:
        estimate = one.rating + one.difference
        rating = m.term("other", figures(one.rating), ref=cell_ref("item", one.index, case.target))
        name = m.button(f"open {one.index}", one.short, kind="name", title=one.name)
        count = m.term("similarity", one.count)
        numbers = m.cells(rating, _difference(case, one), figures.column(estimate), count)
        rows.append(m.row(name, numbers, bars.lane(line, track.mark("dot", estimate))))
    if len(shown) < len(used):
        rest = m.cells("", "", "", sum(one.count for one in used[len(shown) :]))
        rows.append(m.row(bars.more(len(used) - len(shown), lines), rest, kind="folded"))
    total = m.cells("", "", m.term("answer", figures.column(score)), sum(o.count for o in used))
    dot = bars.lane(line, track.mark("dot answer", score))
    rows.append(m.row("Average" if used else "User mean", total, dot, kind="total"))
    return m.table("list waterfall", ["", "rating", "difference", "estimate", "raters", ""], rows)


def _estimates(case: Case, display: Display) -> WorkedStep:
    figures, used = case.figures, [one for one in case.rows if one.count]
    score = m.term("answer", figures(case.explanation.score))
    picture = breakdown(case, display.lines)
    if not used:
        formula = m.equation(formulas.ESTIMATE, m.term("center", m.symbol("μ", "u")), score)
        return WorkedStep(m.join(case.explanation.fallback), picture, formula)
    product = "{}·({} + {})"
    weight, rating = m.term("similarity", _COUNT), m.term("other", m.symbol("r", "uj"))
    rule = m.fraction(
        m.sigma(m.say(product, weight, rating, m.term("center", _DEVIATION))), m.sigma(weight)
    )
    first = used[: _WRITTEN if len(used) <= _WRITTEN else 2]
    counts = [m.term("similarity", one.count) for one in first]
    products = [
        m.say(
            product,
            count,
            m.term("other", factor(figures(one.rating))),
            m.term("center", factor(figures(one.difference)), ref=f"d{one.index}"),
        )
        for one, count in zip(first, counts, strict=True)
    ]
    numbers = m.fraction(m.series(products, len(used)), m.series(counts, len(used)))
    raters = sum(one.count for one in used)
    totals = m.fraction(figures(case.explanation.score * raters), raters)
    template = (
        "Each of the user’s ratings, plus that item’s difference, is an estimate. Weighted by "
        "their numbers of raters, they average {}."
    )
    formula = m.equation(formulas.ESTIMATE, rule, numbers, (totals, score))
    return WorkedStep(m.say(template, score), picture, formula)


def _result(case: Case, display: Display) -> WorkedStep:
    picture = Markup() if display.printed else breakdown(case, display.lines)
    said = sentences.result(case, display.revealed or not case.hidden)
    return WorkedStep(said, picture, formulas.result(case, display))


STEPS = {
    "question": _question,
    "differences": _differences,
    "estimates": _estimates,
    "result": _result,
}
