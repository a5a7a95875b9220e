"""DataFrames and Parquet to Tables."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_list_like

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.cells import text_of
from cfviz.io.reading.headings import sign
from cfviz.io.reading.notes import listing
from cfviz.io.reading.table import Sheets, Table


def parquet_sheets(data: bytes) -> Sheets:
    import pyarrow.parquet as pq  # a slow import that other formats do not need

    about = pq.read_metadata(pa.BufferReader(data))
    limits.check(about.num_rows, "ratings")
    limits.check(about.num_rows * about.num_columns, "cells")
    groups = [about.row_group(n) for n in range(about.num_row_groups)]
    limits.check(sum(group.total_byte_size for group in groups), "bytes")
    fields = about.schema.to_arrow_schema()
    flat = [field.name for field in fields if not pa.types.is_nested(field.type)]
    nested = [name for name in fields.names if name not in flat]
    # As dictionaries, texts that repeat are held once, whatever their length.
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat)
    if _hold_entries(nested, flat):
        chunks = (group.column(n) for group in groups for n in range(about.num_columns))
        limits.check(max((chunk.num_values for chunk in chunks), default=0), "ratings")
        return {"": partial(frame_table, file.read().to_pandas())}
    frame = file.read(flat, use_pandas_metadata=True).to_pandas()
    # Other lists may be huge, so they are not read. Their columns stay, to be named in a note.
    return {"": partial(frame_table, frame.assign(**dict.fromkeys(nested, "[…]")))}


def _hold_entries(nested: list[Any], flat: list[Any]) -> bool:
    """Whether the columns of lists hold a user's items or an item's users, and not tags."""

    def roles(names: list[Any]) -> set[str]:
        return {
            role for role in ("user", "item", "rating") for name in names if sign(str(name), role)
        }

    return bool(nested) and (len(flat) < 2 or bool(roles(nested) - roles(flat)))


def _unnested(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each entry, where a row holds a user's items and perhaps their ratings."""
    cells = {name: c.dropna()[:100].tolist() for name, c in frame.items() if c.dtype.kind == "O"}
    lists = [name for name, some in cells.items() if any(map(is_list_like, some))]
    index = [name for name in frame.index.names if name]
    if not _hold_entries(lists, [*index, *frame.columns.drop(lists)]):
        return frame
    inner = (cell for name in lists for cell in cells[name] if is_list_like(cell))
    if not any(isinstance(cell, dict) or any(map(is_list_like, cell)) for cell in inner):
        with suppress(ValueError):  # the lists of one row differ in length
            return frame.explode(lists, ignore_index=not index and frame.shape[1] > len(lists))
    raise CfvizError(
        f"The cells of {listing([*map(str, lists)])} hold records, or lists of different lengths. "
        "Give each rating a row of its own, or each user a list of items and a list of ratings."
    )


def frame_table(frame: pd.DataFrame) -> Table:
    frame = _unnested(frame)
    limits.check(len(frame), "ratings")
    limits.check(frame.size, "cells")
    header = [text_of(name) for name in frame.columns.get_level_values(-1)]
    columns: list[pd.Series | pd.Index] = [column for _, column in frame.items()]
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        header = [text_of(name) for name in frame.index.names] + header
        columns = [*map(frame.index.get_level_values, range(frame.index.nlevels)), *columns]
    cells = np.empty((len(frame) + 1, len(header)), dtype=np.int32)
    cells[0] = np.arange(len(header))
    texts, known = [pa.array(header, pa.string())], len(header)
    for place, column in enumerate(columns):
        hashable = column.map(text_of) if column.dtype == object else column
        codes, distinct = pd.factorize(hashable, use_na_sentinel=False)
        cells[1:, place] = codes + known
        texts.append(_texts(distinct))
        known += len(distinct)
    widths, lines = np.full(len(cells), len(header)), np.arange(len(cells))
    return Table.of(texts, cells.ravel(), widths, lines, headed=True)


def _texts(values: pd.Index) -> pa.Array:
    if values.dtype.kind in "iuM":
        return pa.array(values).cast(pa.string()).fill_null("")
    return pa.array([text_of(value) for value in np.asarray(values)], pa.string())
