"""A room's ratings as a data set, and what stands out in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cfviz.ratings import Ratings
from cfviz.storage.room import Participant, Room

NOBODY = "Nobody yet"  # every page expects a data set to have a user
LEAST_OVERLAP = 3


def cells(room: Room, people: Sequence[Participant]) -> pd.DataFrame:
    """People × items with every rating, the secret ones included."""
    values = np.full((len(people), len(room.items)), np.nan)
    for row, person in zip(values, people, strict=True):
        given = person.ratings
        row[list(given)] = list(given.values())
    return pd.DataFrame(values, [room.shown_name(one) for one in people], list(room.items))


def open_cells(room: Room, people: Sequence[Participant]) -> pd.DataFrame:
    """What the screen and the models may see."""
    secret = [] if room.secret is None else [room.items[room.secret]]
    return cells(room, people).drop(columns=secret)


def ratings_of(room: Room, people: Sequence[Participant]) -> Ratings:
    """The open ratings of those who have given any."""
    rated = open_cells(room, people).dropna(how="all")
    return Ratings.from_matrix(rated if len(rated) else rated.reindex([NOBODY]), scale=room.scale)


def differences(old: Ratings, new: Ratings) -> int:
    """The number of cells that were filled, changed or cleared."""
    before, after = _matrix(old).align(_matrix(new))
    return int((~np.isclose(before, after, rtol=0, equal_nan=True)).sum())


def _matrix(ratings: Ratings) -> pd.DataFrame:
    values = ratings.window(range(ratings.n_users), range(ratings.n_items))
    return pd.DataFrame(values, ratings.user_labels, ratings.item_labels)


class AlikePair(NamedTuple):
    one: str
    other: str
    similarity: float
    overlap: int


def most_alike(ratings: Ratings, among: Sequence[int] | None = None) -> AlikePair | None:
    """Of these users or of all, the one with the closest match.

    Pearson is weighted by the overlap, since in a large room some pair agrees on three items by
    chance. The similarity that is returned is the plain one.
    """
    from cfviz.similarity import Similarity  # numba, which a tap does not need

    ones = np.arange(ratings.n_users) if among is None else np.array(among)
    similarity = Similarity(ratings, "user", "pearson", ratings.n_items, LEAST_OVERLAP)
    nearest = similarity.nearest(ones, 1, floor=0)
    matched = np.flatnonzero(nearest.indices[:, 0] >= 0)
    if not len(matched):
        return None
    best = matched[nearest.similarity[matched, 0].round(12).argmax()]
    one, other = ones[best], nearest.indices[best, 0]
    plain = similarity.undiscounted().table([one], [other])
    names = ratings.user_labels
    return AlikePair(names[one], names[other], plain.similarity.item(), plain.overlap.item())


class Split(NamedTuple):
    item: str
    raters: int
    lowest: float
    highest: float


def most_divisive(ratings: Ratings) -> Split | None:
    """The widest spread, among the items with at least half as many ratings as the best known."""
    counts = ratings.counts("item")
    deviations = ratings.values - ratings.means("item")[ratings.items]
    variances = np.bincount(ratings.items, deviations**2, len(counts)) / np.maximum(counts, 1)
    variances = np.where(2 * counts >= counts.max(), variances.round(12), 0)
    if not variances.any():
        return None
    item = variances.argmax()
    values = ratings.values[ratings.items == item]
    return Split(ratings.item_labels[item], len(values), values.min(), values.max())
