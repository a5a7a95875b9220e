"""Ratings as Parquet files: whole, or as the rows that differ from a base. See docs/storage.md."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cfviz.ratings import Ratings
from cfviz.scale import Scale

_SMALL = 2_000  # ratings; under this, a whole copy is hardly larger than the changes
_MOST_CHANGED = 0.25  # of the rows; past this, the data is stored whole and is the next base
_BLOCK = 32_768

Columns = dict[str, np.ndarray]


def encode(ratings: Ratings) -> dict[str, bytes]:
    """The files, by role, that hold all of the ratings."""
    return _head(ratings) | {"rows.parquet": _parquet(_columns(ratings))}


def encode_changes(ratings: Ratings, base: Ratings) -> dict[str, bytes] | None:
    """The files that turn a base into the ratings, or None if a whole copy serves better."""
    allowed = _MOST_CHANGED * len(ratings)
    if len(ratings) < _SMALL or abs(len(base) - len(ratings)) > allowed:
        return None
    if (base.times is None) != (ratings.times is None):
        return None
    columns = _columns(ratings)
    source = _sources(columns, _renumbered(base, ratings.user_labels, ratings.item_labels))
    added = np.flatnonzero(source < 0)
    if len(added) > allowed:
        return None
    unused = np.ones(len(base), dtype=bool)
    unused[source[source >= 0]] = False
    return _head(ratings) | {
        "added.parquet": _parquet({"row": added} | {n: c[added] for n, c in columns.items()}),
        "dropped.parquet": _parquet({"row": np.flatnonzero(unused)}),
    }


def decode(files: Mapping[str, bytes], base: Ratings | None = None) -> Ratings:
    """The reverse of `encode`, or with the same base, of `encode_changes`."""
    head = json.loads(files["scale.json"])
    items = _table(files["items.parquet"])
    user_labels, item_labels = _labels(_table(files["users.parquet"])), _labels(items)
    if base is None:
        columns = _arrays(files["rows.parquet"])
    else:
        added, dropped = _arrays(files["added.parquet"]), _arrays(files["dropped.parquet"])
        before = added["row"] - np.arange(len(added["row"]))
        columns = {
            name: np.insert(np.delete(column, dropped["row"]), before, added[name])
            for name, column in _renumbered(base, user_labels, item_labels).items()
        }
    known = items.column_names
    return Ratings(
        user_labels,
        item_labels,
        columns["user"],
        columns["item"],
        columns["value"],
        Scale(head["low"], head["high"]),
        head["kind"],
        columns.get("time"),
        tuple(items["title"].to_pylist()) if "title" in known else None,
        tuple(map(tuple, items["genres"].to_pylist())) if "genres" in known else None,
    )


def _head(ratings: Ratings) -> dict[str, bytes]:
    """Everything but the rows. Versions share whichever of these files an edit leaves alone."""
    items = {"label": pa.array(ratings.item_labels, pa.string())}
    if ratings.titles is not None:
        items["title"] = pa.array(ratings.titles, pa.string())
    if ratings.genres is not None:
        items["genres"] = pa.array(ratings.genres, pa.list_(pa.string()))
    scale = {"kind": ratings.kind, "low": ratings.scale.low, "high": ratings.scale.high}
    return {
        "scale.json": json.dumps(scale).encode(),
        "users.parquet": _parquet({"label": pa.array(ratings.user_labels, pa.string())}),
        "items.parquet": _parquet(items),
    }


def _columns(ratings: Ratings) -> Columns:
    times = {} if ratings.times is None else {"time": ratings.times}
    return {"user": ratings.users, "item": ratings.items, "value": ratings.values, **times}


def _renumbered(base: Ratings, user_labels: pd.Index, item_labels: pd.Index) -> Columns:
    """The base's rows with indices into other labels, and -1 for a label that is not there."""
    return _columns(base) | {
        "user": user_labels.get_indexer(base.user_labels).astype(np.int32)[base.users],
        "item": item_labels.get_indexer(base.item_labels).astype(np.int32)[base.items],
    }


def _sources(rows: Columns, base: Columns) -> np.ndarray:
    """For each row, the equal row of the base, or -1. Those that are found are in order."""
    source = _align(_pairs(rows), _pairs(base))
    for name in rows.keys() - {"user", "item"}:
        # Bits are compared, so that an unknown time equals itself.
        source[base[name].view(np.int64)[source] != rows[name].view(np.int64)] = -1
    source[source < np.maximum.accumulate(source)] = -1
    return source


def _pairs(columns: Columns) -> np.ndarray:
    """One number for each row's user and item; negative if either label is gone."""
    return columns["user"].astype(np.int64) << 32 | columns["item"]


def _align(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Where each new pair stands among the old, or -1.

    Edits keep the order of rows, so most blocks line up and need no search.
    """
    places = np.flatnonzero(old >= 0)
    old, source, cursor = old[places], np.full(len(new), -1), 0
    for start in range(0, len(new), _BLOCK):
        block, nearby = new[start : start + _BLOCK], old[cursor : cursor + 2 * _BLOCK]
        lined_up = np.array_equal(block, nearby[: len(block)])
        found = np.arange(len(block)) if lined_up else pd.Index(nearby).get_indexer(block)
        hits = np.flatnonzero(found >= 0)
        source[start + hits] = places[cursor + found[hits]]
        cursor += found.max() + 1
    return source


def _parquet(columns: Mapping[str, Any]) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def _table(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()


def _arrays(content: bytes) -> Columns:
    table = _table(content)
    return {name: table[name].to_numpy() for name in table.column_names}


def _labels(table: pa.Table) -> pd.Index:
    return pd.Index(pd.array(table["label"], dtype="str"))
