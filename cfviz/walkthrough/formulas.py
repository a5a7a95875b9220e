"""Each step's formula, in symbols and then in the numbers of the case."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from cfviz.models.candidates import BEYOND_K
from cfviz.numbers import factor, ratio
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, NeighborCase
from cfviz.walkthrough.matrix import Window, shown_first
from cfviz.walkthrough.wording import FATES, cell_ref, readable
from cfviz.walkthrough.worked import Display

_NAMED = 5  # members of a set that are written out
_WEIGHED = 3  # neighbors in a prediction

ESTIMATE = m.symbol(m.tag("span", "r", kind="hat"), "ui")


def unknown(case: Case) -> Markup:
    user, item = (m.say("{} is {}", m.symbol(axis[0]), case.name(axis)) for axis in case.cell)
    damped = " Counts are damped first: r = log₂(1 + count)." if case.train.implicit else ""
    return m.equation(ESTIMATE, m.term("answer", "?")) + m.note(user, ", and ", item, ".", damped)


def question(case: NeighborCase, window: Window) -> Markup:
    order = shown_first(case.candidates["index"].to_numpy(), window[case.axis])
    rule = m.say("{{{} : {} is known}}", m.symbol(case.words.other), _rating_symbol(case))
    candidates = m.equation(m.symbol("C"), rule, _members(case, case.candidates.iloc[order]))
    return m.join(unknown(case), candidates, m.note(m.symbol("C"), " holds the candidates."))


def _rating_symbol(case: NeighborCase) -> Markup:
    return m.term("other", case.words.cell("r", case.words.other))


def _members(case: NeighborCase, table: pd.DataFrame) -> Markup:
    names = [
        m.term("other", m.label(one.name), ref=cell_ref(case.axis, one.index, case.target))
        for one in table.head(_NAMED).itertuples(index=False)
    ]
    more = [m.join(f"and {len(table) - _NAMED:,} more")] if len(table) > _NAMED else []
    members = [*names, *more] or [Markup()]
    members[0] = m.join("{", members[0])
    # A mark stays with its name, or a line could begin with it.
    marks = [","] * (len(members) - 1) + ["}"]
    marked = (m.whole(*both) for both in zip(members, marks, strict=True))
    return m.tag("span", Markup(" ").join(marked), kind="members")


def deviation(case: NeighborCase, one: Any) -> Markup:
    """How a candidate's rating is turned into what the predictor averages."""
    z, words = case.model.settings.predictor == "z-score", case.words
    result = m.term("other", case.figures(one.deviation, "+"))
    numbers = _deviation_numbers(case, one), result
    rule = m.equation(words.cell("z" if z else "d", words.other), _deviation_symbols(case), numbers)
    about_sigma = " σ is the standard deviation (over n, not n − 1), or if that is 0, the data’s."
    spread = about_sigma if z else ""
    return m.join(rule, m.note(m.say("Here {} is {}.{}", m.symbol(words.other), one.name, spread)))


def _center_symbol(case: NeighborCase, who: str) -> Markup:
    biased = case.model.settings.predictor == "baseline"
    return m.term("center", case.words.cell("b", who) if biased else m.symbol("μ", who))


def _deviation_symbols(case: NeighborCase) -> Markup:
    other = case.words.other
    return _deviation(case, _rating_symbol(case), _center_symbol(case, other), m.symbol("σ", other))


def _deviation_numbers(case: NeighborCase, one: Any) -> Markup:
    figures = case.figures
    rating = m.term(
        "other", factor(figures(one.rating)), ref=cell_ref(case.axis, one.index, case.target)
    )
    center = m.term("center", factor(figures(one.center)), ref=f"m{one.index}")
    return _deviation(case, rating, center, figures(one.spread))


def _deviation(case: NeighborCase, rating: Markup, center: Markup, spread: object) -> Markup:
    if not case.centered:
        return rating
    scaled = m.join(" / ", spread) if case.model.settings.predictor == "z-score" else ""
    return m.say("({} − {}){}", rating, center, scaled)


