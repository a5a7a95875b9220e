"""The words and letters that differ between the two axes, and between ratings and clicks."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from cfviz.models import candidates
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.walkthrough.markup import symbol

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
    def of(cls, ratings: Ratings, axis: Axis) -> "Wording":
        one, other, across = "uvi" if axis == "user" else "iju"
        rated, rating = ("used", "damped count") if ratings.implicit else ("rated", "rating")
        return cls(axis, one, other, across, rated, rating)

    @property
    def across_axis(self) -> Axis:
        return other_axis(self.axis)

    @property
    def summing(self) -> "Wording":
        """For a sum along the other axis, whose letter must not be that of the question."""
        return replace(self, across="j" if self.axis == "user" else "v")

    def cell(self, letter: object, who: str) -> Markup:
        """A symbol such as r_ui, with the user first on either axis."""
        return symbol(letter, who + self.across if self.axis == "user" else self.across + who)

    @property
    def sim(self) -> Markup:
        return Markup("sim({}, {})").format(symbol(self.one), symbol(self.other))


def readable(axis: Axis, name: str) -> str:
    """A bare number gets its noun, or it would be lost among the other numbers.

    >>> readable("user", "405"), readable("user", "Ana")
    ('User 405', 'Ana')
    """
    return f"{axis.title()} {name}" if name.isdecimal() else name


def spoken(ratings: Ratings, axis: Axis, index: int) -> str:
    return readable(axis, ratings.names(axis)[index])


def cell_ref(axis: Axis, one: int, across: int) -> str:
    """The name that ties a term to a cell of the matrix."""
    return f"r{one}-{across}" if axis == "user" else f"r{across}-{one}"
