"""Notes on what was dropped, merged or assumed, each of a bounded length."""

from collections.abc import Callable, Collection
from itertools import islice
from typing import Any

import numpy as np

from cfviz.words import counted

LISTED = 8
QUOTED = 60


def quote(text: str) -> str:
    short = text if len(text) <= QUOTED else text[: QUOTED - 1] + "…"
    return '"' + "".join(c if c.isprintable() else " " for c in short) + '"'


def listing(things: Collection[Any], show: Callable[[Any], str] = quote) -> str:
    """The first few, and how many more there are.

    >>> listing(range(1, 12), str)
    '1, 2, 3, 4, 5, 6, 7, 8 and 3 more'
    """
    shown = ", ".join(map(show, islice(things, LISTED)))
    return shown if len(things) <= LISTED else f"{shown} and {len(things) - LISTED:,} more"


class Notes(list[str]):
    """The notes on one table, whose rows are called lines (in text) or rows."""

    def __init__(self, unit: str) -> None:
        self.unit = unit

    def at(self, lines: Any) -> str:
        """Where something is, as "line 6" or "lines 2, 9"."""
        distinct = np.flatnonzero(np.bincount(np.ravel(lines)))
        return f"{self.unit}{'s' * (len(distinct) > 1)} {listing(distinct, str)}"

    def left_out(self, lines: Any, noun: str, why: str) -> None:
        """Note one dropped thing for each line number, if there are any."""
        if len(lines):
            self.append(f"Left out {counted(len(lines), noun)} {why}: {self.at(lines)}.")

    def left_out_named(
        self, names: Collection[Any], noun: str, why: str, show: Any = quote
    ) -> None:
        if len(names):
            self.append(f"Left out {counted(len(names), noun)} {why}: {listing(names, show)}.")
