"""The numbers in the cells that hold the ratings."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cfviz.errors import CfvizError
from cfviz.io.reading.attempt import Attempt, Meaning
from cfviz.io.reading.cells import DATE, NUMBER, OUT_OF, UNRATED, matches
from cfviz.io.reading.notes import LISTED, listing, quote
from cfviz.io.reading.options import Answer, Question
from cfviz.io.reading.verdicts import in_words


def read_values(it: Attempt, codes: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """The number in each of these cells. Those with none are NaN, and noted unless blank."""
    table, options, notes = it.table, it.options, it.notes
    places, distinct = pd.factorize(codes)
    texts, types = table.texts.take(distinct), table.types[distinct]
    numbers = in_words(table, distinct, np.bincount(places), options.order)
    if options.order:
        notes.append(f"Read {listing(options.order)} as 1 to {len(options.order)}.")

    unsure = {mark: matches(texts, rf"^[-+]?[1-9]\d?\d?\{mark}\d\d\d$") for mark in ".,"}
    if (either := unsure["."] | unsure[","]).any() and not table.literal:
        sure = (types == NUMBER) & ~either
        it.guess(decimal=_decimal_mark(texts.filter(sure), numbers[sure], unsure, it.meaning))
        if it.options.decimal is None:
            text = texts[either.argmax()].as_py()
            mark, other = (",", ".") if "," in text else (".", ",")
            raise Question(
                f"What number is {quote(text)} on {notes.at(lines[either[places].argmax()])}?",
                Answer(f"About {text.partition(mark)[0]}, with decimals", {"decimal": mark}),
                Answer(text.replace(mark, ""), {"decimal": other}),
            )
        grouped = unsure["," if it.options.decimal == "." else "."]
        numbers = np.where(grouped, np.round(numbers * 1000), numbers)

    if len(tops := _tops(texts)) > 1:
        raise CfvizError(
            f"The ratings are out of {listing(tops, str)}. Put them all on one scale, or choose "
            "another column (--rating)."
        )
    if (marks := np.isnan(numbers) & (types == UNRATED)).any():
        where = notes.at(lines[marks[places]])
        notes.append(f"Read {listing(texts.filter(marks).to_pylist())} as unrated: {where}.")
    words = np.flatnonzero(np.isnan(numbers) & (types >= DATE))
    for word in words[:LISTED]:
        why = f"with {quote(texts[word].as_py())}, which is not a number"
        notes.left_out(lines[places == word], "cell", why)
    notes.left_out(lines[np.isin(places, words[LISTED:])], "more cell", "with no number")
    return numbers[places]


def _tops(texts: pa.Array) -> list[str]:
    """The tops of the scales in ratings such as 4/5 and 7 out of 10."""
    found = pc.extract_regex(texts, rf"^[\d.,]+ ?{OUT_OF}\b[^/]*$")
    return found.drop_null().field("top").unique().to_pylist()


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