def selection(case: NeighborCase) -> Markup:
    settings = case.model.settings
    rule = m.say("the {} most similar", m.symbol("k"))
    if not settings.negatives:
        rule += m.say(" with {}", m.whole(m.term("similarity", "sim"), " > 0"))
    rule += m.say(", if they are in {}" if settings.rule.overall else ", out of {}", m.symbol("C"))
    left_out = case.candidates[case.candidates["status"] == BEYOND_K]
    tied = left_out["similarity"].isin(case.neighbors["similarity"]).any()
    return m.join(
        m.equation(m.symbol("N"), rule, _members(case, case.neighbors)),
        _fates(case),
        _idle(case),
        m.note("A tie at the cut goes to the one that comes first in the data." if tied else ""),
    )


def _idle(case: NeighborCase) -> Markup:
    idle = sorted(case.explanation.idle.items(), key=lambda one: -one[1])
    names = readable(case.train, case.axis, [index for index, _ in idle[:_NAMED]])
    said = [f"{name} ({ratio(value)})" for name, (_, value) in zip(names, idle, strict=False)]
    said += [f"{len(idle) - _NAMED:,} more"] * (len(idle) > _NAMED)
    lead = f"Among the k nearest, but with no {case.words.rating} to give: "
    return m.note(f"{lead}{', '.join(said)}." if idle else "")


def _fates(case: NeighborCase) -> Markup:
    tally = case.candidates["status"].value_counts()
    fates = (
        m.tag("li", m.tag("b", f"{tally[status]:,} {verdict}"), f": {reason}")
        for status, (verdict, reason) in FATES.items()
        if status in tally
    )
    return m.tag("ul", *fates, kind="note")


def why_alone(case: NeighborCase) -> Markup:
    if not case.explanation.fallback:
        return Markup()
    if case.candidates.empty:
        return m.note("There was no candidate to begin with.")
    return m.note("Every candidate is out:") + _fates(case)


def prediction(case: NeighborCase) -> Markup:
    explanation, figures, words = case.explanation, case.figures, case.words
    score = m.term("answer", figures(explanation.score))
    if explanation.fallback:
        return m.equation(ESTIMATE, m.term("center", m.symbol("μ", words.one)), score) + why_alone(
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
    total = m.join(base, " + ", factor(figures(shift))), score
    return m.join(m.equation(ESTIMATE, rule, numbers, total), m.note(share))


def result(case: Case, display: Display) -> Markup:
    figures, scale, score = case.figures, case.train.scale, case.explanation.score
    answer = m.term("answer", case.written)
    if case.train.implicit:
        shown = m.equation("score", (ESTIMATE, answer)) + m.note(
            "The score is on the scale of damped counts, and is not clipped. It says how much, "
            "not whether, so by default lists are ordered by the neighbors’ votes instead."
        )
    elif case.model.settings.clip:
        clip = "min(max({}, {}), {})"
        numbers = m.say(clip, figures(score), figures(scale.low), figures(scale.high))
        shown = m.equation("answer", m.say(clip, ESTIMATE, "low", "high"), (numbers, answer))
    else:
        shown = m.equation("answer", (ESTIMATE, figures(score), answer))
        shown += m.note(f"It is not clipped, even if it falls off the scale of {scale}.")
    if case.actual is None:
        return shown
    if case.hidden and not display.revealed:
        return shown + m.button("reveal 1", "Reveal the hidden value", kind="push")
    # The error is that of the answer as it is shown, so that the line can be checked.
    error = float(case.written.replace("−", "-")) - case.actual
    rule = m.join("score" if case.train.implicit else "answer", " − ", m.symbol("r", "ui"))
    numbers = m.say("{} − {}", answer, factor(figures(case.actual)))
    shown += m.equation("error", rule, (numbers, m.tag("b", figures(error, "+"))))
    again = case.hidden and not display.printed
    return shown + (m.button("reveal 0", "Hide it again", kind="push") if again else "")
