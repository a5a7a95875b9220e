"""A grid of text cells. Each distinct text is stored and judged once, which makes reading fast."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.cells import BLANK, DATE, NUMBER, SPACE, WORD, classify, numbered_apart
from cfviz.io.reading.notes import Notes, listing, quote

# The marks of cfviz's own downloads: a workbook's zip comment, which is lost when a spreadsheet
# saves it again, and the corner of a matrix of ratings and of counts.
EXPORT_COMMENT = b"cfviz"
EXPORT_CORNERS = ("user/item (ratings)", "user/item (counts)")
JUDGED_COLUMNS = 60
ROOM = 10_000_000  # the cells that ragged rows may span; past that, ten for each one written
_CELLS_AT_ONCE = 50_000

Sheets = dict[str, Callable[[], "Table"]]  # by name, each read when it is called for
Cells = tuple[list[pa.Array], Any, np.ndarray, np.ndarray]  # the arguments of Table.of


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that hold anything. `codes` points into `texts`, `types` and `numbers`."""

    texts: pa.Array  # code 0 is the empty text
    types: np.ndarray
    numbers: np.ndarray
    codes: np.ndarray  # rows × columns
    lines: np.ndarray  # where each row is in the file
    widths: np.ndarray  # how many cells each row was written with
    unit: str = "row"
    separator: str = ""
    literal: bool = False  # an export of cfviz, in which nothing needs guessing
    headed: bool = False  # the format itself says that the first row is the header
    either_way: bool = False  # the format has no custom of putting users in the rows
    header: tuple[str, ...] = ()  # once it has been taken off the rows
    encoding: str | None = None
    overflow: tuple[np.ndarray, ...] = ()  # the lines and codes of the cells past `width`

    @classmethod
    def of(
        cls, chunks: list[pa.Array], cells: Any, widths: np.ndarray, lines: np.ndarray, **facts: Any
    ) -> Table:
        """Build from `cells`, which index the texts in `chunks` and run row after row.

        With None for `cells`, the texts themselves are the cells, column after column.
        """
        texts, places = _distinct([[""], *chunks])
        chunks.clear()  # they can be a gigabyte
        pa.default_memory_pool().release_unused()
        if not facts.get("literal") and (trimmed := pc.utf8_trim(texts, SPACE)) != texts:
            texts, merged = _distinct([trimmed])
            places = merged[places]
        width = int(widths.max(initial=0))
        limits.check(width, "columns")
        if cells is None:
            codes = places[1:].reshape(width, len(widths)).T
        elif len(cells := places[1:][cells]) == len(widths) * width:
            codes = cells.reshape(len(widths), width)
        else:
            codes, facts["overflow"] = _padded(cells, widths, lines)
        table = cls(texts, *classify(texts), codes, lines, widths, **facts)
        filled = codes.any(axis=1)
        return table if filled.all() else table.rows(filled)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def width(self) -> int:
        return self.codes.shape[1]

    @property
    def exported_matrix(self) -> bool:
        return self.literal and self.names[0] in EXPORT_CORNERS

    def rows(self, which: Any) -> Table:
        kept = {name: getattr(self, name)[which] for name in ("codes", "lines", "widths")}
        return replace(self, **kept)

    def text(self, codes: np.ndarray) -> list[str]:
        return self.texts.take(codes).to_pylist()

    def row(self, row: int) -> list[str]:
        return self.text(self.codes[row])

    def quoted_row(self, row: int) -> str:
        return quote((self.separator or ", ").join(filter(None, self.text(self.codes[row, :200]))))

    def placed_row(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]} ({self.quoted_row(row)})"

    def preview(self) -> pd.DataFrame:
        """The first rows as they are written, with both ends of wide ones."""
        shown = np.union1d(np.arange(self.width)[:12], np.arange(self.width)[-3:])
        rows = [[text[:40] for text in self.text(row)] for row in self.codes[:5, shown]]
        return pd.DataFrame(rows, self.lines[:5], shown + 1, dtype="str")

    def outer_rows(self) -> dict[str, str]:
        """How the first and last rows begin, by their line numbers."""
        rows = sorted({*range(len(self))[:50], *range(len(self))[-50:]})
        return {str(self.lines[n]): " ".join(self.text(self.codes[n, :3]))[:30] for n in rows}

    def note_rows(self, notes: Notes, rows: Collection[int], why: str) -> None:
        """Note that these rows were left out, and what they held."""
        if len(rows):
            notes.append(f"Left out {why}: {listing(rows, self.placed_row)}.")

    @cached_property
    def headings(self) -> tuple[str, ...]:
        return self.header or ("",) * self.width

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What to call each column. No two are the same."""
        return tuple(numbered_apart([h or f"Column {n}" for n, h in enumerate(self.headings, 1)]))

    @cached_property
    def tally(self) -> np.ndarray:
        """The number of cells of each type (first index) in each column (second index)."""
        types = np.ascontiguousarray(self.types[self.codes].T)
        return np.array([(types == kind).sum(axis=1, dtype=np.int32) for kind in range(WORD + 1)])

    @cached_property
    def columns(self) -> list[Column]:
        """The columns that hold anything."""
        return [Column(self, int(n)) for n in np.flatnonzero(self.tally[BLANK] < len(self))]

    def column(self, wanted: str | int) -> Column:
        """The column with this name, in any letter case, or else with this number."""
        name = str(wanted)
        if (index := self._places.get(name, self._places.get(name.casefold()))) is None:
            raise CfvizError(f"There is no column {quote(name)}. There are {listing(self.names)}.")
        return Column(self, index)

    @cached_property
    def _places(self) -> dict[str, int]:
        places = {str(n + 1): n for n in range(self.width)}
        places |= {name.casefold(): n for n, name in enumerate(self.names)}
        return places | {name: n for n, name in enumerate(self.names)}


@dataclass(frozen=True)
class Column:
    """One column of a table, and what its cells are like."""

    table: Table
    index: int

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    @property
    def heading(self) -> str:
        return self.table.headings[self.index]

    @cached_property
    def codes(self) -> np.ndarray:
        return np.ascontiguousarray(self.table.codes[:, self.index])

    def count(self, *types: int) -> int:
        return sum([self.table.tally.item(kind, self.index) for kind in types])

    @cached_property
    def distinct(self) -> np.ndarray:
        """The codes of the different texts, in order of appearance."""
        distinct = pd.unique(self.codes)
        return distinct[distinct != 0]

    def sample(self) -> list[str]:
        return self.table.text(self.distinct[:: len(self.distinct) // 500 + 1])

    @cached_property
    def numbers(self) -> np.ndarray:
        numbers = self.table.numbers[self.codes]
        return numbers[~np.isnan(numbers)]

    @cached_property
    def numeric(self) -> bool:
        """Mostly numbers. A word that recurs, such as "Nicht gesehen", counts only once."""
        numbers, words = self.count(NUMBER), self.count(WORD, DATE)
        if numbers == 0 or words == 0:
            return numbers > 0
        different = np.count_nonzero(self.table.types[self.distinct] >= DATE)
        if different <= min(numbers, 2):
            return True
        # Among large numbers, many different words are ids, as ISBNs that end in X are.
        return numbers > words and (numbers > 20 * words or np.median(self.numbers) <= 100)

    @property
    def dated(self) -> bool:
        return self.count(DATE) > self.count(NUMBER, WORD)

    @property
    def full(self) -> bool:
        gaps = len(self.table) - self.count(NUMBER) if self.numeric else self.count(BLANK)
        return gaps <= 0.1 * len(self.table)

    @property
    def variety(self) -> float:
        """1 when no text occurs twice, and near 0 when a few fill the column."""
        return len(self.distinct) / max(len(self.table) - self.count(BLANK), 1)

    @property
    def names_rows(self) -> bool:
        return self.variety > 0.75

    @cached_property
    def fractional(self) -> bool:
        """Whether it has fractions. One dot among large whole numbers is a slip in an id."""
        broken = np.count_nonzero(self.numbers % 1) if self.numeric else 0
        return bool(broken and (20 * broken > len(self.numbers) or np.median(self.numbers) <= 100))

    @cached_property
    def small(self) -> bool:
        """Like ratings on the usual scales, apart from one marker such as 99, and not like 007."""
        padded = (re.match("0[0-9]", text) for text in self.table.text(self.distinct[:50]))
        if not self.numeric or any(padded):
            return False
        large = self.numbers[np.abs(self.numbers) > 10]
        return len(large) < len(self.numbers) and bool(np.isin(abs(large), (99, 999)).all())

    @cached_property
    def rising(self) -> bool:
        """Whether each row has a greater number than the last, as sorted ids have."""
        return len(self.numbers) == len(self.table) and bool((np.diff(self.numbers) > 0).all())

    @property
    def counter(self) -> bool:
        """Whether it only numbers the rows, from 0 or 1."""
        numbers = self.numbers
        starts = len(numbers) == len(self.table) > 2 and numbers[0] in (0, 1)
        return starts and bool((np.diff(numbers) == 1).all())

    @property
    def grouped(self) -> bool:
        """Whether equal texts recur and stand together, as in a file sorted by this column."""
        runs = int(np.count_nonzero(np.diff(self.codes))) + 1
        return runs == len(self.distinct) and 1 < runs < len(self.table)

    @property
    def sorted_ids(self) -> bool:
        return self.numeric and self.grouped and bool((np.diff(self.numbers) >= 0).all())


def _distinct(chunks: list[Any]) -> tuple[pa.Array, np.ndarray]:
    encoded = pa.chunked_array(chunks, pa.string()).dictionary_encode().chunks
    return encoded[-1].dictionary, np.concatenate([chunk.indices for chunk in encoded])


def _padded(cells: np.ndarray, widths: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, Any]:
    """Ragged rows as a grid, and the overflow of those that would spread it too far."""
    width = min(int(widths.max()), max(ROOM, 10 * len(cells)) // len(widths))
    overflow: tuple[np.ndarray, ...] = ()
    limits.check(len(widths) * width, "cells")
    if width < widths.max():
        beyond = np.arange(len(cells)) >= np.repeat(np.cumsum(widths) - widths + width, widths)
        spilled = beyond & (cells != 0)
        overflow, cells = (np.repeat(lines, widths)[spilled], cells[spilled]), cells[~beyond]
    codes = np.zeros((len(widths), width), dtype=np.int32)
    codes[np.arange(width) < widths[:, None]] = cells
    return codes, overflow


def gathered(rows: Iterable[tuple[int, list[str]]]) -> Cells:
    """The cells of rows that come one by one, each with its line number."""
    chunks, cells, widths, lines = [], [], array("i"), array("i")
    for line, row in rows:
        lines.append(line)
        widths.append(len(row))
        cells += row
        if len(cells) > _CELLS_AT_ONCE:
            limits.check(len(row), "columns")
            chunks.append(pa.array(cells, pa.string()))
            cells.clear()
    chunks.append(pa.array(cells, pa.string()))
    return chunks, slice(None), np.asarray(widths), np.asarray(lines)


def are_keys(first: Column, second: Column) -> bool:
    """Whether hardly a pair occurs twice, as with users and items."""
    return pair_variety(first, second) > 0.9


def pair_variety(first: Column, second: Column) -> float:
    """The share of different pairs among the rows: near 1 for users and items."""
    pairs = np.sort(first.codes.astype(np.int64) << 32 | second.codes)
    return (np.count_nonzero(np.diff(pairs)) + 1) / len(pairs)
