"""Lines that list items: one basket on each, or one user and then that user's items."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cfviz.errors import CfvizError
from cfviz.io.reading.cells import NUMBER, WORD, matches
from cfviz.io.reading.headings import best_named, is_id, is_named
from cfviz.io.reading.notes import LISTED, Notes
from cfviz.io.reading.options import LAYOUTS, Answer, Layout, Question, ReadOptions
from cfviz.io.reading.table import Column, Table

JUDGED = 300  # rows
_NUMBERED = re.compile(r"\D*\d{1,4}")
_RATED_ITEM = r"^(?P<item>.+):(?P<value>-?[\d.]+)$"


def list_layout(table: Table, options: ReadOptions) -> Layout | None:
    """Which of the two layouts the lines have, if either."""
    if options.layout or options.user or options.item or options.rating or table.literal:
        return options.layout if options.layout in ("lists", "baskets") else None
    top = _body(table.rows(slice(max(min(JUDGED, 1_000_000 // max(table.width, 1)), 5))))
    if len(top) < 3 or top.width < 2:
        return None
    headed = _is_headed(top, options)
    top = top.rows(slice(headed, None))
    if len(top) < 3 or len(top.columns) < 2:
        return None
    if len(top.columns) == 2 and top.columns[0].variety == 1 and _packing(top.columns[1]):
        return "lists"
    if not _lists_items(top, headed):
        return None
    first = top.columns[0]
    shared = np.isin(first.distinct, top.codes[:, first.index + 1 :]).mean() > 0.3
    prose = table.separator == " " and not top.columns[1].numeric
    if _counts_the_rest(top) or (shared and first.variety < 1 and not prose):
        return "baskets"
    named = not (shared or first.numeric or prose) and first.variety == 1
    if first.rising or named or (headed and _is_user(table.row(0)[0])):
        return "lists"
    raise Question(
        f"Each line lists items, as in {top.quoted_row(0)}. Does it begin with a user?",
        *(Answer(LAYOUTS[layout], {"layout": layout}) for layout in ("lists", "baskets")),
    )


def _body(table: Table) -> Table:
    """The lines without comments, and without a title that an empty line sets apart."""
    kept = ~matches(table.texts.take(table.codes[:, :1].ravel()), r"^(# |% |```|sep=|//)")
    gaps = np.flatnonzero(np.diff(table.lines[:12]) > 1)
    if len(gaps) == 1 and gaps[0] < 4:
        above, below = np.split(table.codes, gaps + 1)
        kept[: len(above)] &= np.isin(above[above != 0], below).any()
    return table.rows(kept)


def _is_user(heading: str) -> bool:
    return is_named(heading, "user") or is_id(heading)


def _is_headed(table: Table, options: ReadOptions) -> bool:
    """Whether the first line is like "user,items" or "Item 1,Item 2,Item 3"."""
    if options.header is not None or table.headed:
        return options.header is not False
    first, *rest = [*filter(None, table.text(table.codes[0, :50]))] or [""]
    counted = [re.sub(r"\D", "", cell) for cell in rest if _NUMBERED.fullmatch(cell)]
    in_turn = len(counted) == len(rest) > 1 and (np.diff([*map(float, counted)]) == 1).all()
    above_words = table.types[table.codes[1:, 1]].max(initial=0) == WORD
    once = not np.isin(table.codes[0, 1:3], table.codes[1:]).any()
    named = _is_user(first) or any(is_named(cell, "user", "item") for cell in (first, *rest[:1]))
    return bool(once and (named or (in_turn and above_words)))


def _lists_items(table: Table, headed: bool) -> bool:
    """Lines of many lengths with no gaps, whose columns draw on one stock of names or ids."""
    first, *rest = table.columns[:60]
    codes = table.codes[:, first.index :]
    filled = np.count_nonzero(codes, axis=1)
    if ((codes != 0) != (np.arange(codes.shape[1]) < filled[:, None])).any():
        return False
    items = codes[:, 1:][codes[:, 1:] != 0]
    different = np.count_nonzero(np.diff(np.sort(codes[:, 1:]), prepend=0)) / len(items)
    ragged = np.bincount(filled).max() <= 0.8 * len(table)
    if (table.types[items] == NUMBER).mean() > 0.9:
        numbers = table.numbers[items]
        valued = any(c.small or c.fractional for c in rest[1:] if len(c.numbers) > len(table) / 2)
        ids = np.nanmax(numbers) > 10 and np.nanmin(numbers) >= 0 and not valued
        ids = ids or (different == 1 and len(items) > 50 and not (numbers % 1).any())
        return bool(ids and ragged and len(set(filled)) > 2 and different > 0.8)
    if any(column.numeric or column.dated for column in rest[:3]) or len(rest) < 2:
        return False
    shared = bool(np.isin(rest[1].distinct, rest[0].distinct).mean() > 0.2)
    return (ragged and different > 0.8 and (shared or len(set(filled)) > 2)) or (
        shared and different == 1 and len(table) > 5 and (headed or len(rest) > 2)
    )


def _counts_the_rest(table: Table) -> bool:
    first = table.columns[0]
    return bool((table.numbers[first.codes] == np.count_nonzero(table.codes, axis=1) - 1).all())


def _packing(column: Column) -> str | None:
    """What separates the items, where each cell holds all of a user's."""
    texts = [] if column.numeric or column.dated else column.table.text(column.codes[:JUDGED])
    for mark in "|;, ":
        pieces = [piece.strip() for text in texts for piece in text.split(mark)]
        words = mark == " " and not all(re.search(r"\d", piece) for piece in pieces if piece)
        if len(pieces) > 1.5 * len(texts) and len(set(pieces)) < len(pieces) and not words:
            return mark
    return None


