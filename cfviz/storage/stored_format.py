"""Ratings as Parquet files: whole, or as the rows that differ from a base. See docs/storage.md."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cfviz.events import Events, pair_keys
from cfviz.ratings import Attribute, Ratings
from cfviz.scale import Scale

_SMALL = 2_000  # ratings; under this, a whole copy is hardly larger than the changes
_MOST_CHANGED = 0.25  # of the rows; past this, the data is stored whole and is the next base
_BLOCK = 32_768
_EVENTS = "event-"
_RULES = ("repeats", "type_names", "weights", "target")

Columns = dict[str, np.ndarray]


def encode(ratings: Ratings) -> dict[str, bytes]:
    """The files, by role, that hold all of the ratings."""
    whole = {f"{name}rows.parquet": _parquet(rows) for name, rows in _tables(ratings).items()}
    return _head(ratings) | whole


def encode_changes(ratings: Ratings, base: Ratings) -> dict[str, bytes] | None:
    """The files that turn a base into the ratings, or None if a whole copy serves better."""
    tables, files = _tables(ratings), {}
    if len(ratings.log) < _SMALL or tables.keys() != _tables(base).keys():
        return None
    for name, old in _renumbered(base, ratings.user_labels, ratings.item_labels).items():
        rows = tables[name]
        allowed = _MOST_CHANGED * len(rows["user"])
        if rows.keys() != old.keys() or abs(len(old["user"]) - len(rows["user"])) > allowed:
            return None
        source = _sources(rows, old)
        added = np.flatnonzero(source < 0)
        if len(added) > allowed:
            return None
        unused = np.ones(len(old["user"]), dtype=bool)
        unused[source[source >= 0]] = False
        new = {"row": added} | {heading: column[added] for heading, column in rows.items()}
        files[f"{name}added.parquet"] = _parquet(new)
        files[f"{name}dropped.parquet"] = _parquet({"row": np.flatnonzero(unused)})
    return _head(ratings) | files


def decode(files: Mapping[str, bytes], base: Ratings | None = None) -> Ratings:
    """The reverse of `encode`, or with the same base, of `encode_changes`."""
    head = json.loads(files["scale.json"])
    members = {axis: _table(files[f"{axis}s.parquet"]) for axis in ("user", "item")}
    user_labels, item_labels = map(_labels, members.values())
    old = {} if base is None else _renumbered(base, user_labels, item_labels)

    def fields(name: str) -> dict[str, Any]:
        rows = _changed(old[name], files, name) if old else _arrays(files[f"{name}rows.parquet"])
        return {f"{heading}s": column for heading, column in rows.items()}

    def described(axis: str, heading: str) -> Any:
        known = heading in members[axis].column_names
        return tuple(members[axis][heading].to_pylist()) if known else None

    events, genres = head.get("events"), described("item", "genres")
    if events:
        events = Events(**fields(_EVENTS), **events | {"type_names": tuple(events["type_names"])})
    return Ratings(
        user_labels,
        item_labels,
        **fields(""),
        scale=Scale(head["low"], head["high"]),
        kind=head["kind"],
        titles=described("item", "title"),
        genres=genres and tuple(map(tuple, genres)),
        attributes=tuple(
            Attribute(axis, name, described(axis, f"attribute {place}"))
            for place, (axis, name) in enumerate(head.get("attributes", ()))
        ),
        events=events,
        events_lost=head.get("events_lost", False),
    )


def _changed(old: Columns, files: Mapping[str, bytes], name: str) -> Columns:
    added, dropped = (_arrays(files[f"{name}{part}.parquet"]) for part in ("added", "dropped"))
    before = added["row"] - np.arange(len(added["row"]))
    return {
        heading: np.insert(np.delete(column, dropped["row"]), before, added[heading])
        for heading, column in old.items()
    }


def _head(ratings: Ratings) -> dict[str, bytes]:
    """Everything but the rows. Versions share whichever of these files an edit leaves alone."""
    members = {
        "user": {"label": pa.array(ratings.user_labels, pa.string())},
        "item": {"label": pa.array(ratings.item_labels, pa.string())},
    }
    if ratings.titles is not None:
        members["item"]["title"] = pa.array(ratings.titles, pa.string())
    if ratings.genres is not None:
        members["item"]["genres"] = pa.array(ratings.genres, pa.list_(pa.string()))
    for place, attribute in enumerate(ratings.attributes):
        members[attribute.axis][f"attribute {place}"] = pa.array(attribute.values, pa.string())
    events = ratings.events
    optional = {
        "attributes": [(attribute.axis, attribute.name) for attribute in ratings.attributes],
        "events": events is not None and {rule: getattr(events, rule) for rule in _RULES},
        "events_lost": ratings.events_lost,
    }
    head = {"kind": ratings.kind, "low": ratings.scale.low, "high": ratings.scale.high}
    return {
        "scale.json": json.dumps(head | {key: v for key, v in optional.items() if v}).encode(),
        **{f"{axis}s.parquet": _parquet(columns) for axis, columns in members.items()},
    }


def _tables(ratings: Ratings) -> dict[str, Columns]:
    """The rows, and a log's events, each under what the roles of its files begin with."""
    times = {} if ratings.times is None else {"time": ratings.times}
    tables = {"": {"user": ratings.users, "item": ratings.items, "value": ratings.values, **times}}
    if ratings.events is not None:
        tables[_EVENTS] = {name.removesuffix("s"): c for name, c in ratings.events.columns.items()}
    return tables


def _renumbered(base: Ratings, user_labels: pd.Index, item_labels: pd.Index) -> dict[str, Columns]:
    """The base's tables with indices into other labels, and -1 for a label that is not there."""
    users = user_labels.get_indexer(base.user_labels).astype(np.int32)
    items = item_labels.get_indexer(base.item_labels).astype(np.int32)
    return {
        name: rows | {"user": users[rows["user"]], "item": items[rows["item"]]}
        for name, rows in _tables(base).items()
    }


def _sources(rows: Columns, base: Columns) -> np.ndarray:
    """For each row, the equal row of the base, or -1. Those that are found are in order."""
    # A pair's key is negative if either label is gone.
    source = _align(pair_keys(rows["user"], rows["item"]), pair_keys(base["user"], base["item"]))
    for name in rows.keys() - {"user", "item"}:
        bits = f"i{rows[name].itemsize}"  # so that an unknown time equals itself
        source[base[name].view(bits)[source] != rows[name].view(bits)] = -1
    source[source < np.maximum.accumulate(source)] = -1
    return source


def _align(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Where each new pair stands among the old, or -1.

    Edits keep the order of rows, so most blocks line up and need no search.
    """
    places = np.flatnonzero(old >= 0)
    old, source, cursor = old[places], np.full(len(new), -1), 0
    for start in range(0, len(new), _BLOCK):
        block, nearby = new[start : start + _BLOCK], old[cursor : cursor + 2 * _BLOCK]
        lined_up = np.array_equal(block, nearby[: len(block)])
        found = np.arange(len(block)) if lined_up else _search(block, nearby)
        hits = np.flatnonzero(found >= 0)
        source[start + hits] = places[cursor + found[hits]]
        cursor += int(found.max()) + 1
    return source


def _search(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Where each new pair stands among the old, or -1. A pair's nth event is matched to its nth."""
    if (index := pd.Index(old)).is_unique and pd.Index(new).is_unique:
        return index.get_indexer(new)
    wanted, known = (
        pd.MultiIndex.from_arrays([pairs, pd.Series(pairs).groupby(pairs).cumcount()])
        for pairs in (new, old)
    )
    return known.get_indexer(wanted)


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
