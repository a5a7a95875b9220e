"""Each step's formula, in symbols and then in the numbers of the case."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from cfviz.biases import Biases
from cfviz.models.candidates import BEYOND_K
from cfviz.numbers import factor, ratio, rounded
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.matrix import Window, shown_first
from cfviz.walkthrough.wording import FATES, Wording, cell_ref

_NAMED = 5  # members of a set that are written out
_SUMMED = 8  # ratings of a mean
_WEIGHED = 3  # neighbors in a prediction

ESTIMATE = m.symbol(m.tag("span", "r", kind="hat"), "ui")


def question(case: Case, window: Window) -> Markup:
    words = case.words
    order = shown_first(case.candidates["index"].to_numpy(), window[case.axis])
    rule = m.say("{{{} : {} is known}}", m.symbol(words.other), _rating_symbol(case))
    letters = m.say(
        "{} is {}, {} is {}, and {} holds the candidates.",
        m.symbol("u"), case.name("user"), m.symbol("i"), case.name("item"), m.symbol("C"),
    )  # fmt: skip
    damped = " Counts are damped first: r = log₂(1 + count)." if case.train.implicit else ""
    return m.join(
        m.equation(ESTIMATE, m.term("answer", "?")),
        m.equation(m.symbol("C"), rule, _members(case, case.candidates.iloc[order])),
        m.note(letters, damped),
    )


def _rating_symbol(case: Case) -> Markup:
    return m.term("other", case.words.cell("r", case.words.other))


def _members(case: Case, table: pd.DataFrame) -> Markup:
    names = [
        m.term("other", one.name, ref=cell_ref(case.axis, one.index, case.target))
        for one in table.head(_NAMED).itertuples(index=False)
    ]
    more = [m.whole(f"and {len(table) - _NAMED:,} more")] if len(table) > _NAMED else []
    return m.join("{", Markup(", ").join([*names, *more]), "}")


def mean(case: Case, window: Window) -> Markup:
    ratings, axis, figures = case.train, case.mean_axis, case.figures
    words, one, groups = Wording.of(ratings, axis), case.cell[axis], ratings.groups(axis)
    values, others = groups.values[groups.span(one)], groups.others[groups.span(one)]
    count, result = len(values), m.term("center", figures(ratings.means(axis)[one]), ref=f"m{one}")
    left, rating = m.term("center", m.symbol("μ", words.one)), words.summing.cell("r", words.one)
    rule = m.fraction(m.sigma(m.term("one", rating)), m.symbol("n", words.one))
    if count == 0:
        stand_in = f"{case.name(axis)} has no {words.rating}s, so the overall mean stands in."
        return m.equation(left, rule, result) + m.note(stand_in)
    first = shown_first(others, window[words.across_axis])[: count if count <= _SUMMED else 3]
    terms = [
        m.term("one", factor(figures(value)), ref=cell_ref(axis, one, across))
        for value, across in zip(values[first], others[first], strict=True)
    ]
    sides = [m.fraction(m.series(terms, count), count), result]
    if len(first) < count:
        sides.insert(1, m.fraction(figures(values.sum()), count))
    return m.equation(left, rule, Markup(" = ").join(sides))


def baseline(case: Case, biases: Biases) -> Markup:
    user, item = case.cell["user"], case.cell["item"]
    parts = [biases.mean, biases.user[user], biases.item[item]]
    rule = m.say("{} + {} + {}", m.symbol("μ"), m.symbol("b", "u"), m.symbol("b", "i"))
    numbers = " + ".join(factor(case.figures(part)) for part in parts)
    result = m.term("center", case.figures(sum(parts)))
    sign = _equals(case, parts, sum(parts))
    return m.equation(m.term("center", m.symbol("b", "ui")), rule, m.join(numbers, sign, result))


def deviation(case: Case, one: Any) -> Markup:
    """How a candidate's rating is turned into what the predictor averages."""
    z, words = case.model.settings.predictor == "z-score", case.words
    result = m.term("other", case.figures(one.deviation, "+"))
    numbers = m.join(_deviation_numbers(case, one), " = ", result)
    rule = m.equation(words.cell("z" if z else "d", words.other), _deviation_symbols(case), numbers)
    about_sigma = " σ is the standard deviation (over n, not n − 1), or if that is 0, the data’s."
    spread = about_sigma if z else ""
    return m.join(rule, m.note(m.say("Here {} is {}.{}", m.symbol(words.other), one.name, spread)))


def _center_symbol(case: Case, who: str) -> Markup:
    biased = case.model.settings.predictor == "baseline"
    return m.term("center", case.words.cell("b", who) if biased else m.symbol("μ", who))


def _deviation_symbols(case: Case) -> Markup:
    other = case.words.other
    return _deviation(case, _rating_symbol(case), _center_symbol(case, other), m.symbol("σ", other))


def _deviation_numbers(case: Case, one: Any) -> Markup:
    figures = case.figures
    rating = m.term(
        "other", factor(figures(one.rating)), ref=cell_ref(case.axis, one.index, case.target)
    )
    center = m.term("center", factor(figures(one.center)), ref=f"m{one.index}")
    return _deviation(case, rating, center, figures(one.spread))


def _deviation(case: Case, rating: Markup, center: Markup, spread: object) -> Markup:
    if not case.centered:
        return rating
    scaled = m.join(" / ", spread) if case.model.settings.predictor == "z-score" else ""
    return m.say("({} − {}){}", rating, center, scaled)


