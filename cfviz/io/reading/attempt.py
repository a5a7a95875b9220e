"""One try at reading a table, which each step of the reader takes further."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from cfviz.io.reading.notes import Notes
from cfviz.io.reading.options import ReadOptions
from cfviz.io.reading.table import Column, Table

Meaning = Literal["rating", "count", "rank"]


@dataclass
class Attempt:
    table: Table
    options: ReadOptions  # those given, and the guesses so far
    notes: Notes
    labels: dict[str, pd.Index] = field(default_factory=dict)  # under "user" and "item"
    # user and item (places in the labels), value and line; perhaps time and type
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    meaning: Meaning | None = None  # what the file calls its values
    gaps: int | None = None  # the unrated cells of a matrix; None for a long table
    type_names: tuple[str, ...] = ()
    beside: Sequence[Column] = ()  # the columns that may describe users or items

    def guess(self, **guesses: Any) -> None:
        """Fill in those of these options that are still open."""
        self.options = self.options.filled(**guesses)

    def leave_out(self, gone: Any, noun: str, why: str) -> None:
        """Drop the rows that a mask marks, with a note."""
        if gone.any():
            self.notes.left_out(self.rows["line"][gone], noun, why)
            self.rows = self.rows[~gone]
