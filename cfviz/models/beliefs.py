"""What `bayes` expects of a user before their ratings' values, and how much it doubts a score."""

from typing import NamedTuple, Self

import numpy as np

from cfviz.models.dislikes import endorsements
from cfviz.ratings import Ratings


class Belief(NamedTuple):
    """A normal distribution over a user's bias and factors."""

    center: np.ndarray
    covariance: np.ndarray


class Prior(NamedTuple):
    """What follows from which items a user has rated.

    A newcomer's few items are taken as the start of a history of the usual length. Its rest is
    unknown, and could add what any user's history does.
    """

    base: Belief  # before any item has added to it
    effects: np.ndarray  # for each item, what having rated it adds, over √(the history's length)
    histories: Belief  # what the users' histories add
    usual_length: float

    def unknown(self, length: int) -> float:
        """The share of a usual history that is missing from one of this length."""
        return max(1 - length / self.usual_length, 0)

    def given(self, rated: Ratings) -> Belief:
        signs, unknown = signs_of_taste(rated), self.unknown(len(rated))
        added = signs @ self.effects[rated.items] / max(len(rated), self.usual_length) ** 0.5
        return Belief(
            self.base.center + added + unknown * self.histories.center,
            self.base.covariance + unknown * self.histories.covariance,
        )


def signs_of_taste(ratings: Ratings) -> np.ndarray:
    """How far each row shows a taste for such items, whatever its value: usually 1.

    A dislike counts for less once most of the user's ratings are dislikes, and for nothing when
    all are. Otherwise panning five horror films would make a horror fan who is hard to please.
    """
    endorsed, users = endorsements(ratings) > 0, ratings.users
    shares = np.bincount(users, endorsed, ratings.n_users)[users] / ratings.counts("user")[users]
    return np.where(endorsed, 1, np.minimum(2 * shares, 1))


class Doubt(NamedTuple):
    """What the users, or the items, add to the variance of a rating."""

    noisiness: np.ndarray  # each one's multiple of the usual noise
    unknown: np.ndarray  # each one's share of a history that is missing
    spreads: np.ndarray  # the prior variance of a rating along each independent direction
    wider: np.ndarray  # what is added to that when the whole history is missing

    def left_after(self, ones: np.ndarray, counts: np.ndarray, noise: float) -> np.ndarray:
        """The variance that remains of the prior's, after these ones' counts of ratings."""
        spreads = self.spreads + self.unknown[ones, None] * self.wider
        evidence = counts / (noise * self.noisiness[ones])
        return np.sum(spreads / (1 + evidence[..., None] * spreads), axis=-1)

    def with_newcomer(self, unknown: float) -> Self:
        noisiness = np.append(self.noisiness, 1)
        return self._replace(noisiness=noisiness, unknown=np.append(self.unknown, unknown))
