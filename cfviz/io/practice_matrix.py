"""Small random matrices for practice questions. A key names one, so nothing has to be stored."""

import re

import numpy as np
import pandas as pd

from cfviz.ratings import Ratings
from cfviz.scale import Scale

MATRICES = 10**9
_USERS = ("Ana", "Ben", "Chloe", "Dev", "Emma")
_ITEMS = ("Alien", "Brave", "Coco", "Dune", "Elf")


def practice_key(number: int) -> str:
    return f"practice-{number}"


def practice_number(key: str) -> int | None:
    """The number in a key such as "practice-7"; None for any other text."""
    found = re.fullmatch(r"practice-([0-9]{1,9})", key)
    return int(found[1]) if found else None


def practice_matrix(number: int) -> Ratings:
    """Five users, each with one blank and a mean that is a whole number or a half.

    >>> practice_matrix(7)
    <Ratings: 5 users × 5 items, 20 ratings from 1 to 5>
    """
    # NumPy keeps this generator's numbers the same in every release, so old links stay right.
    random = np.random.RandomState(number)
    taste = random.permutation([-1.6, -0.8, 0, 0.8, 1.6])
    rows = []
    for blank in random.permutation(2 * len(_ITEMS))[: len(_USERS)] // 2:  # at most two a column
        agreement = random.choice([1, 1, 1, -1])
        while True:
            row = 3 + agreement * taste + random.normal(0, 0.7) + random.normal(0, 0.9, len(taste))
            row = row.round().clip(1, 5)
            row[blank] = np.nan
            if np.nansum(row) % 2 == 0 and np.nanstd(row) > 0:
                break
        rows.append(row)
    return Ratings.from_matrix(pd.DataFrame(rows, _USERS, _ITEMS), scale=Scale(1, 5))
