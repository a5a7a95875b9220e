"""Delimited text to a Table.

CSV libraries want rows of one width, one-character separators or no line numbers. So separators
inside quotes are masked with bytes that UTF-8 never uses, and Arrow splits the rest.
"""

from __future__ import annotations

import codecs
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.cells import NUMBER, matches
from cfviz.io.reading.table import Table

SPACES = "  "  # any run of spaces and tabs
SEPARATORS = ("\t", "::", ";", ",", "|", SPACES, " ")  # the earlier wins a tie

_MASKED, _MASKS = b"\n\r\t ,;|:", bytes(range(0xF8, 0x100))
_MASK = bytes.maketrans(_MASKED, _MASKS)
_EXPORT = re.compile(
    codecs.BOM_UTF8 + rb'"user","item","(rating|count)"(,"time")?\r?\n".*",[-\d]', re.S
)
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
    if _EXPORT.match(data[:100_000]):
        return _split(_utf8(data), ",", literal=True)
    text = _utf8(data)
    for opening, what in _OTHER_FORMATS.items():
        if re.match(opening, text[:1000], re.IGNORECASE):
            raise CfvizError(f"The file is {what}, not a table. Save the ratings as CSV or xlsx.")
    sample = b"".join(text[:300_000].lstrip().splitlines(keepends=True)[:200])
    present = [s for s in SEPARATORS if s[0].encode() in sample] or [","]
    return _split(text, max(present, key=lambda s: _fit(_split(sample, s))))


def split_again(table: Table) -> Table:
    """The table in a lone column, as left by a spreadsheet that expected another separator."""
    if len(table.rows(slice(50)).columns) != 1 or len(table.columns) != 1:
        return table
    texts = (
        text.replace("\r", " ").replace("\n", " ") for text in table.text(table.columns[0].codes)
    )
    split = split_text("\n".join(texts).encode())
    if len(split.columns) < 2 or split.separator == " ":
        return table
    return replace(split, lines=table.lines[split.lines - 1], unit=table.unit)


def _utf8(data: bytes) -> bytes:
    fitting = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # Ranked by looks alone, UTF-8 with a few ticks or emoji loses to its Windows-1252 garbling.
    found = min(fitting, key=lambda match: match.encoding != "utf_8", default=None)
    text = b"" if found is None else str(found).encode()
    if (
        found is None
        or len(re.findall(rb"[\0-\x08\x0e-\x1a]", text[:2000])) > len(text[:2000]) / 20
    ):
        raise CfvizError(
            "The file is not a workbook, Parquet, zip, gzip or text in UTF-8, UTF-16 or "
            'Windows-1252. Save it as "CSV UTF-8" or xlsx.'
        )
    return text


def _fit(table: Table) -> float:
    """How much like a table the text looks when it is split this way."""
    if not len(table) or table.width < 2:
        return -np.inf
    split = table.widths[table.widths > 1]
    regular = np.bincount(split, minlength=1).max() / len(table)
    cells = table.codes[table.codes != 0]
    numbers = table.types[cells] == NUMBER
    unsplit = matches(table.texts, r'[\t;|"]|::|,\S')[cells] & ~numbers
    handicap = 0.3 * (table.separator == " ")  # names hold spaces far more often than commas
    return 2 * len(split) / len(table) + regular / 2 + numbers.mean() - unsplit.mean() - handicap


def _split(text: bytes, separator: str, literal: bool = False) -> Table:
    mark = separator.encode()
    cells_in_all = sum(map(text.count, (b" ", b"\t") if separator == SPACES else (mark,)))
    limits.check(cells_in_all, "cells")
    limits.check(cells_in_all // (max(text.count(b"\n"), text.count(b"\r")) + 1), "columns")

    @cache
    def masked(cell: bytes) -> bytes:
        # Where quoting is not the custom, two stray quotes must not swallow the rows between them.
        stray = separator in ("\t", "::", "|") and 0 < 2 * cell.count(b"\n") <= cell.count(mark)
        return cell if stray else cell.translate(_MASK)

    text = _quoted_cell(separator).sub(lambda cell: masked(cell[0]), text)
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if ending := re.search(rb"\n", text[len(text.rstrip(b"\n " + mark)) :]):
        text = text[: len(text) - len(ending.string) + ending.start()]  # empty rows at the end
    lines = pc.split_pattern(pa.array([text], pa.large_binary()), b"\n").flatten()
    numbers = np.arange(1, len(lines) + 1, dtype=np.int32)
    if _MASKS[:1] in text:
        numbers[1:] += pc.count_substring(lines, _MASKS[:1]).to_numpy().cumsum()[:-1]
    if separator == SPACES:
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines.view(pa.large_string())))
    else:
        rows = pc.split_pattern(lines, mark)
    widths = pc.list_value_length(rows).to_numpy()
    cells = rows.flatten().view(pa.large_binary()).dictionary_encode()
    del text, lines, rows
    facts = {"unit": "line", "separator": separator.replace(SPACES, " "), "literal": literal}
    return Table.of(_unquoted(cells.dictionary), cells.indices.to_numpy(), widths, numbers, **facts)


@cache
def _quoted_cell(separator: str) -> re.Pattern[bytes]:
    """A quoted cell that may hold a separator or line end. A quote in it is "" or else \\"."""
    ends = (r" \t" if separator == SPACES else re.escape(separator[0])) + r"\r\n"
    opening = rf'"(?:(?<![^{ends}]")|(?<=[{ends} ] "))'
    closing = rf'"(?= *+(?:[{ends}]|\Z)|[{ends}])'
    doubled, escaped = r'(?:[^"]++|"")*+', r'(?:[^"\\]++|\\.)*+'
    simple = rf'[^"{ends}]*+{closing}'
    return re.compile(rf"{opening}(?!{simple})(?:{doubled}|{escaped}){closing}".encode())


def _unquoted(cells: pa.Array) -> pa.Array:
    quoted = matches(cells, r'(?s)^ *".*" *$')
    inner = cells.filter(quoted)
    for mask, original in zip(_MASKS, _MASKED, strict=True):
        inner = pc.replace_substring(inner, bytes([mask]), bytes([original]))
    inner = pc.binary_slice(
        pc.ascii_trim(inner.view(pa.large_string()), " ").view(inner.type), 1, -1
    )
    doubled = matches(inner, r'^([^"]|"")*$')
    inner = pc.if_else(doubled, *(pc.replace_substring(inner, e, b'"') for e in (b'""', b'\\"')))
    cells = pc.replace_with_mask(cells, pa.array(quoted), inner)
    try:
        return cells.cast(pa.large_string())
    except pa.ArrowInvalid:  # a mask is left where a quote opened in the middle of a cell
        unmask = bytes.maketrans(_MASKS, _MASKED)
        return pa.array([c.translate(unmask).decode(errors="ignore") for c in cells.to_pylist()])
