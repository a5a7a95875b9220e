"""The seven steps from a question to its answer. Each is a sentence, a picture and a formula."""

from __future__ import annotations

from dataclasses import dataclass, field

import pandas as pd
from markupsafe import Markup

from cfviz.biases import fit_biases
from cfviz.walkthrough import bars, formulas, pair_working
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, answer_of
from cfviz.walkthrough.matrix import Matrix, asking, window_on
from cfviz.walkthrough.numbers import counted, ratio, trimmed

TITLES = ("Question", "Means", "Similarity", "Discount", "Selection", "Weights", "Result")


@dataclass(frozen=True)
class View:
    neighbor: int | None = None  # the candidate whose arithmetic is shown; the nearest if None
    lines: int = bars.FOLDED  # about how many lines a list may have
    revealed: bool = False  # whether a hidden rating is shown in the last step
    printed: bool = False  # if so, nothing invites a click

    def hint(self, text: str) -> str:
        return "" if self.printed else text


@dataclass(frozen=True)
class Step:
    sentence: Markup
    picture: Markup
    formula: Markup
    details: Markup = field(default_factory=Markup)

    def html(self) -> Markup:
        both = m.tag("div", m.tag("div", self.picture), m.tag("div", self.formula), kind="beside")
        return m.join(m.tag("p", self.sentence, kind="sentence"), both, self.details)


def step(case: Case, number: int, view: View | None = None) -> Step:
    """One of the steps, counted from 1."""
    steps = (_question, _means, _similarity, _discount, _selection, _weights, _result)
    return steps[number - 1](case, view or View())


def _one(case: Case) -> Markup:
    return m.term("one", case.name(case.axis))


def _shown_candidates(case: Case, matrix: Matrix) -> pd.DataFrame:
    return case.candidates[case.candidates["index"].isin(matrix.window[case.axis])]


def _question(case: Case, view: View) -> Step:
    words, count = case.words, len(case.candidates)
    user, item = (
        _one(case) if axis == case.axis else m.tag("b", case.name(axis)) for axis in case.cell
    )
    ask = "How much would {} use {}?" if case.train.implicit else "How would {} rate {}?"
    helpers = m.term(
        "other", counted(count, f"other {case.axis}") if count else f"no other {case.axis}"
    )
    who = f"who {words.rated} it" if case.axis == "user" else f"that this user {words.rated}"
    help_ = m.say(
        "The {} {} can help." if count else "There is {} {}, so no neighbor can help.", helpers, who
    )
    hidden = (
        "" if case.actual is None else " The real value is hidden, from means and similarities too."
    )

    matrix = asking(case, window_on(case))
    for index in _shown_candidates(case, matrix)["index"]:
        matrix.at(case.axis, index, case.target).kind = matrix.heads[case.axis, index] = "other"
    caption = m.note(matrix.caption(), view.hint("Click any cell to predict it instead."))
    sentence = m.join(m.say(ask, user, item), " ", help_, hidden)
    return Step(sentence, matrix.html() + caption, formulas.question(case))


def _means(case: Case, view: View) -> Step:
    ratings, axis, figures, words = case.train, case.axis, case.figures, case.words
    focus, matrix = case.candidate(view.neighbor), asking(case, window_on(case, view.neighbor))
    if case.model.settings.predictor == "baseline":
        biases = fit_biases(ratings)
        centers, title = biases.on(axis), "bias"
        matrix.derive(
            lambda row: (
                ratings.signal[row] - biases.estimate(ratings.users[row], ratings.items[row])
            ),
            True,
        )
        formula = formulas.baseline(case, biases)
        sentence = m.say(
            "Each {} is measured from its baseline: the overall mean, {}, plus a bias for the user "
            "and one for the item.", words.rating, m.term("center", figures(biases.mean)),
        )  # fmt: skip
    else:
        centers, title = ratings.means(axis), "mean"
        matrix.derive(lambda row: ratings.signal[row] - centers[ratings.indices(axis)[row]], True)
        formula = formulas.mean(case)
        sentence = m.say(
            "Some {}s run high and some low, so each {} is measured from its {}’s mean, which for "
            "{} is {}.",
            axis, words.rating, axis, _one(case), m.term("center", figures(centers[case.one])),
        )  # fmt: skip
    matrix.margins[title] = {
        one: m.term("center", figures(centers[one]), ref=f"m{one}") for one in matrix.window[axis]
    }
    for across in matrix.window[words.across_axis]:
        cell = matrix.at(axis, case.one, across)
        cell.kind = cell.kind or "one"
    if not case.centered:
        formula += m.note(
            f"The {case.model.settings.predictor} predictor skips this, and averages the "
            f"{words.rating}s as they are. Step 7 shows the difference."
        )
    elif focus is not None:
        matrix.at(axis, focus.index, case.target).kind = matrix.heads[axis, focus.index] = "other"
        formula += formulas.deviation(case, focus)
    caption = m.note(matrix.caption(), "Small figures are the values as given.")
    return Step(sentence, matrix.html() + caption, formula)


