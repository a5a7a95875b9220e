"""From a source to a Reading."""

from __future__ import annotations

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from cfviz.io.reading.options import Reading, ReadOptions
from cfviz.ratings import Ratings

Source = str | Path | bytes


def _frame(source: Source) -> pd.DataFrame:
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    return pd.read_csv(file, sep=None, engine="python", dtype=str, keep_default_na=False)


def read(source: Source, options: ReadOptions = ReadOptions(), name: str = "") -> Reading:  # noqa: B008
    frame = _frame(source)
    if ("item" in frame.columns[1].lower() and len(frame.columns) < 5) or "Id" in frame.columns[1]:
        ratings = Ratings.from_rows(*(frame.iloc[:, n] for n in range(min(3, frame.shape[1]))))
        options = options.filled(layout="long")
    else:
        ratings = Ratings.from_matrix(frame.set_index(frame.columns[0]).apply(pd.to_numeric))
        options = options.filled(layout="wide")
    return Reading(ratings, (), options, tuple(frame.columns), ())


def read_ratings(source: Source, **options: Any) -> Ratings:
    return read(source, ReadOptions(**options)).ratings


def with_titles(ratings: Ratings, source: Source) -> Ratings:
    frame = _frame(source)
    titles = dict(zip(frame.iloc[:, 0], frame.iloc[:, 1], strict=True))
    return replace(ratings, titles=tuple(titles.get(item, "") for item in ratings.item_labels))