def _listed(table: Table, start: int) -> tuple[np.ndarray, pa.Array]:
    """The row and the text of each cell from this column on."""
    rows, columns = np.nonzero(table.codes[:, start:])
    codes = table.codes[:, start:][rows, columns]
    if table.overflow:
        lines, spilled = (part[np.isin(table.overflow[0], table.lines)] for part in table.overflow)
        rows = np.append(rows, np.searchsorted(table.lines, lines))
        order = np.argsort(rows, kind="stable")
        rows, codes = rows[order], np.append(codes, spilled)[order]
    return rows, table.texts.take(codes)


def as_long(table: Table, options: ReadOptions, notes: Notes) -> tuple[Table, bool]:
    """A row for each listed item, under a header; and whether the lines had one."""
    whole, table = table, _body(table)
    whole.note_rows(notes, np.flatnonzero(~np.isin(whole.lines, table.lines)), "as no list")
    headed = len(table) > 1 and table.width > 1 and _is_headed(table.rows(slice(JUDGED)), options)
    table = replace(table.rows(slice(headed, None)), header=tuple(table.row(0)) if headed else ())
    if not len(table):
        raise CfvizError("The file has a header but no ratings under it.")
    first, baskets = table.columns[0], options.layout == "baskets"
    start = first.index + (not baskets or _counts_the_rest(table.rows(slice(JUDGED))))
    packed = None if baskets else next(filter(_packing, table.columns[1:LISTED]), None)
    if packed:
        first = next(iter(best_named(table.columns[:LISTED], "user")), first)
        pieces = pc.split_pattern(table.texts.take(packed.codes), _packing(packed))
        rows, items = pc.list_parent_indices(pieces), pc.utf8_trim(pieces.flatten(), " []{}'\"")
        others = [column.name for column in table.columns if column not in (first, packed)]
        notes.left_out_named(others, "column", "beside the lists")
    else:
        rows, items = _listed(table, start)
    numbered = pa.array([f"Basket {n + 1}" for n in range(len(table) * baskets)], pa.string())
    cells = {"user": (numbered if baskets else table.texts.take(first.codes)).take(rows)}
    if len(items) and matches(items, _RATED_ITEM).all():
        cells["item"], cells["value"] = pc.extract_regex(items, _RATED_ITEM).flatten()
    else:
        cells["item"] = items
    notes.append(f"Read each {table.unit} as {LAYOUTS['baskets' if baskets else 'lists'].lower()}.")
    widths = np.full(len(rows), len(cells))
    long = Table.of(list(cells.values()), None, widths, table.lines[rows], unit=table.unit)
    return replace(long, header=tuple(cells)), headed
