"""Is the table long (a row for each rating) or wide (a matrix)? The first rule that fits says."""

from itertools import combinations

import numpy as np

from cfviz.io.reading.headings import best_named, is_id, is_named
from cfviz.io.reading.options import Layout
from cfviz.io.reading.rules import Rules
from cfviz.io.reading.sense import ENOUGH
from cfviz.io.reading.table import JUDGED_COLUMNS, Column, Table, are_keys
from cfviz.io.reading.times import looks_like_time

MANY = 5  # more numeric columns than user, item, rating and one other
SELDOM_RECURS = 0.6  # the share of different numbers in a column, too high for ids
LONG_ENOUGH = 12  # rows, in which a matrix's first two columns would repeat a pair


class Shape:
    """A table's columns, times aside, by what they hold."""

    def __init__(self, table: Table) -> None:
        self.columns = [c for c in table.columns[:JUDGED_COLUMNS] if not looks_like_time(c)]
        self.timed = len(self.columns) < len(table.columns[:JUDGED_COLUMNS])
        self.headed = bool(table.header)
        self.numeric = [column for column in self.columns if column.numeric and not column.counter]
        self.small = [column for column in self.numeric if column.small]
        self.words = [column for column in self.columns if not column.numeric and column.full]
        self.named_rows = any(column.names_rows for column in self.words[:2])
        self.all_numbers = len(self.numeric) == len(self.columns)


RULES: Rules[Shape, Layout | None] = Rules()  # None: the cells would serve for both


def guess_layout(table: Table) -> Layout | None:
    """None also if no rule fits, as with a block of small numbers."""
    return found.outcome if (found := RULES.first(Shape(table))) else None


@RULES.rule("long", "user,item,rating|Ana,Up,5")
def headings_name_a_user_and_an_item(shape: Shape) -> bool:
    """And not by chance, as "Name" and the film "The Game" would."""
    columns = shape.columns
    named = [found[0] for role in ("user", "item") if (found := best_named(columns, role))]
    if len(named) < 2 or len(columns) == 2 or not any(column.names_rows for column in named):
        return len(named) == 2
    rest = [column for column in columns if column.numeric and column not in named]
    if any(column.numeric and not is_id(column.heading) for column in named):
        plainly = all(is_named(column.heading, "user", "item") for column in named)
        return plainly and (_valued(rest) or (len(rest) < 2 and all(c.full for c in named)))
    valued = any(best_named(rest, role) for role in ("rating", "count"))
    return valued or sum(column.small for column in rest) < 3


@RULES.rule("wide", ",Up,Big,Jaws|Ana,x,,x|Bo,,x,x")
def columns_share_a_few_words(shape: Shape) -> bool:
    texts = [set(column.distinct[:20]) for column in shape.columns[1:] if not column.numeric]
    shared = len(set().union(*texts))
    return 2 * len(texts) >= len(shape.columns) and shared < min(0.75 * sum(map(len, texts)), 10)


@RULES.rule("long", "Ana,Up,5|Ana,Big,3|Bo,Up,4|Bo,Big,1")
def two_columns_of_ids_recur_in_new_pairs(shape: Shape) -> bool:
    """Names, or whole numbers that are headed as ids or are on another scale than the rest."""
    listed = not shape.headed or any(column.grouped for column in shape.numeric[:2])
    unlike = listed and bool(shape.numeric) and not _alike(shape.numeric)
    numbers = [c for c in shape.numeric[:8] if is_id(c.heading) or (unlike and not c.small)]
    ids = [c for c in numbers if c.full and not c.fractional and c.variety <= 0.5]
    ids += [] if shape.named_rows else [c for c in shape.words[:4] if not c.names_rows]
    return any(are_keys(*pair) for pair in combinations(ids, 2))


@RULES.rule("wide", "Ana,5,,1|Bo,,2,3")
def numbers_fill_many_columns_or_have_gaps(shape: Shape) -> bool:
    return len(shape.numeric) >= MANY or sum(not column.full for column in shape.numeric) > 1


