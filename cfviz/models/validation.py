"""Choosing a setting by how well it predicts a part of the training ratings that is kept back."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from cfviz.models.base import Model
from cfviz.ratings import Ratings

FEWEST_RATINGS = 2  # one to fit and one to keep back
_PARTS = 8
_ENOUGH = 2500  # ratings kept back, to tell one setting from another

_found: WeakKeyDictionary[Ratings, dict[Hashable, Any]] = WeakKeyDictionary()


class Validation(NamedTuple):
    """An eighth of the ratings kept back from the rest; on small data, several eighths in turn.

    Each turn has its own copy of the users and items, so that one fit takes all the turns at once.
    """

    train: Ratings
    test: Ratings
    size: int  # of the ratings that it was made from

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        size, parts = len(ratings), min(_PARTS, len(ratings))
        turns = min(-(-_ENOUGH * parts // size), parts)
        part = np.random.default_rng(0).permutation(size) % parts
        turn = np.arange(turns)[:, None]
        copies = Ratings(
            pd.RangeIndex(turns * ratings.n_users),
            pd.RangeIndex(turns * ratings.n_items),
            (ratings.users + turn * ratings.n_users).ravel(),
            (ratings.items + turn * ratings.n_items).ravel(),
            np.tile(ratings.values, turns),
            ratings.scale,
            ratings.kind,
        )
        kept_back = (part == turn).ravel()
        return cls(copies.take(~kept_back), copies.take(kept_back), size)

    def error(self, model: Model) -> float:
        """The RMSE, on what was kept back, of a model that was fitted on the rest."""
        guesses = model.score_pairs(self.test.users, self.test.items).values
        return float(np.mean((self.test.signal_scale.clip(guesses) - self.test.signal) ** 2) ** 0.5)


def searched[T](ratings: Ratings, key: Hashable, search: Callable[[Validation], T]) -> T:
    """What the search finds. It is remembered while the ratings live, since pages ask again."""
    found = _found.setdefault(ratings, {})
    if key not in found:
        found[key] = search(Validation.of(ratings))
    return found[key]
