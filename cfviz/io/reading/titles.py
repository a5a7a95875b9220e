"""Items' titles and genres, from a second table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading.cells import as_labels
from cfviz.io.reading.headings import best_named, is_id, is_named, words
from cfviz.io.reading.notes import listing
from cfviz.io.reading.table import Column, Table
from cfviz.ratings import Ratings

# The last 19 columns of MovieLens 100K's u.item are flags for these, after one for "unknown".
GENRES = """Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy
    Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western""".split()  # noqa: SIM905
_NO_GENRE = {"", "(no genres listed)", "unknown", "n/a", "nan", "\\n"}


def split_genres(genres: str) -> tuple[str, ...]:
    names = (name.strip(" '\"[]") for name in re.split(r"\|" if "|" in genres else "[,;]", genres))
    return tuple(dict.fromkeys(name for name in names if name.casefold() not in _NO_GENRE))


def titled_from(ratings: Ratings, table: Table) -> Ratings:
    """Join a table of items, with or without a header, on the column that holds the items' ids."""
    table = _under_header(table)
    columns = table.columns[:40]
    found = {column: _rows_of(ratings.item_labels, column) for column in columns[:8]}
    matching = [column for column, rows in found.items() if (rows >= 0).any()]
    if not matching:
        raise CfvizError(
            "No item of the ratings is in the file of titles. It needs a column with their ids, "
            f"such as {listing(ratings.item_labels[:3])}, and one with titles or genres."
        )
    named = best_named(matching, "item")
    ids = max(matching, key=lambda c: (c in named, np.count_nonzero(found[c] >= 0), -c.index))
    others = [column for column in columns if column != ids]
    texts = [column for column in others if not column.numeric and not column.dated]
    genre = next(iter(best_named(texts, "genre")), None)
    if genre is None and not table.header:
        listed = [c for c in texts if any("|" in text for text in c.sample())]
        genre = next(iter(listed or [c for c in texts[1:2] if len(columns) == 3]), None)
    texts = [column for column in texts if column != genre]
    titled = [c for c in others if words(c.heading)[-1:] in (("title",), ("name",))]
    titled.sort(key=lambda column: not is_named(column.heading, "item"))
    keyed_by_title = genre and table.header and not ids.numeric and not is_id(ids.heading)
    title = next(iter(titled or ([] if keyed_by_title else texts)), None)
    flags = _flagged_genres(table) if genre is None else []
    if not (title or genre or flags):
        raise CfvizError("The file of titles has the items' ids, but no titles or genres.")
    rows = found[ids]
    if title:
        titles = table.text(np.where(rows >= 0, title.codes[rows], 0))
        ratings = replace(ratings, titles=tuple(as_labels(titles)))
    if genres := table.text(genre.codes) if genre else flags:
        if genre and genre.heading.endswith(":token_seq"):  # RecBole separates with spaces
            genres = [text.replace(" ", "|") for text in genres]
        listed_genres = (split_genres(genres[row]) if row >= 0 else () for row in rows)
        ratings = replace(ratings, genres=tuple(listed_genres))
    return ratings


def _under_header(table: Table) -> Table:
    for row in range(min(len(table), 10)):
        cells = table.row(row)
        named = (is_named(c, "item", "genre") or is_id(c) or words(c) == ("name",) for c in cells)
        if sum(named) > 1:
            return replace(table.rows(slice(row + 1, None)), header=tuple(cells))
    return table


def _key(label: str) -> str:
    """An id as it would be after a spreadsheet has been at it."""
    return label.casefold().lstrip("0")


def _rows_of(labels: pd.Index, column: Column) -> np.ndarray:
    """The row of each item in the column, or -1. An exact match comes first."""
    ids = as_labels(column.table.text(column.codes))
    exact = {text: row for row, text in reversed(list(enumerate(ids)))}
    loose = {_key(text): row for text, row in exact.items() if text and text not in labels}
    return np.array([exact.get(label, loose.get(_key(label), -1)) for label in labels.tolist()])


def _flagged_genres(table: Table) -> list[str]:
    """Genres from columns of 0 and 1, as text with | between them."""
    names = table.header or [""] * (table.width - len(GENRES)) + GENRES
    flags = [c.index for c in table.columns if c.numeric and np.isin(c.numbers, (0, 1)).all()]
    if len(flags) < 3 or not (table.header or table.width == 24):
        return []
    marked = table.numbers[table.codes[:, flags]] == 1
    return ["|" + "|".join(names[flags[n]] for n in np.flatnonzero(row)) for row in marked]
