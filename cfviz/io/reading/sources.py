"""Opening a source: whatever it is called, its first bytes say what it holds."""

from __future__ import annotations

import gzip
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading import limits, typed
from cfviz.io.reading.delimited import split_text
from cfviz.io.reading.notes import quote
from cfviz.io.reading.table import EXPORT_COMMENT, Table

Source: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame

_CLUTTER = re.compile(
    r"(^|/)(__macosx/|\.|readme|licen[sc]e)|/$|\.(md|pdf|docx?|html?|png|jpe?g|py|sh|pl|ipynb)$",
    re.I,
)


@dataclass(frozen=True)
class Contents:
    """The tables in a source, by name, each read when it is called for."""

    sheets: typed.Sheets
    sizes: dict[str, int] = field(default_factory=dict)  # of the files in a zip, unpacked


def open_source(source: Source) -> Contents:
    if isinstance(source, pd.DataFrame):
        return Contents({"": partial(typed.frame_table, source)})
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check(len(source), "bytes")
        return _open(bytes(source))
    try:
        path = Path(source).expanduser()
        limits.check(path.stat().st_size, "bytes")
        with path.open("rb") as file:
            data = _bounded(file)
    except OSError as error:
        raise CfvizError(f'Cannot open "{source}": {error.strerror}.') from None
    return _open(data)


def _bounded(file: IO[bytes] | gzip.GzipFile) -> bytes:
    data = file.read(limits.LIMITS["bytes"] + 1)
    limits.check(len(data), "bytes")
    return data


def _open(data: bytes, depth: int = 0) -> Contents:
    if depth > 2:
        raise CfvizError("The file is an archive inside other archives. Unpack it first.")
    if data.startswith(b"\x1f\x8b"):
        with _unpacking("gzip file"), gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            data = _bounded(file)
        return _open(data, depth + 1)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with _unpacking("zip or workbook"):
            return _open_zip(data, depth)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _open_workbook(data)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return Contents({"": _unpacking("Parquet file")(partial(typed.parquet_table, data))})
    if data[257:262] == b"ustar":
        raise CfvizError("The file is a tar archive. Unpack it, or pack it as a zip.")
    return Contents({"": partial(split_text, data)})


def _open_zip(data: bytes, depth: int) -> Contents:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if {"[Content_Types].xml", "xl/workbook.xml", "content.xml"} & set(archive.namelist()):
        typed.check_workbook(archive)
        return _open_workbook(data, literal=archive.comment == EXPORT_COMMENT)
    members = [member for member in archive.infolist() if not _CLUTTER.search(member.filename)]

    def unpack(member: zipfile.ZipInfo) -> Contents:
        limits.check(member.file_size, "bytes")
        with _unpacking("zip"), archive.open(member) as file:
            return _open(_bounded(file), depth + 1)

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
    sheets: dict[str, Callable[[], Table]] = {n: partial(first_table, m) for n, m in named.items()}
    return Contents(sheets, {name: member.file_size for name, member in named.items()})


def _open_workbook(data: bytes, literal: bool = False) -> Contents:
    with _unpacking("workbook"):
        sheets = typed.workbook_sheets(data, literal)
    if not sheets:
        raise CfvizError("The workbook has no visible sheet of cells.")
    return Contents({name: _unpacking("workbook")(load) for name, load in sheets.items()})


@contextmanager
def _unpacking(what: str) -> Iterator[None]:
    """Turn the many errors of the format libraries, Rust panics among them, into one refusal."""
    try:
        yield
    except (CfvizError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise CfvizError(
            f"The {what} cannot be opened: it is damaged, cut short, protected by a password or "
            f"of another kind ({quote(str(error))}). Save or download it again."
        ) from error
