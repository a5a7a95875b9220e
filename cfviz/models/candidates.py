"""Everyone who could help with one prediction, and what becomes of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfviz.models.answers import Explanation
from cfviz.models.predictors import Predictor
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity import Similarity, kernels

USED = "used"
BEYOND_K = "beyond the k nearest"
NOT_POSITIVE = "similarity is not above 0"
NO_OVERLAP = "nothing in common"
LITTLE_OVERLAP = "too little in common"
UNDEFINED = "similarity is undefined"
SWITCHED_OFF = "switched off"


@dataclass(frozen=True, eq=False)
class KNNExplanation(Explanation):
    """score = base + spread × Σ weight × deviation, over the candidates that are used.

    `candidates` has a row for everyone who could help, most similar first: `index`, `id` and
    `name`; the `rating` (damped, if a count), its `center` and `spread`, and `deviation` =
    (rating − center) / spread; `overlap`, `raw_similarity` and `similarity` (after the discount);
    `status`; and, 0 unless used, `weight` (its share of Σ |similarity|) and `contribution`.

    With `neighborhood=overall`, `idle` has the similarity, by index, of those among the k nearest
    who have no rating to give.
    """

    axis: Axis
    base: float
    spread: float
    candidates: pd.DataFrame
    idle: dict[int, float]

    @property
    def neighbors(self) -> pd.DataFrame:
        return self.candidates[self.candidates["status"] == USED]


def screened(row: kernels.Row, one: int, rule: kernels.Rule, off: Sequence[int]) -> np.ndarray:
    """A copy of one's similarities, with NaN for those who cannot be its neighbors."""
    usable = row.similarity.copy()
    usable[list(off)] = np.nan
    kernels.screen(usable, np.int32(one), rule)
    return usable


def list_candidates(
    ratings: Ratings,
    similarity: Similarity,
    predictor: Predictor,
    rule: kernels.Rule,
    one: int,
    target: int,
    off: Sequence[int],
) -> pd.DataFrame:
    """The table that KNNExplanation describes."""
    axis, row = similarity.axis, similarity.row(one)
    groups = ratings.groups(other_axis(axis))
    span = groups.span(target)
    others, rows = groups.others[span].copy(), groups.rows[span]
    values, overlap = row.similarity[others], row.sums[others, kernels.N].astype(int)
    places, best = np.empty(rule.k, np.int32), np.empty(rule.k)
    found = kernels.choose_best(screened(row, one, rule, off), others, rule.floor, places, best)
    fates = {
        USED: np.isin(np.arange(len(others)), places[:found]),
        SWITCHED_OFF: np.isin(others, off),
        NO_OVERLAP: overlap == 0,
        LITTLE_OVERLAP: overlap < similarity.min_overlap,
        UNDEFINED: np.isnan(values),
        NOT_POSITIVE: values <= rule.floor,
    }
    weights = np.where(fates[USED], values if predictor.weighted else 1.0, 0.0)
    weights /= np.abs(weights).sum() or 1
    deviations = predictor.candidates.values[span]
    plain = similarity.undiscounted().row(one) if similarity.beta else row
    columns = {
        "index": others,
        "id": ratings.labels(axis)[others],
        "name": ratings.names(axis)[others],
        "rating": groups.values[span],
        "center": predictor.centers(ratings.users[rows], ratings.items[rows]),
        "spread": predictor.spreads[others],
        "deviation": deviations,
        "overlap": overlap,
        "raw_similarity": plain.similarity[others],
        "similarity": values,
        "status": np.select(list(fates.values()), list(fates), BEYOND_K),
        "weight": weights,
        "contribution": predictor.spreads[one] * weights * deviations,
    }
    order = np.argsort(-values, kind="stable")
    order = order if rule.own else order[others[order] != one]
    return pd.DataFrame({name: column[order] for name, column in columns.items()})
