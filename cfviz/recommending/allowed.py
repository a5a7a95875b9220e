"""A file that names the items which lists may hold, such as those in stock."""

import re
from dataclasses import dataclass

import numpy as np

from cfviz.io.reading.cells import as_labels, yes_or_no
from cfviz.io.reading.headings import is_named, words
from cfviz.io.reading.sources import Source, open_source
from cfviz.io.reading.table import Table
from cfviz.models.serving import find_items, listable
from cfviz.ratings import Ratings
from cfviz.words import counted

_MOST_COLUMNS = 40
_STOCK = re.compile(r"(is )?((in ?)?stock( level)?|available|active|allowed|quantity|qty|on hand)")


@dataclass(frozen=True)
class Allowed:
    labels: tuple[str, ...]
    note: str  # says how the file was read


def read_allowed(source: Source, ratings: Ratings) -> Allowed:
    """From the column that is headed as items, or else the one that names the most of them.

    >>> from cfviz import load_example
    >>> read_allowed(b"Star Wars\\nJaws (1975)\\nNo Such Film", load_example("film-club")).note
    'Lists hold only the 2 items that the file names. Not in the data: 1, such as "No Such Film".'
    """
    table = next(iter(open_source(source).sheets.values()))()
    table, sold_out = _in_stock(table)

    def merit(names: list[str]) -> tuple[bool, int]:
        known = int(np.sum(np.unique(find_items(ratings, names)) >= 0))
        return bool(known) and is_named(names[0], "item"), known

    names = max(_readings(table), key=merit, default=[])
    labels = ratings.item_labels[listable(ratings, names)]
    unknown = [n for n, at in zip(names[1:], find_items(ratings, names[1:]), strict=True) if at < 0]
    note = f"Lists hold only the {counted(len(labels), 'item')} that the file names."
    note += f" Left out, with none in stock: {sold_out:,}." * bool(sold_out)
    if unknown:
        note += f' Not in the data: {len(unknown):,}, such as "{unknown[0][:60]}".'
    return Allowed(tuple(labels), note)


def _in_stock(table: Table) -> tuple[Table, int]:
    """Without the rows that have 0 or no under a heading such as "in stock"; and their number."""
    headings = table.row(0)[:_MOST_COLUMNS] if len(table) else []
    for place, heading in enumerate(headings):
        if _STOCK.fullmatch(" ".join(words(heading))):
            codes = table.codes[:, place]
            none = (table.numbers[codes] <= 0) | (yes_or_no(table.texts.take(codes)) == 0)
            return table.rows(np.flatnonzero(~none)), int(none.sum())
    return table, 0


def _readings(table: Table) -> list[list[str]]:
    """Each column; each whole line, since a title's spaces or commas may have split it; a row."""
    columns = [table.text(column.codes) for column in table.columns[:_MOST_COLUMNS]]
    rows = [list(filter(None, row)) for row in zip(*columns, strict=True)]
    lines = [[mark.join(row) for row in rows] for mark in (" ", ", ", ": ")]
    readings = [*columns, *lines, *([table.row(0)] if len(table) == 1 else [])]
    return [as_labels(list(filter(None, one)), table.literal) for one in readings if any(one)]
