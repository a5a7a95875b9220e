"""Delimited text to a Table.

Arrow reads a plain grid quickly. The csv module reads the rest, and keeps ragged rows and line
numbers.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from cfviz.io.reading import limits
from cfviz.io.reading.cells import NUMBER, matches
from cfviz.io.reading.table import EXPORT_CORNERS, Cells, Table, gathered

SPACES = "  "  # any run of spaces and tabs
SEPARATORS = ("\t", "::", ";", ",", "|", SPACES, " ")  # the earlier wins a tie

_COLONS = "\x1f"  # stands in for ::, since the csv module separates by one character
MOST_QUICK_COLUMNS = 2000  # Arrow spends kilobytes on each column
csv.field_size_limit(limits.LIMITS["bytes"])

_EXPORT = re.compile(
    rb'"user","item","(rating|count)"(,"time")?(,"repeats")?(,"event","weight","target")?'
    rb'(,"(user|item): ([^"]|"")*")*\r?\n".*",[-\d]',
    re.S,
)
_MATRIX_EXPORT = tuple(f'"{corner}","'.encode() for corner in EXPORT_CORNERS)


def split_text(text: bytes, marked: bool = False) -> Table:
    """Split UTF-8 text. A download of cfviz is `marked` by a byte-order mark."""
    limits.check(_height(text), "rows")
    if marked and (_EXPORT.match(text[:100_000]) or text.startswith(_MATRIX_EXPORT)):
        return _split(text, ",", literal=True)
    top = text[:300_000].decode(errors="ignore").encode()  # the cut may fall inside a character
    sample = b"".join(top.lstrip().splitlines(keepends=True)[:200])
    present = [s for s in SEPARATORS if s[0].encode() in sample] or [","]
    return _split(text, max(present, key=lambda s: _fit(_split(sample, s))))


def split_again(table: Table) -> Table:
    """The table in a lone column, as left by a spreadsheet that expected another separator."""
    if len(table.rows(slice(50)).columns) != 1 or len(table.columns) != 1:
        return table
    texts = (re.sub("[\r\n]", " ", text) for text in table.text(table.columns[0].codes))
    split = split_text("\n".join(texts).encode())
    if len(split.columns) < 2 or split.separator == " ":
        return table
    return replace(split, lines=table.lines[split.lines - 1], unit=table.unit)


def _fit(table: Table) -> float:
    """How much like a table the text looks when it is split this way."""
    if not len(table) or table.width < 2:
        return -np.inf
    split = table.widths[table.widths > 1]
    regular = np.bincount(split, minlength=1).max() / len(table)
    cells = table.codes[table.codes != 0]
    numbers = table.types[cells] == NUMBER
    unsplit = matches(table.texts, r'[\t;|"]|::|(^|[^\[]),[^\s\]]')[cells] & ~numbers
    # Names hold spaces far more often than commas, and a run of spaces is seldom empty cells.
    handicap = (0.3 + np.mean(table.codes == 0) / 2) * (table.separator == " ")
    return 2 * len(split) / len(table) + regular / 2 + numbers.mean() - unsplit.mean() - handicap


def _split(text: bytes, separator: str, literal: bool = False) -> Table:
    if len(text) > limits.LIMITS["cells"]:
        marks = (b" ", b"\t") if separator == SPACES else (separator.encode(),)
        limits.check(sum(map(text.count, marks)), "cells")
    cells = _plain_grid(text, separator) or gathered(_rows(_lines(text, separator), separator))
    return Table.of(*cells, unit="line", separator=separator.replace(SPACES, " "), literal=literal)


def _plain_grid(text: bytes, separator: str) -> Cells | None:
    """The cells, if each line is one row, all are of one width, and quotes only enclose cells."""
    if separator == "::":
        text, separator = text.replace(b"::", _COLONS.encode()), _COLONS
    if not text.endswith(b"\n") or text.endswith((b"\n\n", b"\n\r\n")):
        text = text.rstrip(b"\r\n") + b"\n"
    mark = separator[0].encode()
    width = text.count(mark, 0, text.index(b"\n")) + 1
    padded = separator in (SPACES, " ") and re.search(rb"\t|  |\n | [\r\n]|^ ", text)
    if padded or width > MOST_QUICK_COLUMNS:
        return None
    if quotes := b'"' in text and text.count(b'"'):  # looking is ten times as fast as counting
        edges = (mark + b'"', b'\n"', b'"' + mark, b'"\r', b'"\n')
        at_edges = text.startswith(b'"') + sum(map(text.count, edges))
        if separator == _COLONS or quotes != at_edges or b'\\"' in text:
            return None
    names = list(map(str, range(width)))
    as_text = dict.fromkeys(names, pa.string())
    try:
        grid = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator[0], ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=as_text, check_utf8=False),  # decoded before
        )
    except pa.ArrowInvalid:
        return None
    if quotes and (len(grid) != _height(text) or grid[-1][-1].as_py().endswith("\n")):
        return None  # a quote holds a line break, or never closes
    chunks = [chunk for column in grid.columns for chunk in column.chunks]
    lines = np.arange(1, len(grid) + 1, dtype=np.int32)
    return chunks, None, np.full_like(lines, width), lines


def _height(text: bytes) -> int:
    return text.count(b"\n") + (b"\r" in text and text.count(b"\r") - text.count(b"\r\n"))


def _lines(text: bytes, separator: str) -> list[bytes]:
    """The lines as the csv module needs them, without the empty rows at the end."""
    if separator == SPACES:
        return [line.strip() + b"\n" for line in text.rstrip().replace(b"\t", b" ").splitlines()]
    if separator == "::":
        text = text.replace(b"::", _COLONS.encode())
    lines, empty = text.splitlines(keepends=True), f" \r\n{separator}".encode()
    while lines and not lines[-1].strip(empty):
        lines.pop()
    return lines


def _rows(lines: list[bytes], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells. Only a row with odd quotes is read in another dialect."""
    delimiter = _COLONS if separator == "::" else separator[0]
    quoted = separator == "::" and any(b'"' in line for line in lines)  # a cell may then hold ::

    def reader(start: int, stop: int, **dialect: Any) -> Any:
        texts = map(bytes.decode, map(lines.__getitem__, range(start, stop)))
        skip = separator != " "
        return csv.reader(texts, delimiter=delimiter, skipinitialspace=skip, strict=True, **dialect)

    done = 0
    while done < len(lines):
        start = reach = done
        for most, escape in ((None, None), (1, "\\")):  # plain CSV, or else one row with \"
            rows = reader(start, len(lines), escapechar=escape)
            with suppress(csv.Error):
                for row in islice(rows, most):
                    end = start + rows.line_num
                    if end > done + 1 and _swallows_rows(row, delimiter):
                        break
                    yield done + 1, [c.replace(_COLONS, "::") for c in row] if quoted else row
                    done = end
            if done > start:
                break
            reach = max(reach, start + rows.line_num - 1)
            lines[start] = re.sub(rb'" +(?=[,;|\t\x1f\r\n]|$)', b'"', lines[start])  # "Up" ,5
        else:  # a quote that never closes is text, up to the line that gave it away
            done = max(reach, start + 1)
            yield from enumerate(reader(start, done, quoting=csv.QUOTE_NONE), start + 1)


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Whether two stray quotes have enclosed whole rows, where quoting is not the custom."""
    return delimiter not in ",; " and any(0 < 2 * c.count("\n") <= c.count(delimiter) for c in row)
