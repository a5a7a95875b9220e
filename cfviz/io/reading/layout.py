"""Is the table long (a row for each rating) or wide (a matrix)?"""

from __future__ import annotations

from itertools import combinations

import numpy as np

from cfviz.io.reading.headings import best_named, is_id, is_named
from cfviz.io.reading.options import Layout
from cfviz.io.reading.table import Column, Table, pair_variety
from cfviz.io.reading.times import looks_like_time

MANY = 5  # more numeric columns than user, item, rating and one other


def guess_layout(table: Table) -> Layout | None:
    """The layout, or None where the cells would serve for both."""
    columns = table.columns[:60]
    others = [column for column in columns if not looks_like_time(column)]
    if _is_headed_as_long(others):
        return "long"
    numeric = [column for column in others if column.numeric and not column.counter]
    words = [column for column in others if not column.numeric and column.full]
    small = [column for column in numeric if column.small]
    has_row_names = any(column.variety > 0.75 for column in words[:2])
    repeating = [column for column in words[:4] if column.variety <= 0.75]
    valued = any(is_named(column.heading, "rating", "count") for column in numeric)

    if _is_ticked(others[1:]):
        return "wide"
    if not has_row_names and any(pair_variety(*p) > 0.9 for p in combinations(repeating, 2)):
        return "long"
    if len(numeric) >= MANY or sum(not column.full for column in numeric) > 1:
        return "wide"
    peers = len(numeric) > 2 + (not words) and _alike(numeric)
    if valued and len(others) > 2 and not peers:
        return "long"
    if len(numeric) < 2:
        one_item = len(others) == 2 and len(small) == 1 and has_row_names
        return "wide" if one_item or len(others) < 2 else "long"
    if not words and len(numeric) == len(others):
        return _of_numbers_alone(numeric, timed=len(others) < len(columns))
    matrix = _alike(numeric) or (bool(table.header) and (len(small) > 1 or len(words) < 2))
    return "wide" if matrix and (has_row_names or not words) else "long"


def _is_headed_as_long(columns: list[Column]) -> bool:
    """Whether headings name a user and an item, and not by chance, as in "Name" and "The Game"."""
    named = [found[0] for role in ("user", "item") if (found := best_named(columns, role))]
    if len(named) < 2 or len(columns) == 2 or all(column.variety <= 0.75 for column in named):
        return len(named) == 2
    rest = [column for column in columns if column.numeric and column not in named]
    if any(column.numeric and not is_id(column.heading) for column in named):
        plainly = all(is_named(column.heading, "user", "item") for column in named)
        valued = any(is_named(column.heading, "rating", "count") for column in rest)
        return plainly and (valued or (len(rest) < 2 and all(column.full for column in named)))
    valued = any(best_named(rest, role) for role in ("rating", "count"))
    return valued or sum(column.small for column in rest) < 3


def _is_ticked(columns: list[Column]) -> bool:
    """A matrix of ticks, or of words for ratings: its columns share a few texts."""
    texts = [set(column.distinct[:20]) for column in columns if not column.numeric]
    shared = set().union(*texts)
    return len(texts) > len(columns) / 2 and len(shared) < min(0.75 * sum(map(len, texts)), 10)


def _alike(columns: list[Column]) -> bool:
    """Whether the columns could be on one scale."""
    tops = [np.abs(column.numbers).max() for column in columns]
    if all(column.small for column in columns):
        return True
    return not any(column.small for column in columns) and max(tops) <= 10 * min(tops)


def _of_numbers_alone(columns: list[Column], timed: bool) -> Layout | None:
    first, *rest = columns
    headed, small = bool(first.table.header), [column.small for column in columns]
    if len(rest) > 1 and first.variety == 1 and not first.small and _alike(rest):
        return "wide"
    if sum(column.fractional for column in columns) > 1 or (len(rest) == 3 and _alike(columns)):
        return "wide"
    if not all(small):
        one_per_row = not any(small) and not timed and min(c.variety for c in columns[:2]) > 0.6
        unsure = not all(column.full for column in columns) or (one_per_row and len(rest) > 1)
        return None if unsure and (headed or not first.grouped) else "long"
    if first.fractional or not all(column.full for column in columns[:2]):
        return "wide"
    keyed = pair_variety(first, rest[0]) > 0.9
    if headed:
        off_scale = max(c.numbers.max() for c in columns[:2]) > max(columns[-1].numbers.max(), 5)
        return None if keyed and (first.grouped or off_scale) else "wide"
    ordered = first.grouped and (np.diff(first.numbers) >= 0).all()
    return "long" if timed or (keyed and (ordered or len(first.table) > 11)) else None
