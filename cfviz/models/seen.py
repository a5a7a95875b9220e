"""Whether a list may hold items that the user already had."""

from typing import Literal

import numpy as np
import pandas as pd

from cfviz.moments import cut_for_share
from cfviz.ratings import Ratings

Seen = Literal["exclude", "allow"]
SEEN = {"exclude": "Only items new to the user", "allow": "Items that the user already had, too"}
COMMON = 0.1  # from this share of repeats, coming back for an item is part of how users behave
_RECENT = 0.2


def usual_seen(ratings: Ratings) -> Seen:
    """Allowed where users often come back for an item, as they do for groceries or songs."""
    return "allow" if repeat_share(ratings) >= COMMON else "exclude"


def repeat_share(ratings: Ratings) -> float:
    """Of the pairs in the latest fifth of a log, the share that had occurred before it."""
    events = ratings.events
    if not ratings.implicit or events is None or events.times is None:
        return 0.0
    counted = events.weight > 0
    cut = cut_for_share(events.times[counted], _RECENT)
    recent = pd.unique(events.pairs[events.wanted & (events.times >= cut)])
    earlier = events.pairs[counted & (events.times < cut)]
    return float(np.mean(pd.Index(recent).isin(earlier))) if len(recent) else 0.0
