"""Finding the table in a file: its header, and the rows around it that are not data."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.cells import DATE, NUMBER, WORD, matches
from cfviz.io.reading.headings import corner_role, is_id, is_named, sign
from cfviz.io.reading.layout import guess_layout
from cfviz.io.reading.notes import Notes, quote
from cfviz.io.reading.options import Answer, Question, ReadOptions
from cfviz.io.reading.table import Table
from cfviz.scale import Scale

SEARCHED = 40  # rows at the top
_ROLES = ("user", "item", "rating", "count", "time")
_TYPE = re.compile(
    r"(u?int|float|double|num|str|text|object|char|varchar|date|time|bool|categ|factor|token|real"
    r"|long|bigint|decimal|discrete|continuous|nominal)(eger|eric|ber|ing|acter|stamp|time|ean|ory"
    r"|orical)?[\d(),]*|<\w+>|:?-+:?|",
    re.IGNORECASE,
)


def find_table(table: Table, options: ReadOptions, notes: Notes) -> Table:
    """The rows of data, under their header if they have one."""
    if not len(table):
        raise CfvizError("The file is empty.")
    if not table.literal and matches(table.texts[1:1000], r"[\x00-\x08\x0e-\x1a]").mean() > 0.2:
        raise CfvizError("The file holds no ratings: it is not a workbook, an archive or text.")
    start, headed = (0, True) if table.headed or table.literal else _find_start(table)
    if options.header is not None:
        headed = options.header
    elif not headed:
        headed = _heads_by_shape(table.rows(slice(start, None)), options)
    if headed and start and _is_upper_half(table, start - 1):
        start -= 1
    table.note_rows(notes, np.arange(start), "above the table")
    table = table.rows(slice(start, None))
    if headed:
        table = _take_header(table, notes)
    if not len(table):
        raise CfvizError("The file has a header but no ratings under it.")
    return table


def _find_start(table: Table) -> tuple[int, bool]:
    """The first row that is not a title, and whether its words show it to be a header."""
    top = table.rows(slice(max(SEARCHED, 100_000 // table.width)))
    filled = np.count_nonzero(top.codes, axis=1)
    usual = min(np.median(filled[len(top) // 2 :]), 3)
    searched = range(min(len(top), SEARCHED))
    for row in searched:
        if filled[row] >= usual and _names_both_ids(top, row):
            return row, True

    headers, data = [], []
    for row in searched:
        if _is_remark(top, row):
            continue
        has_number = np.isin(top.types[top.codes[row]], (NUMBER, DATE)).any()
        if _is_wordy(top, row):
            lone_title = filled[row] == 1 and top.codes[row, 0]
            spanned = np.count_nonzero(top.codes[max(row - 1, 0) : row + 1].any(axis=0))
            if max(filled[row] + 1, spanned) >= 0.75 * filled.max() and not lone_title:
                headers.append(row)
        elif filled[row] >= usual or (has_number and top.widths[row] >= usual):
            data.append(row)
            if has_number and filled[row] >= usual:
                break
    if headers:
        return max(headers, key=lambda row: len(set(top.codes[row]) - {0})), True
    return min(data, default=0), False


def _is_upper_half(table: Table, row: int) -> bool:
    """Whether the row names the first columns, which the header under it leaves blank."""
    return bool(table.codes[row, :2].all() and not table.codes[row + 1, :2].any())


def _names_both_ids(table: Table, row: int) -> bool:
    cells = table.text(table.codes[row, :50])
    named = all(any(is_named(cell, role) for cell in cells) for role in ("user", "item"))
    return named and not _recurs(table, row)


def _is_remark(table: Table, row: int) -> bool:
    """A comment, "Exported:" with its value, or the "rating" that pandas writes over each item."""
    codes = table.codes[row][table.codes[row] != 0]
    first = table.text(codes[:1])[0]
    if len(codes) > 1 and (codes == codes[0]).all() and is_named(first, "rating", "count"):
        return True
    narrow = bool(len(codes) < np.count_nonzero(table.codes[-1]))
    comment = first.startswith(("#", "%", "//", "```", "sep="))
    apart = table.widths[row] != table.widths[-1] or first == "%"
    return (first.endswith(":") and narrow) or (comment and apart)


def _is_wordy(table: Table, row: int) -> bool:
    """Whether the row mostly has words where the rows below have numbers."""
    types = table.types[table.codes[row:]]
    numbers = np.isin(types, (NUMBER, DATE))
    below = numbers[1:].sum(axis=0)
    numeric = (below > 0) & (2 * below >= (types[1:] == WORD).sum(axis=0))
    words = np.count_nonzero(numeric & (types[0] == WORD))
    return bool(words > np.count_nonzero(numeric & numbers[0])) and not _recurs(table, row)


def _recurs(table: Table, row: int) -> bool:
    """Whether most of a row's words come again in their columns, as data does."""
    codes = table.codes[row]
    words = table.types[codes] == WORD
    same = table.codes[row + 1 :] == codes
    again = same[~same.all(axis=1)].any(axis=0) & words
    return bool(again.any() and 2 * again.sum() >= words.sum())


