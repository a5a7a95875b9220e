"""Practice questions by a book's conventions, with the answers that the usual slips lead to."""

from cfviz.teaching.practice.choosing import KINDS, LAST_SEED, SOURCES, is_small, make_question
from cfviz.teaching.practice.exercise import Exercise, Mark, Slip

__all__ = ["KINDS", "LAST_SEED", "SOURCES", "Exercise", "Mark", "Slip", "is_small", "make_question"]
