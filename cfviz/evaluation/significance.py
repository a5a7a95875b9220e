"""Whether one model's lead over another is more than noise.

Users are the samples: the folds share most of their training ratings, and one user's ratings are
not independent of each other. Each user's difference is weighted as the leaderboard weights it.
A lucky random start helps all users at once, so its variance is added to theirs.
"""

import math
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cfviz.evaluation.metrics import DECIDING
from cfviz.evaluation.results import Comparison, Result
from cfviz.numbers import places_for_scores

LEVEL = 0.05
METHOD = (
    "Two models are compared user by user, and the luck of a random start counts as noise too. An "
    "interval is for its pair alone. p allows for the number of pairs, by Holm's method."
)


class Noise(NamedTuple):
    variance: float
    freedom: float  # the degrees of freedom of its estimate

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of an interval."""
        from scipy.special import stdtrit  # scipy.stats takes four times as long to import

        return float(-stdtrit(self.freedom, level / 2) * math.sqrt(self.variance))

    def chance_of(self, size: float) -> float:
        from scipy.special import stdtr

        if not (size and self.variance):
            return float(size == 0)
        return float(2 * stdtr(self.freedom, -size / math.sqrt(self.variance)))


class Lead(NamedTuple):
    better: Result
    worse: Result
    size: float  # in the deciding metric; never negative, and 0 if it would be written as 0
    noise: Noise
    p: float  # after Holm's correction over every pair
    level: float = LEVEL  # what that correction leaves to this pair

    @property
    def real(self) -> bool:
        return self.p < LEVEL

    @property
    def low(self) -> float:
        """With `high`, the 95% interval for this pair alone."""
        return self.size - self.noise.margin()

    @property
    def high(self) -> float:
        return self.size + self.noise.margin()

    @property
    def reach(self) -> float:
        """The largest lead that could be noise, given how many pairs were compared."""
        return self.noise.margin(self.level)


@lru_cache(maxsize=8)  # a page asks several times over
def leads(comparison: Comparison, task: str) -> list[Lead]:
    """A paired t-test for every pair, since the leader is only known after the fact."""
    tests = [paired(*pair, task) for pair in combinations(comparison.contestants(task), 2)]
    corrected = holm(np.array([test.p for test in tests]))
    return [
        test._replace(p=min(float(p), 1), level=LEVEL * (test.p / p if test.p else 1 / len(tests)))
        for test, p in zip(tests, corrected, strict=True)
    ]


def leads_with(comparison: Comparison, task: str, one: Result) -> list[Lead]:
    """This model against each of the others, from the best of them down."""
    return [lead for lead in leads(comparison, task) if one in (lead.better, lead.worse)]


def paired(better: Result, worse: Result, task: str) -> Lead:
    """The test for one pair, with no correction."""
    means = better.mean(DECIDING[task]), worse.mean(DECIDING[task])
    size = abs(means[0] - means[1])
    size = size if round(size, places_for_scores(max(means))) else 0.0
    pulls, weights = better.by_user[task][0] - worse.by_user[task][0], better.by_user[task][1]
    noise = _together([_among_users(pulls, weights), *_among_starts(better, worse, task)])
    return Lead(better, worse, size, noise, noise.chance_of(size))


def own_margin(result: Result, task: str) -> float:
    """Half of the 95% interval of one model's score, over the users who might have been drawn."""
    return _among_users(*result.by_user[task]).margin()


def _among_users(pulls: np.ndarray, weights: np.ndarray) -> Noise:
    users = 1 / np.sum(weights**2)  # how many users of equal weight they are worth
    if users < 2:
        return Noise(math.inf, 1)
    return Noise(np.sum(pulls**2) * users / (users - 1), users - 1)


def _among_starts(one: Result, other: Result, task: str) -> list[Noise]:
    """From fits of one fold with other seeds or, where there are enough folds, from those.

    Each fold is a fresh start: its rows come in another order, and so get other random numbers.
    """
    metric = DECIDING[task]
    folds = (gaps := one.folds[metric] - other.folds[metric])[np.isfinite(gaps)]
    if refits := [result.starts[metric] for result in (one, other) if metric in result.starts]:
        return [Noise(np.var(scores, ddof=1) / len(folds), len(scores) - 1) for scores in refits]
    if len(folds) > 1 and (one.model.random_start or other.model.random_start):
        return [Noise(np.var(folds, ddof=1) / len(folds), len(folds) - 1)]
    return []


def _together(parts: list[Noise]) -> Noise:
    """Their sum, with Welch and Satterthwaite's degrees of freedom."""
    total = sum(part.variance for part in parts)
    if not 0 < total < math.inf:
        return parts[0]
    return Noise(total, 1 / sum((part.variance / total) ** 2 / part.freedom for part in parts))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down correction, which may pass 1.

    >>> holm(np.array([0.01, 0.04, 0.03]))
    array([0.03, 0.06, 0.06])
    """
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected
