"""Changes to ratings. Each returns new Ratings, and keeps the order of the rows that stay."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.events import Events, pair_keys
from cfviz.ratings import Axis, Ratings, default_scale
from cfviz.scale import Scale

Cells = Mapping[tuple[str, str], float | None]  # (user, item): the new value, or None to clear it


def blank(n_users: int, n_items: int, scale: Scale) -> Ratings:
    """A matrix with no ratings yet."""
    users = [f"User{number + 1}" for number in range(n_users)]
    items = [f"Item{number + 1}" for number in range(n_items)]
    return Ratings.from_matrix(pd.DataFrame(np.nan, index=users, columns=items), scale=scale)


def set_ratings(ratings: Ratings, cells: Cells) -> Ratings:
    """Change, add and clear ratings. A new one comes last, and a count of 0 clears its cell.

    >>> edited = set_ratings(blank(2, 2, Scale(1, 5)), {("User1", "Item2"): 4})
    >>> edited.rating("User1", "Item2")
    4.0
    """
    users = np.array([ratings.index("user", user) for user, _ in cells], dtype=np.int32)
    items = np.array([ratings.index("item", item) for _, item in cells], dtype=np.int32)
    given = np.array(list(cells.values()), dtype=float)
    if ratings.implicit:
        given[given == 0] = np.nan

    if ratings.events is not None:
        return ratings.with_events(_set_events(ratings.events, users, items, given))

    rows = _rows_of(ratings, users, items)
    rated = rows >= 0
    values = np.concatenate([ratings.values, given[~rated]])
    values[rows[rated]] = given[rated]
    kept = ~np.isnan(values)
    values = values[kept]

    times = ratings.times
    if times is not None:
        times = np.concatenate([times, np.full((~rated).sum(), np.nan)])[kept]
    return replace(
        ratings,
        users=np.concatenate([ratings.users, users[~rated]])[kept],
        items=np.concatenate([ratings.items, items[~rated]])[kept],
        values=values,
        times=times,
        scale=default_scale(values, "implicit") if ratings.implicit else ratings.scale,
    )


def _set_events(events: Events, users: np.ndarray, items: np.ndarray, given: np.ndarray) -> Events:
    """Give each pair its value. Its events keep their times and types; a new one has no time."""
    cell = pd.Index(pair_keys(users, items)).get_indexer(events.pairs)
    touched = np.flatnonzero(cell >= 0)
    standing = touched[events.take(touched).standing()]
    counted = touched[events.weight[touched] > 0]
    values, weight = events.values.copy(), events.weight

    def totals() -> np.ndarray:
        return np.bincount(cell[counted], (values * weight)[counted], len(given))

    if events.repeats == "sum":
        # One large event would move the pair's past to its latest time.
        shares = np.divide(given, totals(), np.ones(len(given)), where=totals() * given > 0)
        values[counted] *= shares[cell[counted]]
        values[standing] += (given - totals())[cell[standing]] / weight[standing]
    else:
        changed = counted if events.repeats == "mean" else standing
        values[changed] = given[cell[changed]] / weight[changed]
    values[touched[np.isnan(given[cell[touched]])]] = np.nan

    new = np.setdiff1d(np.arange(len(given)), cell[standing])
    weights = events.weights or (1,)
    added = {"users": users[new], "items": items[new], "values": given[new] / max(weights)}
    added |= {"times": np.full(len(new), np.nan), "types": np.full(len(new), np.argmax(weights))}
    columns = events.columns | {"values": values}
    longer: dict[str, Any] = {n: np.append(column, added[n]) for n, column in columns.items()}
    grown = replace(events, **longer)
    return grown.take(~np.isnan(grown.values))


def _rows_of(ratings: Ratings, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The row of each pair, or -1, in one pass: grouping ten million rows would take seconds."""
    near = np.flatnonzero(np.isin(np.arange(ratings.n_users), users)[ratings.users])
    pairs = pd.MultiIndex.from_arrays([ratings.users[near], ratings.items[near]])
    return np.append(near, -1)[pairs.get_indexer(pd.MultiIndex.from_arrays([users, items]))]


def fits(ratings: Ratings, value: float | None) -> bool:
    """Whether `set_ratings` would take this value."""
    if value is None or np.isnan(value):
        return True
    return 0 <= value < np.inf if ratings.implicit else ratings.scale.clip(value) == value


