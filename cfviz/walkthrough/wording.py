"""The words and letters that differ between the two axes, and between ratings and clicks."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import ArrayLike

from cfviz.models import candidates
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.titles import distinct_starts
from cfviz.walkthrough.markup import symbol

SURE_LETTERS = 13  # of a name, that show in the narrowest column
_SAMPLED = 30  # labels, to tell numbered ids from titles such as 1917

# What becomes of a candidate: a verdict for its line, and the reason in full.
FATES = {
    candidates.USED: ("used", "among the k most similar"),
    candidates.BEYOND_K: ("beyond k", "usable, but ranked below the cut"),
    candidates.NOT_POSITIVE: ("not above 0", "no likeness, or an opposite pattern"),
    candidates.NO_OVERLAP: ("no overlap", "nothing in common to compare"),
    candidates.LITTLE_OVERLAP: ("small overlap", "less in common than the minimum"),
    candidates.UNDEFINED: ("no variation", "the formula divides by zero"),
    candidates.SWITCHED_OFF: ("switched off", "left out by hand"),
}


@dataclass(frozen=True)
class Wording:
    """`one` is compared with `other` over each `across`: u, v and i for users."""

    axis: Axis
    one: str
    other: str
    across: str
    rated: str
    rating: str

    @classmethod
    def of(cls, ratings: Ratings, axis: Axis) -> Wording:
        one, other, across = "uvi" if axis == "user" else "iju"
        rated, rating = ("used", "damped count") if ratings.implicit else ("rated", "rating")
        return cls(axis, one, other, across, rated, rating)

    @property
    def across_axis(self) -> Axis:
        return other_axis(self.axis)

    @property
    def summing(self) -> Wording:
        """For a sum along the other axis, whose letter must not be that of the question."""
        return replace(self, across="j" if self.axis == "user" else "v")

    def cell(self, letter: object, who: str) -> Markup:
        """A symbol such as r_ui, with the user first on either axis."""
        return symbol(letter, who + self.across if self.axis == "user" else self.across + who)

    @property
    def sim(self) -> Markup:
        return Markup("sim({}, {})").format(symbol(self.one), symbol(self.other))


def readable(ratings: Ratings, axis: Axis, indices: ArrayLike) -> list[str]:
    """Their names. A bare id gets its noun, or it would be lost among the other numbers.

    >>> ratings = Ratings.from_rows([405, 7, 7], ["1917", "Up", "Heat"])
    >>> readable(ratings, "user", [0]), readable(ratings, "item", [0])
    (['User 405'], ['1917'])
    """
    indices = np.asarray(indices, int)
    names = ratings.names(axis)[indices].tolist()
    if not any(map(str.isdecimal, names)):
        return names
    if ratings.labels(axis)[:_SAMPLED].str.isdecimal().mean() <= 0.5:
        return names
    titles = ratings.titles if axis == "item" else None
    return [
        f"{axis.title()} {name}" if name.isdecimal() and not (titles and titles[index]) else name
        for index, name in zip(indices.tolist(), names, strict=True)
    ]


def spoken(ratings: Ratings, axis: Axis, index: int) -> str:
    return readable(ratings, axis, [index])[0]


def named(
    table: pd.DataFrame, ratings: Ratings, axis: Axis, within: int = SURE_LETTERS
) -> pd.DataFrame:
    """With a `name` for each `index`, and a `short` one that stays distinct when it is cut off."""
    names = readable(ratings, axis, table["index"])
    return table.assign(name=names, short=distinct_starts(names, within))


def cell_ref(axis: Axis, one: int, across: int) -> str:
    """The name that ties a term to a cell of the matrix."""
    return f"r{one}-{across}" if axis == "user" else f"r{across}-{one}"
