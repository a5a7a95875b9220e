"""What has been typed into a grid, turned into saved versions."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.window import find_window
from cfviz.ratings import Axis, Ratings
from cfviz.storage.workspace import Workspace

NAMES = "user"  # the first column; the others are called by position, which no label can upset

Typed = Mapping[int, Mapping[str, Any]]  # by row and column


class Draft:
    """A grid that stays as it was first shown, under everything typed since.

    A grid that was redrawn after each edit would drop whatever was typed meanwhile. This one is
    compared as a whole with the data, so an edit counts however late or often it is reported.
    """

    def __init__(self, workspace: Workspace, searches: Mapping[Axis, str]) -> None:
        self.workspace = workspace
        self.searches = searches
        self.key = secrets.token_hex(8)
        self.version_id = workspace.version.id
        ratings = workspace.version.ratings
        self.window = find_window(ratings, searches)
        self.item_names = ratings.names("item")[self.window.items]
        self.frame = pd.DataFrame(self.window.cells).rename(columns=str)
        self.frame.insert(0, NAMES, ratings.user_labels[self.window.users])
        self.held: dict[tuple[str, str], float] = {}  # values that are off the scale
        self.refused: list[str] = []  # why names were not changed
        self._saved = self.window.cells

    @property
    def is_current(self) -> bool:
        """False after an undo or any other change from elsewhere, which needs a new grid."""
        return self.version_id == self.workspace.version.id

    def apply(self, typed: Typed, widen: bool = False) -> None:
        """Save all that differs from the data as one step. `widen` grows the scale to hold it."""
        if not self.is_current:
            return
        names, cells = self.frame[NAMES].tolist(), self.window.cells.copy()
        for row, columns in typed.items():
            for column, value in columns.items():
                if column == NAMES:
                    names[row] = value or ""
                else:
                    cells[row, int(column)] = value
        ratings, steps = self._renamed(self.workspace.version.ratings, names)
        if widen:
            scale = edits.widened(ratings.scale, cells[~np.isnan(cells)])
            ratings = edits.with_scale(ratings, scale)
            steps.append(f"Widen the scale to {scale}")

        users = ratings.user_labels[self.window.users]
        items = ratings.item_labels[self.window.items]
        changes, held = {}, {}
        for row, place in np.argwhere(
            (cells != self._saved) & ~np.isnan(np.fmax(cells, self._saved))
        ):
            value = float(cells[row, place])
            if edits.fits(ratings, value):
                changes[users[row], items[place]] = value
            else:
                held[users[row], self.item_names[place]] = value
                cells[row, place] = self._saved[row, place]
        if changes:
            ratings = edits.set_ratings(ratings, changes)
            steps.append(_describe(ratings, changes))
        if steps:
            self.workspace.edit(lambda _: (ratings, "; ".join(steps)))
        self.held, self._saved, self.version_id = held, cells, self.workspace.version.id

    def _renamed(self, ratings: Ratings, names: list[str]) -> tuple[Ratings, list[str]]:
        self.refused, renamed = [], []
        for label, name in zip(ratings.user_labels[self.window.users], names, strict=True):
            if label not in (name, name.strip()):
                try:
                    ratings = edits.rename(ratings, "user", label, name)
                    renamed.append(label)
                except CfvizError as refusal:
                    self.refused.append(str(refusal))
        who = renamed[0] if len(renamed) == 1 else f"{len(renamed)} users"
        return ratings, [f"Rename {who}"] if renamed else []


def _describe(ratings: Ratings, changes: Mapping[tuple[str, str], float]) -> str:
    if len(changes) > 1:
        return f"Change {len(changes):,} cells"
    (((user, item), value),) = changes.items()
    cell = f"{user} × {ratings.name('item', item)}"
    return f"Clear {cell}" if np.isnan(value) else f"Set {cell} to {value:.10g}"
