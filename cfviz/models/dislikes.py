"""A dislike is not a like: the one rule for every model that adds up what a user rated."""

from typing import Any

import numpy as np

from cfviz.models.settings import setting
from cfviz.ratings import Ratings

DISLIKED_UP_TO = 2  # stars on 1 to 5: the bottom quarter of any scale


def dislikes_setting() -> Any:
    about = "Let a rating in the bottom quarter of the scale count as a weak like."
    return setting(False, about)


def endorsements(ratings: Ratings, count_dislikes: bool = False) -> np.ndarray:
    """How strongly each row speaks for items like its own: its strength, but 0 for a dislike.

    >>> endorsements(Ratings.from_rows("aaaaa", "vwxyz", [1, 2, 3, 4, 5])).tolist()
    [0.0, 0.0, 3.0, 4.0, 5.0]
    """
    strengths = ratings.strengths
    if count_dislikes or ratings.implicit:
        return strengths
    return np.where(strengths > DISLIKED_UP_TO + 1e-9, strengths, 0.0)
