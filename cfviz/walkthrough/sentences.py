"""Each step in one plain sentence."""

from markupsafe import Markup

from cfviz.models.knn import MOST_K
from cfviz.numbers import trimmed
from cfviz.titles import shortened
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, NeighborCase, answer_of
from cfviz.words import counted, listed

_UNUSUAL = {
    "method": "plain means",
    "min_overlap": "minimum overlap {:,}",
    "negatives": "negative similarities kept",
    "neighborhood": "k nearest overall",
    "own_neighbor": "own neighbor",
    "hide": "rating not hidden",
    "clip": "not clipped",
}


def _one(case: Case) -> Markup:
    return m.term("one", case.name(case.axis))


def asking(case: Case, plan: str) -> Markup:
    """The question, how it will be answered, and what becomes of a rating that is already there."""
    user, item = (_one(case) if a == case.axis else m.tag("b", case.name(a)) for a in case.cell)
    ask = "How much would {} use {}? " if case.train.implicit else "How would {} rate {}? "
    fate = " The real value is hidden from every step." if case.hidden else ""
    if case.actual is not None and not case.hidden:
        fate = " The real value stays in the data, so this is no fair test."
    return m.join(m.say(ask, user, item), plan, fate)


def question(case: NeighborCase) -> Markup:
    axis, count, rated = case.axis, len(case.rows), case.words.rated
    who = f"who {rated} it" if axis == "user" else f"that this user {rated}"
    noun = axis if any(one.index == case.one for one in case.rows) else f"other {axis}"
    if count:
        plan = m.say("The {} {} can help.", m.term("other", counted(count, noun)), who)
    else:
        plan = m.say("There is no other {} {}, so no neighbor can help.", axis, who)
    return asking(case, plan) + _sameness(case)


def _sameness(case: NeighborCase) -> str:
    """An average of equal values says nothing, which is better known before the arithmetic."""
    signal = case.train.signal
    if signal.min() < signal.max():
        return ""
    value = trimmed(signal[0], 3)
    return (
        f" But every known value is {value}, so every answer here is {value} too. "
        "Only the similarities differ, and the Recommend page ranks by adding those up."
    )


def means(case: NeighborCase) -> Markup:
    axis, rating = case.mean_axis, case.words.rating
    if case.centering == "baseline":
        template = (
            "Each {} is measured from its baseline: the overall mean, {}, plus a bias for the "
            "user and one for the item."
        )
        return m.say(template, rating, m.term("center", case.figures(case.train.mean)))
    if axis != case.axis:
        template = (
            "Some {0}s run high and some low, so before {1} is compared with other {2}s, each of "
            "its {3}s is measured from that {0}’s mean."
        )
        return m.say(template, axis, _one(case), case.axis, rating)
    mean = m.term("center", case.figures(case.train.means(axis)[case.cell[axis]]))
    template = (
        "Some {0}s run high and some low, so each {1} is measured from its {0}’s mean: {2} for {3}."
    )
    return m.say(template, axis, rating, mean, m.term("one", case.name(axis)))


def discount(case: NeighborCase) -> Markup:
    beta, across = case.model.settings.beta, case.words.across_axis
    overlaps = case.candidates.dropna(subset="raw_similarity")["overlap"]
    if overlaps.empty:
        return m.join("No candidate has a similarity, so there is nothing to discount.")
    return m.join(
        f"A small overlap is weak evidence, so similarities that rest on fewer than "
        f"{trimmed(beta, 6)} {across}s are scaled down: {(overlaps < beta).sum():,} of these "
        f"{len(overlaps):,}."
    )


def selection(case: NeighborCase) -> Markup:
    k, count = case.model.settings.k, len(case.neighbors)
    if case.model.settings.rule.overall:
        template = "The {:,} {}s most like {} are chosen first, and {} a {} to give."
        have = {0: "none has", 1: "1 of them has"}.get(count, f"{count:,} of them have")
        chosen = count + len(case.explanation.idle)
        if chosen > 1:
            return m.say(template, chosen, case.axis, _one(case), have, case.words.rating)
        if chosen > count:
            template = "The {} most like {} is chosen first, and has no {} to give."
            return m.say(template, case.axis, _one(case), case.words.rating)
    if count == 0:
        return m.say("No candidate qualifies as a neighbor of {}.", _one(case))
    if count < k:
        few = "1 candidate qualifies" if count == 1 else f"{count:,} candidates qualify"
        room = "any number of" if k == MOST_K else f"k = {k:,}"
        return m.say("There is room for {} neighbors of {}, and {}.", room, _one(case), few)
    fate = "becomes the neighbor" if k == 1 else "become the neighbors"
    template = "The candidates are ranked by similarity to {}, and the best k = {:,} of {:,} {}."
    return m.say(template, _one(case), k, len(case.candidates), fate)