def widened(scale: Scale, values: Iterable[float]) -> Scale:
    """The least that a scale must grow to hold these values too."""
    ends = [scale.low, scale.high, *values]
    return Scale(min(ends), max(ends))


def with_scale(ratings: Ratings, scale: Scale) -> Ratings:
    """The same ratings on another scale, which must hold them all."""
    if ratings.implicit:
        raise CfvizError("Implicit data counts events, so it has no scale to change.")
    rescaled, given = replace(ratings, scale=scale), ratings.log.values
    if ratings.log.repeats != "sum" and (off := given != scale.clip(given)).any():
        raise CfvizError(f"An earlier rating of {given[off][0]:g} is off the scale {scale}.")
    return rescaled


def as_implicit(ratings: Ratings) -> Ratings:
    """Rated or not: every rating, however low, becomes one interaction."""
    ones = replace(ratings, values=np.ones(len(ratings)), scale=Scale(0, 1), kind="implicit")
    if (events := ratings.events) is None:
        return ones
    return ones.with_events(replace(events, values=np.ones(len(events)), repeats="latest"))


def add(ratings: Ratings, axis: Axis, label: str) -> Ratings:
    """Add a user or an item, with no ratings, after the others."""
    return ratings.extended(axis, [_unused(ratings, axis, label)])


def add_user(ratings: Ratings, name: str, given: Mapping[str, float]) -> Ratings:
    """Add a user with these ratings, by item label."""
    grown = add(ratings, "user", name)
    return set_ratings(grown, {(grown.user_labels[-1], i): value for i, value in given.items()})


def rename(ratings: Ratings, axis: Axis, label: str, name: str) -> Ratings:
    """Change what a user or an item is shown as. An item with a title keeps its id."""
    place, name = ratings.index(axis, label), _unused(ratings, axis, name)
    if axis == "item" and (titles := ratings.titles) and titles[place]:
        return replace(ratings, titles=(*titles[:place], name, *titles[place + 1 :]))
    labels = ratings.labels(axis).delete(place).insert(place, name)
    changes: dict[str, Any] = {f"{axis}_labels": labels}
    return replace(ratings, **changes)


def _unused(ratings: Ratings, axis: Axis, name: str) -> str:
    name = name.strip()
    if not name:
        raise CfvizError(f"The {axis} needs a name.")
    if name in ratings.labels(axis) or name in ratings.names(axis):
        raise CfvizError(f'The name "{name}" is taken. Choose another for this {axis}.')
    return name


def remove(ratings: Ratings, axis: Axis, labels: Iterable[str]) -> Ratings:
    """Remove users or items, with their ratings."""
    staying = np.ones(len(ratings.labels(axis)), dtype=bool)
    staying[[ratings.index(axis, label) for label in labels]] = False
    if not staying.any():
        raise CfvizError(f"A matrix needs at least one {axis}. Add another first.")
    return _keep(ratings, axis, staying)


def keep_active(ratings: Ratings, per_user: int, per_item: int) -> Ratings:
    """The largest part in which every user and every item has at least this many ratings."""
    users, items = ratings.users, ratings.items
    # Dropping an item can take a user under the minimum, and so on, until nothing more goes.
    while True:
        active = np.bincount(users, minlength=ratings.n_users) >= per_user
        popular = np.bincount(items, minlength=ratings.n_items) >= per_item
        staying = active[users] & popular[items]
        if staying.all():
            break
        users, items = users[staying], items[staying]
    if not len(users):
        raise CfvizError(
            f"No ratings are left with at least {per_user:,} per user and {per_item:,} per item. "
            "Lower one of the two."
        )
    return _keep(_keep(ratings, "user", active), "item", popular)


def sample_users(ratings: Ratings, count: int, seed: int = 0) -> Ratings:
    """A random sample of users, without the items that only the others rated."""
    if not 1 <= count <= ratings.n_users:
        raise CfvizError(f"A sample has 1 to {ratings.n_users:,} users, not {count:,}.")
    chosen = np.random.default_rng(seed).permutation(ratings.n_users) < count
    sample = _keep(ratings, "user", chosen)
    if not len(sample):
        raise CfvizError("Nobody in that sample has a rating. Take a larger one.")
    return _keep(sample, "item", (sample.counts("item") > 0) | (ratings.counts("item") == 0))


def _keep(ratings: Ratings, axis: Axis, staying: np.ndarray) -> Ratings:
    """Only the users or items of a mask, numbered afresh."""
    return ratings.select(axis, np.flatnonzero(staying))
