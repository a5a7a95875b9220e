"""What is held out, and in which fold. A split by time parts events; the others part ratings."""

from dataclasses import replace
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.evaluation.protocol import ROLLING, SPLITS, Protocol
from cfviz.events import Events
from cfviz.models.recency import is_timed_log
from cfviz.models.seen import usual_seen
from cfviz.moments import DAY, cut_for_share, is_date, read_moment, write_moment
from cfviz.ratings import Ratings

ALWAYS_TRAINED = -1
LEFT_OUT = -2  # it has no weight, or may lie in the future, as an event with no time may


def protocol_for(ratings: Ratings, **given: Any) -> Protocol:
    """The protocol with these choices, and with what suits the data for those that are None.

    >>> from cfviz import load_example
    >>> [protocol_for(load_example(name)).split for name in ("film-club", "clicks")]
    ['random', 'rolling']
    """
    given = {name: value for name, value in given.items() if value is not None}
    split = given.pop("split", None) or _usual_split(ratings, given)
    protocol = Protocol(split, **(ROLLING | given if split == "rolling" else given))
    if "seen" in given or not protocol.meets_repeats or obstacle(ratings, protocol):
        return protocol
    if protocol.by_time:
        ratings = ratings.at_events(assign(ratings, protocol) == ALWAYS_TRAINED)
    return replace(protocol, seen=usual_seen(ratings))


def _usual_split(ratings: Ratings, given: dict[str, Any]) -> str:
    if "test" in given:
        return "fixed"
    if "test_from" in given:
        return "time"
    if not is_timed_log(ratings):
        return "random"
    usable = (s for s in ("rolling", "time") if not obstacle(ratings, Protocol(s, **ROLLING)))
    return next(usable, "random")


def obstacle(ratings: Ratings, protocol: Protocol) -> str | None:
    """Why this data cannot be split this way, if it cannot."""
    if protocol.split == "fixed":
        return "It takes a file of test data." if protocol.test is None else None
    if len(ratings.log if protocol.by_time else ratings) < 2:
        return "It takes at least two ratings: one to learn from and one to test on."
    if protocol.cross_validates and len(ratings) < protocol.folds:
        return f"There are {protocol.folds} folds and only {len(ratings)} ratings. Use fewer folds."
    return _obstacle_in_time(ratings, protocol) if protocol.by_time else None


def _obstacle_in_time(ratings: Ratings, protocol: Protocol) -> str | None:
    times = _times(ratings.log)
    if np.isnan(times).all():
        return "The data has no times."
    if ratings.events_lost:
        return (
            "This data was saved with its repeats merged, so what happened when is no longer "
            "known. Upload the file again."
        )
    first, last = np.nanmin(times), np.nanmax(times)
    if first == last:
        return "Every rating has the same time."
    if protocol.split == "last":
        held = (_latest(ratings.log) == 0).any()
        return None if held else "No user has two ratings with times."
    if protocol.test_from is not None and not first < read_moment(protocol.test_from) <= last:
        return (
            f"It must start after the first event and no later than the last. The data runs from "
            f"{write_moment(first)} to {write_moment(last)}, which {protocol.test_from} does not "
            "part."
        )
    if not (np.diff(cuts(ratings, protocol)) > 0).all():
        return f"There are too few different times for {protocol.folds} windows. Use fewer."
    return None


def assign(ratings: Ratings, protocol: Protocol) -> np.ndarray:
    """The fold that holds each out, or ALWAYS_TRAINED, or LEFT_OUT.

    It has an entry for each event of `ratings.log` under a split by time, and else for each row.
    """
    if why := obstacle(ratings, protocol):
        title = SPLITS.get(protocol.split, protocol.split)
        raise CfvizError(f'The split "{title}" cannot be used. {why}')
    if protocol.split == "last":
        return _latest(ratings.log)
    if protocol.by_time:
        times = _times(ratings.log)
        folds = np.searchsorted(cuts(ratings, protocol), times, side="right") - 1
        return np.where(np.isnan(times), LEFT_OUT, folds).astype(np.int8)
    size = len(ratings)
    if protocol.cross_validates:
        folds = (np.arange(size) * protocol.folds // size).astype(np.int8)
        shuffled = protocol.split == "random"
        return np.random.default_rng(protocol.seed).permutation(folds) if shuffled else folds
    folds = np.full(size, ALWAYS_TRAINED, np.int8)
    if protocol.split == "holdout":
        folds[: min(max(round(size * protocol.test_share), 1), size - 1)] = 0
    return np.random.default_rng(protocol.seed).permutation(folds)


def cuts(ratings: Ratings, protocol: Protocol) -> np.ndarray:
    """The moment at which each test window begins. Each ends where the next begins."""
    times = _times(ratings.log)
    times, given = times[~np.isnan(times)], protocol.test_from
    start = cut_for_share(times, protocol.test_share) if given is None else read_moment(given)
    if protocol.split == "time":
        return np.array([start])
    shares = np.arange(protocol.folds) / protocol.folds
    found = np.quantile(times[times >= start], shares, method="higher")
    # Windows of a week or more begin at midnight, so that their dates say all there is to say.
    if is_date(start) and np.diff([times.min(), *found]).min() >= 7 * DAY:
        found = found // DAY * DAY
    return found if given is None else np.append(start, found[1:])


def _times(events: Events) -> np.ndarray:
    """Each event's time, with NaN for one that a split cannot use."""
    return np.where(events.weight > 0, np.nan if events.times is None else events.times, np.nan)


def _latest(events: Events) -> np.ndarray:
    """Hold out each user's last event to predict, unless it is their first. Drop what follows."""
    times = _times(events)
    order = np.flatnonzero(~np.isnan(times))
    order = order[np.lexsort((times[order], events.users[order]))]  # ties stay in file order
    users, places = events.users[order], np.arange(len(order))
    candidates = events.wanted[order] & (np.diff(users, prepend=-1) == 0)
    last = np.full(events.users.max() + 1, -1)
    np.maximum.at(last, users[candidates], places[candidates])
    held = last[users]
    folds = np.full(len(events), LEFT_OUT, np.int8)
    folds[order[(held < 0) | (places < held)]] = ALWAYS_TRAINED
    folds[order[places == held]] = 0
    return folds
