"""Moments in a log: seconds since 1970 or, if too small for that, the file's own numbers."""

import math
from datetime import UTC, datetime

import numpy as np

from cfviz.errors import CfvizError

DAY = 86_400
_DATES = (3e8, 4e9)  # 1979 to 2096


def is_date(moment: float) -> bool:
    return _DATES[0] <= moment <= _DATES[1]


def read_moment(text: str) -> float:
    """A date, with or without a time of day, or a plain number. With no zone it is in UTC.

    >>> read_moment("1970-01-02"), read_moment("17")
    (86400.0, 17.0)
    """
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        message = f'Write the date as 2011-11-01 or "2011-11-01 08:30", year first, not "{text}".'
        raise CfvizError(message) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def write_moment(moment: float, *, day_only: bool = False) -> str:
    """
    >>> write_moment(1320105600), write_moment(1320136200), write_moment(17)
    ('2011-11-01', '2011-11-01 08:30:00', '17')
    """
    if not is_date(moment):
        return f"{moment:.15g}"
    text = datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%d %H:%M:%S")
    return text[:10] if day_only else text.removesuffix(" 00:00:00")


def cut_for_share(times: np.ndarray, share: float) -> float:
    """The first moment of the latest share of these times, or NaN if they cannot be parted.

    Something lies on each side of it, and events of one moment stay on one side.
    """
    times = times[~np.isnan(times)]
    later = times[times > times.min(initial=np.inf)]
    if not len(later):
        return math.nan
    place = len(times) - min(max(round(len(times) * share), 1), len(times) - 1)
    return float(max(np.partition(times, place)[place], later.min()))
