"""Files to Ratings: one reader for the page, the command and Python."""

from cfviz.io.reading.cells import read_cell
from cfviz.io.reading.options import Answer, Question, Reading, ReadOptions
from cfviz.io.reading.reader import read, read_ratings, with_titles

__all__ = [
    "Answer", "Question", "ReadOptions", "Reading",
    "read", "read_cell", "read_ratings", "with_titles",
]  # fmt: skip
