"""What the numbers mean: ratings or counts, which one stands for "unrated", and on what scale."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.io.reading.attempt import Attempt
from cfviz.io.reading.margins import MARKERS
from cfviz.io.reading.notes import LISTED
from cfviz.io.reading.options import EVENTS, NONE, Answer, Question
from cfviz.scale import Scale
from cfviz.words import counted

BY_CHANCE = 7  # ratings, which may all be equal and still be ratings
PILE = 100  # ratings of the highest value, which show that the scale ends there
_CODES = (*MARKERS, -98, -88, -77, -8, -7, 8, 9, 77, 88, 97, 98, 997, 998)
_COUNTS = Answer(
    "They are counts, such as plays or purchases", {"kind": "implicit", "repeats": "sum"}
)


def interpret(it: Attempt) -> bool:
    """Settle the kind, the unrated marker and the scale, and say whether the values are counts."""
    for marker in _markers(it):
        it.leave_out(it.rows["value"] == marker, "cell", f"with {marker:g}, as unrated")
    if it.rows.empty:
        return False
    tally, kind = it.rows["value"].value_counts().sort_index(), it.options.kind
    if not it.table.literal and it.meaning != "count":
        unscaled = kind == "implicit" or not (kind or it.options.scale)
        if len(tally) == 1 and len(it.rows) > BY_CHANCE and unscaled:
            _as_events(it, f", since every rating is {tally.index[0]:.10g}")
            return True
        if kind != "implicit":
            _settle_ranks(it)
    if it.options.order and kind != "implicit":
        it.guess(scale=Scale(1, max(len(it.options.order), 2)))

    if it.type_names or _are_counts(it, tally):
        it.leave_out(it.rows["value"] <= 0, "cell", "with 0 or less, which counts no event")
        it.options = replace(it.options, kind="implicit")
        return True

    if it.options.missing is None and not it.table.literal:
        found = _codes(tally) or _possible_marker(tally, it.gaps, it.options.scale)
        if found == 0 and kind == "implicit":
            it.guess(missing=0.0)
            return interpret(it)
        if found is not None:
            raise _marker_question(it, found)
        if it.gaps and tally.index[0] == 0:
            where = it.notes.at(it.rows["line"][it.rows["value"] == 0])
            it.notes.append(f"Read 0 as a rating, since other cells are unrated: {where}.")
    if kind == "implicit":
        _as_events(it, ": each rating counts as one event, whatever its value")
    else:
        _settle_scale(it, tally)
    return False


def _markers(it: Attempt) -> list[float]:
    return [] if it.options.missing in (None, NONE) else np.ravel(it.options.missing).tolist()


def _as_events(it: Attempt, why: str) -> None:
    it.notes.append(f"Read as implicit data{why}.")
    it.rows["value"] = 1.0
    it.guess(kind="implicit")


def _settle_scale(it: Attempt, tally: pd.Series) -> None:
    """A conventional scale, unless the ratings pile up at a lower top. Reversed, if asked."""
    if not it.table.literal:
        _check_scale(it, tally)
    usual, top = Scale.holding(tally.index), tally.index[-1]
    piled = tally.iloc[-1] >= max(PILE, tally.sum() / 20) and top > tally.index[0]
    scale = it.options.scale or (Scale(usual.low, top) if piled else usual)
    if it.options.reverse:
        it.notes.append(f"Reversed the scale: {scale.low:g}, the best, is now {scale.high:g}.")
        it.rows["value"] = scale.clip((scale.low + scale.high - it.rows["value"]).round(12))
    it.guess(kind="explicit", scale=None if it.options.repeats == "sum" else scale, reverse=False)


def _settle_ranks(it: Attempt) -> None:
    """Ask which end is best, if the values are called ranks or each user has 1, 2, 3 once."""
    options, users, values = it.options, it.rows["user"].to_numpy(), it.rows["value"].to_numpy()
    low, high = values.min(), values.max()
    from_one = values + 1 if low == 0 else values
    n, total, squares = (np.bincount(users, weights) for weights in (None, from_one, from_one**2))
    ranked = (total == n * (n + 1) / 2) & (squares == total * (2 * n + 1) / 3) & (n > 2)
    by_values = ranked.sum() > 2 and n[ranked].sum() > len(values) / 2  # others may have ties
    if options.order or not (by_values or it.meaning == "rank") or low == high:
        return
    if low == 0 and not by_values and options.missing is None:
        raise _marker_question(it, 0.0)
    if options.reverse is None:
        raise Question(
            f"The values look like ranks from {low:g} to {high:g}. Which is best?",
            Answer(f"{low:g} is best: reverse the scale", {"reverse": True}),
            Answer(f"{high:g} is best", {"reverse": False}),
            Answer("Neither: each is one event", {"kind": "implicit"}),
        )
    it.guess(scale=Scale(low, high) if options.reverse else None)


def _quantile(tally: pd.Series, share: float) -> float:
    return np.quantile(tally.index, share, weights=tally, method="inverted_cdf")


def _long_tailed(tally: pd.Series) -> bool:
    """Whether most values are small beside the largest, as counts are and ratings are not."""
    positive = tally[tally.index > 0]
    if len(positive) < 2 or tally.index[0] < 0 or positive.index[-1] <= 10:
        return False
    return 5 * _quantile(positive, 0.5) <= positive.index[-1]


def _are_counts(it: Attempt, tally: pd.Series) -> bool:
    options, values = it.options, tally.index
    if options.kind == "explicit" or (options.kind is None and options.scale):
        return False
    said = it.meaning == "count" or bool(options.kind and options.repeats == "sum")
    if said or it.table.literal:
        return said
    if values.isin((0, 1)).all() and 1 in values:
        it.notes.append("Read as implicit data, since no value is other than 0 or 1.")
        return True
    if options.kind == "implicit":
        return _long_tailed(tally) and _possible_marker(tally, it.gaps, None) in (None, 0)
    large = np.count_nonzero(values > 10)
    if _long_tailed(tally) and values[-1] > 100 and large > 3 and it.meaning is None:
        it.notes.append(f"Read as counts (implicit data), since they run up to {values[-1]:,.10g}.")
        return True
    return False


def _codes(tally: pd.Series) -> tuple[float, ...]:
    """Several codes off the scale, as surveys have for "don't know" and "no answer"."""
    rest = tally.index.difference(_CODES)
    usual = Scale.holding(rest)
    codes = tally[~tally.index.isin(rest) & (tally.index != usual.clip(tally.index))]
    apart = len(rest) > 3 and usual.high <= 10 and rest.max() + 1 not in codes.index
    return tuple(codes.index) if apart and len(codes) > 1 and codes.sum() > 4 else ()


def _possible_marker(tally: pd.Series, gaps: int | None, scale: Scale | None) -> float | None:
    """A value that may well stand for "unrated"."""
    values = tally.index.tolist()
    if scale:
        off = [value for value in values if not scale.low <= value <= scale.high]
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


def _marker_question(it: Attempt, found: float | tuple[float, ...]) -> Question:
    rows, options, notes = it.rows, it.options, it.notes
    marked = rows["value"].isin(markers := np.ravel(found))
    shown, others = " or ".join(f"{one:.10g}" for one in markers), rows["value"][~marked]
    rest = f", and the others run from {others.min():g} to {others.max():g}" if len(others) else ""
    rating = {"missing": NONE, **({"scale": Scale.holding(rows["value"])} if options.scale else {})}
    unknown = it.gaps is None and it.meaning is None and it.table.header and found == 0
    return Question(
        f'Does {shown} mean "unrated"? It is in {counted(marked.sum(), "cell")} of '
        f"{len(rows):,} (first on {notes.at(rows['line'][marked].min())}){rest}.",
        Answer(f"Yes, {shown} means unrated", {"missing": found}),
        Answer(f"No, {shown} is a rating", rating),
        *([_COUNTS] if markers[0] > 10 and marked.sum() < 3 and others.min() >= 0 else []),
        *([replace(EVENTS, label="No ratings: each row is one event")] if unknown else []),
    )


def _check_scale(it: Attempt, tally: pd.Series) -> None:
    """Ask about values that lie off the scale given, or far from all the rest."""
    values, options, top = it.rows["value"], it.options, tally.index[-1]
    if scale := options.scale:
        if not (off := values != scale.clip(values)).any():
            return
        worst, problem = off.idxmax(), f"off the scale {scale}"
    else:
        accepted = options.missing == NONE and _possible_marker(tally, len(values), None)
        usual = max(Scale.holding([_quantile(tally, 0.1), _quantile(tally, 0.9)]).high, 5)
        strays = usual <= 10 and top > 2 * usual
        like_counts = _long_tailed(tally) and (it.meaning is None or top > 100)
        if options.kind or accepted or not (strays or like_counts):
            return
        off, worst = (values > usual) & strays, values.idxmax()
        problem = f"far above most values (the median is {_quantile(tally, 0.5):g})"
    lines, holding, slips = it.rows["line"], Scale.holding(tally.index), values[off].unique()
    unrated = {"missing": (*_markers(it), *slips.tolist())}
    mistake = Answer(f"A mistake: leave out the values on {it.notes.at(lines[off])}", unrated)
    raise Question(
        f"{values[worst]:.10g} on {it.notes.at(lines[worst])} is {problem}. What are the values?",
        Answer(f"They are ratings from {holding}", {"scale": holding}),
        _COUNTS,
        *([mistake] if 0 < len(slips) <= LISTED and off.mean() <= 0.1 else []),
    )