def selection(case: Case) -> Markup:
    settings = case.model.settings
    rule = m.say("the {} most similar in {}", m.symbol("k"), m.symbol("C"))
    if not settings.negatives:
        rule += m.say(", with {}", m.whole(m.term("similarity", "sim"), " > 0"))
    left_out = case.candidates[case.candidates["status"] == BEYOND_K]
    tied = left_out["similarity"].isin(case.neighbors["similarity"]).any()
    return m.join(
        m.equation(m.symbol("N"), rule, _members(case, case.neighbors)),
        _fates(case),
        m.note("A tie at the cut goes to the rating that comes first in the data." if tied else ""),
    )


def _fates(case: Case) -> Markup:
    tally = case.candidates["status"].value_counts()
    fates = (
        m.tag("li", m.tag("b", f"{tally[status]:,} {verdict}"), f": {reason}")
        for status, (verdict, reason) in FATES.items()
        if status in tally
    )
    return m.tag("ul", *fates, kind="note")


def _why_alone(case: Case) -> Markup:
    if not case.explanation.fallback:
        return Markup()
    if case.candidates.empty:
        return m.note("There was no candidate to begin with.")
    return m.note("Every candidate is out:") + _fates(case)


def prediction(case: Case) -> Markup:
    explanation, figures, words = case.explanation, case.figures, case.words
    score = m.term("answer", figures(explanation.score))
    if explanation.fallback:
        return m.equation(ESTIMATE, m.term("center", m.symbol("μ", words.one)), score) + _why_alone(
            case
        )
    neighbors, predictor = case.neighbors, case.model.settings.predictor
    count = len(neighbors)
    first = list(neighbors.head(count if count <= _WEIGHED else 2).itertuples(index=False))
    values = [_deviation_numbers(case, one) for one in first]
    if predictor == "average":
        rule = m.fraction(m.sigma(_rating_symbol(case)), m.say("|{}|", m.symbol("N")))
        numbers, weight = m.fraction(m.series(values, count), count), f"1 / {count}"
    else:
        sim = m.term("similarity", words.sim)
        rule = m.fraction(m.sigma(sim, " ", _deviation_symbols(case)), m.sigma("|", sim, "|"))
        sims = [m.term("similarity", factor(ratio(o.similarity)), ref=f"s{o.index}") for o in first]
        sizes = [m.term("similarity", ratio(abs(o.similarity)), ref=f"s{o.index}") for o in first]
        products = [m.say("{}·{}", *both) for both in zip(sims, values, strict=True)]
        numbers = m.fraction(m.series(products, count), m.series(sizes, count))
        written = " + ".join(ratio(abs(one.similarity)) for one in first)
        mass = (
            f"({written})"
            if 1 < count == len(first)
            else ratio(neighbors["similarity"].abs().sum())
        )
        weight = f"{ratio(first[0].similarity)} / {mass}"
    weight += f" ≈ {ratio(first[0].weight)}"
    share = f"Σ runs over the neighbors. The weight of {first[0].name} is {weight}."
    if not case.centered:
        return m.join(m.equation(ESTIMATE, rule, numbers, score), m.note(share))

    base, shift = (
        m.term("center", figures(explanation.base), ref=f"m{case.one}"),
        neighbors["contribution"].sum(),
    )
    z = predictor == "z-score"
    rule = m.join(
        _center_symbol(case, words.one), " + ", m.symbol("σ", words.one) if z else "", rule
    )
    lead = m.whole(base, " +", f" {figures(explanation.spread)} ×" if z else "")
    numbers = m.tag("span", lead, numbers, kind="abreast")
    sign = _equals(case, [explanation.base, shift], explanation.score)
    total = m.join(base, " + ", factor(figures(shift)), sign, score)
    return m.join(m.equation(ESTIMATE, rule, numbers, total), m.note(share))


def _equals(case: Case, parts: list[float], total: float) -> str:
    """The sign that is true of the numbers as they are shown."""
    return " ≈ " if case.figures.lost(parts, total) else " = "


def result(case: Case, revealed: bool) -> Markup:
    figures, scale, score = case.figures, case.train.scale, case.explanation.score
    answer = m.term("answer", figures.answer(case.answer))
    if case.train.implicit:
        shown = m.equation("score", m.join(ESTIMATE, " = ", answer)) + m.note(
            "The score is on the scale of damped counts, and is not clipped. It says how much, "
            "not whether, so by default lists are ordered by the neighbors’ votes instead."
        )
    else:
        clip = "min(max({}, {}), {})"
        numbers = m.say(clip, figures(score), figures(scale.low), figures(scale.high))
        shown = m.equation("answer", m.say(clip, ESTIMATE, "low", "high"), numbers, answer)
    shown += _why_alone(case)
    if case.actual is None or not revealed:
        return shown
    # The error is that of the answer as it is shown, so that the line can be checked.
    error = rounded(case.answer, figures.places - 1) - case.actual
    numbers = m.say(
        "{} − {} = <b>{}</b>", answer, factor(figures(case.actual)), figures.answer(error, "+")
    )
    return shown + m.equation(
        "error",
        m.join("score" if case.train.implicit else "answer", " − ", m.symbol("r", "ui")),
        numbers,
    )
