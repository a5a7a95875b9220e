"""From a source to a Reading: pick the table, then take it through each step."""

from dataclasses import replace
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.events import Events
from cfviz.io.reading import limits
from cfviz.io.reading.asking import read_or_ask
from cfviz.io.reading.attempt import Attempt
from cfviz.io.reading.attributes import with_descriptions
from cfviz.io.reading.event_types import weigh
from cfviz.io.reading.formats.delimited import split_again
from cfviz.io.reading.header import find_table, regular, without_rows
from cfviz.io.reading.layout import guess_layout
from cfviz.io.reading.lists import as_long, list_layout
from cfviz.io.reading.long import read_long
from cfviz.io.reading.meaning import interpret
from cfviz.io.reading.notes import Notes, quote
from cfviz.io.reading.options import LAYOUTS, NONE, Answer, Question, Reading, ReadOptions
from cfviz.io.reading.repeats import settle_repeats
from cfviz.io.reading.sense import refuse_own_export
from cfviz.io.reading.sheets import read_sheet, titles_sheet
from cfviz.io.reading.sources import Source, open_source
from cfviz.io.reading.spellings import settle_spellings
from cfviz.io.reading.table import Table
from cfviz.io.reading.titles import titled_from
from cfviz.io.reading.wide import read_wide
from cfviz.ratings import Ratings

GUESS_ALL = ReadOptions()

_NO_USERS = (
    ": one person's list, or a file of titles, has no users. If each line is a basket, choose that "
    "layout (--layout baskets)"
)


def read(source: Source, options: ReadOptions = GUESS_ALL, name: str = "") -> Reading:
    """Read a path, a file's bytes, pasted cells (as bytes) or a DataFrame.

    Raises Question where the file leaves a guess open that would change the numbers. The format
    is told from the content; `name` only says in a refusal which file is meant.

    >>> reading = read(b"Name;Up;Heat\\nAna;5;3,5\\nBo;?;4\\nMean;5;3,75")
    >>> reading.ratings
    <Ratings: 2 users × 2 items, 3 ratings from 1 to 5>
    >>> reading.options.layout, len(reading.notes)
    ('wide', 2)
    """
    try:
        contents = open_source(source, options.encoding)
        return read_sheet(
            contents, options.sheet, lambda table: read_or_ask(_read, split_again(table), options)
        )
    except CfvizError as error:
        if isinstance(error, Question) or not name:
            raise
        raise CfvizError(f"{quote(name)}: {error}") from error


def read_ratings(source: Source, **options: Any) -> Ratings:
    """The ratings alone. The keywords are the fields of ReadOptions."""
    return read(source, ReadOptions(**options)).ratings


def with_titles(ratings: Ratings, source: Source, encoding: str | None = None) -> Ratings:
    """The same ratings, with the items' titles and genres from a second file."""
    sheets = open_source(source, encoding).sheets
    return titled_from(ratings, sheets[titles_sheet(list(sheets)) or next(iter(sheets))]())


def _read(table: Table, given: ReadOptions) -> Reading:
    it = Attempt(table, given.filled(encoding=table.encoding), Notes(table.unit))
    written = _take_shape(it)
    wide = it.options.layout == "wide"
    (read_wide if wide else read_long)(it)
    if not wide and not it.table.literal:
        settle_spellings(it)
    counts = interpret(it)
    if it.rows.empty:
        raise CfvizError(
            " ".join([f"The file holds no ratings{_NO_USERS * wide}.", *it.notes[-3:]])
        )
    limits.check(len(it.rows), "ratings")
    if given.reverse and it.options.kind == "implicit":
        raise CfvizError("Only ratings can be reversed, and these are counts or events.")
    if it.type_names:
        it.options = weigh(it.type_names, it.rows["type"], it.options, given.event, it.notes)
    elif given.weights is not None or given.target not in (None, NONE):
        raise CfvizError("Weights and a target need a column of event types. Say which it is.")
    settle_repeats(it, counts)
    ratings = _build(it)
    if not wide:
        ignored = {it.table.column(name) for name in given.ignore or ()}
        wanted = [column for column in it.beside if column not in ignored]
        ratings, kept = with_descriptions(ratings, it.rows, wanted, it.notes)
        unused = tuple(column.name for column in it.beside if column not in kept)
        it.notes.left_out_named(() if it.table.literal else unused, "column", "beside the ratings")
        it.guess(ignore=unused)
    options = replace(it.options, scale=ratings.scale).filled(missing=NONE)
    return Reading(ratings, tuple(it.notes), options, it.table.names, rows=written.outer_rows())


def _take_shape(it: Attempt) -> Table:
    """Settle the header and the layout. Returns the rows of data as they are written."""
    table, options, notes = it.table, it.options, it.notes
    if layout := list_layout(table, options):
        written, (table, headed) = table, as_long(table, options.filled(layout=layout), notes)
    else:
        limits.check(len(table) * int(table.widths.max(initial=0)), "cells")
        written = table = find_table(table, options, notes)
        headed = bool(table.header)
    table = without_rows(table, options.ignore_rows or (), notes)
    if len(table.columns) < 2:
        raise CfvizError(
            f"There is only one column, as in {table.quoted_row(0)} on {notes.at(table.lines[0])}. "
            "Ratings need users and items, separated by commas, semicolons, tabs, spaces, | or ::."
        )
    if options.user is None:
        refuse_own_export(table)
    it.guess(header=headed, layout=layout or _layout(table, options))
    it.table = regular(table, it.options.layout == "wide", notes)
    return written


def _layout(table: Table, options: ReadOptions) -> str:
    if options.layout:
        return options.layout
    if table.exported_matrix:
        return "wide"
    if table.literal or options.rating or (options.user and options.item):
        return "long"
    if layout := "wide" if options.items_in_rows else guess_layout(table):
        return layout
    raise Question(
        f"What is each row, such as {table.quoted_row(0)}?",
        *(Answer(words, {"layout": layout}) for layout, words in LAYOUTS.items()),
    )


def _build(it: Attempt) -> Ratings:
    rows, options = it.rows, it.options
    for axis, known in it.labels.items():
        rated = np.bincount(rows[axis], minlength=len(known)) > 0
        it.notes.left_out_named(known[~rated], axis, "with no rating")
        it.labels[axis] = known[rated]
        rows[axis] = (np.cumsum(rated, dtype=np.int32) - 1)[rows[axis]]
    users, items, values = (rows[name].to_numpy() for name in ("user", "item", "value"))
    times = rows["time"].to_numpy() if "time" in rows and rows["time"].notna().any() else None
    repeats = "latest" if options.repeats in (None, "separate") else options.repeats
    events = Events(users, items, values, times, repeats)
    if options.weights is not None:
        events = replace(
            events,
            types=rows["type"].to_numpy(),
            type_names=it.type_names,
            weights=tuple(options.weights[name] for name in it.type_names),
            target=None if options.target == NONE else options.target,
        )
    labels = it.labels["user"], it.labels["item"]
    return Ratings.from_events(
        *labels, events, scale=options.scale, kind=options.kind or "explicit"
    )
