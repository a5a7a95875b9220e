"""From a source to a Reading: pick the table, then take it through each step."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.delimited import split_again
from cfviz.io.reading.entries import Entries
from cfviz.io.reading.header import find_table, regular
from cfviz.io.reading.layout import guess_layout
from cfviz.io.reading.long import read_long
from cfviz.io.reading.meaning import interpret
from cfviz.io.reading.notes import LISTED, Notes, listing, quote
from cfviz.io.reading.options import Answer, Question, Reading, ReadOptions
from cfviz.io.reading.repeats import merge_repeats
from cfviz.io.reading.sources import Contents, Source, open_source
from cfviz.io.reading.table import Table
from cfviz.io.reading.titles import described, titled_from
from cfviz.io.reading.wide import read_wide
from cfviz.ratings import Ratings, default_scale

GUESS_ALL = ReadOptions()
_RATINGS_NAME = re.compile(r"(^|/)(ratings?(\.\w+)*|u\.data|[^/]*\.inter)$", re.IGNORECASE)
_TITLES_NAME = re.compile(
    r"(^|/)((movie|film|item|title|book|product)s?(\.\w+)*|[^/]*\.item)$", re.IGNORECASE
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
        contents = open_source(source)
        sheet, reading = _read_best_sheet(contents, options)
    except CfvizError as error:
        if isinstance(error, Question) or not name:
            raise
        raise CfvizError(f"{quote(name)}: {error}") from error
    if not sheet:
        return reading
    options = replace(reading.options, sheet=sheet)
    reading = replace(reading, options=options, sheets=tuple(contents.sheets))
    return _with_other_sheets(reading, contents, sheet)


def read_ratings(source: Source, **options: Any) -> Ratings:
    """The ratings alone. The keywords are the fields of ReadOptions."""
    return read(source, ReadOptions(**options)).ratings


def with_titles(ratings: Ratings, source: Source) -> Ratings:
    """The same ratings, with the items' titles and genres from a second file."""
    sheets = open_source(source).sheets
    name = next(filter(_TITLES_NAME.search, sheets), next(iter(sheets)))
    return titled_from(ratings, sheets[name]())


def _read_best_sheet(contents: Contents, options: ReadOptions) -> tuple[str, Reading]:
    names = list(contents.sheets)
    if options.sheet is not None and names != [""]:
        names = [name for name in names if name.casefold() == options.sheet.casefold()][:1]
        if not names:
            there = listing(contents.sheets)
            raise CfvizError(f"There is no sheet {quote(options.sheet)}. There are {there}.")
    names = list(filter(_RATINGS_NAME.search, names)) or names
    if len(names) == 1:
        return names[0], _read_table(contents.sheets[names[0]](), options)

    names = sorted(names, key=lambda name: -contents.sizes.get(name, 0))[:LISTED]
    limits.check(sum(contents.sizes.get(name, 0) for name in names), "bytes")
    outcomes: dict[str, Reading | CfvizError] = {}
    sizes: dict[str, float] = {}
    for name in names:
        table = None
        try:
            table = contents.sheets[name]()
            outcomes[name] = _read_table(table, options)
        except CfvizError as error:
            outcomes[name] = error
        sizes[name] = _promise(table, outcomes[name]) / (10 if _TITLES_NAME.search(name) else 1)
    best = max(sizes, key=sizes.__getitem__)
    if len(rivals := [name for name in names if sizes[name] > sizes[best] / 2]) > 1:
        if not all(isinstance(outcomes[name], Reading | Question) for name in rivals):
            rivals = [name for name in rivals if isinstance(outcomes[name], Reading | Question)]
        if len(rivals) > 1:
            answers = (Answer(name, {"sheet": name}) for name in rivals)
            raise Question("Several tables could hold the ratings. Which one?", *answers)
        best = rivals[0] if rivals else best
    if isinstance(outcome := outcomes[best], Reading):
        return best, outcome
    raise outcome if isinstance(outcome, Question) else CfvizError(f"In {quote(best)}: {outcome}")


