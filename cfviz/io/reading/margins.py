"""The rows and columns of a matrix that hold numbers but no ratings: means, counts, ages."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cfviz.io.reading.headings import (
    asks_about_you,
    is_id,
    is_named,
    is_only_a_statistic,
    is_personal,
    is_summary,
    words,
)
from cfviz.io.reading.table import Table
from cfviz.scale import Scale

MARKERS = (-999, -99, -9, -1, 99, 999, 9999)
JUDGED = 500_000  # cells
_NO_ITEMS = {("id",), ("latitude",), ("longitude",)}  # as a heading's last word


def grid_of(
    table: Table, rows: np.ndarray, columns: np.ndarray, turn: bool = False
) -> pd.DataFrame:
    """The numbers in enough rows to judge the columns by; or, turned, to judge the rows."""
    codes, down, across = (table.codes.T, columns, rows) if turn else (table.codes, rows, columns)
    top = down[: max(JUDGED // max(len(across), 1), 20)]
    return pd.DataFrame(table.numbers[codes[np.ix_(top, across)]], columns=across)


def _edges(grid: pd.DataFrame) -> set[int]:
    return {*grid.columns[:12], *grid.columns[-12:]}


def _unmarked(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.mask(np.isin(grid, MARKERS))


def summaries(grid: pd.DataFrame, headings: Sequence[str]) -> set[int]:
    """Columns that are named as summaries, or that stand at the edge and compute as one."""
    edges = {*grid.columns[:3], *grid.columns[-12:]}
    named = {n for n in edges if is_summary(headings[n])}
    if named:  # Max is a person, unless he stands beside a mean
        extremes = {n for n in edges if headings[n].casefold() in ("min", "max", "mode", "n")}
        named |= {n for n in extremes if n > min(named) > grid.columns[0]}
    rest = grid.drop(columns=named)
    found = {n for n in named if is_only_a_statistic(headings[n]) or not _is_usual(grid[n], rest)}
    ends = rest.columns[[0, -1]] if rest.shape[1] > 2 else ()
    return found | {n for n in ends if _computes(rest[n], rest.drop(columns=n))}


def _is_usual(own: pd.Series, others: pd.DataFrame) -> bool:
    """Whether a column holds ratings like the others', and no summary of them."""
    if not own.count() or not np.isin(own.dropna(), others).all():
        return False
    stats = ("mean", "median", "sum", "count", "min", "max")
    errors = [(others.agg(stat, axis=1) - own)[own.notna()].abs() for stat in stats]
    return all(near.mean() <= 0.75 for near in (errors[0] <= 0.5, *(e < 1e-9 for e in errors)))


def _computes(own: pd.Series, others: pd.DataFrame) -> bool:
    """Whether a column holds the counts, sums, means or lengths of the rest, beyond chance."""
    stated, values = own.dropna().to_numpy(), others.to_numpy()[own.notna()]
    off_scale = not pd.Index(stated).isin(pd.unique(others.to_numpy().ravel())).all()
    if len(stated) < 3 or (not off_scale and len(stated) < (5 if np.ptp(stated) else 8)):
        return False
    uneven = (stated * 2 % 1 != 0).any() and np.ptp(stated) > 0
    rounding = min(0.051, pd.Series(values.ravel()).std() / 10)
    for unrated in ((), MARKERS, (0, *MARKERS)):
        rated = ~np.isin(values, unrated) & ~np.isnan(values)
        count, total, squares = ((values**power).sum(axis=1, where=rated) for power in range(3))
        if stated.max() > 1 and any(np.isclose(stated, s).mean() > 0.9 for s in (count, total)):
            return True
        worked_out = (total / np.maximum(count, 1), np.sqrt(squares))
        if uneven and any((abs(stated - one) <= rounding).mean() > 0.9 for one in worked_out):
            return True
    return False


def odd_ones(grid: pd.DataFrame) -> list[int]:
    """The few columns that alone have long fractions or large numbers, as results of sums do."""
    odd = ((grid * 2 % 1 > 0) | (_unmarked(grid).abs() > 10)).sum()
    found = odd[(odd > 0.6 * grid.count()) & (odd > 2)]
    return found.index.tolist() if found.sum() == odd.sum() and 2 * len(found) < len(odd) else []


def apart_at_the_end(grid: pd.DataFrame, names: Sequence[str] | np.ndarray) -> list[int]:
    """The last column, if it alone is nameless and full, as means are; or follows an empty one."""
    if grid.shape[1] < 2 or not len(names):
        return []
    first, *_, last = map(int, grid.columns)
    nameless = [n for n in range(first, last + 1) if not names[n] and (n in grid or n == last - 1)]
    like_means = nameless[-1:] == [last] and grid[last].notna().all()
    like_a_key = nameless == [last - 1] and last - 1 not in grid and last - first > 2
    return [last] if like_a_key or (like_means and sum(n in grid for n in nameless) == 1) else []


def named_off_scale(grid: pd.DataFrame, headings: Sequence[str]) -> set[int]:
    """Columns named like a trait or an id. A phone may be a product, if it is rated like one."""
    named = {n for n in _edges(grid) if is_named(headings[n], "trait") or is_id(headings[n])}
    if not named:
        return set()
    low, high = _unmarked(grid).min().dropna(), _unmarked(grid).max().dropna()
    usual = Scale.holding([ends.drop(named, errors="ignore") for ends in (low, high)])
    return named.intersection(low.index[(high > usual.high) | (low < min(usual.low, 0))])


def traits(grid: pd.DataFrame, headings: Sequence[str]) -> set[int]:
    """Columns that describe the rows, going by their names or by a scale of their own."""
    edges = _edges(grid)
    found = {n for n in edges if is_personal(headings[n]) or words(headings[n])[-1:] in _NO_ITEMS}
    found |= named_off_scale(grid.drop(columns=found), headings)
    asking = {n for n in edges if asks_about_you(headings[n])}
    if 2 * len(asking) < len(edges - found):  # or else these questions ask for the ratings
        found |= asking
    grid = _unmarked(grid.drop(columns=found)).dropna(how="all")
    low, high, size = grid.min(), grid.max(), grid.count()
    full = (size >= max(0.8 * len(grid), 2)) & grid.columns.isin(edges)
    large = full & (low > 10)
    if (~large).sum() > max(large.sum(), 1) and high[~large].max() <= 10:
        found |= set(grid.columns[large])
    status = (low == high) & (high <= 2) & (size >= 12)  # as "complete" is 2 for everyone
    flags = grid.columns[full & (status | ((low == 0) & (high == 1)))]
    others = grid.drop(columns=[*found, *flags], errors="ignore").to_numpy()
    if len(flags) < others.shape[1] and (others > 1).any():
        # Where 0 may mean unrated, only many 1s and nothing higher give a 0/1 column away.
        chance = (others == 1).sum() / (others > 0).sum() if (others == 0).any() else 0
        found |= {n for n in flags if high[n] > 0 and chance ** grid[n].sum() < 1e-4}
    return found
