"""Ratings as a file gives them, before markers and repeats are dealt with."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from cfviz.io.reading.cells import DATE, NUMBER, UNRATED, matches
from cfviz.io.reading.notes import LISTED, Notes, listing, quote
from cfviz.io.reading.options import Answer, Question, ReadOptions
from cfviz.io.reading.table import Column, Table
from cfviz.io.reading.verdicts import in_words

Meaning = Literal["rating", "count", "rank"]


@dataclass(frozen=True)
class Entries:
    user_labels: pd.Index
    item_labels: pd.Index
    rows: pd.DataFrame  # user and item (places in the labels), value, line; perhaps time, type
    meaning: Meaning | None = None  # what the file calls its values
    gaps: int | None = None  # the unrated cells of a matrix; None for a long table
    type_names: tuple[str, ...] = ()
    beside: tuple[Column, ...] = ()  # the columns that may describe users or items


def read_values(
    table: Table,
    codes: np.ndarray,
    lines: np.ndarray,
    meaning: Meaning | None,
    options: ReadOptions,
    notes: Notes,
) -> tuple[np.ndarray, ReadOptions]:
    """The number in each of these cells. Those with none are NaN, and noted unless blank."""
    places, distinct = pd.factorize(codes)
    texts, types = table.texts.take(distinct), table.types[distinct]
    numbers = in_words(table, distinct, np.bincount(places), options.order)
    if options.order:
        notes.append(f"Read {listing(options.order)} as 1 to {len(options.order)}.")

    def first_line(which: np.ndarray) -> tuple[str, str]:
        first = int(which.argmax())
        return quote(texts[first].as_py()), notes.at(lines[(places == first).argmax()])

    decimal = options.decimal
    unsure = {mark: matches(texts, rf"^[-+]?[1-9]\d?\d?\{mark}\d\d\d$") for mark in ".,"}
    if (either := unsure["."] | unsure[","]).any() and not table.literal:
        sure = (types == NUMBER) & ~either
        decimal = decimal or _decimal_mark(texts.filter(sure), numbers[sure], unsure, meaning)
        if decimal is None:
            text, where = first_line(either)
            mark = "," if "," in text else "."
            raise Question(
                f"What number is {text} on {where}?",
                Answer(f"About {text[1:].partition(mark)[0]}, with decimals", {"decimal": mark}),
                Answer(text[1:-1].replace(mark, ""), {"decimal": ".,".replace(mark, "")}),
            )
        grouped = unsure[".,".replace(decimal, "")]
        numbers = np.where(grouped, np.round(numbers * 1000), numbers)

    if (marks := np.isnan(numbers) & (types == UNRATED)).any():
        where = notes.at(lines[marks[places]])
        notes.append(f"Read {listing(texts.filter(marks).to_pylist())} as unrated: {where}.")
    words = np.flatnonzero(np.isnan(numbers) & (types >= DATE))
    for word in words[:LISTED]:
        why = f"with {quote(texts[word].as_py())}, which is not a number"
        notes.left_out(lines[places == word], "cell", why)
    notes.left_out(lines[np.isin(places, words[LISTED:])], "more cell", "with no number")
    return numbers[places], options.filled(decimal=decimal)


def _decimal_mark(
    texts: pa.Array, numbers: np.ndarray, unsure: dict[str, np.ndarray], meaning: Meaning | None
) -> Literal[".", ","] | None:
    """The decimal mark, going by the numbers that are not like 1,234 or 1.234."""
    point = matches(texts, r"^[^.]*\.\d+$|,\d\d\d,").any()
    comma = matches(texts, r"^[^,]*,\d+$|\.\d\d\d\.").any()
    if point != comma:
        return "." if point else ","
    like_counts = meaning == "count" or (np.abs(numbers) > 100).any()
    if unsure[","].any():
        return "." if like_counts and not unsure["."].any() else None
    return None if like_counts else "."
