"""The similarity measures: each is a way to center the ratings, and a formula."""

from dataclasses import dataclass
from typing import Any, Literal

from cfviz.similarity import kernels

Centering = Literal["none", "own mean", "other axis's mean", "baseline"]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    about: str
    formula: int
    centering: Centering = "none"

    @property
    def signed(self) -> bool:
        """Whether it runs from -1 to 1 even when no rating is negative."""
        return self.centering != "none" or self.formula == kernels.CORRELATION

    @property
    def distance(self) -> str | None:
        """What the d is called, if the similarity is 1 / (1 + d)."""
        if self.formula == kernels.MSD:
            return "mean squared difference"
        return "distance" if self.formula in (kernels.EUCLIDEAN, kernels.MANHATTAN) else None


def distance_of(similarity: Any) -> Any:
    """The d of a similarity of 1 / (1 + d), before any discount."""
    return 1 / similarity - 1


MEASURES = {
    measure.name: measure
    for measure in (
        Measure(
            "pearson",
            "Pearson",
            "The cosine of the co-rated entries, each centered on its owner's overall mean.",
            kernels.COSINE,
            "own mean",
        ),
        Measure(
            "pearson-corated",
            "Pearson, co-rated means",
            "The correlation of the co-rated entries alone, as in Surprise, SciPy and Excel.",
            kernels.CORRELATION,
        ),
        Measure(
            "pearson-baseline",
            "Pearson, baseline",
            "The cosine of what user and item biases leave unexplained, shrunk for small overlaps.",
            kernels.SHRUNK_COSINE,
            "baseline",
        ),
        Measure(
            "cosine",
            "Cosine",
            "The cosine of the angle between the raw co-rated entries.",
            kernels.COSINE,
        ),
        Measure(
            "cosine-full",
            "Cosine, whole vectors",
            "The cosine of the whole vectors, with blanks as 0, so that overlap counts too.",
            kernels.WHOLE_COSINE,
        ),
        Measure(
            "centered-cosine",
            "Centered cosine",
            "The cosine of the whole vectors, each centered on its own mean, with blanks as 0.",
            kernels.WHOLE_COSINE,
            "own mean",
        ),
        Measure(
            "adjusted-cosine",
            "Adjusted cosine",
            "The cosine of the co-rated entries, centered on the other axis's means.",
            kernels.COSINE,
            "other axis's mean",
        ),
        Measure(
            "adjusted-cosine-full",
            "Adjusted cosine, whole vectors",
            "The cosine of the whole vectors, less the other axis's means, with blanks as 0.",
            kernels.WHOLE_COSINE,
            "other axis's mean",
        ),
        Measure(
            "msd",
            "Mean squared difference",
            "1 / (1 + the mean squared difference of the co-rated entries).",
            kernels.MSD,
        ),
        Measure(
            "euclidean",
            "Euclidean",
            "1 / (1 + the straight-line distance between the co-rated entries).",
            kernels.EUCLIDEAN,
        ),
        Measure(
            "manhattan",
            "Manhattan",
            "1 / (1 + the sum of the absolute differences of the co-rated entries).",
            kernels.MANHATTAN,
        ),
        Measure(
            "jaccard",
            "Jaccard",
            "The entries that both have, as a share of those that either has. Ignores the values.",
            kernels.JACCARD,
        ),
    )
}
