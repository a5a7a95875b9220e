"""JSON to Tables: lines, records, columns, and nested objects of user to item to rating."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.io.reading.headings import is_id, is_named, sign
from cfviz.io.reading.sides import items_first
from cfviz.io.reading.table import Sheets, Table, gathered

_REMARK = rb"(?m:^(?:```|//|#).*$)"  # a code fence or a comment
OPENING = (
    rb"(\s*%b)*" % _REMARK
    + rb"""\s*(\[\s*)*(\{\s*["'}]|\[\s*(["\d\]-]|null)(?!\d*,?\] *[\w,;]|\d*,\]))"""
)
MOST_FIELDS = 60  # an object with more keys is keyed by users or items
# Numbers stay as they are written, as in any other text.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_BETWEEN = re.compile(r"[\s,]*")
_WRAPPERS = r"data|records|results|rows|reviews|interactions|events|critics|users|\w*ratings"
_NESTED = (dict, list)
Record = dict[str, Any]


def json_sheets(text: bytes) -> Sheets:
    values = _values(re.sub(_REMARK, b"", text).decode())
    document, *second = islice(values, 2)
    if second or _is_flat(document):
        table = _listed(chain([document], second, values))
        return {"": lambda: table}
    return _parts(document) or {"": partial(_table, document)}


def _values(text: str) -> Iterator[Any]:
    end = len(text) - len(text.lstrip())
    while end < len(text):
        try:
            value, end = _DECODER.raw_decode(text, end)
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise CfvizError(f"The file is not valid JSON at {where}: {error.msg}.") from None
        end = _BETWEEN.match(text, end).end()  # type: ignore[union-attr]
        yield value


def _is_flat(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return not any(isinstance(one, _NESTED) for one in inner)


def _parts(document: Any) -> Sheets:
    """The tables in a wrapper such as {"version": 2, "ratings": […], "movies": […]}."""
    if not isinstance(document, dict) or len(document) > MOST_FIELDS or "columns" in document:
        return {}
    nested = {key: part for key, part in document.items() if part and isinstance(part, _NESTED)}
    firsts = [part[0] for part in nested.values() if isinstance(part, list)]
    records = any(isinstance(one, dict) and len(_roles(tuple(one))) == 2 for one in firsts)
    named = any(re.fullmatch(_WRAPPERS, key.lower()) for key in nested)
    if _are_columns(document) or not (named or (records and len(firsts) < 4)):
        return {}
    return {key: partial(_table, part) for key, part in nested.items()}


def _are_columns(document: Record) -> bool:
    parts = [part for part in document.values() if isinstance(part, _NESTED) and _is_flat(part)]
    return len(parts) == len(document) and _roles(tuple(document)) == {"user", "item"}


def _table(document: Any) -> Table:
    if isinstance(document, list):
        return _listed(iter(document))
    if isinstance(document.get("columns"), list) and "data" in document:  # pandas' "split"
        rows = zip(document.get("index") or range(len(document["data"])), document["data"])  # noqa: B905
        return _listed(iter([["", *document["columns"]], *([n, *row] for n, row in rows)]))
    if _are_columns(document):
        values = [c.values() if isinstance(c, dict) else c for c in document.values()]
        return _listed(chain([list(document)], map(list, zip_longest(*values))))
    entries = [one for one in islice(document.values(), 50) if isinstance(one, dict)]
    if _is_matrix(columns := list(document.values())):
        cells = ([key, *(column[key] for column in columns)] for key in entries[0])
        return replace(_listed(chain([["", *document]], cells)), headed=True, either_way=True)
    inner = [key for one in entries for key in one]
    outer = "item" if items_first(list(islice(document, 500)), inner) else "user"
    return _from_records(_spread({}, outer, "value", document, _holder(entries)))


def _is_matrix(parts: list[Any]) -> bool:
    """pandas writes every cell of a table, by columns unless it is told otherwise."""
    flat = bool(parts) and all(isinstance(part, dict) and _is_flat(part) for part in parts)
    if not flat or any(part.keys() != parts[0].keys() for part in parts):
        return False
    return len(_roles(tuple(parts[0]))) < 2 and any(None in part.values() for part in parts)


def _holder(entries: list[Record]) -> str:
    """The field under which each user has their items. Keys that are items would be many."""
    nested = [(k, v) for one in entries for k, v in one.items() if v and isinstance(v, dict)]
    keys = {key for key, inner in nested if not any(sign(name, "rating") for name in inner)}
    return keys.pop() if len(keys) == 1 else "ratings"


def _listed(values: Iterator[Any]) -> Table:
    """Objects are records, and arrays are rows like those of a CSV file."""
    first: Any = next(values, [])
    if isinstance(first, dict):
        records = (one for one in chain([first], values) if isinstance(one, dict))
        return _from_records(chain.from_iterable(map(_exploded, records)))
    rows = (row if isinstance(row, list) else [row] for row in chain([first], values))
    return Table.of(*gathered(enumerate(([*map(_text, row)] for row in rows), 1)))


def _from_records(records: Iterable[Record]) -> Table:
    keys: dict[str, None] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, record in enumerate(records, 1):
            if not record.keys() <= keys.keys():
                keys.update(dict.fromkeys(record))
            yield number, [v if type(v := record.get(k, "")) is str else _text(v) for k in keys]
        yield 0, list(keys)  # the header is known last

    table = Table.of(*gathered(rows()), unit="record", headed=True)
    return table.rows(np.argsort(table.lines, kind="stable"))


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(one for one in value if isinstance(one, str))
    return "" if value is None or isinstance(value, dict) else str(value)


@lru_cache(maxsize=256)
def _roles(keys: tuple[str, ...], plainly: bool = True) -> set[str]:
    """Which of the user and the item these keys name."""
    names = is_named if plainly else sign
    fields = keys if len(keys) <= MOST_FIELDS else ()
    return {role for role in ("user", "item") if any(names(key, role) for key in fields)}


def _exploded(record: Record) -> Iterable[Record]:
    """One record, or one for each entry where it holds a user's items or an item's users."""
    if not (nested := {key: v for key, v in record.items() if type(v) in _NESTED}):
        return [record]
    plain = {key: value for key, value in record.items() if key not in nested}
    for key, inner in list(nested.items()):
        # "user": {"id": 7, "name": "Ana"} and "user": {"$oid": "7"} hold fields, not entries.
        if isinstance(inner, dict) and any(
            k[:1] == "$" or is_id(k) or k in ("name", "title") for k in islice(inner, 5)
        ):
            plain |= {key if k[:1] == "$" else f"{key} {k}": v for k, v in nested.pop(key).items()}
    roles = _roles(tuple(plain), plainly=False)
    if len(roles) == 2 or not nested or (roles and any(is_named(key, "rating") for key in plain)):
        return [plain | nested]
    key = max(nested, key=lambda k: (is_named(k, "rating", "item", "count"), len(nested[k])))
    name = key if is_named(key, "rating", "count") else "value"
    return _spread(plain, "user" if roles == {"item"} else "item", name, nested[key])


def _spread(
    known: Record, role: str, name: str, entries: Any, holder: str = ""
) -> Iterator[Record]:
    """A record for each entry. Its key, or else its first value, is the user or item (`role`)."""
    other = "item" if role == "user" else "user"
    pairs = entries.items() if isinstance(entries, dict) else ((None, one) for one in entries)
    for key, entry in pairs:
        keyed = known if key is None else known | {role: key}
        if not isinstance(entry, _NESTED):
            yield keyed | {role if key is None else name: entry}
        elif isinstance(entry, dict) and len(_roles(tuple(entry))) == 2 and not known:
            yield from _exploded(entry)  # its key only numbers the records
        elif isinstance(entry, dict) and (known or key is None or holder in entry):
            yield from _exploded(
                keyed | {f"{role} {k}" if k in keyed else k: v for k, v in entry.items()}
            )
        elif known:
            yield keyed | dict(zip([role, name, "time"][key is not None :], entry, strict=False))
        else:
            yield from _spread(keyed, other, name, entry)
