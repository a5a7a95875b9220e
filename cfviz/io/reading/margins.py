"""The rows and columns of a matrix that hold numbers but no ratings: means, counts, ages."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cfviz.io.reading import limits
from cfviz.io.reading.headings import (
    asks_about_you,
    is_id,
    is_named,
    is_only_a_statistic,
    is_personal,
    is_summary,
    words,
)
from cfviz.io.reading.table import Column, Table
from cfviz.scale import Scale

MARKERS = (-999, -99, -9, -1, 99, 999, 9999)
JUDGED = 200_000  # cells
_NO_ITEMS = {("id",), ("latitude",), ("longitude",)}  # as a heading's last word


def cells_of(table: Table, columns: list[Column]) -> pd.DataFrame:
    """The cells of these columns that hold anything, row after row."""
    wanted = np.zeros(table.width, dtype=bool)
    wanted[[column.index for column in columns]] = True
    filled = (table.codes != 0) & wanted
    limits.check(int(np.count_nonzero(filled)), "filled cells in a matrix")
    rows, places = (a.astype(np.int32) for a in np.nonzero(filled))
    codes = table.codes[filled]
    parts = {"row": rows, "column": places, "code": codes, "value": table.numbers[codes]}
    return pd.DataFrame(parts, copy=False)


def _present(cells: pd.DataFrame) -> list[int]:
    return sorted(cells["column"].unique().tolist())


def _edges(cells: pd.DataFrame) -> set[int]:
    present = _present(cells)
    return {*present[:12], *present[-12:]}


def _first_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """The numbers in enough whole rows to judge the columns by."""
    if len(cells) > JUDGED:
        cells = cells[cells["row"] <= 50 + cells["row"].max() * (JUDGED / len(cells))]
    return cells.dropna(subset="value")


def summaries(cells: pd.DataFrame, headings: Sequence[str]) -> set[int]:
    """Columns that are named as summaries, or that stand at the edge and compute as one."""
    present = _present(cells)
    edges = {*present[:3], *present[-12:]}
    named = {n for n in edges if is_summary(headings[n])}
    if named:  # Max is a person, unless he stands beside a mean
        extremes = {n for n in edges if headings[n].casefold() in ("min", "max", "mode", "n")}
        named |= {n for n in extremes if n > min(named) > present[0]}
    rest = [n for n in present if n not in named]
    cells = _first_rows(cells)
    others = cells[~cells["column"].isin(named)] if named else cells
    found = {n for n in named if is_only_a_statistic(headings[n])}
    found |= {n for n in named if not _is_ordinary(cells[cells["column"] == n], others)}
    if len(rest) > 2:
        found |= {n for n in (rest[0], rest[-1]) if _computes(others, n)}
    return found


def _is_ordinary(own: pd.DataFrame, others: pd.DataFrame) -> bool:
    """Whether a column holds ratings like the others', and no summary of them."""
    if own.empty or not own["value"].isin(others["value"].unique()).all():
        return False
    stats = others.groupby("row")["value"].agg(["mean", "median", "sum", "size", "min", "max"])
    errors = stats.reindex(own["row"]).sub(own["value"].to_numpy(), axis=0).abs()
    rounded_mean = (errors["mean"] <= 0.5).mean() > 0.75
    return not (rounded_mean or ((errors < 1e-9).mean() > 0.75).any())


def _computes(cells: pd.DataFrame, column: int) -> bool:
    """Whether a column holds the counts, sums, means or lengths of the rest, beyond chance."""
    own = cells["column"].to_numpy() == column
    rows, values = cells["row"].to_numpy(), cells["value"].to_numpy()
    stated, at = values[own], rows[own]
    rows, values = rows[~own], values[~own]
    off_scale = not pd.Index(stated).isin(pd.unique(values)).all()
    if len(stated) < 3 or (not off_scale and len(stated) < (5 if np.ptp(stated) else 8)):
        return False
    uneven = (stated * 2 % 1 != 0).any() and np.ptp(stated) > 0
    rounding = min(0.051, values.std() / 10) if len(values) else 0
    for unrated in ((), MARKERS, (0, *MARKERS)):
        rated = ~np.isin(values, unrated)
        count, total, squares = (
            np.bincount(rows[rated], values[rated] ** power, at.max() + 1)[at] for power in range(3)
        )
        if stated.max() > 1 and any(np.isclose(stated, s).mean() > 0.9 for s in (count, total)):
            return True
        worked_out = (total / np.maximum(count, 1), np.sqrt(squares))
        if uneven and any((abs(stated - one) <= rounding).all() for one in worked_out):
            return True
    return False


def odd_ones(cells: pd.DataFrame) -> list[int]:
    """The few columns that alone have long fractions or large numbers, as results of sums do."""
    cells = _first_rows(cells)
    values = cells["value"]
    odd = ((values * 2 % 1 != 0) | (values.abs() > 10)) & ~values.isin(MARKERS)
    stats = odd.groupby(cells["column"]).agg(["mean", "sum"])
    found = stats[(stats["mean"] > 0.6) & (stats["sum"] > 2)]
    alone = found["sum"].sum() == odd.sum() and 2 * len(found) < len(stats)
    return found.index.tolist() if alone else []


def named_off_scale(cells: pd.DataFrame, headings: Sequence[str]) -> set[int]:
    """Columns named like a trait or an id. A phone may be a product, if it is rated like one."""
    named = {n for n in _edges(cells) if is_named(headings[n], "trait") or is_id(headings[n])}
    if not named:
        return set()
    cells = _first_rows(cells)
    cells = cells[~cells["value"].isin(MARKERS)]
    own = cells["column"].isin(named)
    usual = Scale.holding(cells["value"][~own])
    off = (cells["value"] > usual.high) | (cells["value"] < min(usual.low, 0))
    return set(cells["column"][own & off].tolist())


def traits(cells: pd.DataFrame, headings: Sequence[str]) -> set[int]:
    """Columns that describe the rows, going by their names or by a scale of their own."""
    cells = _first_rows(cells)
    edges = _edges(cells)
    found = {n for n in edges if is_personal(headings[n]) or words(headings[n])[-1:] in _NO_ITEMS}
    asking = {n for n in edges if asks_about_you(headings[n])}
    found |= named_off_scale(cells[~cells["column"].isin(found)], headings)
    if 2 * len(asking) < len(edges - found):  # or else these questions ask for the ratings
        found |= asking
    cells = cells[~cells["value"].isin(MARKERS) & ~cells["column"].isin(found)]
    height = cells["row"].nunique()
    stats = cells.groupby("column")["value"].agg(["min", "max", "size", "sum"])
    full = (stats["size"] >= max(0.8 * height, 2)) & stats.index.isin(edges)
    large = full & (stats["min"] > 10)
    if (~large).sum() > max(large.sum(), 1) and stats["max"][~large].max() <= 10:
        found |= set(stats.index[large])
        stats, full = stats[~large], full[~large]
    flags = stats.index[full & (stats["min"] == 0) & (stats["max"] == 1)]
    others = cells["value"][cells["column"].isin(stats.index.difference(flags))]
    if len(flags) and 2 * len(flags) < len(stats) and others.max() > 1:
        # Where 0 may mean unrated, only many 1s and nothing higher give a 0/1 column away.
        chance = (others == 1).sum() / (others != 0).sum() if (others == 0).any() else 0
        found |= {n for n in flags if chance ** stats["sum"][n] < 1e-4}
    return found
