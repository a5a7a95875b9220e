"""Ratings and tables as files for a spreadsheet, in which no text runs as a formula."""

import codecs
import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from cfviz.errors import CfvizError
from cfviz.io.reading.table import EXPORT_COMMENT, EXPORT_CORNERS
from cfviz.ratings import Ratings

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_TEXT = 32_767  # characters in a cell
MAX_WIDE_CELLS = 20_000_000
_CELLS_AT_ONCE = 1_000_000

# Text that already starts with apostrophes gets one more, so that the reader can undo the guard.
_FORMULA = r"^('*[=+\-@\t\r])"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A frame's columns, without its index, as CSV with an apostrophe before any formula.

    >>> content = csv_bytes(pd.DataFrame({"item": ["=1+1"], "score": [-0.5]}))
    >>> print(content.decode("utf-8-sig"), end="")
    "item","score"
    "'=1+1",-0.5
    """
    columns = [pa.array(_guarded(column)) for _, column in frame.items()]
    buffer = io.BytesIO()
    # The mark tells Excel that this is UTF-8, and the reader that cfviz wrote it.
    buffer.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, names=_header(frame)), buffer)
    return buffer.getvalue()


def xlsx_bytes(frame: pd.DataFrame) -> bytes:
    """A frame of text and number columns, without its index, as a workbook of one sheet."""
    import xlsxwriter  # a slow import that few runs need

    cells = pd.DataFrame(dict(enumerate(_guarded(column) for _, column in frame.items())))
    buffer, step = io.BytesIO(), max(_CELLS_AT_ONCE // frame.shape[1], 1)
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Ratings")
        sheet.freeze_panes(1, 1)
        for column, name in enumerate(_header(frame)):
            _write_cell(sheet, 0, column, name)
        for start in range(0, len(cells), step):
            block = cells.iloc[start : start + step]
            rows, columns = np.nonzero(block.notna().to_numpy())
            filled = block.to_numpy(dtype=object)[rows, columns]
            for row, column, cell in zip(rows.tolist(), columns.tolist(), filled, strict=True):
                _write_cell(sheet, 1 + start + row, column, cell)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = EXPORT_COMMENT
    return buffer.getvalue()


def _write_cell(sheet: Worksheet, row: int, column: int, cell: str | float) -> None:
    if not isinstance(cell, str):
        sheet.write_number(row, column, cell)
    elif cell.startswith("<r>"):
        # XlsxWriter would copy this into the file as its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    else:
        sheet.write_string(row, column, cell)


def _guarded(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    return column.astype("str").str.replace(_FORMULA, r"'\1", regex=True)


def _header(frame: pd.DataFrame) -> list[str]:
    return _guarded(pd.Series([str(name) for name in frame.columns], dtype="str")).tolist()


def long_frame(ratings: Ratings) -> pd.DataFrame:
    """One row per rating, or per event of a log, in order. The header says how to read it back."""
    log = ratings.log
    columns = {
        "user": ratings.user_labels[log.users],
        "item": ratings.item_labels[log.items],
        "count" if ratings.implicit else "rating": log.values,
    }
    if log.times is not None:
        columns["time"] = log.times
    if log.repeats != ("sum" if ratings.implicit else "latest"):
        columns["repeats"] = log.repeats
    if log.types is not None:
        columns["event"] = pd.Index(log.type_names, dtype="str")[log.types]
        columns["weight"] = log.weight
        columns["target"] = log.wanted.astype(int) * (log.target is not None)
    for axis, name, values in ratings.attributes:
        indices = log.users if axis == "user" else log.items
        columns[f"{axis}: {name}"] = pd.Index(values, dtype="str")[indices]
    return pd.DataFrame(columns)


def wide_frame(ratings: Ratings) -> pd.DataFrame:
    """One row per user and one column per item. The corner tells the reader the kind."""
    cells = np.full((ratings.n_users, ratings.n_items), np.nan, order="F")
    cells[ratings.users, ratings.items] = ratings.values
    frame = pd.DataFrame(cells, columns=ratings.item_labels, copy=False)
    frame.insert(0, EXPORT_CORNERS[ratings.implicit], ratings.user_labels, allow_duplicates=True)
    return frame


def titles_frame(ratings: Ratings) -> pd.DataFrame:
    """Each item's title and genres, in the shape of a titles file."""
    genres = ["|".join(listed) for listed in ratings.genres or ()]
    return pd.DataFrame(
        {"item": ratings.item_labels, "title": ratings.titles or "", "genres": genres or ""}
    )


@dataclass(frozen=True)
class Form:
    """One way to download ratings."""

    wide: bool
    extension: str
    encode: Callable[[pd.DataFrame], bytes]

    def obstacle(self, ratings: Ratings) -> str | None:
        """Why these ratings do not fit this form, if they don't. A long CSV holds anything."""
        if not self.wide and self.extension == "csv":
            return None
        rows, columns = (ratings.n_users, ratings.n_items) if self.wide else (len(ratings.log), 3)
        if rows >= EXCEL_ROWS:
            return f"Excel holds {EXCEL_ROWS - 1:,} rows under a header, and this needs {rows:,}."
        if columns >= EXCEL_COLUMNS:
            return f"Excel holds {EXCEL_COLUMNS:,} columns, and this needs {columns + 1:,}."
        if rows * columns > MAX_WIDE_CELLS:
            return f"A matrix of {rows * columns:,} cells is past the limit of {MAX_WIDE_CELLS:,}."
        if ratings.user_labels.append(ratings.item_labels).str.len().max() >= EXCEL_TEXT:
            return f"A label is too long for an Excel cell, which holds {EXCEL_TEXT:,} characters."
        return None

    def write(self, ratings: Ratings) -> bytes:
        if obstacle := self.obstacle(ratings):
            raise CfvizError(f"{obstacle} Download the long CSV instead.")
        return self.encode(wide_frame(ratings) if self.wide else long_frame(ratings))


FORMS = {
    "Long CSV": Form(False, "csv", csv_bytes),
    "Wide CSV": Form(True, "csv", csv_bytes),
    "Long xlsx": Form(False, "xlsx", xlsx_bytes),
    "Wide xlsx": Form(True, "xlsx", xlsx_bytes),
}


def long_csv(ratings: Ratings) -> bytes:
    """The form that reads back exactly, with labels, order, times and events."""
    return csv_bytes(long_frame(ratings))
