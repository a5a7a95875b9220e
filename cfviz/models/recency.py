"""How events fade with age. A half-life is in days, or in the file's own unit, and 0 is never."""

from dataclasses import replace
from typing import Any

import numpy as np

from cfviz.models.settings import setting
from cfviz.moments import DAY, is_date
from cfviz.ratings import Ratings, default_scale

_MOST_HALVINGS = 20  # so that nothing fades to zero
_STRAY = 0.001  # this share of the times, at either end, may be mistakes


def half_life_setting(what: str) -> Any:
    about = f"After this many days {what} counts half, and with 0 it never fades. "
    return setting(None, about + "Auto tries several on the training data.", (0.0, 1e15))


def is_timed_log(ratings: Ratings) -> bool:
    """Whether it is implicit data with a time for most events, and so has a future to test on."""
    times = ratings.log.times
    mostly_known = times is not None and 2 * np.isnan(times).sum() <= len(times)
    return ratings.implicit and mostly_known and not ratings.events_lost


def _clock(ratings: Ratings) -> tuple[float, float, float]:
    """When the data begins and ends, and the length of a day."""
    times = np.empty(0) if ratings.log.times is None else ratings.log.times
    if not len(times := times[~np.isnan(times)]):
        return 0, 0, 1
    start, now = np.quantile(times, [_STRAY, 1 - _STRAY], method="nearest")
    return start, now, DAY if is_date(now) else 1


def half_lives(ratings: Ratings, *shares: float) -> list[float]:
    """No fading, and then these shares of the time that the data spans."""
    start, now, day = _clock(ratings)
    return list(dict.fromkeys(float(f"{(now - start) / day * s:.2g}") for s in (0, *shares)))


def freshness(ratings: Ratings, times: np.ndarray | None, half_life: float) -> np.ndarray | float:
    """What an event of each time counts for as the data ends. An unknown time is the oldest."""
    if times is None or not half_life:
        return 1.0
    start, now, day = _clock(ratings)
    ages = (now - np.nan_to_num(times, nan=start)) / day
    return 2.0 ** -np.clip(ages / half_life, 0, _MOST_HALVINGS)


def faded(ratings: Ratings, half_life: float, quantity: float) -> Ratings:
    """For each pair, Σ weight × value^quantity × freshness over its events. It keeps no times."""
    log = ratings.log
    sizes = log.values**quantity if ratings.implicit else np.ones(len(log))
    sizes = sizes * freshness(ratings, log.times, half_life)
    sums = replace(log, values=sizes, times=None, repeats="sum").merged()
    labels, scale = (ratings.user_labels, ratings.item_labels), default_scale(sizes, "implicit")
    return Ratings(*labels, sums.users, sums.items, sums.values, scale, "implicit")
