"""Which part of a similarity matrix to show, in what order, and which pair to open first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cfviz.ratings import Ratings
from cfviz.similarity import kernels
from cfviz.similarity.measures import distance_of
from cfviz.similarity.similarity import Similarity, SimilarityTable

_AMPLE_OVERLAP = 4  # enough for a similarity to mean something, and few enough to check by hand
_TEXTBOOK_CELLS = 400


def textbook_measure(ratings: Ratings) -> str:
    """Clicks often have no variation to correlate, so they are compared as whole vectors."""
    return "cosine-full" if ratings.implicit else "pearson"


def usual_beta(ratings: Ratings) -> float:
    """No discount on a matrix of a textbook's size, and otherwise Herlocker's."""
    return 0.0 if ratings.n_users * ratings.n_items <= _TEXTBOOK_CELLS else 50.0


def neighborhood(similarity: Similarity, one: int, size: int) -> np.ndarray:
    """This one, followed by its nearest neighbors: at most `size` in all."""
    nearest = similarity.nearest([one], max(size - 1, 1)).indices[0]
    return np.array([one, *nearest[nearest >= 0]])


def clustered(similarity: np.ndarray) -> np.ndarray:
    """An order for a square table in which the alike stand together.

    >>> order = clustered(np.array([[1, -1, 0.9], [-1, 1, np.nan], [0.9, np.nan, 1]]))
    >>> abs(order.tolist().index(0) - order.tolist().index(2))
    1
    """
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import

    if len(similarity) < 3:
        return np.arange(len(similarity))
    distances = 1 - np.nan_to_num(similarity[np.triu_indices(len(similarity), 1)])
    return leaves_list(linkage(np.maximum(distances, 0), "average", optimal_ordering=True))


def instructive_pair(table: SimilarityTable) -> tuple[int, int]:
    """The places in a square table of the most alike pair among those with much in common."""
    size = len(table.overlap)
    if size < 2:
        return 0, 0
    rows, columns = np.triu_indices(size, 1)
    similarity, overlap = table.similarity[rows, columns], table.overlap[rows, columns]
    defined = ~np.isnan(similarity)
    ample = np.minimum(overlap, max(_AMPLE_OVERLAP, np.median(overlap)))
    best = np.lexsort((-np.nan_to_num(similarity), -ample, ~defined))[0]
    return int(rows[best]), int(columns[best])


def telling_beta(overlaps: np.ndarray) -> float:
    """A β that discounts all of these overlaps but the largest."""
    return float(overlaps.max(initial=2))


def ranked(similarity: Similarity, one: int) -> pd.DataFrame:
    """Everyone who has a similarity to this one, the nearest first, under their indices."""
    ratings, axis, row = similarity.ratings, similarity.axis, similarity.row(one)
    others = np.setdiff1d(np.flatnonzero(~np.isnan(row.similarity)), [one])
    overlap = row.sums[others, kernels.N].astype(int)
    order = np.lexsort((-overlap, -row.similarity[others]))
    distances = {}
    if similarity.measure.distance:
        distances["distance"] = distance_of(
            similarity.undiscounted().row(one).similarity[others[order]]
        )
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(others) + 1),
            "id": ratings.labels(axis)[others[order]],
            "name": ratings.names(axis)[others[order]],
            "similarity": row.similarity[others[order]],
            "overlap": overlap[order],
            **distances,
        },
        index=others[order],
    )


def labelled(similarity: Similarity, part: Sequence[int]) -> pd.DataFrame:
    """A part of the matrix, with names in the header and in the first column."""
    names = similarity.ratings.names(similarity.axis)[list(part)]
    frame = pd.DataFrame(similarity.table(part, part).similarity, columns=names)
    frame.insert(0, similarity.axis, names, allow_duplicates=True)
    return frame
