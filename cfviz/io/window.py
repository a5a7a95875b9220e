"""The part of a matrix that is small enough to edit, chosen by search and by activity."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cfviz.ratings import Axis, Ratings, other_axis

SIZE: dict[Axis, int] = {"user": 300, "item": 60}


@dataclass(frozen=True)
class Window:
    users: np.ndarray  # indices
    items: np.ndarray
    cells: np.ndarray  # users × items, with NaN where unrated

    def indices(self, axis: Axis) -> np.ndarray:
        return self.users if axis == "user" else self.items


def needs_window(ratings: Ratings) -> bool:
    return any(len(ratings.labels(axis)) > size for axis, size in SIZE.items())


def find_window(ratings: Ratings, searches: Mapping[Axis, str]) -> Window:
    """The most active matches on one axis, and what they have most ratings with on the other.

    It passes over the rows instead of grouping them, which takes seconds on the largest data.
    """
    lead: Axis = "item" if searches.get("item") and not searches.get("user") else "user"
    follow = other_axis(lead)
    chosen = {lead: _choose(ratings, lead, searches.get(lead, ""), ratings.counts(lead))}
    rows = _rows_of(ratings, lead, chosen[lead])
    shared = np.bincount(ratings.indices(follow)[rows], minlength=len(ratings.labels(follow)))
    chosen[follow] = _choose(ratings, follow, searches.get(follow, ""), shared)
    return window_of(ratings, chosen["user"], chosen["item"])


def window_of(ratings: Ratings, users: np.ndarray, items: np.ndarray) -> Window:
    rows = _rows_of(ratings, "item", items)
    down = _places(ratings, "user", users)[ratings.users[rows]]
    rows, down = rows[down >= 0], down[down >= 0]
    cells = np.full((len(users), len(items)), np.nan)
    cells[down, _places(ratings, "item", items)[ratings.items[rows]]] = ratings.values[rows]
    return Window(users, items, cells)


def _rows_of(ratings: Ratings, axis: Axis, chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero((_places(ratings, axis, chosen) >= 0)[ratings.indices(axis)])


def _choose(ratings: Ratings, axis: Axis, search: str, activity: np.ndarray) -> np.ndarray:
    """Exact matches first, so that a search reaches "1" among thousands of ids with a 1 in them."""
    matches = np.arange(len(activity))
    exact = np.zeros(len(activity), dtype=bool)
    if search := search.strip():
        labels, names = ratings.labels(axis), ratings.names(axis)
        exact = (labels == search) | (names == search)
        matches = np.flatnonzero(exact | names.str.contains(search, case=False, regex=False))
    elif len(matches) <= SIZE[axis]:
        return matches
    return matches[np.lexsort((-activity[matches], ~exact[matches]))[: SIZE[axis]]]


def _places(ratings: Ratings, axis: Axis, chosen: np.ndarray) -> np.ndarray:
    """Where each user or item stands in the window, or -1."""
    places = np.full(len(ratings.labels(axis)), -1)
    places[chosen] = np.arange(len(chosen))
    return places
