"""The baseline estimate: the overall mean, plus an offset for the user and one for the item."""

from markupsafe import Markup

from cfviz.numbers import factor, trimmed
from cfviz.ratings import Axis, other_axis
from cfviz.walkthrough import bars, formulas, means, sentences
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.matrix import Matrix, asking, window_on
from cfviz.walkthrough.worked import Display, WorkedStep

_AXES: tuple[Axis, Axis] = ("user", "item")


def _crossed(case: Case) -> Matrix:
    """With the user's row and the item's column marked."""
    matrix = asking(case, window_on(case))
    matrix.heads = {("user", case.cell["user"]): "one", ("item", case.cell["item"]): "one"}
    for (user, item), cell in matrix.cells.items():
        if user == case.cell["user"] or item == case.cell["item"]:
            cell.kind = cell.kind or "one"
    return matrix


def _question(case: Case, display: Display) -> WorkedStep:
    plan = "Start from the overall mean, and allow for the user and for the item."
    picture = display.matrix(_crossed(case), "Click any cell to predict it.")
    return WorkedStep(sentences.asking(case, plan), picture, formulas.unknown(case))


def _means(case: Case, display: Display) -> WorkedStep:
    ratings, figures, matrix = case.train, case.figures, _crossed(case)
    mean = m.term("center", figures(ratings.mean))
    rule = m.fraction(m.sigma(m.symbol("r")), m.symbol("n"))
    numbers = m.fraction(figures(ratings.signal.sum()), len(ratings))
    formula = m.equation(m.term("center", m.symbol("μ")), (rule, numbers, mean))
    said = m.say("The mean of all {:,} {}s is {}.", len(ratings), case.words.rating, mean)
    if case.model.settings.method == "means":
        formula += m.join(*(means.own(case, axis, matrix.window, False) for axis in _AXES))
        own = (m.term("center", figures(ratings.means(a)[case.cell[a]])) for a in _AXES)
        said += m.say(" That of {2} is {0}, and that of {3} is {1}.", *own, *map(case.name, _AXES))
    return WorkedStep(said, display.matrix(matrix), formula)


def _offset(case: Case, axis: Axis) -> Markup:
    ratings, figures, biases, one = case.train, case.figures, case.model.biases, case.cell[axis]
    letter, result = axis[0], m.tag("b", figures(biases.on(axis)[one], "+"))
    if case.model.settings.method == "means":
        rule = m.say("{} − {}", m.symbol("μ", letter), m.symbol("μ"))
        both = (
            m.term("center", factor(figures(v))) for v in (ratings.means(axis)[one], biases.mean)
        )
        return m.equation(m.symbol("b", letter), (rule, m.say("{} − {}", *both), result))
    across, groups = other_axis(axis), ratings.groups(axis)
    span, penalty = groups.span(one), vars(case.model.settings)[f"{axis}_penalty"]
    left = groups.values[span] - biases.mean - biases.on(across)[groups.others[span]]
    term = m.say("({} − {} − {})", m.symbol("r", "ui"), m.symbol("μ"), m.symbol("b", across[0]))
    rule = m.fraction(m.sigma(term), m.say("{} + {}", m.symbol("λ"), m.symbol("n", letter)))
    numbers = m.fraction(figures(left.sum()), f"{trimmed(penalty, 6)} + {len(left)}")
    return m.equation(m.symbol("b", letter), (rule, numbers, result))


def _offsets(case: Case, display: Display) -> WorkedStep:
    biases, figures = case.model.biases, case.figures
    user, item = (m.tag("b", figures(biases.on(axis)[case.cell[axis]], "+")) for axis in _AXES)
    said = m.say(
        "{} adds {} to the overall mean and {} adds {}, which makes {}.",
        *(case.name("user"), user, case.name("item"), item),
        m.term("answer", figures(case.explanation.score)),
    )
    formula = m.join(*(_offset(case, axis) for axis in _AXES))
    formula += means.baseline(case, biases, formulas.ESTIMATE)
    if case.model.settings.method != "means":
        formula += m.note("The two kinds are fitted in turn, ten times. λ pulls them toward 0.")
    return WorkedStep(said, breakdown(case, display.lines), formula)


def breakdown(case: Case, lines: int) -> Markup:
    return bars.terms(case)


def _result(case: Case, display: Display) -> WorkedStep:
    picture = Markup() if display.printed else breakdown(case, display.lines)
    said = sentences.result(case, display.revealed or not case.hidden)
    return WorkedStep(said, picture, formulas.result(case, display))


STEPS = {"question": _question, "means": _means, "offsets": _offsets, "result": _result}
