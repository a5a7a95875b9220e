"""A neighborhood prediction. Each step is a sentence, a picture and a formula."""

from markupsafe import Markup

from cfviz.biases import fit_biases
from cfviz.numbers import trimmed
from cfviz.titles import shortened
from cfviz.walkthrough import bars, formulas, marking, means, pair_working, sentences
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import NeighborCase
from cfviz.walkthrough.matrix import shown_first
from cfviz.walkthrough.worked import Display, WorkedStep

_PRINTED = 5  # similarities that are worked on paper, besides the first
breakdown = bars.waterfall


def _question(case: NeighborCase, display: Display) -> WorkedStep:
    matrix = marking.candidates(case)
    picture = display.matrix(matrix, "Click any cell to predict it.")
    return WorkedStep(sentences.question(case), picture, formulas.question(case, matrix.window))


def _means(case: NeighborCase, display: Display) -> WorkedStep:
    predictor, focus = case.model.settings.predictor, case.candidate(display.neighbor)
    biases = fit_biases(case.train) if case.centering == "baseline" else None
    matrix = marking.centered(case, focus, biases)
    if biases is not None:
        formula = means.baseline(case, biases)
    elif case.mean_axis == case.axis:
        formula = means.own(case, case.axis, matrix.window)
    else:
        formula = means.across(case, matrix.window, 2 if case.centered else 4)
    if not case.centered:
        needed = case.model.similarity.measure.centering != "none"
        formula += m.note(
            "Only the similarity uses this. " if needed else "Nothing uses this here. ",
            f"The {predictor} predictor takes the {case.words.rating}s as they are.",
        )
    elif focus:
        formula += formulas.deviation(case, focus)
    picture = display.matrix(matrix, "The small figures are the values as given.")
    return WorkedStep(sentences.means(case), picture, formula)


def _similarity(case: NeighborCase, display: Display) -> WorkedStep:
    focus = case.candidate(display.neighbor)
    if focus is None:
        sentence = m.join(f"There is no candidate to compare {case.name(case.axis)} with.")
        about = m.note(case.model.similarity.measure.about)
        return WorkedStep(sentence, display.matrix(marking.candidates(case)), about)
    pair = case.pair(focus.index)
    matrix = marking.compared(case, pair)
    pair = pair.reordered(shown_first(pair.shared, matrix.window[case.words.across_axis]))
    sentence = m.join("Each candidate gets a similarity. ", pair_working.sentence(pair))
    if display.printed:
        table = pair_working.table(pair, display.lines // 2, narrow=True)
        return WorkedStep(sentence, table, pair_working.formula(pair), _others(case, focus.index))
    return WorkedStep(
        sentence,
        display.matrix(matrix, "Click a similarity to open it.") + display.chooser(case, matrix),
        pair_working.formula(pair),
        pair_working.table(pair, display.lines),
    )


def _others(case: NeighborCase, worked: int) -> Markup:
    others = [one for one in case.rows if one.index != worked and one.overlap]
    own, *names = shortened([case.name(case.axis), *(one.name for one in others[:_PRINTED])], 24)
    lines = (
        pair_working.in_a_line(case.pair(one.index), (own, name))
        for one, name in zip(others, names, strict=False)
    )
    more = len(others) - _PRINTED
    return m.join(*lines, m.note(f"And so on for {more:,} more." if more > 0 else ""))


def _discount(case: NeighborCase, display: Display) -> WorkedStep:
    beta, measured = case.model.settings.beta, case.candidates.dropna(subset="raw_similarity")
    if measured.empty:
        return WorkedStep(sentences.discount(case), Markup(), pair_working.discount(case.words))
    asked = measured[measured["index"] == display.neighbor]
    thin = measured[(measured["overlap"] < beta) & (measured["raw_similarity"] > 0)]
    among = next(table for table in (asked, thin, measured) if len(table))
    focus = case.candidate(among["index"][among["raw_similarity"].idxmax()])
    formula = pair_working.discount(case.words, case.pair(focus.index)) + m.note(
        f"n is the overlap, here that of {focus.name}. From here on, “sim” is the discounted value."
    )
    if display.printed:
        return WorkedStep(sentences.discount(case), Markup(), formula)
    field = m.tag(
        "input", value=trimmed(beta, 6), type="number", step="any", min=0, max=100_000, act="beta"
    )
    formula += m.tag("label", "β, the overlap for full weight (0 is off) ", field, kind="control")
    picture = bars.discounts(case, focus.index, display.lines)
    return WorkedStep(sentences.discount(case), picture, formula)


def _selection(case: NeighborCase, display: Display) -> WorkedStep:
    untick = "Untick a neighbor to do without it. " if len(case.neighbors) else ""
    hint = m.note(display.hint(f"{untick}Click a name for its arithmetic."))
    picture = bars.ranking(case, display.lines) + hint if case.rows else Markup()
    formula = formulas.selection(case)
    if not display.printed:
        formula += sentences.other_neighborhood(case)
    return WorkedStep(sentences.selection(case), picture, formula)


def _weights(case: NeighborCase, display: Display) -> WorkedStep:
    sources = display.matrix(
        marking.sources(case), "The cells that the formula’s numbers come from."
    )
    return WorkedStep(
        sentences.weights(case),
        bars.waterfall(case, display.lines),
        formulas.prediction(case),
        m.tag("div", sources, kind="sources"),
    )


def _result(case: NeighborCase, display: Display) -> WorkedStep:
    revealed = display.revealed or not case.hidden
    sentence = sentences.result(case, revealed)
    formula = formulas.result(case, display) + formulas.why_alone(case)
    if display.printed:
        return WorkedStep(sentence, Markup(), formula)
    hint = m.note("Click a predictor to work through it instead.")
    sentence += sentences.other_predictor(case)
    return WorkedStep(sentence, bars.predictors(case, revealed) + hint, formula)


STEPS = {
    "question": _question,
    "means": _means,
    "similarity": _similarity,
    "discount": _discount,
    "selection": _selection,
    "weights": _weights,
    "result": _result,
}
