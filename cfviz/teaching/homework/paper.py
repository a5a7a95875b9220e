"""Worksheets, the key and the solutions. Each is written once, and saved as HTML and as LaTeX."""

from collections.abc import Sequence

from markupsafe import Markup

from cfviz.teaching.homework.variant import Variant
from cfviz.teaching.practice import Exercise
from cfviz.walkthrough import latex, printout, working
from cfviz.walkthrough import markup as m

_BLANK = "_" * 24
_KEY_ROWS = 35  # LaTeX cannot break a table across pages


def files(name: str, title: str, sheets: Sequence[Markup]) -> dict[str, str]:
    """Each sheet begins a new page."""
    pages = (m.tag("article", sheet, style="break-after:page") for sheet in sheets)
    heading = f"\\section*{{{latex.text(title)}}}\n"
    return {
        f"{name}.html": printout.page(title, m.join(*pages)),
        f"{name}.tex": latex.document(heading + "\n\n\\newpage\n".join(map(latex.of, sheets))),
    }


def matrix(question: Exercise) -> Markup:
    asked = question.indices if question.target_axis == "item" else None
    return working.matrix(question.ratings, asked)


def instructions(question: Exercise) -> str:
    return question.rules if question.choices else f"{question.rules} Answer {question.precision}."


def worksheet(variant: Variant) -> Markup:
    asked = (
        _section(n, one, m.tag("p", instructions(one)), m.tag("p", f"Answer: {_BLANK}"))
        for n, one in enumerate(variant.questions, 1)
    )
    head = m.tag("h2", f"Variant {variant.number}"), m.tag("p", f"Name: {_BLANK * 2}")
    return m.join(*head, *asked)


def solutions(variant: Variant) -> Markup:
    worked = (
        _section(n, one, m.tag("p", "Answer: ", m.tag("b", one.written_answer))) + one.working
        for n, one in enumerate(variant.questions, 1)
    )
    return m.join(m.tag("h2", f"Variant {variant.number}"), *worked)


def key(variants: Sequence[Variant]) -> Markup:
    questions = variants[0].questions
    head = ["Variant", *map(str, range(1, len(questions) + 1)), "On Practice"]
    rows = [
        m.row(one.number, m.cells(*(asked.written_answer for asked in one.questions), one.seed))
        for one in variants
    ]
    tables = (m.table("key", head, rows[n : n + _KEY_ROWS]) for n in range(0, len(rows), _KEY_ROWS))
    marking = (
        f"{n}. {one.title}{'' if one.choices else f', right within {one.tolerance:g}'}. "
        for n, one in enumerate(questions, 1)
    )
    last = "The last column is the question number that opens a variant on the Practice page."
    return m.join(m.tag("p", *marking, last), *tables)


def _section(number: int, question: Exercise, *words: Markup) -> Markup:
    sides = m.tag("div", matrix(question)), m.tag("div", *words)
    title, body = (
        m.tag("h3", f"Question {number}. {question.text}"),
        m.tag("div", *sides, kind="beside"),
    )
    return m.tag("section", title, body, style="break-inside:avoid")
