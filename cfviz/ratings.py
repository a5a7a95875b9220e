"""Ratings: the immutable, labelled data that every other part of cfviz works on."""

import difflib
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfviz.displayed import Displayed
from cfviz.errors import CfvizError
from cfviz.events import Events, freeze_columns, pair_keys
from cfviz.scale import Scale

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Axis = Literal["user", "item"]
Kind = Literal["explicit", "implicit"]


def other_axis(axis: Axis) -> Axis:
    return "item" if axis == "user" else "user"


class Groups(NamedTuple):
    """Ratings grouped by user or by item, each group in the data's own row order."""

    starts: np.ndarray  # group g is [starts[g]:starts[g + 1]] of the arrays below
    others: np.ndarray  # the index on the other axis
    values: np.ndarray  # from Ratings.signal
    rows: np.ndarray  # the row of Ratings that each entry came from

    def span(self, group: int) -> slice:
        return slice(self.starts[group], self.starts[group + 1])


class Attribute(NamedTuple):
    """A column that describes users or items, such as their country."""

    axis: Axis
    name: str
    values: tuple[str, ...]  # one per label; "" if unknown


@dataclass(frozen=True, eq=False, repr=False)
class Ratings(Displayed):
    """One row per rating; no pair of user and item occurs twice, and unrated pairs are absent.

    `users` and `items` index into the labels. A label may have no rating, as in a blank matrix
    or a training fold, which keeps the labels of the whole. Two are equal when their digests are.
    The rows of a log are its `events` merged, so change those, through `with_events`.

    >>> ratings = Ratings.from_rows(["Ana", "Ana", "Bo"], ["Up", "Heat", "Up"], [5, 3, 4])
    >>> ratings
    <Ratings: 2 users × 2 items, 3 ratings from 1 to 5>
    >>> ratings.rating("Ana", "Heat"), ratings.rating("Bo", "Heat")
    (3.0, None)
    """

    user_labels: pd.Index
    item_labels: pd.Index
    users: np.ndarray
    items: np.ndarray
    values: np.ndarray  # ratings, or positive counts for implicit data
    scale: Scale
    kind: Kind = "explicit"
    times: np.ndarray | None = None  # seconds since 1970, or the file's own numbers; NaN if unknown
    titles: tuple[str, ...] | None = None  # one per item; "" if unknown
    genres: tuple[tuple[str, ...], ...] | None = None  # one tuple per item
    attributes: tuple[Attribute, ...] = ()
    events: Events | None = None  # only where they say more than the rows; see `log`
    events_lost: bool = False  # its repeats were merged for good, so it cannot be split by time

    def __post_init__(self) -> None:
        freeze_columns(self)
        if not np.isfinite(self.values).all():
            raise CfvizError("Every rating must be a finite number. Leave unrated pairs out.")
        if self.implicit:
            if (self.values <= 0).any():
                raise CfvizError("Implicit data counts events, so every value must be above 0.")
        elif (off := self.values != self.scale.clip(self.values)).any():
            raise CfvizError(f"The rating {self.values[off][0]:g} is off the scale {self.scale}.")

    @classmethod
    def from_rows(
        cls,
        users: Iterable[object],
        items: Iterable[object],
        values: ArrayLike | None = None,
        *,
        times: ArrayLike | None = None,
        scale: Scale | None = None,
        kind: Kind | None = None,
    ) -> Ratings:
        """Build from parallel columns. Ids become text, and no `values` means implicit data."""
        user_codes, user_labels = _factorize(users)
        item_codes, item_labels = _factorize(items)
        kind = kind or ("implicit" if values is None else "explicit")
        numbers = np.ones(len(user_codes)) if values is None else np.array(values, dtype=float)
        moments = None if times is None else np.array(times, dtype=float)
        columns = (user_codes, item_codes, numbers, numbers if moments is None else moments)
        if len({len(column) for column in columns}) > 1:
            raise CfvizError("Users, items, ratings and times must be of the same length.")
        repeats = pd.Index(user_codes * len(item_labels) + item_codes).duplicated()
        if repeats.any():
            row = repeats.argmax()
            user, item = user_labels[user_codes[row]], item_labels[item_codes[row]]
            raise CfvizError(f'"{user}" rates "{item}" more than once.')
        scale = scale or default_scale(numbers[np.isfinite(numbers)], kind)
        return cls(user_labels, item_labels, user_codes, item_codes, numbers, scale, kind, moments)

    @classmethod
    def from_matrix(
        cls, matrix: pd.DataFrame, *, scale: Scale | None = None, kind: Kind = "explicit"
    ) -> Ratings:
        """Build from a users × items frame with NaN where unrated, keeping its order."""
        user_labels, item_labels = _factorize(matrix.index)[1], _factorize(matrix.columns)[1]
        if (len(user_labels), len(item_labels)) != matrix.shape:
            raise CfvizError("Each user and each item in a matrix needs a name of its own.")
        cells = matrix.to_numpy(dtype=float, na_value=np.nan)
        users, items = np.nonzero(~np.isnan(cells))
        values = cells[users, items]
        scale = scale or default_scale(values, kind)
        return cls(user_labels, item_labels, users, items, values, scale, kind)

    @classmethod
    def from_events(
        cls,
        user_labels: pd.Index,
        item_labels: pd.Index,
        events: Events,
        *,
        scale: Scale | None = None,
        kind: Kind = "implicit",
    ) -> Ratings:
        """Merge the events into a row for each pair, and keep them if they have times or types."""
        rows = events.merged()
        if kind == "implicit":
            scale = default_scale(rows.values, kind)
        scale = scale or Scale.holding(np.append(rows.values, events.values))
        # Part of a sum of ratings can fall below the scale.
        values = scale.clip(rows.values) if events.repeats in ("sum", "mean") else rows.values
        says_more = events.types is not None or (rows.times is not None and len(rows) < len(events))
        columns = user_labels, item_labels, rows.users, rows.items, values
        return cls(*columns, scale, kind, rows.times, events=events if says_more else None)

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratings) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        what = "interactions" if self.implicit else f"ratings from {self.scale}"
        return f"<Ratings: {self.n_users:,} users × {self.n_items:,} items, {len(self):,} {what}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # What is cached stays behind when the data is sent to another process.
        return Ratings, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def n_users(self) -> int:
        return len(self.user_labels)

    @property
    def n_items(self) -> int:
        return len(self.item_labels)

    @property
    def density(self) -> float:
        return len(self) / max(self.n_users * self.n_items, 1)

    @property
    def implicit(self) -> bool:
        return self.kind == "implicit"

    @cached_property
    def digest(self) -> str:
        """SHA-256 of all the data that the object holds."""
        labels = [self.user_labels.tolist(), self.item_labels.tolist(), self.titles, self.genres]
        head = [self.kind, self.scale.low, self.scale.high, len(self), *labels]
        digest = hashlib.sha256(json.dumps(head).encode())
        for column in (self.users, self.items, self.values):
            digest.update(column.data)
        if self.times is not None:
            digest.update(np.nan_to_num(self.times, nan=-np.inf).data)
        if self.attributes:
            digest.update(json.dumps(self.attributes).encode())
        if (events := self.events) is not None:
            rules = [events.repeats, events.type_names, events.weights, events.target]
            digest.update(json.dumps([*rules, list(events.columns)]).encode())
            for column in events.columns.values():
                digest.update(np.nan_to_num(column, nan=-np.inf).data)
        return digest.hexdigest()

    # Labels

    def labels(self, axis: Axis) -> pd.Index:
        return self.user_labels if axis == "user" else self.item_labels

    def names(self, axis: Axis) -> pd.Index:
        """What to show for each user or item: its title where known. No two are the same."""
        return self.user_labels if axis == "user" else self._item_names

    def name(self, axis: Axis, label: str) -> str:
        return self.names(axis)[self.index(axis, label)]

    def index(self, axis: Axis, label: str) -> int:
        """Where a label stands. An unknown one is refused, with the nearest names."""
        labels, label = self.labels(axis), str(label)
        if label in labels:
            return labels.get_loc(label)
        by_folded = {known.casefold(): known for known in labels}
        near = difflib.get_close_matches(label.casefold(), by_folded, cutoff=0.4)
        examples = ", ".join(f'"{n}"' for n in [by_folded[n] for n in near] or labels[:3])
        hint = f"The nearest are {examples}." if near else f"The first are {examples}."
        raise CfvizError(f'There is no {axis} "{label}". {hint}')

    @cached_property
    def _item_names(self) -> pd.Index:
        if self.titles is None:
            return self.item_labels
        names = pd.Index([t or i for t, i in zip(self.titles, self.item_labels, strict=True)])
        while (shared := names.duplicated(keep=False)).any():
            names = names.where(~shared, names + " [" + self.item_labels + "]")
        return names

    # What the values mean

    @cached_property
    def signal(self) -> np.ndarray:
        """What models learn from: the ratings, or counts damped to log2(1 + count)."""
        return np.log2(1 + self.values) if self.implicit else self.values

    @property
    def signal_scale(self) -> Scale:
        return Scale(0, np.log2(1 + self.scale.high)) if self.implicit else self.scale

    @cached_property
    def strengths(self) -> np.ndarray:
        """How strongly each row speaks for its item: 1 to 5 on any scale, and 5 for one click."""
        return 5 * self.signal if self.implicit else self.scale.to_stars(self.values)

    def liked(self, threshold: float | None = None) -> np.ndarray:
        """Which rows reach the threshold: the scale's top quarter, or any implicit interaction."""
        if threshold is None:
            threshold = 0 if self.implicit else self.scale.liked_from
        return self.values >= threshold

    # Summaries

    def indices(self, axis: Axis) -> np.ndarray:
        return self.users if axis == "user" else self.items

    def counts(self, axis: Axis) -> np.ndarray:
        """The number of ratings of each user or item."""
        return self._counts[axis]

    @cached_property
    def _counts(self) -> dict[str, np.ndarray]:
        return {
            "user": np.bincount(self.users, minlength=self.n_users),
            "item": np.bincount(self.items, minlength=self.n_items),
        }

    def mean_count(self, axis: Axis) -> float:
        """Ratings per user or item, among those that have any."""
        return len(self) / max(int(np.count_nonzero(self.counts(axis))), 1)

    @cached_property
    def mean(self) -> float:
        """The mean signal, or the middle of the scale when there is none."""
        scale = self.signal_scale
        return float(self.signal.mean()) if len(self) else scale.low + scale.span / 2

    def means(self, axis: Axis) -> np.ndarray:
        """The mean signal of each user or item; the overall mean for one with no rating."""
        counts = self.counts(axis)
        return np.where(counts > 0, self._sums[axis] / np.maximum(counts, 1), self.mean)

    @cached_property
    def _sums(self) -> dict[str, np.ndarray]:
        return {
            "user": np.bincount(self.users, self.signal, self.n_users),
            "item": np.bincount(self.items, self.signal, self.n_items),
        }

    def most_active(self, axis: Axis, limit: int) -> np.ndarray:
        """Indices of the users or items with the most ratings, most first."""
        return np.argsort(-self.counts(axis), kind="stable")[:limit]

    def first_seen(self, axis: Axis) -> np.ndarray:
        """Indices of the users or items that have a rating, in the order of their first row."""
        return pd.unique(self.indices(axis))

    @cached_property
    def popular_items(self) -> np.ndarray:
        """Items that have a rating, most rated first. Unlike indices, it ignores held-out rows."""
        seen = self.first_seen("item")
        return seen[np.argsort(-self.counts("item")[seen], kind="stable")]

    # Views

    def groups(self, axis: Axis) -> Groups:
        return self.by_user if axis == "user" else self.by_item

    @cached_property
    def by_user(self) -> Groups:
        return self._group("user")

    @cached_property
    def by_item(self) -> Groups:
        return self._group("item")

    def _group(self, axis: Axis) -> Groups:
        counts = self.counts(axis)
        # NumPy sorts narrow integers by radix, several times faster.
        keys = self.indices(axis).astype(np.min_scalar_type(len(counts)))
        rows = np.argsort(keys, kind="stable")
        starts = np.concatenate([[0], np.cumsum(counts)])
        return Groups(starts, self.indices(other_axis(axis))[rows], self.signal[rows], rows)

    def row_of(self, user: str, item: str) -> int | None:
        """The row that holds this pair, if it is rated."""
        span = self.by_user.span(self.index("user", user))
        rows = self.by_user.rows[span][self.by_user.others[span] == self.index("item", item)]
        return int(rows[0]) if len(rows) else None

    def has(self, users: ArrayLike, items: np.ndarray) -> np.ndarray:
        """Which of these pairs, by index, have a row. The two are broadcast; -1 is no item."""
        keys = pair_keys(np.asarray(users), items)
        return (self._pairs.get_indexer(keys.ravel()) >= 0).reshape(keys.shape)

    @cached_property
    def _pairs(self) -> pd.Index:
        return pd.Index(pair_keys(self.users, self.items))

    def rating(self, user: str, item: str) -> float | None:
        row = self.row_of(user, item)
        return None if row is None else float(self.values[row])

    def sparse(self, values: np.ndarray) -> csr_matrix:
        """A users × items matrix that holds one given value per row of the data."""
        from scipy.sparse import csr_matrix  # a slow import that reading a file does not need

        return csr_matrix((values, (self.users, self.items)), shape=(self.n_users, self.n_items))

    def window(self, users: Sequence[int] | np.ndarray, items: ArrayLike) -> np.ndarray:
        """The values of these users × these items, by index, with NaN where unrated."""
        wanted = pd.Index(np.asarray(items, dtype=np.int32))
        cells = np.full((len(users), len(wanted)), np.nan)
        for place, user in enumerate(users):
            span = self.by_user.span(user)
            columns = wanted.get_indexer(self.by_user.others[span])
            shown = columns >= 0
            cells[place, columns[shown]] = self.values[self.by_user.rows[span][shown]]
        return cells

    def to_frame(self) -> pd.DataFrame:
        """One row per rating, in order: user, item, rating and, if known, time."""
        columns = {"user": self.user_labels[self.users], "item": self.item_labels[self.items]}
        times = {} if self.times is None else {"time": self.times}
        return pd.DataFrame({**columns, "rating": self.values, **times})

    # Parts

    def take(self, rows: np.ndarray) -> Ratings:
        """These rows (a mask or positions) and their events, under the same labels and scale."""
        users, items, events = self.users[rows], self.items[rows], self.events
        if events is not None:
            events = events.take(pd.Index(events.pairs).isin(pair_keys(users, items)))
        times = None if self.times is None else self.times[rows]
        values = self.values[rows]
        return replace(self, users=users, items=items, values=values, times=times, events=events)

    def select(self, axis: Axis, indices: np.ndarray) -> Ratings:
        """Only these users or items, numbered afresh in this order, with all that is theirs."""
        column, numbers = f"{axis}s", np.full(len(self.labels(axis)), -1, np.int32)
        numbers[indices] = np.arange(len(indices))

        def renumbered(rows: Any) -> Any:
            new = numbers[getattr(rows, column)]
            return replace(
                rows if (new >= 0).all() else rows.take(new >= 0), **{column: new[new >= 0]}
            )

        def chosen(values: Any, blank: object = "") -> Any:
            return None if values is None else tuple(values[i] for i in indices.tolist())

        changes = self._about(axis, self.labels(axis)[indices], chosen)
        if self.events is not None:
            changes["events"] = renumbered(self.events)
        return replace(renumbered(replace(self, events=None)), **changes)

    def extended(self, axis: Axis, labels: Sequence[str] | pd.Index) -> Ratings:
        """With more users or items after the others, of which nothing is known."""

        def padded(values: Any, blank: object = "") -> Any:
            return None if values is None else (*values, *[blank] * len(labels))

        longer = self.labels(axis).append(pd.Index(labels, dtype="str"))
        return replace(self, **self._about(axis, longer, padded))

    def _about(self, axis: Axis, labels: pd.Index, change: Callable[..., Any]) -> dict[str, Any]:
        """The fields that have an entry for each user or item: these labels, the rest changed."""
        attributes = tuple(
            one._replace(values=change(one.values)) if one.axis == axis else one
            for one in self.attributes
        )
        about = {f"{axis}_labels": labels, "attributes": attributes}
        if axis == "item":
            about |= {"titles": change(self.titles), "genres": change(self.genres, ())}
        return about

    @cached_property
    def log(self) -> Events:
        """Every event. Where none were kept, each row is one."""
        if self.events is not None:
            return self.events
        repeats: Literal["sum", "latest"] = "sum" if self.implicit else "latest"
        return Events(self.users, self.items, self.values, self.times, repeats)

    def at_events(self, events: np.ndarray) -> Ratings:
        """What these events of `log` (a mask or positions) come to, without the others."""
        return self.with_events(self.log.take(events))

    def with_events(self, events: Events) -> Ratings:
        """Other events, merged, under the same labels, titles and attributes."""
        labels = self.user_labels, self.item_labels
        merged = Ratings.from_events(*labels, events, scale=self.scale, kind=self.kind)
        kept = ("titles", "genres", "attributes", "events_lost")
        return replace(merged, **{name: getattr(self, name) for name in kept})


def default_scale(values: np.ndarray, kind: Kind) -> Scale:
    """The scale fixed at load. For counts it only records the largest, and limits nothing."""
    return Scale(0, values.max(initial=1)) if kind == "implicit" else Scale.holding(values)


def _factorize(ids: Iterable[object]) -> tuple[np.ndarray, pd.Index]:
    column = ids if isinstance(ids, pd.Series | pd.Index | np.ndarray) else list(ids)
    codes, distinct = pd.factorize(pd.Series(column))
    if (codes < 0).any():
        raise CfvizError("Every rating needs a user and an item, but an id is missing.")
    # Only the distinct ids are turned into text, which may make two of them (7 and "7") one.
    merged, labels = pd.factorize(pd.Index([str(one) for one in distinct], dtype="str"))
    return merged[codes], labels
