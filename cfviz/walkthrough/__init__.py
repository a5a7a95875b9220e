"""A prediction worked step by step, as HTML that a page, a printout and LaTeX share."""

from cfviz.walkthrough.case import Case, NeighborCase
from cfviz.walkthrough.first_view import opening
from cfviz.walkthrough.printout import solution
from cfviz.walkthrough.steps import step, steps_of
from cfviz.walkthrough.worked import Display

__all__ = ["Case", "Display", "NeighborCase", "opening", "solution", "step", "steps_of"]
