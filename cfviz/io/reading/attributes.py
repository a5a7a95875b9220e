"""The columns beside the ratings that describe users or items: titles, genres, countries."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.events import pair_keys
from cfviz.io.reading.cells import as_labels
from cfviz.io.reading.headings import is_id, is_title, sign
from cfviz.io.reading.notes import Notes, quote
from cfviz.io.reading.table import Column
from cfviz.io.reading.titles import split_genres
from cfviz.ratings import Attribute, Axis, Ratings

STEADY = 0.8  # the share of users, or items, whose rows must all agree
MOST_GROUPS = 300
MOST_COLUMNS = 30
AXES: tuple[Axis, ...] = ("user", "item")


def with_descriptions(
    ratings: Ratings, rows: pd.DataFrame, columns: list[Column], notes: Notes
) -> tuple[Ratings, list[Column]]:
    """The ratings with what these columns say of users and items, and the columns so used."""
    kept = {}
    for column in sorted(columns[:MOST_COLUMNS], key=lambda c: "desc" in c.heading.casefold()):
        codes = column.codes[rows["row"]]
        if found := _described(ratings, rows, column, codes):
            ratings, kept[column] = found
    if kept:
        shown = (f"{quote(column.name)} as {what}" for column, what in kept.items())
        notes.append(f"Kept {', '.join(shown)}.")
    return ratings, list(kept)


def _described(
    ratings: Ratings, rows: pd.DataFrame, column: Column, codes: np.ndarray
) -> tuple[Ratings, str] | None:
    def said_of(axis: Axis) -> tuple[float, tuple[str, ...]]:
        steady, usual = _usual_cells(rows[axis].to_numpy(), codes, len(ratings.labels(axis)))
        return steady, tuple(as_labels(column.table.text(usual), column.table.literal))

    heading = column.heading
    owner, _, name = heading.partition(": ")
    if column.table.literal and owner in AXES:
        attribute = Attribute(owner, name, said_of(owner)[1])
        return replace(ratings, attributes=(*ratings.attributes, attribute)), f"the {owner}s' own"
    if not heading or column.dated or column.fractional:
        return None
    if is_title(heading) and not column.numeric and ratings.titles is None:
        steady, titles = said_of("item")
        if steady >= STEADY and len(set(titles)) > ratings.n_items / 2:
            return replace(ratings, titles=titles), "the items' titles"
    if sign(heading, "genre") and ratings.genres is None:
        steady, genres = said_of("item")
        if steady >= STEADY:
            return replace(ratings, genres=tuple(map(split_genres, genres))), "the items' genres"
    if not 1 < len(column.distinct) <= MOST_GROUPS:
        return None
    said = {axis: said_of(axis) for axis in AXES}
    axis = max(AXES, key=lambda axis: said[axis][0])
    steady, values = said[axis]
    names_each = len(set(values)) == len(values) and (is_id(heading) or not sign(heading, "trait"))
    if steady < STEADY or names_each or len(set(values)) < 2:
        return None
    attributes = (*ratings.attributes, Attribute(axis, column.name, values))
    return replace(ratings, attributes=attributes), f"an attribute of {axis}s"


def _usual_cells(ids: np.ndarray, codes: np.ndarray, size: int) -> tuple[float, np.ndarray]:
    """How many of the ids with several rows have one text alone, and each id's most common."""
    ids, codes = ids[codes != 0], codes[codes != 0]
    pairs, uses = np.unique(pair_keys(ids, codes), return_counts=True)
    pairs = pairs[np.argsort(uses, kind="stable")]
    usual = np.zeros(size, np.int32)
    usual[pairs >> 32] = pairs & 0xFFFFFFFF
    several = np.bincount(ids, minlength=size) > 1
    agreeing = np.bincount(pairs >> 32, minlength=size)[several] == 1
    return float(agreeing.mean()) if several.any() else STEADY, usual
