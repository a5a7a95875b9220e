"""A question bank in Moodle XML: a category for each kind, with every variant in it."""

import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markupsafe import Markup

from cfviz.teaching.homework import paper
from cfviz.teaching.homework.variant import Variant
from cfviz.teaching.practice import Exercise, Mark
from cfviz.walkthrough import markup as m

_NO_SLIP = "That is none of the usual slips. Check each step."


def quiz(title: str, variants: Sequence[Variant]) -> str:
    root = Element("quiz")
    for place, first in enumerate(variants[0].questions):
        category = SubElement(SubElement(root, "question", type="category"), "category")
        SubElement(category, "text").text = f"$course$/{title}/{first.title}"
        for variant in variants:
            root.append(_question(f"Variant {variant.number:03}", variant.questions[place]))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _question(name: str, asked: Exercise) -> Element:
    question = Element("question", type="multichoice" if asked.choices else "numerical")
    SubElement(SubElement(question, "name"), "text").text = f"{name}: {asked.title}"
    # Moodle has none of the sheets' styles, but Bootstrap's.
    matrix = paper.matrix(asked).replace(Markup('class="matrix'), Markup('class="table w-auto'))
    text = m.tag("p", m.tag("b", asked.text)), matrix, m.tag("p", paper.instructions(asked))
    _html(question, "questiontext", m.join(*text))
    _html(question, "generalfeedback", m.tag("p", f"The answer is {asked.written_answer}."))
    (_add_choices if asked.choices else _add_numbers)(question, asked)
    return question


def _add_choices(question: Element, asked: Exercise) -> None:
    for name, value in ("single", "true"), ("shuffleanswers", "0"), ("answernumbering", "abc"):
        SubElement(question, name).text = value
    for choice, words in asked.choices.items():
        _add_answer(question, words, asked.check(choice))


def _add_numbers(question: Element, asked: Exercise) -> None:
    """Moodle takes the first answer that fits, and * fits any. So each names its neighbors too."""
    slips = [slip for slip in asked.slips() if math.isfinite(slip.answer)]
    for number in dict.fromkeys([asked.answer, *(slip.answer for slip in slips)]):
        near = tuple(slip for slip in slips if abs(slip.answer - number) <= 2 * asked.tolerance)
        answer = _add_answer(question, f"{number:z.6f}", Mark(number == asked.answer, near))
        SubElement(answer, "tolerance").text = f"{asked.tolerance:g}"
    _add_answer(question, "*", Mark(False))


def _add_answer(question: Element, text: str, mark: Mark) -> Element:
    answer = SubElement(question, "answer", fraction="100" if mark.right else "0")
    SubElement(answer, "text").text = text
    slips = m.join(*(m.tag("p", m.tag("b", f"{one.name}. "), one.advice) for one in mark.slips))
    _html(answer, "feedback", slips or m.tag("p", "Right." if mark.right else _NO_SLIP))
    return answer


def _html(parent: Element, name: str, html: Markup) -> None:
    SubElement(SubElement(parent, name, format="html"), "text").text = "".join(
        html
    )  # as plain text, or it would be escaped twice