def _similarity(case: Case, view: View) -> Step:
    ratings, axis, similarity = case.train, case.axis, case.model.similarity
    focus = case.candidate(view.neighbor)
    matrix = asking(case, window_on(case, None if focus is None else focus.index))
    if focus is None:
        sentence = m.say("There is no candidate to compare {} with.", _one(case))
        return Step(sentence, matrix.html(), m.note(similarity.measure.about))

    pair, centered = case.pair(focus.index), similarity.measure.centering != "none"
    if centered or ratings.implicit:
        compared = ratings.signal - similarity.centers()
        matrix.derive(compared.__getitem__, signed=centered)
    for side, role in ((pair.a, "one"), (pair.b, "other")):
        matrix.heads[axis, side.index] = role
        for across in matrix.window[case.words.across_axis]:
            if across in pair.shared:
                cell = matrix.at(axis, side.index, across)
                cell.kind = role
                if similarity.measure.signed:  # the co-rated means belong to this pair alone
                    value = side.compared[pair.shared.searchsorted(across)]
                    cell.corner, cell.text = (
                        cell.corner or str(cell.text),
                        case.figures.brief(value, "+"),
                    )
    matrix.margins["similarity"] = {
        one.index: m.button(
            f"focus {one.index}",
            m.term("similarity", ratio(one.raw_similarity), ref=f"s{one.index}"),
            kind="chosen" if one.index == focus.index else None,
            title=f"Show the arithmetic for {one.name}",
        )
        for one in _shown_candidates(case, matrix).itertuples(index=False)
    }
    sentence = m.say(
        "Each candidate is compared with {}. {}", _one(case), pair_working.sentence(pair)
    )
    caption = m.note(matrix.caption(), view.hint("Click a similarity to see its arithmetic."))
    details = pair_working.table(pair, view.lines)
    return Step(sentence, matrix.html() + caption, pair_working.formula(pair), details)


def _discount(case: Case, view: View) -> Step:
    beta, words = case.model.settings.beta, case.words
    measured = case.candidates.dropna(subset="raw_similarity")
    if measured.empty:
        sentence = m.join("No candidate has a similarity, so there is nothing to discount.")
        return Step(sentence, Markup(), pair_working.discount(words, beta, None))

    # Unless one is asked for, show a discount at work on a candidate that would have ranked high.
    thin = measured[measured["overlap"] < beta]
    asked = measured[measured["index"] == view.neighbor]
    among = next(table for table in (asked, thin, measured) if len(table))
    focus = next(among.nlargest(1, "raw_similarity").itertuples(index=False))
    shared = counted(focus.overlap, f"shared {words.across_axis}")
    if beta == 0:
        fewest, most = measured["overlap"].agg(["min", "max"])
        uneven = f", whether it rests on {counted(fewest, words.across_axis)} or on {most:,}"
        sentence = m.join(
            "A small overlap is weak evidence, but β is 0, so every similarity counts in full",
            uneven if fewest < most else "", ".",
        )  # fmt: skip
        about = m.note("With β = 0 this step is left out. n is the overlap.")
    else:
        sentence = m.say(
            "A small overlap is weak evidence, so similarities that rest on fewer than {} {}s are "
            "scaled down: here {} of {}.",
            trimmed(beta, 6), words.across_axis, f"{len(thin):,}", f"{len(measured):,}",
        )  # fmt: skip
        about = m.note(f"n is the overlap: {shared} for {focus.name}. Later steps use sim′.")
    numbers = focus.raw_similarity, focus.overlap, focus.similarity
    formula = pair_working.discount(words, beta, numbers) + about
    return Step(sentence, bars.discounts(case, focus.index, view.lines), formula)