def _heads_by_shape(table: Table, options: ReadOptions) -> bool:
    """Whether the first row is a header, though it has no words above numbers."""
    body = table.rows(slice(1, max(SEARCHED, 400_000 // table.width)))
    if len(body.columns) < 2:
        return not len(body) and NUMBER not in table.types[table.codes[0]]
    first = body.columns[0]
    corner, *cells = table.text(table.codes[0, [column.index for column in body.columns]])
    if not any(column.numeric for column in body.columns):
        # Words above words: a header if names that occur just once are rare in the columns.
        lone = [np.mean(np.bincount(c.codes)[c.codes] == 1) for c in body.columns]
        named = not corner or any(is_named(cell, *_ROLES) for cell in (corner, *cells))
        rare = len(body) * len(lone) > 20 and bool(np.prod(lone) < 0.01)
        return not _recurs(table, 0) and (named or rare)
    if _is_one_short(table):
        return True
    if len(set(cells) - {""}) < 0.9 * (len(cells) - (not cells[-1])):  # the last may be means
        return False
    above_ids = first.rising and table.types[table.codes[0, first.index]] == WORD
    if is_id(corner) or corner_role(corner, plainly=True) or above_ids:
        return True
    named_rows = first.names_rows and (first.full or first.codes[:-1].all())  # means have no name
    if not corner and named_rows and (first.rising or not first.small):
        return True
    # pandas numbers the columns that have no names, but user 0 may also rate item 1 with a 2.
    numbered = [corner, *cells] == [str(n) for n in range(len(body.columns))]
    if numbered and table.codes[0, first.index] not in first.codes:
        return True
    if (options.layout or guess_layout(body)) == "long":
        return False
    unnamed_rows = first.numeric and (first.small or not first.full)
    columns = table.columns if unnamed_rows else table.columns[1:]
    return _is_row_of_ids(table, np.array([column.index for column in columns]))


def _is_row_of_ids(table: Table, columns: np.ndarray) -> bool:
    """Whether the first row of a matrix is too far from the ratings, or too orderly, for one."""
    row = table.numbers[table.codes[0, columns]]
    if np.isnan(row).sum() <= min(2, len(row) - 2):  # above means or ages
        columns = columns[~np.isnan(row)]
    ids = table.numbers[table.codes[0, columns]]
    ratings = table.numbers[table.codes[1:SEARCHED, columns]]
    scale = Scale.holding(ratings[~np.isnan(ratings)])
    outside = ids != scale.clip(ids)
    rising = (np.diff(ids) > 0).all() and (ids % 1 == 0).all() and len(ids) > 2
    if np.mean(outside & ~np.isnan(ids)) > 0.5 or (rising and (outside.any() or len(ids) > 5)):
        return True
    if rising and (scale.high > 100 or (ids[0] <= 2 and ids[-1] - ids[0] == len(ids) - 1)):
        raise Question(
            f"Does {table.placed_row(0)} name the columns?",
            Answer("Yes, it is a header", {"header": True}),
            Answer("No, those are ratings", {"header": False}),
        )
    return False


def _is_one_short(table: Table) -> bool:
    """R writes no heading for the column of row names."""
    body = table.codes[1:]
    if not len(body) or np.median(table.widths[1:]) != table.widths[0] + 1:
        return False
    names = body[:, 0]
    distinct = names.all() and len(np.unique(names)) > 0.8 * len(names)
    ends_empty = not body[:, table.widths[0]].any()
    return bool(distinct and not ends_empty and table.codes[0, 0])


def _take_header(table: Table, notes: Notes) -> Table:
    header, width = table.row(0), int(table.widths[0])
    if _is_one_short(table):
        header, width = ["", *header[:-1]], width + 1
    elif header[0] in ("#", "%") and np.median(table.widths) == width - 1:  # "# user item rating"
        header = [*header[1:], ""]
    first = 1
    while first < min(len(table), 4) and not (table.literal or table.headed):
        cells = table.row(first)
        if not any(cells[1:]) and any(sign(cells[0], role) for role in _ROLES[:2]):
            header[0] = cells[0]  # pandas writes the name of a pivot table's rows here
        elif not all(map(_TYPE.fullmatch, cells)):
            if not _is_subheading(table, first):
                break
            header = _with_subheadings(header, cells)
        first += 1
    table.note_rows(notes, np.arange(1, first), "under the header, as not data")
    body = replace(table.rows(slice(first, None)), header=tuple(header))
    again = np.flatnonzero(body.codes[:, 0] == table.codes[0, 0])
    again = again[(body.codes[again] == table.codes[0]).all(axis=1)]
    if len(again) and not table.literal and WORD in table.types[table.codes[0]]:
        notes.left_out(body.lines[again], notes.unit, "where the header is repeated")
        body = body.rows(np.delete(np.arange(len(body)), again))
    return _without_overlong(body, width, notes)


def _is_subheading(table: Table, row: int) -> bool:
    top = table.rows(slice(SEARCHED))
    numbers = np.count_nonzero(top.types[top.codes[row]] == NUMBER)
    return (not numbers or _is_upper_half(top, row - 1)) and _is_wordy(top, row)


def _with_subheadings(header: list[str], under: list[str]) -> list[str]:
    """The items, where a survey names them in a second row: under a blank, or a code like Q1_2."""
    pairs = list(zip(header, under, strict=True))
    if any(lower and not upper for upper, lower in pairs[1:]):
        return [low if low and not low.endswith("Response") else up for up, low in pairs]
    as_grid = partial(re.sub, r"(?s)^(.+?) - (.+)", r"\1 [\2]")
    return [as_grid(b) if b and re.fullmatch(r"QI?D?[\d._]+", a) else a for a, b in pairs]


def _without_overlong(table: Table, width: int, notes: Notes) -> Table:
    """Drop rows with more cells than the rest: an unquoted separator has shifted them."""
    overlong = table.codes[:, width:].any(axis=1)
    if not overlong.any():
        return table
    rows = np.flatnonzero(overlong)
    if len(rows) > max(1, len(table) / 20) or len(rows) == len(table):
        raise CfvizError(
            f"There are more than the {width} cells expected on {notes.at(table.lines[rows])}, "
            f"as in {table.quoted_row(rows[0])}. Give each column a heading, and put quotes around "
            "any name or number that holds the separator."
        )
    table.note_rows(notes, rows, f"for having more than {width} cells")
    return table.rows(~overlong)


def regular(table: Table, wide: bool, notes: Notes) -> Table:
    """The table without rows whose cells cannot be matched to its columns."""
    usual = int(np.bincount(table.widths).argmax())
    if wide and table.overflow:
        limits.check_spread(len(table) * int(table.widths.max()), table.codes.size)
    if wide and table.separator == " ":
        rated = (table.types[table.codes] == NUMBER).any(axis=1)
        expected = len(table.header) or usual
        if len(odd := np.flatnonzero(rated & (table.widths != expected))):
            raise CfvizError(
                f"Spaces separate the cells, but {notes.at(table.lines[odd[0]])} has "
                f"{table.widths[odd[0]]} of them and not {expected}, so its ratings cannot be "
                "placed. Write ? where unrated and quote names with spaces, or use commas."
            )
    return table if table.header or wide else _without_overlong(table, usual, notes)


def without_rows(table: Table, unwanted: tuple[str, ...], notes: Notes) -> Table:
    """Leave rows out by their number in the file, or by a name that they hold."""
    gone = np.zeros(len(table), dtype=bool)
    for name in unwanted:
        numbered = name.isdecimal()
        code = 0 if numbered else table.texts.index(name).as_py()
        found = table.lines == int(name[:18]) if numbered else (table.codes == code).any(axis=1)
        if not name or not found.any():
            raise CfvizError(f"There is no {table.unit} {quote(name)} among the ratings.")
        gone |= found
    table.note_rows(notes, np.flatnonzero(gone), "as asked")
    if gone.all():
        raise CfvizError("Every row is left out, so the file holds no ratings.")
    return table.rows(~gone) if gone.any() else table
