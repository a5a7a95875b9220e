"""Delimited text to a Table.

Arrow reads a plain grid quickly. The csv module reads the rest, and keeps ragged rows and line
numbers.
"""

from __future__ import annotations

import codecs
import csv
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.cells import NUMBER, matches
from cfviz.io.reading.table import EXPORT_CORNERS, NOT_TEXT, Table

SPACES = "  "  # any run of spaces and tabs
SEPARATORS = ("\t", "::", ";", ",", "|", SPACES, " ")  # the earlier wins a tie

_COLONS = "\x1f"  # stands in for ::, since the csv module separates by one character
_Cells = tuple[list[pa.Array], Any, np.ndarray, np.ndarray]  # the arguments of Table.of
_CELLS_AT_ONCE = 50_000
csv.field_size_limit(limits.LIMITS["bytes"])

_EXPORT = re.compile(
    rb'"user","item","(rating|count)"(,"time")?(,"event","weight","target")?'
    rb'(,"(user|item): ([^"]|"")*")*\r?\n".*",[-\d]',
    re.S,
)
_MATRIX_EXPORT = tuple(f'"{corner}","'.encode() for corner in EXPORT_CORNERS)
_OTHER_FORMATS = {
    rb"\s*<(!doctype|html|head|body|table|meta|script|div|!--)": "a web page",
    rb"\s*<\?xml": "XML",
    rb'\s*(\[\s*)?(\{\s*["\']|\[\s*["\d])': "JSON",
    rb"\d+:\s+\d+,\d,": "in the Netflix Prize's blocks",
    rb"%%MatrixMarket": "in Matrix Market format",
    rb"%PDF": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"version https://git-lfs": "a Git LFS pointer",
}


def split_text(data: bytes) -> Table:
    limits.check(max(data.count(b"\n"), data.count(b"\r")), "rows")
    text = _utf8(data)
    as_exported = _EXPORT.match(text[:100_000]) or text.startswith(_MATRIX_EXPORT)
    if as_exported and data.startswith(codecs.BOM_UTF8):
        return _split(text, ",", literal=True)
    for opening, what in _OTHER_FORMATS.items():
        if re.match(opening, text[:1000], re.IGNORECASE):
            raise CfvizError(f"The file is {what}, not a table. Save the ratings as CSV or xlsx.")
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


def _utf8(data: bytes) -> bytes:
    # With no chunk to judge by its looks, the first encoding that decodes the file wins. By looks,
    # UTF-8 with a few ticks or emoji would lose to its Windows-1252 garbling.
    known = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=known, preemptive_behaviour=False
    ).best()
    if found is None:
        raise CfvizError(NOT_TEXT)
    return str(found).encode()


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
    mark = separator.encode()
    cells_in_all = sum(map(text.count, (b" ", b"\t") if separator == SPACES else (mark,)))
    limits.check(cells_in_all, "cells")
    limits.check(cells_in_all // (max(text.count(b"\n"), text.count(b"\r")) + 1), "columns")
    facts: dict[str, Any] = {
        "unit": "line",
        "separator": separator.replace(SPACES, " "),
        "literal": literal,
    }
    return Table.of(*(_plain_grid(text, separator) or _any_rows(text, separator)), **facts)


def _plain_grid(text: bytes, separator: str) -> _Cells | None:
    """The cells, if each line is one row, all are of one width, and quotes only enclose cells."""
    if separator == "::":
        text, separator = text.replace(b"::", _COLONS.encode()), _COLONS
    if separator in (SPACES, " "):
        return None
    text, mark = text.rstrip(b"\r\n") + b"\n", separator.encode()
    if quotes := text.count(b'"'):
        edges = (mark + b'"', b'\n"', b'"' + mark, b'"\r', b'"\n')
        at_edges = text.startswith(b'"') + sum(map(text.count, edges))
        if separator == _COLONS or quotes != at_edges or b'\\"' in text:
            return None
    names = list(map(str, range(text.count(mark, 0, text.index(b"\n")) + 1)))
    try:
        grid = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    height = text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")
    if len(grid) != height or grid[names[-1]][-1].as_py().endswith("\n"):  # a quote never closed
        return None
    by_row = np.arange(height * len(names), dtype=np.int32).reshape(-1, height).T.ravel()
    chunks = [chunk for column in grid.columns for chunk in column.chunks]
    return chunks, by_row, np.full(height, len(names)), np.arange(1, height + 1, dtype=np.int32)


def _any_rows(text: bytes, separator: str) -> _Cells:
    chunks, cells, widths, numbers = [], [], array("i"), array("i")
    for number, row in _rows(_lines(text, separator), separator):
        numbers.append(number)
        widths.append(len(row))
        cells += row
        if len(cells) > _CELLS_AT_ONCE:
            chunks.append(pa.array(cells, pa.large_string()))
            cells.clear()
    chunks.append(pa.array(cells, pa.large_string()))
    if separator == "::":
        chunks = [pc.replace_substring(chunk, _COLONS, "::") for chunk in chunks]
    return chunks, slice(None), np.asarray(widths), np.asarray(numbers)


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
                    yield done + 1, row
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
