"""The seven steps from a question to its answer. Each is a sentence, a picture and a formula."""

from __future__ import annotations

from dataclasses import dataclass, field

from markupsafe import Markup

from cfviz.biases import fit_biases
from cfviz.numbers import trimmed
from cfviz.similarity.parts import telling_beta
from cfviz.walkthrough import bars, formulas, marking, pair_working, sentences
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.matrix import Matrix, shown_first

_USUAL_BETA = 50  # as proposed by Herlocker and others

TITLES = ("Question", "Means", "Similarity", "Discount", "Selection", "Weights", "Result")


@dataclass(frozen=True)
class View:
    neighbor: int | None = None  # the candidate whose arithmetic is shown, if one is chosen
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


def _captioned(matrix: Matrix, caption: str) -> Markup:
    return matrix.html() + m.note(matrix.caption(), caption)


def _question(case: Case, view: View) -> Step:
    matrix = marking.candidates(case)
    picture = _captioned(matrix, view.hint("Click any cell to predict it."))
    return Step(sentences.question(case), picture, formulas.question(case, matrix.window))


def _means(case: Case, view: View) -> Step:
    predictor, focus = case.model.settings.predictor, case.candidate(view.neighbor)
    biases = fit_biases(case.train) if case.centering == "baseline" else None
    matrix = marking.centered(case, focus, biases)
    formula = (
        formulas.mean(case, matrix.window) if biases is None else formulas.baseline(case, biases)
    )
    if not case.centered:
        needed = case.model.similarity.measure.centering != "none"
        formula += m.note(
            "Only the similarity uses this. " if needed else "Nothing uses this here. ",
            f"The {predictor} predictor takes the {case.words.rating}s as they are; step 7 shows "
            "the difference.",
        )
    elif focus:
        formula += formulas.deviation(case, focus)
    picture = _captioned(matrix, "The small figures are the values as given.")
    return Step(sentences.means(case), picture, formula)


def _similarity(case: Case, view: View) -> Step:
    focus = case.candidate(view.neighbor)
    if focus is None:
        sentence = m.join(f"There is no candidate to compare {case.name(case.axis)} with.")
        about = m.note(case.model.similarity.measure.about)
        return Step(sentence, marking.candidates(case).html(), about)
    pair = case.pair(focus.index)
    matrix = marking.compared(case, pair)
    pair = pair.reordered(shown_first(pair.shared, matrix.window[case.words.across_axis]))
    return Step(
        m.join("Each candidate gets a similarity. ", pair_working.sentence(pair)),
        _captioned(matrix, view.hint("Click a similarity to open it.")),
        pair_working.formula(pair),
        pair_working.table(pair, view.lines),
    )


def _discount(case: Case, view: View) -> Step:
    beta, measured = case.model.settings.beta, case.candidates.dropna(subset="raw_similarity")
    if measured.empty:
        return Step(sentences.discount(case), Markup(), pair_working.discount(case.words))

    # With the discount off, the formula shows what one would do.
    shown_beta = beta or min(telling_beta(measured["overlap"].to_numpy()), _USUAL_BETA)
    asked = measured[measured["index"] == view.neighbor]
    thin = measured[(measured["overlap"] < shown_beta) & (measured["raw_similarity"] > 0)]
    among = next(table for table in (asked, thin, measured) if len(table))
    focus = next(among.nlargest(1, "raw_similarity").itertuples(index=False))
    about, written = f"n is the overlap, here that of {focus.name}. ", trimmed(shown_beta, 6)
    if beta:
        formula = pair_working.discount(case.words, case.pair(focus.index))
        formula += m.note(about, "From here on, “sim” means the discounted value.")
    elif view.printed:
        formula = pair_working.discount(case.words) + m.note("With β = 0 this step is left out.")
    else:
        trial = m.button(f"beta {written}", f"Use β = {written}", kind="link")
        formula = m.tag("p", f"The discount is off. If β were {written}:", kind="lead")
        formula += pair_working.discount(case.words, case.pair(focus.index, shown_beta))
        formula += m.note(about, trial)
    return Step(sentences.discount(case), bars.discounts(case, focus.index, view.lines), formula)


def _selection(case: Case, view: View) -> Step:
    untick = "Untick a neighbor to do without it. " if len(case.neighbors) else ""
    hint = m.note(view.hint(f"{untick}Click a name for its arithmetic."))
    picture = bars.ranking(case, view.lines) + hint if len(case.candidates) else Markup()
    return Step(sentences.selection(case), picture, formulas.selection(case))


def _weights(case: Case, view: View) -> Step:
    sources = _captioned(marking.sources(case), "The cells that the formula’s numbers come from.")
    picture, formula = bars.waterfall(case, view.lines), formulas.prediction(case)
    return Step(sentences.weights(case), picture, formula, m.tag("div", sources, kind="sources"))


def _result(case: Case, view: View) -> Step:
    hint = m.note(view.hint("Click a predictor to work through it instead."))
    picture = bars.predictors(case, view.revealed) + hint
    return Step(
        sentences.result(case, view.revealed), picture, formulas.result(case, view.revealed)
    )
