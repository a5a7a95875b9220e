"""What the numbers mean: ratings or counts, which one stands for "unrated", and on what scale."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.io.reading.entries import Entries
from cfviz.io.reading.notes import LISTED, Notes
from cfviz.io.reading.options import NONE, Answer, Question, ReadOptions
from cfviz.scale import Scale
from cfviz.words import counted

BY_CHANCE = 7  # ratings, which may all be equal and still be ratings
PILE = 100  # ratings of the highest value, which show that the scale ends there
_COUNTS = Answer(
    "They are counts, such as plays or purchases", {"kind": "implicit", "repeats": "sum"}
)


def interpret(
    entries: Entries, options: ReadOptions, literal: bool, notes: Notes
) -> tuple[pd.DataFrame, bool, ReadOptions]:
    """The rows that stand, whether their values are counts, and the options with the kind."""
    rows = entries.rows
    if isinstance(options.missing, float):
        marked = rows["value"] == options.missing
        notes.left_out(rows["line"][marked], "cell", f"with {options.missing:g}, as unrated")
        rows = rows[~marked]
    if rows.empty:
        return rows, False, options
    tally = rows["value"].value_counts().sort_index()

    uniform = (
        len(tally) == 1 and len(rows) > BY_CHANCE and entries.meaning != "count" and not literal
    )
    if uniform and (options.kind == "implicit" or not (options.kind or options.scale)):
        notes.append(f"Read as implicit data, since every rating is {tally.index[0]:.10g}.")
        return rows.assign(value=1.0), True, options.filled(kind="implicit", missing=NONE)
    if not literal and entries.meaning != "count" and options.kind != "implicit":
        options = _with_ranks(rows, entries, options, notes)
    if options.order and options.kind != "implicit":
        options = options.filled(scale=Scale(1, max(len(options.order), 2)))

    if entries.type_names:
        options = replace(options, kind="implicit")
    if entries.type_names or _are_counts(tally, entries, options, literal, notes):
        nothing = rows["value"] <= 0
        notes.left_out(rows["line"][nothing], "cell", "with 0 or less, which counts no event")
        return rows[~nothing], True, options.filled(kind="implicit", missing=NONE)

    if options.missing is None and not literal:
        marker = _possible_marker(tally, entries.gaps, options.scale)
        if marker == 0 and options.kind == "implicit":
            return interpret(entries, replace(options, missing=0.0), literal, notes)
        if marker is not None:
            raise _marker_question(marker, rows, options, notes)
        if entries.gaps and tally.index[0] == 0:
            where = notes.at(rows["line"][rows["value"] == 0])
            notes.append(f"Read 0 as a rating, since other cells are unrated: {where}.")
    if options.kind == "implicit":
        notes.append("Read as implicit data: each rating counts as one event, whatever its value.")
        return rows.assign(value=1.0), False, options.filled(missing=NONE)
    if not literal:
        _check_scale(rows, tally, entries, options, notes)
    return _on_scale(rows, tally, options.filled(kind="explicit", missing=NONE), notes)


def _on_scale(
    rows: pd.DataFrame, tally: pd.Series, options: ReadOptions, notes: Notes
) -> tuple[pd.DataFrame, bool, ReadOptions]:
    """On a conventional scale, unless the ratings pile up at a lower top. Reversed, if asked."""
    usual, top = Scale.holding(tally.index), tally.index[-1]
    piled = tally.iloc[-1] >= max(PILE, tally.sum() / 20) and top > tally.index[0]
    scale = options.scale or (Scale(usual.low, top) if piled else usual)
    if options.reverse:
        notes.append(f"Reversed the scale: {scale.low:g}, the best, is now {scale.high:g}.")
        rows = rows.assign(value=scale.clip((scale.low + scale.high - rows["value"]).round(12)))
    summed = options.repeats == "sum"
    return rows, False, options.filled(scale=None if summed else scale, reverse=False)


def _with_ranks(
    rows: pd.DataFrame, entries: Entries, options: ReadOptions, notes: Notes
) -> ReadOptions:
    """Ask which end is best, if the values are called ranks or each user has 1, 2, 3 once."""
    users, values = rows["user"].to_numpy(), rows["value"].to_numpy()
    low, high = values.min(), values.max()
    n, total, squares = (np.bincount(users, (values + (low == 0)) ** power) for power in range(3))
    ranked = (total == n * (n + 1) / 2) & (squares == total * (2 * n + 1) / 3) & (n > 2)
    by_values = ranked.sum() > 2 and n[ranked].sum() > len(rows) / 2  # others may have ties
    if options.order or not (by_values or entries.meaning == "rank") or low == high:
        return options
    if low == 0 and not by_values and options.missing is None:
        raise _marker_question(0.0, rows, options, notes)
    if options.reverse is None:
        raise Question(
            f"The values look like ranks from {low:g} to {high:g}. Which is best?",
            Answer(f"{low:g} is best: reverse the scale", {"reverse": True}),
            Answer(f"{high:g} is best", {"reverse": False}),
            Answer("Neither: each is one event", {"kind": "implicit"}),
        )
    return options.filled(scale=Scale(low, high)) if options.reverse else options


def _quantile(tally: pd.Series, share: float) -> float:
    return np.quantile(tally.index, share, weights=tally, method="inverted_cdf")


def _long_tailed(tally: pd.Series) -> bool:
    """Whether most values are small beside the largest, as counts are and ratings are not."""
    positive = tally[tally.index > 0]
    if len(positive) < 2 or tally.index[0] < 0 or positive.index[-1] <= 10:
        return False
    return 5 * _quantile(positive, 0.5) <= positive.index[-1]


def _are_counts(
    tally: pd.Series, entries: Entries, options: ReadOptions, literal: bool, notes: Notes
) -> bool:
    values = tally.index
    if options.kind == "explicit" or (options.kind is None and options.scale):
        return False
    said = entries.meaning == "count" or bool(options.kind and options.repeats == "sum")
    if said or literal:
        return said
    if values.isin((0, 1)).all() and 1 in values:
        notes.append("Read as implicit data, since no value is other than 0 or 1.")
        return True
    if options.kind == "implicit":
        return _long_tailed(tally) and _possible_marker(tally, entries.gaps, None) in (None, 0)
    large = np.count_nonzero(values > 10)
    if _long_tailed(tally) and values[-1] > 100 and large > 3 and entries.meaning is None:
        notes.append(f"Read as counts (implicit data), since they run up to {values[-1]:,.10g}.")
        return True
    return False


def _possible_marker(tally: pd.Series, gaps: int | None, scale: Scale | None) -> float | None:
    """A value that may well stand for "unrated"."""
    values = tally.index.to_numpy()
    if scale:
        off = values[values != scale.clip(values)]
        return off[0] if len(off) == 1 else None
    if len(values) < 2:
        return None
    if _long_tailed(tally.iloc[:-1]):
        return None  # the largest of many large counts
    low, high = values[0], values[-1]
    below = Scale.holding(values[:-1]).high
    if high > max(2 * below, 10) or (high == 9 and below <= 5 and tally[high] > 2):
        return high
    if high == 99 and tally[high] > max(0.25 * tally.sum(), 2):
        return high
    lone_negative = low < 0 <= values[1] and not -high <= low <= -high / 2
    if lone_negative or low < -max(5 * abs(values[1]), 2 * high, 10):
        return low
    if 0 not in values or (gaps or 0) >= tally[0.0]:
        return None  # the matrix has another way to say "unrated"
    zeros = tally[0.0] / tally.sum()
    if low < 0:
        return 0.0 if gaps is not None and zeros > 0.4 else None
    if high <= 5:
        return 0.0 if high > 1 or (zeros > 0.25 and len(values) > 2) else None
    # On a wider scale a few zeros are just ratings, but not a heap of them.
    heap = tally[0.0] >= 10 and zeros > 0.05 and tally[0.0] > 3 * tally.iloc[1:4].max()
    return 0.0 if heap or (zeros >= 0.25 and tally[0.0] > 2) else None


def _marker_question(
    marker: float, rows: pd.DataFrame, options: ReadOptions, notes: Notes
) -> Question:
    marked = rows["value"] == marker
    others = rows["value"][~marked]
    rest = f", and the others run from {others.min():g} to {others.max():g}" if len(others) else ""
    rating = {"missing": NONE, **({"scale": Scale.holding(rows["value"])} if options.scale else {})}
    return Question(
        f'Does {marker:.10g} mean "unrated"? It is in {counted(marked.sum(), "cell")} of '
        f"{len(rows):,} (first on {notes.at(rows['line'][marked].min())}){rest}.",
        Answer(f"Yes, {marker:.10g} means unrated", {"missing": float(marker)}),
        Answer(f"No, {marker:.10g} is a rating", rating),
        *([_COUNTS] if marker > 10 and marked.sum() < 3 and others.min() >= 0 else []),
    )


def _check_scale(
    rows: pd.DataFrame, tally: pd.Series, entries: Entries, options: ReadOptions, notes: Notes
) -> None:
    """Ask about values that lie off the scale given, or far from all the rest."""
    scale = options.scale
    if scale is None:
        if options.kind or (options.missing == NONE and _possible_marker(tally, len(rows), None)):
            return
        usual = Scale.holding([_quantile(tally, 0.1), _quantile(tally, 0.9)])
        strays = usual.high <= 10 and tally.index[-1] > 2 * max(usual.high, 5)
        if not strays and not (
            _long_tailed(tally) and (entries.meaning is None or tally.index[-1] > 100)
        ):
            return
        off = rows[rows["value"] > (max(usual.high, 5) if strays else np.inf)]
        row = rows.loc[rows["value"].idxmax()]
        problem = f"far above most values (the median is {_quantile(tally, 0.5):g})"
    else:
        off = rows[rows["value"] != scale.clip(rows["value"])]
        if off.empty:
            return
        row, problem = off.iloc[0], f"off the scale {scale}"
    holding = Scale.holding(tally.index)
    lines = (*(options.ignore_rows or ()), *map(str, off["line"].unique()[: LISTED + 1]))
    mistake = Answer(f"A mistake: leave out {notes.at(off['line'])}", {"ignore_rows": lines})
    raise Question(
        f"{row['value']:.10g} on {notes.at(int(row['line']))} is {problem}. What are the values?",
        Answer(f"They are ratings from {holding}", {"scale": holding}),
        _COUNTS,
        *([mistake] if 0 < len(off) <= min(LISTED, len(rows) / 10) else []),
    )
