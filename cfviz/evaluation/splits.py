"""Which ratings are held out, and in which fold."""

import numpy as np

from cfviz.errors import CfvizError
from cfviz.evaluation.protocol import SPLITS, Protocol
from cfviz.ratings import Ratings

ALWAYS_TRAINED = -1
LEFT_OUT = -2  # a rating with no time may lie in the future, so a split by time cannot use it


def obstacle(ratings: Ratings, protocol: Protocol) -> str | None:
    """Why this data cannot be split this way, if it cannot."""
    if len(ratings) < 2:
        return "It takes at least two ratings: one to learn from and one to test on."
    if protocol.cross_validates and len(ratings) < protocol.folds:
        return f"There are {protocol.folds} folds and only {len(ratings)} ratings. Use fewer folds."
    if protocol.split not in ("last", "time"):
        return None
    if ratings.times is None or not (timed := ~np.isnan(ratings.times)).any():
        return "The data has no times."
    if np.nanmin(ratings.times) == np.nanmax(ratings.times):
        return "Every rating has the same time."
    if protocol.split == "last" and np.bincount(ratings.users[timed]).max() < 2:
        return "No user has two ratings with times."
    return None


def assign(ratings: Ratings, protocol: Protocol) -> np.ndarray:
    """For each row, the fold that holds it out, or ALWAYS_TRAINED, or LEFT_OUT."""
    if why := obstacle(ratings, protocol):
        raise CfvizError(f'The split "{SPLITS[protocol.split]}" cannot be used. {why}')
    size = len(ratings)
    if protocol.cross_validates:
        folds = (np.arange(size) * protocol.folds // size).astype(np.int8)
        shuffled = protocol.split == "random"
        return np.random.default_rng(protocol.seed).permutation(folds) if shuffled else folds
    folds = np.full(size, ALWAYS_TRAINED, np.int8)
    if protocol.split == "holdout":
        folds[: _test_size(size, protocol)] = 0
        return np.random.default_rng(protocol.seed).permutation(folds)

    times = np.asarray(ratings.times)
    folds[np.isnan(times)] = LEFT_OUT
    rows = np.flatnonzero(~np.isnan(times))
    if protocol.split == "time":
        folds[times >= _cut(times[rows], protocol)] = 0
    else:
        rows = rows[np.lexsort((times[rows], ratings.users[rows]))]  # ties stay in file order
        same_user = np.diff(ratings.users[rows]) == 0
        folds[rows[np.append(~same_user, True) & np.append(False, same_user)]] = 0
    return folds


def _test_size(size: int, protocol: Protocol) -> int:
    return min(max(round(size * protocol.test_share), 1), size - 1)


def _cut(times: np.ndarray, protocol: Protocol) -> float:
    """The first time that is held out. Ratings of one moment stay on one side."""
    place = len(times) - _test_size(len(times), protocol)
    return max(np.partition(times, place)[place], times[times > times.min()].min())
