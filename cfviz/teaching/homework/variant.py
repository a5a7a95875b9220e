"""One student's questions."""

from typing import NamedTuple

from cfviz.teaching.practice import Exercise


class Variant(NamedTuple):
    number: int  # counted from 1
    seed: int  # its questions' number on the Practice page, which only the key tells
    questions: tuple[Exercise, ...]