def other_neighborhood(case: NeighborCase) -> Markup:
    """What the other way to choose the neighbors would change, with a button to take it."""
    other, overall = case.other_neighborhood, case.model.settings.rule.overall
    how = "among the candidates alone" if overall else f"the k nearest of all {case.axis}s first"
    switch = m.button(
        f"neighborhood {other.model.settings.neighborhood}", f"Choosing {how}", kind="link"
    )
    if other.neighbors["index"].tolist() == case.neighbors["index"].tolist():
        return m.note(switch, " would change nothing here.")
    names = other.neighbors["name"].tolist()
    who = listed(shortened(names, 24)) if 0 < len(names) <= 3 else counted(len(names), "neighbor")
    who = who if names else "no neighbor"
    template = "{} would use {}, and say <b>{}</b> instead of {}."
    return m.note(m.say(template, switch, who, other.written, case.written))


def weights(case: NeighborCase) -> Markup:
    explanation, predictor = case.explanation, case.model.settings.predictor
    score = m.term("answer", case.figures(explanation.score))
    if explanation.fallback:
        return m.join(explanation.fallback)
    if case.centered:
        start = "the baseline" if predictor == "baseline" else m.say("{}’s mean", _one(case))
        base = m.term("center", case.figures(explanation.base), ref=f"m{case.one}")
        template = "From {} of {}, each neighbor pushes up or down by weight × deviation, to {}."
        return m.say(template, start, base, score)
    share = "an equal share" if predictor == "average" else "its share of the similarity"
    template = "Each neighbor’s {} is weighted by {}, and the parts add up to {}."
    return m.say(template, case.words.rating, share, score)


def verdict(case: Case) -> Markup:
    """The answer, with the reason for a fallback or for clipping."""
    explanation, figures = case.explanation, case.figures
    said = m.say(
        "The {} for <b>{}</b> on <b>{}</b> is {}",
        "score" if case.train.implicit else "prediction",
        case.name("user"),
        case.name("item"),
        m.term("answer", case.written),
    )
    if explanation.fallback:
        return m.say("{}. {}", said, explanation.fallback)
    if case.clipped:
        template = "{}: the formula gives {}, which is clipped to the scale of {}."
        return m.say(template, said, figures(explanation.score), case.train.scale)
    return said + "."


def result(case: Case, revealed: bool) -> Markup:
    if case.actual is None or not revealed:
        return verdict(case)
    which, actual = "hidden" if case.hidden else "real", case.figures(case.actual)
    return verdict(case) + m.say(" The {} {} is <b>{}</b>.", which, case.words.rating, actual)


def other_predictor(case: NeighborCase) -> Markup:
    other = case.write(answer_of(case.predictors["weighted" if case.centered else "mean-centered"]))
    how = "Without centering" if case.centered else "With mean-centering"
    said = m.say(" {}, the same neighbors say <b>{}</b>.", how, other)
    return Markup() if other == case.written else said


def headline(case: Case) -> Markup:
    """The answer, and what it was before any clipping."""
    before = f" (clipped from {case.figures(case.explanation.score)})" if case.clipped else ""
    return m.term("answer", case.written) + before


def settings_in_force(case: Case) -> str:
    settings, parts = case.model.settings, [case.model.title]
    if isinstance(case, NeighborCase):
        parts = [
            f"{case.axis.title()}-based",
            case.model.similarity.measure.title,
            "every neighbor" if settings.k == MOST_K else f"k = {settings.k:,}",
            f"β = {trimmed(settings.beta, 6)}",
            settings.predictor,
        ]
    return " · ".join(
        [*parts, *(_UNUSUAL[n].format(v) for n, v in case.spec.changes.items() if n in _UNUSUAL)]
    )
