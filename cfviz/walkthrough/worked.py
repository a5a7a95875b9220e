"""What a step is made of, and how much of it to show."""

from dataclasses import dataclass, field

from markupsafe import Markup

from cfviz.walkthrough import markup as m
from cfviz.walkthrough.bars import FOLDED
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.matrix import Matrix

_MOST_OFFERED = 1_000


@dataclass(frozen=True)
class Display:
    neighbor: int | None = None  # the candidate whose arithmetic is shown, if one is chosen
    lines: int = FOLDED  # about how many lines a list may have
    revealed: bool = False  # whether a hidden rating is shown in the last step
    printed: bool = False  # if so, nothing invites a click, and no step repeats the matrix

    def hint(self, text: str) -> str:
        return "" if self.printed else text

    def matrix(self, matrix: Matrix, caption: str = "") -> Markup:
        return Markup() if self.printed else matrix.html() + m.note(matrix.caption(), caption)

    def chooser(self, case: Case, matrix: Matrix) -> Markup:
        """A list of all the candidates, when the matrix does not show them all."""
        if self.printed or all(one.index in matrix.window[case.axis] for one in case.rows):
            return Markup()
        focus = case.candidate(self.neighbor)
        listed = {one.index: one.name for one in (*case.rows[:_MOST_OFFERED], focus)}
        return m.select("focus", "Any candidate, the best first", listed, focus.index)


@dataclass(frozen=True)
class WorkedStep:
    sentence: Markup
    picture: Markup
    formula: Markup
    details: Markup = field(default_factory=Markup)

    def html(self) -> Markup:
        halves = (m.tag("div", half) for half in (self.picture, self.formula) if half)
        both = m.tag("div", *halves, kind="beside")
        return m.join(m.tag("p", self.sentence, kind="sentence"), both, self.details)
