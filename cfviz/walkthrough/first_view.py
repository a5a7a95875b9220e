"""What the Walkthrough shows before anything is chosen."""

from typing import cast

import numpy as np

from cfviz.models import Spec, fit
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings
from cfviz.similarity.parts import textbook_measure

_SEARCHED = 20  # users and items among which the opening cell is sought
_EXPLAINED = 6  # and how many of the most promising cells are looked into


def textbook_spec(ratings: Ratings) -> Spec:
    """Few enough neighbors to follow. On large data, the usual β keeps out the flukes."""
    return Spec.parse("user-knn").replace(
        k=2 if ratings.n_users <= 12 else 8,
        similarity=textbook_measure(ratings),
        predictor="weighted" if ratings.implicit else "mean-centered",
    )


def opening(ratings: Ratings) -> tuple[Spec, str, str]:
    """The textbook formula, and the user and the item of a cell that shows it well.

    That is a blank of an active user and item which has k neighbors and needs no clipping, and
    among those the one where centering on the means matters most.
    """
    spec = textbook_spec(ratings)
    model = cast(KNN, fit(spec, ratings))
    users, items = ratings.most_active("user", _SEARCHED), ratings.most_active("item", _SEARCHED)
    blank = np.isnan(ratings.window(users, items))
    rows, columns = np.nonzero(blank if blank.any() else ~blank)
    users, items = users[rows], items[columns]
    plain, centered = (
        model.predicting_with(predictor=name).score_pairs(users, items)
        for name in ("weighted", "mean-centered")
    )
    clipped = centered.values != ratings.signal_scale.clip(centered.values)
    effect = np.abs(centered.values - plain.values).round(9)
    promising = np.lexsort((-effect, clipped, centered.fallback))[:_EXPLAINED]
    cells = [(ratings.user_labels[users[n]], ratings.item_labels[items[n]]) for n in promising]
    return spec, *max(cells, key=lambda cell: len(model.explain(*cell).neighbors))
