"""The formulas of means and baselines."""

from markupsafe import Markup

from cfviz.biases import Biases
from cfviz.numbers import factor
from cfviz.ratings import Axis, other_axis
from cfviz.titles import shortened
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, NeighborCase
from cfviz.walkthrough.matrix import Window, shown_first
from cfviz.walkthrough.wording import Wording, cell_ref, spoken

_SUMMED = 8  # ratings of a mean that are written out


def _rule(words: Wording) -> Markup:
    rating = words.summing.cell("r", words.one)
    return m.fraction(m.sigma(m.term("one", rating)), m.symbol("n", words.one))


def sides(case: Case, axis: Axis, one: int, window: Window) -> tuple[Markup, ...]:
    """One's mean in numbers, from its terms to its value."""
    figures, groups = case.figures, case.train.groups(axis)
    values, others = groups.values[groups.span(one)], groups.others[groups.span(one)]
    count, ref = len(values), f"m{one}" if axis == case.axis else f"m{axis}{one}"
    result = m.term("center", figures(values.mean() if count else case.train.mean), ref=ref)
    if count == 0:
        return (result,)
    first = shown_first(others, window[other_axis(axis)])[: count if count <= _SUMMED else 3]
    terms = [
        m.term("one", factor(figures(value)), ref=cell_ref(axis, one, across))
        for value, across in zip(values[first], others[first], strict=True)
    ]
    total = [m.fraction(figures(values.sum()), count)] if len(first) < count else []
    return m.fraction(m.series(terms, count), count), *total, result


def own(case: Case, axis: Axis, window: Window, with_rule: bool = True) -> Markup:
    """The mean of the user or of the item in question."""
    words, one = Wording.of(case.train, axis), case.cell[axis]
    left, rule = m.term("center", m.symbol("μ", words.one)), [_rule(words)] * with_rule
    worked = m.equation(left, *rule, sides(case, axis, one, window))
    if case.train.counts(axis)[one]:
        return worked
    return worked + m.note(f"{case.name(axis)} has no {words.rating}s: the overall mean stands in.")


def across(case: NeighborCase, window: Window, most: int) -> Markup:
    """The means that adjusted cosine subtracts from the one's ratings: its raters', for an item."""
    ratings, axis, groups = case.train, case.mean_axis, case.train.groups(case.axis)
    used = groups.others[groups.span(case.one)]
    first = used[shown_first(used, window[axis])][:most].tolist() or [case.target]
    names = shortened((spoken(ratings, axis, one) for one in first), 12)
    lines = [
        m.equation(m.term("center", m.symbol("μ", m.label(name))), sides(case, axis, one, window))
        for one, name in zip(first, names, strict=True)
    ]
    more = m.note(f"And so on for {len(used) - most:,} more." if len(used) > most else "")
    if not case.centered:
        return m.join(*lines, more)
    biases = case.model.predictor.biases
    of_predictor = baseline(case, biases) if biases else own(case, case.axis, window, False)
    return m.join(*lines, more, of_predictor)


def baseline(case: Case, biases: Biases, left: Markup | None = None) -> Markup:
    parts = [biases.mean, biases.user[case.cell["user"]], biases.item[case.cell["item"]]]
    rule = m.say("{} + {} + {}", m.symbol("μ"), m.symbol("b", "u"), m.symbol("b", "i"))
    numbers = " + ".join(factor(case.figures(part)) for part in parts)
    result = m.term("answer" if left else "center", case.figures(sum(parts)))
    return m.equation(left or m.term("center", m.symbol("b", "ui")), rule, (numbers, result))
