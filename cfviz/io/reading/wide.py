"""A matrix: what names its rows, which columns hold ratings, and which way round it is."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
import pandas as pd

from cfviz.io.reading import limits, margins
from cfviz.io.reading.cells import BLANK, NUMBER, UNRATED, as_labels, numbered_apart
from cfviz.io.reading.entries import Entries, read_values
from cfviz.io.reading.headings import best_named, is_id, is_named, is_personal, sign, words
from cfviz.io.reading.notes import Notes, listing, quote
from cfviz.io.reading.options import NONE, Answer, Question, ReadOptions
from cfviz.io.reading.sides import items_first
from cfviz.io.reading.table import Column, Table
from cfviz.io.reading.times import looks_like_time

_GRID_QUESTION = re.compile(r"(.*\S)?\s*\[(.+)\]", re.DOTALL)  # Rate these films [Heat]


def read_wide(table: Table, options: ReadOptions, notes: Notes) -> tuple[Entries, ReadOptions]:
    if (given := options.user or options.item) is None:
        label = _row_names(table)
    else:
        label = None if given == NONE else table.column(given)
    row_names = as_labels(table.text(label.codes)) if label else [""] * len(table)
    headings = list(table.header or [""] * table.width)
    cells = _cells(table, [column for column in table.columns if column != label])
    cells, ignored = _without_margins(table, cells, label, row_names, options, notes)
    rows, columns = cells["row"].to_numpy(), cells["column"].to_numpy()
    limits.check(int((cells["value"].abs() > 0).sum()), "ratings")
    lines = table.lines[rows]
    values, options = read_values(table, cells["code"].to_numpy(), lines, None, options, notes)

    rated = ~np.isnan(values)
    rows, columns, values, lines = rows[rated], columns[rated], values[rated], lines[rated]
    kept_rows, rows = _compact(rows, len(table))
    kept_columns, columns = _compact(columns, table.width)
    across = as_labels(_grid_items([headings[n] for n in kept_columns]))
    down = [row_names[n] for n in kept_rows]
    flipped = options.items_in_rows
    if flipped is None:
        flipped = options.item is not None or _rows_are_items(label, down, across, notes)
    row_noun, column_noun = ("item", "user") if flipped else ("user", "item")
    separate = options.repeats in (None, "separate")
    down = _completed(down, row_noun, separate, notes, table.lines[kept_rows])
    across = _completed(across, column_noun, separate, notes)

    frame = pd.DataFrame({"value": values, "line": lines})
    labels = {}
    for noun, names, places in ((row_noun, down, rows), (column_noun, across, columns)):
        merged, labels[noun] = pd.factorize(pd.Index(names, dtype="str"))
        frame[noun] = merged[places]
    if flipped:
        frame = frame.sort_values("user", kind="stable")
    gaps = len(frame) < len(down) * len(across)
    guesses = {"user": label.name if label else NONE, "ignore": ignored, "items_in_rows": flipped}
    return Entries(labels["user"], labels["item"], frame, gaps=gaps), options.filled(**guesses)


def _row_names(table: Table) -> Column | None:
    columns = table.columns
    first = columns[0]
    outer = dict.fromkeys([*columns[:8], *columns[-3:]])
    varied = [
        c for c in outer if c.variety > 0.5 and c.count(BLANK) < len(table) / 2 and not c.dated
    ]
    texts = [c for c in varied if not c.numeric and not is_named(c.heading, "trait")]
    unlike_ratings = [
        c for c in varied if c in texts or not c.small or c == first or is_id(c.heading)
    ]
    for candidates in (texts, unlike_ratings):
        named = [c for c in candidates if is_named(c.heading, "user", "item")]
        if named := best_named(named, "user") + best_named(named, "item"):
            return min(named, key=lambda column: column.index)
    if not first.numeric and is_named(first.heading, "user", "item"):
        return first
    leading = [
        c
        for c in texts
        if not any(o.small and not o.counter for o in columns[:8] if o.index < c.index)
    ]
    if found := leading or [c for c in texts if not c.heading and c.full]:
        return found[0]
    if first not in varied or first.fractional or looks_like_time(first):
        return None
    if table.header and (
        not first.heading or is_id(first.heading) or re.search(r"[\\/]", first.heading)
    ):
        return first
    rest = table.numbers[table.codes[:200, first.index + 1 :]]
    top = np.abs(rest[~np.isnan(rest) & ~np.isin(rest, margins.MARKERS)]).max(initial=0)
    if first.variety < 1 or not first.full or not first.numeric or is_named(first.heading, "trait"):
        return None
    if first.counter:
        return first if not first.heading or len(table) > top else None
    beyond = np.mean(first.numbers > max(top, 10)) > 0.5 or (len(table) > 11 and top <= 10)
    return (
        first
        if beyond and 0 not in margins.summaries(_cells(table, columns), [""] * table.width)
        else None
    )


def _cells(table: Table, columns: list[Column]) -> pd.DataFrame:
    """The cells of these columns that hold anything, row after row."""
    wanted = np.zeros(table.width, dtype=bool)
    wanted[[column.index for column in columns]] = True
    rows, places = (a.astype(np.int32) for a in np.nonzero((table.codes != 0) & wanted))
    codes = table.codes[rows, places]
    parts = {"row": rows, "column": places, "code": codes, "value": table.numbers[codes]}
    return pd.DataFrame(parts, copy=False)


def _without_margins(
    table: Table,
    cells: pd.DataFrame,
    label: Column | None,
    row_names: list[str],
    options: ReadOptions,
    notes: Notes,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The cells that are meant as ratings, and the names of the columns left out."""
    headings = table.header or [""] * table.width
    columns = [column for column in table.columns if column != label]
    numeric = {c.index for c in columns if c.numeric and not looks_like_time(c)}
    if not numeric:  # ticks, or words that read_values will refuse
        numeric = {c.index for c in columns if len(c.distinct) < 8 and not c.dated}
    empty = {n for n, heading in enumerate(headings) if heading} - {label.index if label else -1}
    reasons = {"with no ratings": ({column.index for column in columns} | empty) - numeric}

    numbers = cells[cells["column"].isin(numeric) & cells["value"].notna()]
    turned = numbers.rename(columns={"row": "column", "column": "row"})
    summary_rows = margins.summaries(turned, row_names)
    if label and (options.items_in_rows or is_named(label.heading, "item")):
        summary_rows |= {n for n, name in enumerate(row_names[:12]) if is_personal(name)}
    numbers = numbers[~numbers["row"].isin(summary_rows)] if summary_rows else numbers
    grid = (
        {n for n in numeric if _GRID_QUESTION.fullmatch(headings[n])}
        if _is_grid(headings)
        else numeric
    )
    guessed = {"outside the survey's grid": numeric - grid}
    guessed["of numbers that are not ratings"] = margins.traits(numbers, headings) & grid
    guessed["of row numbers"] = {
        c.index
        for c in columns[:2]
        if table.header and (not c.heading or is_id(c.heading)) and c.counter
    }
    numbers = numbers[~numbers["column"].isin(set.union(*guessed.values()))]
    guessed["of means, totals or counts"] = margins.summaries(numbers, headings)
    if options.ignore is None:
        reasons |= guessed
    else:
        asked = {table.column(name).index for name in options.ignore if name != NONE}
        reasons["as asked"] = asked & numeric
        if doubtful := sorted(set.union(*guessed.values()) - asked):
            names = listing([table.names[n] for n in doubtful])
            notes.append(f"Read as ratings, since they are not among the ignored columns: {names}.")

    for why, places in reasons.items():
        notes.left_out_named([table.names[n] for n in sorted(places)], "column", why)
    for row in sorted(summary_rows):
        where = notes.at(table.lines[row])
        notes.append(f"Left out {where} ({table.quoted_row(row)}), which holds no one's ratings.")
    dropped = sorted(set.union(*reasons.values()))
    cells = cells[~cells["column"].isin(dropped) & ~cells["row"].isin(summary_rows)]
    used = np.zeros(len(table), dtype=bool)
    types = table.types[cells["code"].to_numpy()]
    used[cells["row"].to_numpy()[types == NUMBER if NUMBER in types else types >= UNRATED]] = True
    used[list(summary_rows)] = True
    notes.left_out(table.lines[~used], notes.unit, "with no ratings")
    return cells, tuple(table.names[n] for n in dropped)


