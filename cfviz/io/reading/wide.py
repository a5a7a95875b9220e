"""A matrix: what names its rows, which columns hold ratings, and which way round it is."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading import limits, margins
from cfviz.io.reading.attempt import Attempt
from cfviz.io.reading.cells import NUMBER, WORD, as_labels, numbered_apart
from cfviz.io.reading.headings import corner_role, is_id, is_named, is_personal, words
from cfviz.io.reading.notes import Notes, listing, quote
from cfviz.io.reading.options import NONE, Answer, Question, ReadOptions
from cfviz.io.reading.row_names import find_row_names
from cfviz.io.reading.sides import items_first
from cfviz.io.reading.table import EXPORT_CORNERS, JUDGED_COLUMNS, Column, Table
from cfviz.io.reading.times import looks_like_time
from cfviz.io.reading.values import read_values
from cfviz.io.reading.verdicts import holds_verdicts

Reasons = dict[str, set[int]]  # the places of rows or columns, by why they are left out
_GRID_QUESTION = re.compile(r"(.*\S)?\s*\[([^,].*)\]", re.DOTALL)  # Rate these films [Heat]


def read_wide(it: Attempt) -> None:
    table, options, notes = it.table, it.options, it.notes
    if options.ignore is None and not table.literal:
        _check_shape(table)
    if (given := options.user or options.item) is None:
        label = Column(table, 0) if table.exported_matrix else find_row_names(table)
    else:
        label = None if given == NONE else table.column(given)
    rows, columns = np.arange(len(table)), _rated_columns(it, label)
    if not table.literal:
        rows = _without(it, "ignore_rows", rows, _other_rows(it, columns, label))
        columns = _without(it, "ignore", columns, _other_columns(table, rows, columns))
        _ask_about_odd_ones(it, rows, columns, label, options)
    codes = table.codes[np.ix_(rows, columns)]
    limits.check(int(np.count_nonzero(codes)), "filled cells in a matrix")
    row, column = np.nonzero(codes)
    values = read_values(it, codes[row, column], table.lines[rows][row])
    row, column, values = (part[~np.isnan(values)] for part in (row, column, values))
    row, kept_rows = pd.factorize(rows[row], sort=True)
    column, kept_columns = pd.factorize(columns[column], sort=True)
    table.note_rows(notes, np.setdiff1d(rows, kept_rows), "for having no ratings")
    cells = pd.DataFrame({"value": values, "line": table.lines[kept_rows][row]})

    names = as_labels(table.text(label.codes), table.literal) if label else [""] * len(table)
    down, across = [names[n] for n in kept_rows], [table.headings[n] for n in kept_columns]
    across = as_labels(across if table.literal else _grid_items(across), table.literal)
    flipped = options.items_in_rows
    if flipped is None:
        flipped = options.item is not None or _rows_are_items(label, down, across, notes)
    row_axis, column_axis = ("item", "user") if flipped else ("user", "item")
    cells[row_axis] = _labeled(it, row_axis, down, table.lines[kept_rows])[row]
    cells[column_axis] = _labeled(it, column_axis, across)[column]
    it.rows = cells.sort_values("user", kind="stable") if flipped else cells
    it.gaps = len(down) * len(across) - len(cells)
    ranks = sum("rank" in words(heading) for heading in table.header[:20]) > 1
    it.meaning = "count" if table.headings[0] == EXPORT_CORNERS[1] else "rank" if ranks else None
    it.guess(user=label.name if label else NONE, items_in_rows=flipped)


def _check_shape(table: Table) -> None:
    """Refuse what only looks like one matrix: its numbers would go to the wrong users or items."""
    columns = table.columns[:JUDGED_COLUMNS]
    pairs = [(a, b) for a, b in pairwise(columns) if b.numeric and not a.numeric]
    named = [(a.name, b.name) for a, b in pairs if is_named(a.heading.rstrip("0123456789"), "item")]
    if len(named) > 1:
        raise CfvizError(
            f"Each row holds several pairs of an item and a rating, such as {listing(named[0])}. "
            "Give each rating a row of its own, or each item a column of its own."
        )
    numeric = [column.index for column in columns if column.numeric]
    for row in np.flatnonzero(np.diff(table.lines[:-1]) > 1)[:100] + 1:  # after an empty row
        codes, below = table.codes[row : row + 2, numeric]
        texts = {code for code in codes if table.types[code] == WORD}
        if len(texts) > max(len(numeric) / 2, 1) and NUMBER in table.types[below]:
            raise CfvizError(
                f"A second table starts on {table.placed_row(row)}. Give it a file of its own."
            )


def _rated_columns(it: Attempt, label: Column | None) -> np.ndarray:
    """The places of the columns whose cells may be ratings, and which are wanted."""
    table, options = it.table, it.options
    columns = [column for column in table.columns if column != label]
    edges = [] if table.literal else [*columns[:JUDGED_COLUMNS], *columns[-JUDGED_COLUMNS:]]
    timed = {column.index for column in edges if looks_like_time(column)}
    rated = [column for column in columns if column.numeric and column.index not in timed]
    worded = [] if options.order == () else list(filter(holds_verdicts, columns))
    if len(worded) > len(rated):
        rated = worded + [column for column in rated if column.count(WORD)]
    # With no numbers there may be ticks, or words in another language.
    places = {c.index for c in rated or (c for c in columns if len(c.distinct) < 8 and not c.dated)}
    asked = {table.column(name).index for name in options.ignore or ()}
    used = {n for n, head in enumerate(table.header) if head} | {c.index for c in columns}
    unrated = used - places - {label.index if label else -1}
    for why, some in (("as asked", asked & places), ("with no ratings", unrated)):
        it.notes.left_out_named([table.names[n] for n in sorted(some)], "column", why)
    return np.array(sorted(places - asked), dtype=int)


def _other_rows(it: Attempt, columns: np.ndarray, label: Column | None) -> Reasons:
    """The rows that hold numbers but no ratings. "Total" may stand beside the names."""
    table = it.table
    grid = margins.grid_of(table, np.flatnonzero(table.codes[:, columns].any(1)), columns, True)
    first = table.codes[np.arange(len(table)), (table.codes != 0).argmax(axis=1)]
    names = table.text(np.where(label.codes, label.codes, first) if label else first)
    found = margins.summaries(grid, names) | margins.named_off_scale(grid, names)
    if it.options.items_in_rows or (label and corner_role(label.heading) == "item"):
        found |= {n for n, name in enumerate(names[:12]) if is_personal(name)}
    return {"of means, totals or traits": found}


def _other_columns(table: Table, rows: np.ndarray, columns: np.ndarray) -> Reasons:
    grid, headings = margins.grid_of(table, rows, columns), table.headings
    outside = {n for n in grid if not _GRID_QUESTION.fullmatch(headings[n])}
    outside = outside if _is_grid(headings) else set()
    unnamed = [c for c in table.columns[:2] if table.header and (not c.heading or is_id(c.heading))]
    counters = {c.index for c in unnamed if len(c.numbers) > 2 and (np.diff(c.numbers) == 1).all()}
    others = margins.traits(grid, headings) | counters.intersection(grid)
    rest = grid.drop(columns=outside | others)
    return {
        "outside the survey's grid": outside,
        "of numbers that are not ratings": others - outside,
        "of means, totals or counts": margins.summaries(rest, headings),
    }


def _side(table: Table, option: str) -> tuple[str, Any, Callable[[int], str]]:
    """The noun for what an option leaves out, the names that it takes, and how to show one."""
    if option == "ignore":
        return "column", table.names, lambda n: quote(table.names[n])
    return "row", table.lines, table.placed_row


def _without(it: Attempt, option: str, places: np.ndarray, reasons: Reasons) -> np.ndarray:
    """Leave out the rows or columns that were found, unless the option has replaced the guess."""
    (noun, names, show), found = _side(it.table, option), sorted(set().union(*reasons.values()))
    if found and getattr(it.options, option) is not None:
        it.notes.append(f"Read as ratings, though they seem to be none: {listing(found, show)}.")
        return places
    for why, some in reasons.items():
        it.notes.left_out_named(sorted(some), noun, why, show)
    it.guess(**{option: tuple(names[n] for n in found)})
    return places[~np.isin(places, found)]


def _ask_about_odd_ones(
    it: Attempt, rows: Any, columns: Any, label: Column | None, given: ReadOptions
) -> None:
    named = {"ignore_rows": label.codes if label else (), "ignore": it.table.header}
    for option, titles in named.items():
        grid = margins.grid_of(it.table, rows, columns, option == "ignore_rows")
        unlike = margins.odd_ones(grid)
        odd = unlike or margins.apart_at_the_end(grid, titles)
        if odd and getattr(given, option) is None:
            why = "are unlike the rest" if unlike else "stand apart, and may be means or a key"
            (noun, names, show), known = _side(it.table, option), getattr(it.options, option)
            ids = Answer("No, they are the users and the items", {"layout": "long"})
            raise Question(
                f"The numbers in {listing(odd, show)} {why}. Are they ratings?",
                Answer("No, leave them out", {option: (*known, *(names[n] for n in odd))}),
                Answer("Yes, they are ratings", {option: known}),
                *[ids] * (noun == "column" and len(odd) > 1),
            )


def _is_grid(headings: Sequence[str]) -> bool:
    found = filter(None, (_GRID_QUESTION.fullmatch(h) for h in headings if h.endswith("]")))
    return max(Counter(match[1] for match in found).values(), default=0) > 1


def _grid_items(headings: list[str]) -> list[str]:
    """The items alone, where a survey has put its question before each."""
    if not _is_grid(headings):
        return headings
    items = [found[2].strip() if (found := _GRID_QUESTION.fullmatch(h)) else h for h in headings]
    return items if len(set(items)) == len(set(headings)) else headings


def _rows_are_items(label: Column | None, down: list[str], across: list[str], notes: Notes) -> bool:
    corner = label.heading if label else ""
    if (role := corner_role(corner)) and words(corner) != ("name",):  # anything can have a name
        return role == "item"
    flipped = items_first(down, across)
    open_to_both = label and label.table.either_way and not (flipped or items_first(across, down))
    if flipped is None or open_to_both:
        raise Question(
            f"Are the rows ({listing(down[:3])}) users or items?",
            Answer("Users", {"items_in_rows": False}),
            Answer("Items", {"items_in_rows": True}),
        )
    if flipped:
        notes.append(f"Took the rows for items, going by names such as {quote(down[0])}.")
    return flipped


def _labeled(it: Attempt, axis: str, names: list[str], lines: Any = None) -> np.ndarray:
    """Make the names the labels of this axis, and give each one's place among them."""

    def where(places: list[int]) -> str:
        return "" if lines is None else f" ({it.notes.at(lines[places])})"

    if unnamed := [n for n, name in enumerate(names) if not name]:
        names = [name or f"{axis.title()} {n}" for n, name in enumerate(names, 1)]
        it.notes.append(f"Numbered the {axis}s that have no name{where(unnamed)}.")
    apart = numbered_apart(names) if it.options.repeats in (None, "separate") else names
    if renamed := [n for n, name in enumerate(names) if name != apart[n]]:
        shown = listing([apart[n] for n in renamed])
        it.notes.append(f"Kept {axis}s of the same name apart, as {shown}{where(renamed)}.")
    places, it.labels[axis] = pd.factorize(pd.Index(apart, dtype="str"))
    return places
