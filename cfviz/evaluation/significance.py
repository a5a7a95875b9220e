"""Whether one model's lead over another is more than noise.

Users are the samples: the folds share most of their training ratings, and one user's ratings are
not independent of each other. Each user's difference is weighted as the leaderboard weights it.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from cfviz.evaluation.metrics import DECIDING
from cfviz.evaluation.results import Comparison, Result

LEVEL = 0.05
METHOD = (
    "Each lead is tested on paired per-user differences, since folds are not independent. An "
    "interval is for its pair alone, and p is corrected by Holm's method for every pair of models."
)
_SAME = 1e-7  # relative; two implementations of one model differ by less


class Lead(NamedTuple):
    better: Result
    worse: Result
    size: float  # in the deciding metric; never negative
    low: float  # the 95% interval, for this pair alone
    high: float
    p: float  # after Holm's correction over every pair

    @property
    def real(self) -> bool:
        return self.p < LEVEL


def leads(comparison: Comparison, task: str) -> list[Lead]:
    """A paired t-test for every pair, since the leader is only known after the fact."""
    ranked = comparison.ranked(DECIDING[task])
    tests = [paired(*pair, task) for pair in combinations(ranked, 2)]
    corrected = holm(np.array([test.p for test in tests]))
    return [test._replace(p=float(p)) for test, p in zip(tests, corrected, strict=True)]


def leaders_leads(comparison: Comparison, task: str) -> list[Lead]:
    """The best model's lead over each of the others, nearest first."""
    every = leads(comparison, task)
    return [lead for lead in every if lead.better is every[0].better]


def paired(better: Result, worse: Result, task: str) -> Lead:
    """The test for one pair, with no correction."""
    from scipy.special import stdtr, stdtrit  # scipy.stats takes four times as long to import

    means = better.mean(DECIDING[task]), worse.mean(DECIDING[task])
    size = abs(means[0] - means[1])
    size = 0.0 if size <= _SAME * max(means) else size
    pulls, weights = better.by_user[task][0] - worse.by_user[task][0], better.by_user[task][1]
    users = 1 / np.sum(weights**2)  # how many users of equal weight they are worth
    if users < 2:
        return Lead(better, worse, size, -np.inf, np.inf, 1.0)
    error = np.sqrt(np.sum(pulls**2) * users / (users - 1))
    margin = float(stdtrit(users - 1, 1 - LEVEL / 2) * error)
    p = 2 * stdtr(users - 1, -size / error) if error else float(size == 0)
    return Lead(better, worse, size, size - margin, size + margin, p)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down correction.

    >>> holm(np.array([0.01, 0.04, 0.03]))
    array([0.03, 0.06, 0.06])
    """
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)
