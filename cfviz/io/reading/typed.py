"""Formats with typed cells (workbooks, Parquet, DataFrames) to Tables."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cfviz.io.reading import limits
from cfviz.io.reading.cells import text_of
from cfviz.io.reading.table import Table

Sheets = dict[str, Callable[[], Table]]


def workbook_sheets(data: bytes, literal: bool) -> Sheets:
    """The visible sheets, each read when it is called for."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    return {name: partial(_sheet, book, name, literal) for name in names}


def _sheet(book: CalamineWorkbook, name: str, literal: bool) -> Table:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    limits.check(sheet.height * sheet.width, "cells in a sheet")
    rows = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
    # An error such as #DIV/0! keeps its text, so that a note can name it.
    values = (getattr(value, "value", value) for value in chain.from_iterable(rows))
    cells, distinct = pd.factorize(np.fromiter(values, dtype=object), use_na_sentinel=False)
    texts = pa.array([text_of(value) for value in distinct], pa.large_string())
    height = len(cells) // max(sheet.width, 1)
    widths, lines = np.full(height, sheet.width), np.arange(1, height + 1)
    return Table.of([texts], cells, widths, lines, literal=literal)


def check_workbook(archive: zipfile.ZipFile) -> None:
    """Refuse what would exhaust memory: a sheet is laid out in full, up to its farthest cell."""
    limits.check(sum(member.file_size for member in archive.infolist()), "bytes")
    for member in archive.infolist():
        with archive.open(member) as file:
            xml = file.read(member.file_size + 1)  # fails if the stated size is false
        extent = _ods_extent if member.filename == "content.xml" else _xlsx_extent
        limits.check(extent(xml), "cells in a sheet")


def _xlsx_extent(xml: bytes) -> int:
    if not re.search(rb' r="(?:[A-Z]{2}|[A-Z]\d{8})', xml):
        return 0  # 26 columns of any height fit
    letters, height = b"A", 0
    for cell in re.finditer(rb' r="([A-Z]{1,7})(\d{1,12})"[^<>/]*>', xml):
        height = max(height, int(cell[2]))
        if (len(cell[1]), cell[1]) > (len(letters), letters):
            letters = cell[1]
    return height * sum(26**n * (letter - 64) for n, letter in enumerate(reversed(letters)))


def _ods_extent(xml: bytes) -> int:
    total = row = column = row_span = height = width = 0
    for tag in re.finditer(
        rb"<table:(table|table-row|(?:covered-)?table-cell)\b(?!-)([^<>]*)", xml
    ):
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


def parquet_table(data: bytes) -> Table:
    import pyarrow.parquet as pq  # a slow import that other formats do not need

    about = pq.read_metadata(pa.BufferReader(data))
    limits.check(about.num_rows, "ratings")
    limits.check(about.num_rows * about.num_columns, "cells")
    groups = (about.row_group(n) for n in range(about.num_row_groups))
    limits.check(sum(group.total_byte_size for group in groups), "bytes")
    flat = [f.name for f in about.schema.to_arrow_schema() if not pa.types.is_nested(f.type)]
    # As dictionaries, texts that repeat are held once, whatever their length.
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat)
    return frame_table(file.read(flat, use_pandas_metadata=True).to_pandas())


def frame_table(frame: pd.DataFrame) -> Table:
    limits.check(len(frame), "ratings")
    limits.check(frame.size, "cells")
    header = [text_of(name) for name in frame.columns.get_level_values(-1)]
    columns: list[pd.Series | pd.Index] = [column for _, column in frame.items()]
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        header = [text_of(name) for name in frame.index.names] + header
        columns = [*map(frame.index.get_level_values, range(frame.index.nlevels)), *columns]
    cells = np.empty((len(frame) + 1, len(header)), dtype=np.int32)
    cells[0] = np.arange(len(header))
    texts, known = [pa.array(header, pa.large_string())], len(header)
    for place, column in enumerate(columns):
        hashable = column.map(text_of) if column.dtype == object else column
        codes, distinct = pd.factorize(hashable, use_na_sentinel=False)
        cells[1:, place] = codes + known
        texts.append(_texts(distinct))
        known += len(distinct)
    widths, lines = np.full(len(cells), len(header)), np.arange(len(cells))
    return Table.of(texts, cells.ravel(), widths, lines, headed=True)


def _texts(values: pd.Index | Sequence[object]) -> pa.Array:
    if isinstance(values, pd.Index) and values.dtype.kind in "iuM":
        return pa.array(values).cast(pa.large_string()).fill_null("")
    return pa.array([text_of(value) for value in np.asarray(values)], pa.large_string())
