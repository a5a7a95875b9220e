"""What is typed into the grid: saved as versions, or held back with the reason."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypedDict

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.reading import read_cell
from cfviz.ratings import Axis, Ratings
from cfviz.storage.workspace import Workspace
from cfviz.words import counted

_SLOW_TO_SAVE = 300_000  # rows; from here on, entries that come together are saved as one step

Place = tuple[str | None, str | None]  # the labels of a user and an item; one alone is its name


class Entry(TypedDict):
    """One keystroke's or one paste's worth of text, and what the grid showed at the time."""

    seen: str  # the id of the version
    lineage: str
    renames: int  # how many of the draft's renames had reached the grid
    cells: list[tuple[str | None, str | None, str]]  # each place, with its text


class Held(NamedTuple):
    text: str
    why: str
    off_scale: float | None = None  # the rating, if a wider scale would take it


class Rename(NamedTuple):
    axis: Axis
    old: str
    new: str


@dataclass
class Draft:
    """One tab's typing. An entry names its cells by label, so no other edit can misplace it."""

    workspace: Workspace
    renames: list[Rename] = field(default_factory=list)
    _held: dict[str, dict[Place, Held]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def held(self) -> dict[Place, Held]:
        """What was typed into the open data and is not saved."""
        return self._held[self.workspace.lineage]

    def enter(self, entries: Sequence[Entry]) -> list[Held]:
        """Save each entry as a step that can be undone, and return what was held back."""
        refused: list[Held] = []
        slow = len(self.workspace.version.ratings.log) >= _SLOW_TO_SAVE
        for entry in _joined(entries) if slow else entries:
            typed = {(user, item): text for user, item, text in entry["cells"]}
            for rename in self.renames[entry["renames"] :]:
                typed = _renamed(typed, rename)
            refused += self._save(typed, entry["seen"], entry["lineage"]).values()
        return refused

    def widen(self) -> None:
        """Grow the scale until it takes the ratings that were held back, and save them."""
        typed = {place: one.text for place, one in self.held.items() if one.off_scale is not None}
        self._save(typed, self.workspace.version.id, self.workspace.lineage, widen=True)

    def _save(
        self, typed: Mapping[Place, str], seen: str, lineage: str, widen: bool = False
    ) -> dict[Place, Held]:
        tries: list[_Typing] = []  # the store asks again if another tab has got in first

        def change(ratings: Ratings) -> tuple[Ratings, str]:
            tries.append(typing := _Typing(ratings))
            typing.rate({place: t for place, t in typed.items() if None not in place}, widen)
            typing.name({place: t for place, t in typed.items() if None in place})
            return typing.ratings, "; ".join(typing.steps)

        self.workspace.edit(change, seen)
        done = tries[-1]
        held = {p: one for p, one in self._held[lineage].items() if p not in typed} | done.held
        for rename in done.renames:
            held = _renamed(held, rename)
        self._held[lineage] = held
        self.renames += done.renames
        return done.held


@dataclass
class _Typing:
    """Ratings with some text applied to them."""

    ratings: Ratings
    steps: list[str] = field(default_factory=list)
    held: dict[Place, Held] = field(default_factory=dict)
    renames: list[Rename] = field(default_factory=list)

    def rate(self, typed: Mapping[Place, str], widen: bool) -> None:
        ratings, values = self.ratings, {}
        read = cache(lambda text: read_cell(text, counts=ratings.implicit))
        for (user, item), text in typed.items():
            try:
                cell = _present(ratings, "user", user), _present(ratings, "item", item)
                values[cell] = read(text)
            except CfvizError as refusal:
                self.held[user, item] = Held(text, str(refusal))
        off = {
            cell: v for cell, v in values.items() if v is not None and not edits.fits(ratings, v)
        }
        if widen and off:
            ratings = edits.with_scale(ratings, edits.widened(ratings.scale, off.values()))
            self.steps.append(f"Widen the scale to {ratings.scale}")
            off = {}
        for cell, value in off.items():
            del values[cell]
            self.held[cell] = (
                Held(typed[cell], "A count cannot be negative.")
                if ratings.implicit
                else Held(typed[cell], f"{value:.10g} is off the scale {ratings.scale}.", value)
            )
        if values:
            self.ratings = edits.set_ratings(ratings, values)
            self.steps.append(_describe(ratings, values))

    def name(self, typed: Mapping[Place, str]) -> None:
        renamed = []
        for (user, item), text in typed.items():
            axis: Axis = "item" if user is None else "user"
            try:
                label = _present(self.ratings, axis, item if user is None else user)
                if (old := self.ratings.name(axis, label)) != text.strip():
                    place = self.ratings.index(axis, label)
                    self.ratings = edits.rename(self.ratings, axis, label, text)
                    self.renames.append(Rename(axis, label, self.ratings.labels(axis)[place]))
                    renamed.append(old)
            except CfvizError as refusal:
                self.held[user, item] = Held(text, str(refusal))
        if renamed:
            many = f"Change {counted(len(renamed), 'name')}"
            self.steps.append(many if renamed[1:] else f"Rename {renamed[0]}")


def _present(ratings: Ratings, axis: Axis, label: str | None) -> str:
    if label is None or label not in ratings.labels(axis):
        raise CfvizError(f'The {axis} "{label}" has since been removed or renamed.')
    return label


def _renamed[T](by_place: Mapping[Place, T], rename: Rename) -> dict[Place, T]:
    def now(axis: Axis, label: str | None) -> str | None:
        return rename.new if (axis, label) == (rename.axis, rename.old) else label

    return {(now("user", user), now("item", item)): v for (user, item), v in by_place.items()}


def _joined(entries: Sequence[Entry]) -> list[Entry]:
    joined: list[Entry] = []
    for entry in entries:
        if joined and all(joined[-1].get(key) == entry.get(key) for key in ("seen", "renames")):
            joined[-1]["cells"] = [*joined[-1]["cells"], *entry["cells"]]
        else:
            joined.append(entry.copy())
    return joined


def _describe(ratings: Ratings, changes: edits.Cells) -> str:
    if len(changes) > 1:
        return f"Change {len(changes):,} cells"
    (((user, item), value),) = changes.items()
    cell = f"{user} × {ratings.name('item', item)}"
    return f"Clear {cell}" if value is None else f"Set {cell} to {value:.10g}"
