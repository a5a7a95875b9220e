"""Times, as seconds since 1970 or as the file's own numbers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cfviz.io.reading.attempt import Attempt
from cfviz.io.reading.cells import DATE, MONTH, NUMBER, matches
from cfviz.io.reading.headings import is_id, is_named, sign, words
from cfviz.io.reading.notes import Notes, quote
from cfviz.io.reading.options import Answer, Question
from cfviz.io.reading.table import Column

_EARLIEST, _LATEST = 3e8, 4e9  # 1979 and 2096
_PER_SECOND = (1, 1e3, 1e6, 1e9)
_NO_TIMES = ("user", "item", "rating", "count", "trait")
_CLOCK = (
    r"(?:T|,?\s(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"(?:,\d+)?(?:[\s\pZ]*(?P<half>[aApP])\.?[mM]\b\.?)?(?: ?[A-Za-z/_]+)?"
    r"(?: ?(?P<east>[-+]\d\d?):?(?P<and_minutes>\d\d)?)?(?: ?[(\[].*)?"
)
_CLOCK_HEADINGS = {("hour",), ("hora",), ("heure",), ("ora",), ("uhrzeit",), ("время",)}
_EITHER_WAY = r"^(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d{2,4}$"
_SHORT = (  # 2026-03, 202603, 20260315, 03/2026 and Mar-26: dates only where the heading says so
    rf"^((19|20)\d\d([-/]?(0[1-9]|1[0-2])|[01]\d[0-3]\d)|\d\d?/\d{{4}}|{MONTH}[- ]\d\d(\d\d)?)$"
)
_SHORT_FORMATS = ("%Y %m", "%m %Y", "%Y%m", "%Y%m%d", "%b %Y", "%B %Y", "%b %y")


def looks_like_time(column: Column) -> bool:
    """Dates, or numbers of the size of timestamps where a column of ids is less likely."""
    if (dated := column.dated or _holds_short_dates(column)) or not column.numeric:
        return dated
    if not _per_second(column.numbers):
        return is_named(column.heading, "time") and not column.small
    columns = column.table.columns
    leading = len(columns) > 3 and column.variety > 0.9 and not columns[2].small
    other = is_id(column.heading) or any(sign(column.heading, role) for role in _NO_TIMES)
    return bool(sign(column.heading, "time")) or (not other and (column in columns[2:] or leading))


def _holds_short_dates(column: Column) -> bool:
    named = is_named(column.heading, "time") or words(column.heading)[-1:] == ("month",)
    return named and matches(pa.array(column.sample(), pa.string()), _SHORT).mean() > 0.9


def _per_second(numbers: np.ndarray) -> float | None:
    """1 for timestamps in seconds, 1000 for milliseconds and so on."""
    low, high = np.quantile(numbers[:: len(numbers) // 1000 + 1], [0.1, 0.9])
    return next((p for p in _PER_SECOND if _EARLIEST <= low / p <= high / p <= _LATEST), None)


def clock_beside(dates: Column | None, columns: list[Column]) -> Column | None:
    """The times of day that go with a column of bare dates, as Time does with Date."""
    if not dates or not dates.dated or _past_midnight(pa.array(dates.sample())).any():
        return None
    for column in columns:
        called = sign(column.heading, "time") or words(column.heading) in _CLOCK_HEADINGS
        placed = called or (not column.heading and column.index == dates.index + 1)
        if placed and matches(_as_clocks(column.sample()), f"^{_CLOCK}$").mean() > 0.5:
            return column
    return None


def _as_clocks(texts: list[str]) -> pa.Array:
    return pa.array([f" {text}" for text in texts], pa.string())  # as they would follow a date


def read_times(it: Attempt, column: Column, clock: Column | None) -> np.ndarray:
    """Each row's time, or NaN."""
    table, notes = it.table, it.notes
    if not table.literal and _holds_short_dates(column):
        places, distinct = pd.factorize(column.codes)
        times = _short_dates(table.texts.take(distinct))[places]
    elif column.count(NUMBER) > column.count(DATE):
        unit = 1 if table.literal else _per_second(column.numbers) or 1
        times = table.numbers[column.codes] / unit
    else:
        places, distinct = pd.factorize(column.codes)
        readings = {way: t[places] for way, t in _readings(table.texts.take(distinct)).items()}
        if None not in readings and it.options.day_first is None:
            it.guess(day_first=_settle(readings, column, notes))
        times = readings[None if None in readings else it.options.day_first]
    if clock:
        places, distinct = pd.factorize(clock.codes)
        times = times + _past_midnight(clocks := _as_clocks(table.text(distinct)))[places]
        untimed = ~matches(clocks, _CLOCK)[places] & ~np.isnan(times)
        rest = f", and took midnight where it has none: {notes.at(table.lines[untimed])}"
        joined = f"Joined the times of day in {quote(clock.name)} to {quote(column.name)}"
        notes.append(f"{joined}{rest if untimed.any() else ''}.")
    if len(unread := np.flatnonzero(np.isnan(times) & (table.types[column.codes] >= NUMBER))):
        example = quote(table.text(column.codes[unread[:1]])[0])
        where = notes.at(table.lines[unread])
        notes.append(f"Kept with no time, as one such as {example} cannot be read: {where}.")
    return times


