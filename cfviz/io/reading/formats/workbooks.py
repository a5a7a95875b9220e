"""Workbooks to Tables. The library lays a sheet out in full, so its extent is checked first."""

import io
import re
import zipfile
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.cells import text_of
from cfviz.io.reading.table import EXPORT_COMMENT, Sheets, Table

ROOM = 2_000_000  # the cells that any sheet may span; past that, two for each byte of its XML
_FILLED = re.compile(rb' r="([A-Z]{1,7})(\d{1,12})"(?=[^<>/]*>)')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)\b(?!-)([^<>]*)")


def workbook_sheets(data: bytes, literal: bool = False) -> Sheets:
    """The visible sheets, each read when it is called for."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    if not names:
        raise CfvizError("The workbook has no visible sheet of cells.")
    return {name: partial(_sheet, book, name, literal) for name in names}


def _sheet(book: CalamineWorkbook, name: str, literal: bool) -> Table:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
    # An error such as #DIV/0! keeps its text, so that a note can name it.
    values = (getattr(value, "value", value) for value in chain.from_iterable(rows))
    cells, distinct = pd.factorize(np.fromiter(values, dtype=object), use_na_sentinel=False)
    texts = pa.array([text_of(value) for value in distinct], pa.string())
    height = len(cells) // max(sheet.width, 1)
    widths, lines = np.full(height, sheet.width), np.arange(1, height + 1)
    return Table.of([texts], cells, widths, lines, literal=literal)


def zipped_sheets(data: bytes, archive: zipfile.ZipFile) -> Sheets:
    limits.check(sum(member.file_size for member in archive.infolist()), "bytes")
    closed_up = {}
    for member in archive.infolist():
        with archive.open(member) as file:
            xml = file.read(member.file_size + 1)  # fails if the stated size is false
        extent = _ods_extent if member.filename == "content.xml" else _xlsx_extent
        room = max(ROOM, 2 * len(xml))
        limits.check(cells := extent(xml), "cells in a sheet")
        if cells > room:
            closed_up[member.filename] = _closed_up(xml)
            limits.check_spread(extent(closed_up[member.filename]), room)
    if closed_up:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, closed_up.get(name) or archive.read(name))
        data = buffer.getvalue()
    return workbook_sheets(data, literal=archive.comment == EXPORT_COMMENT)


def _column_number(letters: bytes) -> int:
    return sum(26**n * (letter - 64) for n, letter in enumerate(reversed(letters)))


def _used(xml: bytes) -> tuple[list[bytes], list[bytes]]:
    """The letters of the columns, and the numbers of the rows, that hold anything."""
    columns, rows = set(), set()
    for cell in _FILLED.finditer(xml):
        columns.add(cell[1])
        rows.add(cell[2])
    return sorted(columns, key=_column_number), sorted(rows, key=int)


def _xlsx_extent(xml: bytes) -> int:
    columns, rows = _used(xml)
    return _column_number(columns[-1]) * int(rows[-1]) if rows else 0


def _closed_up(xml: bytes) -> bytes:
    """An xlsx sheet in which a stray cell, far from the rest, has been moved next to them."""
    from xlsxwriter.utility import xl_col_to_name  # a slow import that few files need

    columns, rows = _used(xml)
    letters = {old: xl_col_to_name(n).encode() for n, old in enumerate(columns)}
    gaps = np.diff([0, *map(int, rows)])
    numbers = dict(zip(rows, np.cumsum(np.where(gaps > 100, 2, gaps)).tolist(), strict=True))
    return _FILLED.sub(lambda cell: b' r="%b%d"' % (letters[cell[1]], numbers[cell[2]]), xml)


def _ods_extent(xml: bytes) -> int:
    total = row = column = row_span = height = width = 0
    for tag in _ODS_TAG.finditer(xml):
        repeated = re.search(rb'-repeated="(\d{1,12})', tag[2])
        span = int(repeated[1]) if repeated else 1
        if tag[1] == b"table":
            total, row, height, width = total + height * width, 0, 0, 0
        elif tag[1] == b"table-row":
            row, row_span, column = row + span, span, 0
        else:
            column += span
            if b"value-type" in tag[2] and row_span:
                height, width = row, max(width, column)
    return total + height * width
