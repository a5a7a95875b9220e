"""Opening a source: whatever it is called, its first bytes say what it holds."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from cfviz.errors import CfvizError
from cfviz.files import MODEL_SIGNATURE
from cfviz.io.reading import limits
from cfviz.io.reading.formats import (
    delimited,
    frames,
    json_records,
    matrix_market,
    named_rows,
    workbooks,
)
from cfviz.io.reading.formats.text import as_utf8
from cfviz.io.reading.notes import quote
from cfviz.io.reading.table import Sheets, Table

type Source = str | os.PathLike[str] | bytes | pd.DataFrame
Format = tuple[bytes, str, Callable[[bytes], Sheets]]  # how it begins, its name, and its tables

BINARY_FORMATS: list[Format] = [
    (rb"\xd0\xcf\x11\xe0", "workbook", workbooks.workbook_sheets),
    (rb"PAR1[^\0]*\0", "Parquet file", frames.parquet_sheets),
]
TEXT_FORMATS: list[Format] = [
    (json_records.OPENING, "JSON file", json_records.json_sheets),
    (rb"(?i)%%MatrixMarket", "Matrix Market file", matrix_market.matrix_market_sheets),
    (named_rows.OPENING, "file of names and ratings", named_rows.named_rows_sheets),
    (named_rows.LISTS_OPENING, "file of names and items", named_rows.named_lists_sheets),
]
_PACKED: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_REFUSED = {
    rb"\s*<(!doctype|html|head|body|table|meta|script|div|!--)": "a web page",
    rb"\s*<\?xml": "XML",
    rb"\d+:\s+\d+,\d,": "in the Netflix Prize's blocks",
    rb"(\s*--.*\n)*\s*(insert\s+into|create\s+table|drop\s+table)\s": "SQL",
    rb"\s*\w+\s*=\s*\{": "a program's code",
    rb"%PDF": "a PDF",
    MODEL_SIGNATURE: "a fitted model for cfviz recommend",
    rb"\{\\rtf": "rich text",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
}
_CLUTTER = (
    r"(?i)(^|/)(__macosx/|\.|readme|licen[sc]e)|/$|\.(md|pdf|docx?|html?|png|jpe?g|py|sh|pl|ipynb)$"
)


@dataclass(frozen=True)
class Unpacked:
    sheets: Sheets
    sizes: dict[str, int] = field(default_factory=dict)  # of the files in a zip, unpacked


def open_source(source: Source, encoding: str | None = None) -> Unpacked:
    if isinstance(source, pd.DataFrame):
        return Unpacked({"": partial(frames.frame_table, source)})
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check(len(source), "bytes")
        return _open(bytes(source), encoding)
    try:
        path = Path(source).expanduser()
        limits.check(path.stat().st_size, "bytes")
        data = path.read_bytes() if path.is_file() else _bounded(path.open("rb"))  # a pipe
    except OSError as error:
        raise CfvizError(f'Cannot open "{source}": {error.strerror}.') from None
    return _open(data, encoding)


def _bounded(file: Any) -> bytes:
    with file, io.BytesIO() as data:
        while data.write(file.read(1 << 22)):
            limits.check(data.tell(), "bytes")
        return data.getvalue()


def _open(data: bytes, encoding: str | None, depth: int = 0) -> Unpacked:
    if depth > 2:
        raise CfvizError("The file is an archive inside other archives. Unpack it first.")
    for opening, unpacked in _PACKED.items():
        if re.match(opening, data):
            with _refusing("packed file"):
                data = _bounded(unpacked(io.BytesIO(data)))
            return _open(data, encoding, depth + 1)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with _refusing("zip or workbook"):
            return _open_zip(data, encoding, depth)
    for opening, what in _REFUSED.items():
        if re.match(opening, data[:1000].removeprefix(b"\xef\xbb\xbf"), re.IGNORECASE):
            raise CfvizError(f"The file is {what}, not a table. Save the ratings as CSV or xlsx.")
    if found := _in_format(data, BINARY_FORMATS):
        return found
    text, encoding = as_utf8(data, encoding)
    marked = encoding == "utf-8-sig"
    found = _in_format(text, TEXT_FORMATS)
    sheets: Sheets = found.sheets if found else {"": partial(delimited.split_text, text, marked)}
    return Unpacked({name: partial(_encoded, load, encoding) for name, load in sheets.items()})


def _encoded(load: Callable[[], Table], encoding: str | None) -> Table:
    return replace(load(), encoding=encoding)


def _in_format(data: bytes, formats: list[Format]) -> Unpacked | None:
    for opening, what, sheets in formats:
        if re.match(opening, data[:1000]):
            with _refusing(what):
                return Unpacked({n: _refusing(what)(load) for n, load in sheets(data).items()})
    return None


def _open_zip(data: bytes, encoding: str | None, depth: int) -> Unpacked:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if {"[Content_Types].xml", "xl/workbook.xml", "content.xml"} & set(archive.namelist()):
        sheets = workbooks.zipped_sheets(data, archive)
        return Unpacked({name: _refusing("workbook")(load) for name, load in sheets.items()})
    members = [one for one in archive.infolist() if not re.search(_CLUTTER, one.filename)]

    def unpack(member: zipfile.ZipInfo) -> Unpacked:
        limits.check(member.file_size, "bytes")
        with _refusing("zip"):
            return _open(_bounded(archive.open(member)), encoding, depth + 1)

    def first_table(member: zipfile.ZipInfo) -> Table:
        first, *others = unpack(member).sheets.values()
        if others:
            raise CfvizError(f"{quote(member.filename)} holds several tables. Unpack it first.")
        return first()

    if not members:
        raise CfvizError("The zip holds no data file.")
    if len(members) == 1:
        return unpack(members[0])
    short = {PurePosixPath(member.filename).name: member for member in members}
    named = short if len(short) == len(members) else {member.filename: member for member in members}
    sheets = {name: partial(first_table, member) for name, member in named.items()}
    return Unpacked(sheets, {name: member.file_size for name, member in named.items()})


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    """Turn the many errors of the format libraries, Rust panics among them, into one refusal."""
    try:
        yield
    except CfvizError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        raise CfvizError(
            f"The {what} cannot be opened: it is damaged, cut short, protected by a password or "
            f"of another kind ({quote(str(error))}). Save or download it again."
        ) from error