def _readings(texts: pa.Array) -> dict[bool | None, np.ndarray]:
    """The times with the day first and with the month first, or under None if it is all one."""
    if matches(texts, r"^(\d{4}-\d\d-\d\d([T ]\d\d(:\d\d[\d:.+Z-]*)?)?)?$").all():
        return {None: _seconds(texts.to_pandas(), format="ISO8601")}
    # Whole times are many, and pandas parses mixed spellings slowly. Their days are few.
    places, days = pd.factorize(pc.replace_substring_regex(texts, _CLOCK, "").to_pandas())
    clock = _past_midnight(texts)
    written = pd.Series(days).str.replace("[年月]", "-", regex=True).str.rstrip("日")
    written = written.where(written.str.contains(r"\d\D+\d") & (written.str.len() < 40))
    either = written.str.match(_EITHER_WAY, na=False)
    plain = _seconds(written.mask(either), format="mixed")
    if not either.any():
        return {None: plain[places] + clock}
    slashed = written.str.replace(r"[-. /]+", "/", regex=True).where(either)
    readings: dict[bool | None, np.ndarray] = {}
    for day_first, order in ((True, "%d/%m/"), (False, "%m/%d/")):
        long, short = (_seconds(slashed, format=order + year) for year in ("%Y", "%y"))
        readings[day_first] = np.fmax(plain, np.where(np.isnan(short), long, short))[places] + clock
    return readings


def _short_dates(texts: pa.Array) -> np.ndarray:
    spaced = texts.to_pandas().str.replace("[-/]", " ", regex=True)
    readings = pd.DataFrame({format: _seconds(spaced, format) for format in _SHORT_FORMATS})
    return readings.bfill(axis=1).to_numpy()[:, 0]


def _past_midnight(texts: pa.Array) -> np.ndarray:
    """The seconds from midnight UTC to each text's time of day."""
    parts = pc.extract_regex(texts, _CLOCK).flatten()
    half = parts.pop(3).fill_null("")
    hour, minute, second, east, and_minutes = (
        pc.if_else(pc.equal(p, ""), None, p).cast(pa.float64()).fill_null(0).to_numpy()
        for p in parts
    )
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "p"), hour)
    return (hour - east) * 3600 + (minute - np.copysign(and_minutes, east)) * 60 + second


def _seconds(texts: pd.Series, format: str) -> np.ndarray:
    moments = pd.to_datetime(texts, format=format, errors="coerce", utc=True).dt.tz_localize(None)
    return (moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _settle(readings: dict[bool | None, np.ndarray], column: Column, notes: Notes) -> bool:
    """Whether days come first: the way that reads more dates, or else that keeps them in order."""
    by_day, by_month = readings[True], readings[False]
    if difference := int(np.isnan(by_month).sum() - np.isnan(by_day).sum()):
        return difference > 0
    known = np.flatnonzero(~np.isnan(by_day) & ~np.isnan(by_month))
    differing = known[by_day[known] != by_month[known]]
    if not len(differing):
        return True
    example = column.table.text(column.codes[differing[:1]])[0]
    if re.match(r"\d+\.", example):
        return True  # nobody puts the month first with dots
    by_day, by_month = by_day[known], by_month[known]
    same_order = (np.diff(by_month[np.argsort(by_day, kind="stable")]) >= 0).all()
    ordered = [bool((np.diff(times) >= 0).all()) for times in (by_day, by_month)]
    moments = (times.astype("datetime64[s]") for times in (by_day, by_month))
    monthly = [(times == times.astype("datetime64[M]")).all() for times in moments]
    if any(monthly) or not (same_order or any(ordered)):
        answers = Answer("The day", {"day_first": True}), Answer("The month", {"day_first": False})
        raise Question(
            f"Which comes first in dates such as {quote(example)} on "
            f"{notes.at(column.table.lines[differing[0]])}, the day or the month?",
            *(answers[::-1] if monthly[1] else answers),
        )
    day_first = bool(np.ptp(by_day) < np.ptp(by_month)) if same_order else ordered[0]
    notes.append(f"Read {quote(example)} with the {'day' if day_first else 'month'} first.")
    return day_first
