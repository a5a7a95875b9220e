"""DataFrames and Parquet to Tables."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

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
    if nested and (len(flat) < 2 or _name_items(nested) > _name_items(flat)):
        chunks = (group.column(n) for group in groups for n in range(about.num_columns))
        limits.check(max((chunk.num_values for chunk in chunks), default=0), "ratings")
        return {"": partial(frame_table, _unnested(file.read(), nested))}
    return {"": partial(frame_table, file.read(flat, use_pandas_metadata=True).to_pandas())}


def _name_items(names: list[str]) -> bool:
    return any(sign(name, "item") for name in names)


def _unnested(table: pa.Table, lists: list[str]) -> pd.DataFrame:
    """A row for each entry, where a row holds a user's items and perhaps their ratings."""
    frame = table.to_pandas()
    named_by_index = any(frame.index.names) or len(frame.columns) == len(lists)
    inner = (getattr(table[name].type, "value_type", None) for name in lists)
    if all(kind is not None and not pa.types.is_nested(kind) for kind in inner):
        with suppress(ValueError):  # the lists of one row differ in length
            return frame.explode(lists, ignore_index=not named_by_index)
    raise CfvizError(
        f"The cells of {listing(lists)} hold records, or lists of different lengths. Give each "
        "rating a row of its own, or each user a list of items and a list of their ratings."
    )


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
