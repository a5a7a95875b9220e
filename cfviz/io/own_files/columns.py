"""Finding the users and the items in a file: by their headings, or by being the data set's own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading import Question
from cfviz.io.reading.cells import NUMBER, WORD, as_labels
from cfviz.io.reading.headings import best_named, is_named, words
from cfviz.io.reading.notes import listing, quote
from cfviz.io.reading.sources import Source, open_source
from cfviz.io.reading.table import Column, Table
from cfviz.ratings import Axis, Ratings

_RANK = {"rank", "position", "pos", "order", "place", "slot", "rnk"}
SCORE = {"prediction", "predicted", "pred", "est", "estimate", "estimated", "guess", "score"}
SCORE |= {"hat", "yhat", "probability", "prob", "proba", "relevance", "confidence"}
_SEARCHED = 12  # columns


@contextmanager
def about(what: str) -> Iterator[None]:
    """A refusal inside says which file is meant."""
    try:
        yield
    except CfvizError as refusal:
        why = refusal.question if isinstance(refusal, Question) else refusal
        raise CfvizError(f"{what}: {why}") from None


class Columns(NamedTuple):
    table: Table
    user: Column
    item: Column

    @classmethod
    def of(cls, source: Source, data: Ratings) -> Columns:
        table = table_of(source, data)
        first = pd.Index(as_labels(table.row(0), table.literal))
        wordy = (table.types[table.codes[0]] == WORD).any()
        named = any(is_named(cell, "user") for cell in first[:_SEARCHED])
        known = (
            first.isin(data.user_labels).any() or by_title(first, data).isin(data.item_labels).any()
        )
        if table.headed or (wordy and (named or not known)):
            table = replace(table.rows(slice(1, None)), header=tuple(table.row(0)))
        if not len(table):
            raise CfvizError("It has a header, and nothing under it.")
        for column in table.columns:
            if column.heading.casefold() == "model" and len(column.distinct) > 1:
                models = listing(table.text(column.distinct))
                raise CfvizError(f"It holds several models: {models}. Give each its own file.")
        numeric = [one for one in table.columns if one.numeric]
        figures = _only(_headed(numeric, _RANK)) + _only(_headed(numeric, SCORE))
        ids = [one for one in table.columns[:_SEARCHED] if one not in figures]
        user = _column_of("user", ids, data)
        rest = [one for one in ids if one != user]
        named_items = best_named(rest, "item")
        rest = [one for one in rest if one in named_items or not counts_up(one, user)] or rest
        return cls(table, user, _column_of("item", rest, data))

    @property
    def numbers(self) -> list[Column]:
        others = (one for one in self.table.columns if one not in (self.user, self.item))
        return [one for one in others if one.count(NUMBER) and not is_named(one.heading, "time")]

    @property
    def unheaded(self) -> list[Column]:
        return [] if self.table.header else self.numbers

    def headed(self, names: set[str]) -> list[Column]:
        return _headed(self.numbers, names)

    @property
    def ranks(self) -> list[Column]:
        return [] if _headed([self.item], _RANK) else _only(self.headed(_RANK))


def _headed(columns: list[Column], names: set[str]) -> list[Column]:
    return [one for one in columns if names.intersection(words(one.heading))]


def _only(columns: list[Column]) -> list[Column]:
    """Several such as "rank 1" and "rank 2" hold items."""
    return columns if len(columns) == 1 else []


def counts_up(column: Column, user: Column) -> bool:
    """Whether each user's numbers count up from 0 or 1, as ranks do."""
    numbers = pd.Series(column.table.numbers[column.codes])
    steps = numbers - numbers.groupby(user.codes).rank(method="first")
    return bool((steps == 0).all() or (steps == -1).all())


def table_of(source: Source, data: Ratings) -> Table:
    table = next(iter(open_source(source).sheets.values()))()
    if not len(table):
        raise CfvizError("It is empty.")
    if len(table.columns) < 2:
        raise CfvizError(
            f"It has one column, as in {table.quoted_row(0)}. It needs users and items."
        )
    return table


def _column_of(axis: Axis, columns: list[Column], data: Ratings) -> Column:
    """The one that is headed so, or else the first that mostly holds the data's labels."""
    if not columns:
        raise CfvizError(f"It has no column of {axis}s.")
    named = best_named(columns, axis)
    column = max(named or columns, key=lambda one: round(share_known(one, data, axis) + 0.2))
    if not share_known(column, data, axis):
        column = max(named or columns, key=lambda one: share_known(one, data, axis))
    if not share_known(column, data, axis):
        raise CfvizError(none_known(axis, labels_in(column).unique(), data))
    return column


def share_known(column: Column, data: Ratings, axis: Axis) -> float:
    labels = as_labels(column.sample(), column.table.literal)
    if axis == "user":
        return float(pd.Index(labels).isin(data.user_labels).mean())
    items = pd.Index([item for cell in labels for item in items_in(cell, data)])
    return float(by_title(items, data).isin(data.item_labels).mean()) if len(items) else 0.0


def labels_in(column: Column) -> pd.Index:
    places, codes = pd.factorize(column.codes)
    return pd.Index(as_labels(column.table.text(codes), column.table.literal), dtype="str")[places]


def numbers_in(column: Column) -> np.ndarray:
    table = column.table
    numbers = table.numbers[column.codes]
    for row in np.flatnonzero((table.types[column.codes] == WORD) | np.isinf(numbers))[:1]:
        cell = quote(table.row(row)[column.index])
        raise CfvizError(f"{table.unit.title()} {table.lines[row]:,} has {cell} for a number.")
    return numbers


def items_in(cell: str, data: Ratings) -> list[str]:
    """The items in a cell such as "a|b", "a b" or "['a', 'b']"."""
    if cell in data.item_labels or cell in data.names("item"):
        return [cell]
    mark = next((one for one in "|;," if one in cell), " ")
    return [
        part
        for one in cell.strip("[]").split(mark)
        if (part := re.sub(r"^[ '\"]+|[ '\"]+$", "", one))
    ]


def by_title(items: pd.Index, data: Ratings) -> pd.Index:
    """With each title replaced by its item's id."""
    places = data.names("item").get_indexer(items)
    return items.where((places < 0) | items.isin(data.item_labels), data.item_labels[places])


def by_id(entries: pd.DataFrame, data: Ratings) -> pd.DataFrame:
    return entries.assign(item=by_title(pd.Index(entries["item"], dtype="str"), data))


def none_known(axis: Axis, labels: pd.Index, data: Ratings) -> str:
    return (
        f"None of its {axis}s, such as {listing(labels[:3])}, is in the data, whose {axis}s are "
        f"like {listing(data.labels(axis)[:3])}."
    )