@RULES.rule("long", "kto,co,rating|Ana,71,5|Bo,72,3")
def one_column_is_called_the_rating(shape: Shape) -> bool:
    peers = len(shape.numeric) > 2 + (not shape.words) and _alike(shape.numeric)
    return _valued(shape.numeric) and len(shape.columns) > 2 and not peers


@RULES.rule("long", "1,1,5,great|1,2,3,so so|1,3,1,no|2,1,4,fine|2,3,2,dull|3,2,5,best")
def sorted_ids_stand_beside_text(shape: Shape) -> bool:
    ids = shape.columns[:2]
    enough = len(ids) == 2 and len(ids[0].table) >= ENOUGH and bool(shape.words)
    return enough and ids[0].sorted_ids and ids[1].variety <= 0.75 and are_keys(*ids)


@RULES.rule("wide", "Name,Up|Ana,5|Bo,3")
def names_stand_beside_one_item(shape: Shape) -> bool:
    one_item = len(shape.columns) == 2 and len(shape.small) == 1 and shape.named_rows
    return one_item or len(shape.columns) < 2


@RULES.rule("wide", "Ana,5,3|Bo,4,1")
def names_stand_beside_numbers_on_one_scale(shape: Shape) -> bool:
    headed = shape.headed and (len(shape.small) > 1 or len(shape.words) < 2)
    named = not shape.all_numbers and (shape.named_rows or not shape.words)
    return named and len(shape.numeric) > 1 and (headed or _alike(shape.numeric))


@RULES.rule("long", "Ana,71,5|Ana,72,3|Ana,75,1|Bo,71,4")
def other_names_stand_beside_numbers(shape: Shape) -> bool:
    return not shape.all_numbers


# From here on, every column holds numbers.


@RULES.rule("wide", "101,5,3|102,4,1|107,2,2")
def ids_stand_beside_numbers_on_one_scale(shape: Shape) -> bool:
    first, *rest = shape.columns
    return len(rest) > 1 and first.variety == 1 and not first.small and _alike(rest)


@RULES.rule("wide", "4.5,3,1.5|2,3.5,4")
def too_many_columns_could_be_ratings(shape: Shape) -> bool:
    columns = shape.columns
    return sum(c.fractional for c in columns) > 1 or (len(columns) == 4 and _alike(columns))


@RULES.rule(None, "55,80,31|70,45,90|55,62,20|91,33,47")
def large_numbers_have_gaps_or_seldom_recur(shape: Shape) -> bool:
    first, second, *rest = shape.columns
    seldom = min(first.variety, second.variety) > SELDOM_RECURS
    once_each = bool(rest) and seldom and not (shape.small or shape.timed)
    unsure = once_each or not all(column.full for column in shape.columns)
    return unsure and len(shape.small) < len(shape.columns) and (shape.headed or not first.grouped)


@RULES.rule("long", "1,31,5|1,57,3|2,31,4")
def some_numbers_are_too_large_for_ratings(shape: Shape) -> bool:
    return len(shape.small) < len(shape.columns)


@RULES.rule("wide", "Up,Big,Jaws|5,3,1|4,2,1|5,1,5")
def first_columns_are_no_ids(shape: Shape) -> bool:
    first, second = shape.columns[:2]
    top = max(shape.columns[-1].numbers.max(), 5)
    like_ids = first.grouped or max(first.numbers.max(), second.numbers.max()) > top
    broken = first.fractional or not (first.full and second.full)
    return broken or (shape.headed and not (are_keys(first, second) and like_ids))


@RULES.rule("long", "1,1,5|1,2,3|2,1,4|2,3,1")
def small_ids_never_repeat_a_pair(shape: Shape) -> bool:
    first, second = shape.columns[:2]
    keyed = are_keys(first, second) and (first.sorted_ids or len(first.table) >= LONG_ENOUGH)
    return not shape.headed and (shape.timed or keyed)


def _valued(columns: list[Column]) -> bool:
    return any(is_named(column.heading, "rating", "count") for column in columns)


def _alike(columns: list[Column]) -> bool:
    """Whether the columns could be on one scale."""
    if any(column.small for column in columns):
        return all(column.small for column in columns)
    tops = [np.abs(column.numbers).max() for column in columns]
    return max(tops) <= 10 * min(tops)
