"""A neighborhood prediction worked step by step, as HTML that a page and a printout share."""

from cfviz.walkthrough.case import Case, opening
from cfviz.walkthrough.solution import solution
from cfviz.walkthrough.steps import TITLES, Step, View, step

__all__ = ["TITLES", "Case", "Step", "View", "opening", "solution", "step"]
