"""Each step in one plain sentence."""

from markupsafe import Markup

from cfviz.numbers import trimmed
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, answer_of
from cfviz.words import counted


def _one(case: Case) -> Markup:
    return m.term("one", case.name(case.axis))


def question(case: Case) -> Markup:
    axis, count, rated = case.axis, len(case.candidates), case.words.rated
    user, item = (_one(case) if one == axis else m.tag("b", case.name(one)) for one in case.cell)
    ask = "How much would {} use {}? " if case.train.implicit else "How would {} rate {}? "
    who = f"who {rated} it" if axis == "user" else f"that this user {rated}"
    if count:
        answer = m.say("The {} {} can help.", m.term("other", counted(count, f"other {axis}")), who)
    else:
        answer = m.say("There is no other {} {}, so no neighbor can help.", axis, who)
    hidden = " The real value is hidden, from the means and similarities too."
    return m.join(
        m.say(ask, user, item), answer, "" if case.actual is None else hidden, _sameness(case)
    )


def _sameness(case: Case) -> str:
    """An average of equal values says nothing, which is better known before the arithmetic."""
    signal = case.train.signal
    if signal.min() < signal.max():
        return ""
    value = trimmed(signal[0], 3)
    return (
        f" But every known value is {value}, so every answer here is {value} too. "
        "Only the similarities differ, and the Recommend page ranks by adding those up."
    )


def means(case: Case) -> Markup:
    axis, rating = case.mean_axis, case.words.rating
    if case.centering == "baseline":
        template = (
            "Each {} is measured from its baseline: the overall mean, {}, plus a bias for the "
            "user and one for the item."
        )
        return m.say(template, rating, m.term("center", case.figures(case.train.mean)))
    mean = m.term("center", case.figures(case.train.means(axis)[case.cell[axis]]))
    template = (
        "Some {0}s run high and some low, so each {1} is measured from its {0}’s mean: {2} for {3}."
    )
    return m.say(template, axis, rating, mean, m.term("one", case.name(axis)))


def discount(case: Case) -> Markup:
    beta, across = case.model.settings.beta, case.words.across_axis
    overlaps = case.candidates.dropna(subset="raw_similarity")["overlap"]
    if overlaps.empty:
        return m.join("No candidate has a similarity, so there is nothing to discount.")
    if beta:
        return m.join(
            f"A small overlap is weak evidence, so similarities that rest on fewer than "
            f"{trimmed(beta, 6)} {across}s are scaled down: {(overlaps < beta).sum():,} of these "
            f"{len(overlaps):,}."
        )
    fewest, most = overlaps.min(), overlaps.max()
    either = f", whether it rests on {counted(fewest, across)} or on {most:,}"
    uneven = either if fewest < most else ""
    return m.join(
        f"A small overlap is weak evidence, but with β = 0 a similarity counts in full{uneven}."
    )


def selection(case: Case) -> Markup:
    k, count = case.model.settings.k, len(case.neighbors)
    if count == 0:
        return m.say("No candidate qualifies as a neighbor of {}.", _one(case))
    if count < k:
        few = "1 candidate qualifies" if count == 1 else f"{count:,} candidates qualify"
        return m.say("There is room for k = {:,} neighbors of {}, but only {}.", k, _one(case), few)
    fate = "becomes the neighbor" if k == 1 else "become the neighbors"
    template = "The candidates are ranked by similarity to {}, and the best k = {:,} of {:,} {}."
    return m.say(template, _one(case), k, len(case.candidates), fate)


def weights(case: Case) -> Markup:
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
        m.term("answer", figures.answer(case.answer)),
    )
    if explanation.fallback:
        return m.say("{}. {}", said, explanation.fallback)
    if case.clipped:
        template = "{}: the formula gives {}, which is clipped to the scale of {}."
        return m.say(template, said, figures(explanation.score), case.train.scale)
    return said + "."


def result(case: Case, revealed: bool) -> Markup:
    figures, said = case.figures, verdict(case)
    if case.actual is not None and revealed:
        return said + m.say(" The hidden {} is <b>{}</b>.", case.words.rating, figures(case.actual))
    other = answer_of(case.predictors["weighted" if case.centered else "mean-centered"])
    if figures.answer(other) == figures.answer(case.answer):
        return said
    how = "Without centering" if case.centered else "With mean-centering"
    return said + m.say(" {}, the same neighbors say <b>{}</b>.", how, figures.answer(other))


def settings_in_force(case: Case) -> str:
    settings = case.model.settings
    parts = [
        f"{case.axis.title()}-based",
        case.model.similarity.measure.title,
        f"k = {settings.k:,}",
        f"β = {trimmed(settings.beta, 6)}",
        settings.predictor,
        *([f"minimum overlap {settings.min_overlap:,}"] if settings.min_overlap > 1 else []),
        *(["negative similarities kept"] if settings.negatives else []),
    ]
    return " · ".join(parts)