def _is_grid(headings: list[str] | tuple[str, ...]) -> bool:
    found = filter(None, (_GRID_QUESTION.fullmatch(h) for h in headings if h.endswith("]")))
    return max(Counter(match[1] for match in found).values(), default=0) > 1


def _grid_items(headings: list[str]) -> list[str]:
    """The items alone, where a survey has put its question before each."""
    if not _is_grid(headings):
        return headings
    items = [found[2].strip() if (found := _GRID_QUESTION.fullmatch(h)) else h for h in headings]
    return items if len(set(items)) == len(set(headings)) else headings


def _compact(places: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The places that occur, in order, and each place's rank among them."""
    occurs = np.bincount(places, minlength=size) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[places]


def _rows_are_items(label: Column | None, down: list[str], across: list[str], notes: Notes) -> bool:
    corner = re.split(r"[\\/|↓]", label.heading)[0] if label else ""
    if words(corner) != ("name",):  # anything can have a name
        if sign(corner, "item"):
            return True
        if sign(corner, "user"):
            return False
    flipped = items_first(down, across)
    if flipped is None:
        raise Question(
            f"Are the rows ({listing(down[:3])}) users or items?",
            Answer("Users", {"items_in_rows": False}),
            Answer("Items", {"items_in_rows": True}),
        )
    if flipped:
        notes.append(f"Took the rows for items, going by names such as {quote(down[0])}.")
    return flipped


def _completed(
    names: list[str], noun: str, separate: bool, notes: Notes, lines: np.ndarray | None = None
) -> list[str]:
    """A name for each row or column, and with `separate` a name of its own."""

    def where(places: list[int]) -> str:
        return "" if lines is None else f" ({notes.at(lines[places])})"

    if unnamed := [n for n, name in enumerate(names) if not name]:
        names = [name or f"{noun.title()} {n}" for n, name in enumerate(names, 1)]
        notes.append(f"Numbered the {noun}s that have no name{where(unnamed)}.")
    apart = numbered_apart(names) if separate else names
    if renamed := [n for n, name in enumerate(names) if name != apart[n]]:
        shown = listing([apart[n] for n in renamed])
        notes.append(f"Kept {noun}s of the same name apart, as {shown}{where(renamed)}.")
    return apart