def _selection(case: Case, view: View) -> Step:
    k, count = case.model.settings.k, len(case.neighbors)
    if count == 0:
        sentence = m.say("No candidate qualifies as a neighbor of {}.", _one(case))
    elif count < k:
        template = "There is room for k = {} neighbors of {}, but only {} {}."
        sentence = m.say(
            template,
            f"{k:,}",
            _one(case),
            counted(count, "candidate"),
            "qualifies" if count == 1 else "qualify",
        )
    else:
        template = "The candidates are ranked by similarity to {}, and the best k = {} of {} {}."
        fate = "becomes the neighbor" if k == 1 else "become the neighbors"
        sentence = m.say(template, _one(case), f"{k:,}", f"{len(case.candidates):,}", fate)
    if case.candidates.empty:
        return Step(sentence, Markup(), formulas.selection(case))
    hint = m.note(view.hint("Untick a neighbor to do without it. Click a name for its arithmetic."))
    return Step(sentence, bars.ranking(case, view.lines) + hint, formulas.selection(case))


def _weights(case: Case, view: View) -> Step:
    explanation, figures, settings = case.explanation, case.figures, case.model.settings
    score = m.term("answer", figures(explanation.score))
    if explanation.fallback:
        sentence = m.join(explanation.fallback)
    elif case.centered:
        start = "baseline" if settings.predictor == "baseline" else "mean"
        sentence = m.say(
            "Starting from the {} of {}, {}, each neighbor pushes up or down by its weight times "
            "its deviation, which leads to {}.",
            start, _one(case), m.term("center", figures(explanation.base)), score,
        )  # fmt: skip
    else:
        share = (
            "an equal share" if settings.predictor == "average" else "its share of the similarity"
        )
        template = "Each neighbor’s {} is weighted by {}, and the parts add up to {}."
        sentence = m.say(template, case.words.rating, share, score)
    return Step(sentence, bars.waterfall(case, view.lines), formulas.prediction(case))


def verdict(case: Case) -> Markup:
    """The answer in a sentence, with the reason for a fallback or for clipping."""
    explanation, figures = case.explanation, case.figures
    user, item = m.tag("b", case.name("user")), m.tag("b", case.name("item"))
    template = (
        "The score of {1} for {0} is {2}" if case.train.implicit else "{0} would rate {1} {2}"
    )
    said = m.say(template, user, item, m.term("answer", figures.answer(case.answer)))
    if explanation.fallback:
        return m.say("{}. {}", said, explanation.fallback)
    if figures(explanation.score) != figures(case.answer):
        template = "{}: the formula gives {}, which is clipped to the scale of {}."
        return m.say(template, said, figures(explanation.score), case.train.scale)
    return said + "."


def _result(case: Case, view: View) -> Step:
    figures, sentence = case.figures, verdict(case)
    other = "weighted" if case.centered else "mean-centered"
    answer = figures.answer(answer_of(case.predictors[other]))
    if case.actual is not None and view.revealed:
        sentence += m.say(" The hidden {} is <b>{}</b>.", case.words.rating, figures(case.actual))
    elif answer != figures.answer(case.answer):
        how = "Without centering" if case.centered else "With mean-centering"
        sentence += m.say(" {}, the same neighbors would say <b>{}</b>.", how, answer)
    formula = formulas.result(case, view.revealed)
    if case.train.implicit:
        formula += m.note(
            "The score is on the scale of damped counts, and is not clipped. It says how much, "
            "not whether, so by default lists are ordered by the neighbors’ votes instead."
        )
    hint = m.note(view.hint("Click a predictor to work through it instead."))
    return Step(sentence, bars.predictors(case, view.revealed) + hint, formula)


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
