"""Rows as programming courses hand them out: a name, then that user's ratings or items.

The name ends with a colon, or has a line to itself.
"""

import re
from collections.abc import Iterator

from cfviz.io.reading.formats.delimited import split_text
from cfviz.io.reading.table import Sheets, Table, gathered

_NAME = rb"[^\s\d#%?.-][^:,;\t\r\n]{0,60}(: +|:?\r?\n)"
OPENING = rb"\s*%b(-?\d+ +){4,}-?\d+\s*\n%b(-?\d+ +){4}" % (_NAME, _NAME)
LISTS_OPENING = rb"(?=.*,|.*\n.*,)([\w-]+: +[^:\r\n]+\r?\n){3}"  # 1: eggs, butter


def named_lists_sheets(text: bytes) -> Sheets:
    """The colon is one more comma, if every line has it. Otherwise these are remarks or titles."""
    split, count = re.subn(rb"(?m)^([\w-]+): +", rb"\1,", text)
    return {"": lambda: split_text(split if count == len(text.strip().splitlines()) else text)}


def named_rows_sheets(text: bytes) -> Sheets:
    return {"": lambda: Table.of(*gathered(_rows(text)), unit="line", separator=" ")}


def _rows(text: bytes) -> Iterator[tuple[int, list[str]]]:
    lines = ((n, line.decode()) for n, line in enumerate(text.splitlines(), 1) if line.strip())
    for number, line in lines:
        name, colon, ratings = line.rpartition(":")
        if not (colon and ratings.strip()):
            name, (number, ratings) = name or line, next(lines, (number, ""))
        yield number, [name, *ratings.split()]
