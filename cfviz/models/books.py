"""The conventions of books and courses. Each is only a name for a spec, and has an example."""

from dataclasses import dataclass

from cfviz.models.spec import Spec
from cfviz.ratings import Axis


@dataclass(frozen=True)
class Book:
    """One book's way with users, or with items, as neighbors."""

    source: str
    about: str
    spec: Spec
    example: str  # a key of io.examples.EXAMPLES
    cell: tuple[str, str]  # the user and the item to predict in it

    @property
    def axis(self) -> Axis:
        return self.spec.model.neighbor_axis or "item"

    @property
    def name(self) -> str:
        return f"{self.source}, {self.axis}-based" if self.spec.model.neighbor_axis else self.source

    def describes(self, spec: Spec) -> bool:
        """Whether the spec follows this book, with any k."""
        if spec.model is not self.spec.model or not spec.model.neighbor_axis:
            return spec == self.spec
        return spec == self.with_k(vars(spec.settings)["k"])

    def with_k(self, k: int) -> Spec:
        return self.spec.replace(k=k)


def _book(source: str, about: str, spec: str, example: str, user: str, item: str) -> Book:
    return Book(source, about, Spec.parse(f"{spec},beta=0"), example, (user, item))


_ADJUSTED = "Adjusted cosine over the users who rated both, and a weighted average."
_CENTERED = "Subtract each {}’s mean, take cosines with blanks as 0, and a weighted average."
_SURPRISE = "KNNBasic: mean squared difference, and a weighted average that counts a rated cell."
_MMDS = "Mining of Massive Datasets and Stanford"

BOOKS = {
    "aggarwal": _book(
        "Aggarwal",
        "Pearson about each user’s overall mean, and a mean-centered prediction, not clipped.",
        "user-knn:k=2,similarity=pearson,clip=false",
        *("harsh-rater", "User3", "Item1"),
    ),
    "aggarwal-items": _book(
        "Aggarwal",
        _ADJUSTED,
        "item-knn:k=2,similarity=adjusted-cosine,predictor=weighted,clip=false",
        *("harsh-rater", "User3", "Item1"),
    ),
    "jannach": _book(
        "Jannach",
        "Pearson over the shared items alone, and a mean-centered prediction, not clipped.",
        "user-knn:k=2,similarity=pearson-corated,clip=false",
        *("alice", "Alice", "Item5"),
    ),
    "jannach-items": _book(
        "Jannach",
        _ADJUSTED,
        "item-knn:k=2,similarity=adjusted-cosine,predictor=weighted,clip=false",
        *("alice", "Alice", "Item5"),
    ),
    "stanford": _book(
        _MMDS,
        _CENTERED.format("user"),
        "user-knn:k=2,similarity=centered-cosine,predictor=weighted",
        *("utility-matrix", "A", "HP2"),
    ),
    "stanford-items": _book(
        _MMDS,
        _CENTERED.format("item"),
        "item-knn:k=2,similarity=centered-cosine,predictor=weighted",
        *("twelve-users", "5", "m1"),
    ),
    "minnesota": _book(
        "Minnesota",
        "Take the k best by Excel’s CORREL first, then weigh those of them who rated the item.",
        "user-knn:k=5,similarity=pearson-corated,predictor=weighted,neighborhood=overall,"
        "hide=false,clip=false",
        *("one-gap", "User1", "Item5"),
    ),
    "minnesota-items": _book(
        "Minnesota",
        "Subtract user means, take cosines with blanks as 0, and weigh all that the user rated.",
        "item-knn:k=10000,similarity=adjusted-cosine-full,predictor=weighted,own_neighbor=true,"
        "hide=false,clip=false",
        *("harsh-rater", "User3", "Item1"),
    ),
    "surprise": _book(
        "Surprise",
        _SURPRISE,
        "user-knn:similarity=msd,predictor=weighted,own_neighbor=true,hide=false",
        *("five-friends", "Eve", "Item1"),
    ),
    "surprise-items": _book(
        "Surprise",
        _SURPRISE,
        "item-knn:similarity=msd,predictor=weighted,own_neighbor=true,hide=false",
        *("five-friends", "Eve", "Item1"),
    ),
}

WITHOUT_NEIGHBORS = {
    "baseline": Book(
        "Baseline estimate",
        "The overall mean, plus how far the user’s mean and the item’s mean lie from it.",
        Spec.parse("bias:method=means"),
        *("harsh-rater", ("User3", "Item1")),
    ),
    "slope-one": Book(
        "Slope One",
        "Shift each of the user’s ratings by the items’ mean difference, and weigh by raters.",
        Spec.parse("slope-one"),
        *("five-friends", ("Alice", "Item5")),
    ),
}

CONVENTIONS = BOOKS | WITHOUT_NEIGHBORS
