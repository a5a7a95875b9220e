"""The words and letters that differ between the two axes, and between ratings and clicks."""

from dataclasses import dataclass

from markupsafe import Markup

from cfviz.models import knn
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.walkthrough.markup import symbol

REASONS = {
    knn.USED: "neighbor",
    knn.BEYOND_K: "beyond k",
    knn.NOT_POSITIVE: "not above 0",
    knn.NO_OVERLAP: "no overlap",
    knn.LITTLE_OVERLAP: "overlap too small",
    knn.UNDEFINED: "no variation",
    knn.SWITCHED_OFF: "switched off",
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

    def cell(self, letter: object, who: str) -> Markup:
        """A symbol such as r_ui, with the user first on either axis."""
        return symbol(letter, who + self.across if self.axis == "user" else self.across + who)

    @property
    def sim(self) -> Markup:
        return Markup("sim({}, {})").format(symbol(self.one), symbol(self.other))


def cell_ref(axis: Axis, one: int, across: int) -> str:
    """The name that ties a term to a cell of the matrix."""
    return f"r{one}-{across}" if axis == "user" else f"r{across}-{one}"
