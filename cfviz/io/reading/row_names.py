"""Which column of a matrix names its rows, if any does."""

import numpy as np

from cfviz.io.reading.cells import BLANK
from cfviz.io.reading.headings import corner_role, is_id, is_named
from cfviz.io.reading.margins import MARKERS, grid_of, summaries
from cfviz.io.reading.table import Column, Table
from cfviz.io.reading.times import looks_like_time
from cfviz.scale import Scale


def find_row_names(table: Table) -> Column | None:
    """Names come before ids, and a heading such as "User" before a position."""
    first = table.columns[0]
    outer = dict.fromkeys([*table.columns[:8], *table.columns[-3:]])
    varied = [c for c in outer if c.variety > 0.5 and c.count(BLANK) < len(table) / 2]
    texts = [c for c in varied if not (c.numeric or c.dated or is_named(c.heading, "trait"))]
    ids = [c for c in varied if c.variety > 0.9 and is_id(c.heading)]
    for column in (*texts, *ids, *([] if first.small else [first])):
        if is_named(column.heading, "user", "item") and (column in texts + ids or not texts):
            return column
    rated = (c.index for c in outer if c.small and not c.counter and c not in ids)
    ratings_from = next(rated, table.width)
    for column in texts:
        if column.index < ratings_from or (column.full and not column.heading):
            return column
    return first if first in varied and _holds_ids(first) else None


def _holds_ids(first: Column) -> bool:
    table = first.table
    if not first.numeric or first.fractional or looks_like_time(first):
        return False
    named = corner_role(first.heading, plainly=True) and first.variety == 1
    if table.header and (not first.heading or is_id(first.heading) or named):
        return True
    if first.variety < 1 or not first.full or is_named(first.heading, "trait"):
        return False
    if first.counter and (len(table) > 3 or not first.heading):
        return True
    rest = table.numbers[table.codes[:200, first.index + 1 :]]
    top = np.abs(rest[~np.isnan(rest) & ~np.isin(rest, MARKERS)]).max(initial=0)
    if first.rising and (len(table) > 7 or (not first.heading and first.numbers[-1] > top)):
        return True
    beyond = np.mean(first.numbers > Scale.holding([1, max(top, 10)]).high) > 0.5
    too_varied = len(table) > 11 and top <= 10
    grid = grid_of(table, np.arange(len(table)), np.array([c.index for c in table.columns]))
    return bool(beyond or too_varied) and first.index not in summaries(grid, [""] * table.width)