def _promise(table: Table | None, outcome: Reading | CfvizError) -> float:
    """Roughly how many ratings a sheet has. One that cannot even be opened must not be hidden."""
    if table is None:
        return np.inf if "too large" in str(outcome) else 0
    if isinstance(outcome, Reading):
        ratings = outcome.ratings
        return len(ratings) * (1 if min(ratings.n_users, ratings.n_items) > 1 else 0.01)
    return np.count_nonzero(table.codes) / (3 if isinstance(outcome, Question) else 1000)


def _with_other_sheets(reading: Reading, contents: Contents, sheet: str) -> Reading:
    """Take titles from the sheet or file that is named for them, and say what was not read."""
    others = [name for name in contents.sheets if name != sheet]
    ratings, notes = reading.ratings, list(reading.notes)
    if titles := next(filter(_TITLES_NAME.search, others), None):
        others.remove(titles)
        try:
            ratings = titled_from(ratings, contents.sheets[titles]())
            notes.append(f"Took the items' titles from {quote(titles)}.")
        except CfvizError as error:
            notes.append(f"Took no titles from {quote(titles)}. {error}")
    if others:
        notes.append(f"Read {quote(sheet)}, and not {listing(others)}.")
    return replace(reading, ratings=ratings, notes=tuple(notes))


def _read_table(table: Table, options: ReadOptions) -> Reading:
    notes = Notes(table.unit)
    table = find_table(split_again(table), options, notes)
    if len(table.columns) < 2:
        raise CfvizError(
            f"There is only one column, as in {table.quoted_row(0)} on {notes.at(table.lines[0])}. "
            "Ratings need users and items, separated by commas, semicolons, tabs, spaces, | or ::."
        )
    options = options.filled(header=bool(table.header), layout=_layout(table, options))
    table = regular(table, options.layout == "wide", notes)
    entries, options = (read_wide if options.layout == "wide" else read_long)(table, options, notes)
    rows, counts, options = interpret(entries, options, table.literal, notes)
    if rows.empty:
        raise CfvizError(" ".join(["The file holds no ratings.", *notes[-3:]]))
    limits.check(len(rows), "ratings")
    rows, options = merge_repeats(rows, counts, options, notes)
    if options.kind == "implicit" and not counts:
        notes.append("Read as implicit data: each rating counts as one event, whatever its value.")
        rows = rows.assign(value=1.0)
    ratings = _build(entries, rows, options, notes)
    return Reading(ratings, tuple(notes), replace(options, scale=ratings.scale), table.names, ())


def _layout(table: Table, options: ReadOptions) -> str:
    if options.layout:
        return options.layout
    if table.literal or options.rating or (options.user and options.item):
        return "long"
    if layout := "wide" if options.items_in_rows else guess_layout(table):
        return layout
    raise Question(
        f"Is each row, such as {table.quoted_row(0)}, a user and an item, or a row of a matrix?",
        Answer("A user, an item and perhaps a rating", {"layout": "long"}),
        Answer("One user's ratings of several items", {"layout": "wide"}),
    )


def _build(entries: Entries, rows: pd.DataFrame, options: ReadOptions, notes: Notes) -> Ratings:
    labels, places = {}, {}
    for axis, known in (("user", entries.user_labels), ("item", entries.item_labels)):
        rated = np.bincount(rows[axis], minlength=len(known)) > 0
        notes.left_out_named(known[~rated], axis, "with no rating")
        labels[axis], places[axis] = known[rated], (np.cumsum(rated) - 1)[rows[axis]]
        if len(alike := labels[axis][labels[axis].str.lower().duplicated(keep=False)]):
            notes.append(f"Kept apart {axis}s that differ only in letter case: {listing(alike)}.")
    values, kind = rows["value"].to_numpy(), options.kind or "explicit"
    scale = options.scale if options.scale and kind == "explicit" else default_scale(values, kind)
    times = rows["time"].to_numpy() if "time" in rows and rows["time"].notna().any() else None
    users, items = places["user"], places["item"]
    ratings = Ratings(labels["user"], labels["item"], users, items, values, scale, kind, times)
    return described(ratings, entries.titles, entries.genres)
