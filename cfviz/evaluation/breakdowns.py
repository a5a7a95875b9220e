"""Where each model wins: by how much is known of a user or an item, and by the true rating."""

from typing import NamedTuple

import numpy as np

from cfviz.evaluation import list_metrics
from cfviz.evaluation.metrics import METRICS
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.traits import OTHERS
from cfviz.words import listed

FEWEST_CASES = 30  # a smaller group is merged with its neighbor
MOST_SHOWN = 10  # of an attribute's values

GROUPINGS = {
    "user": "Training ratings by the user (cold to heavy)",
    "item": "Training ratings of the item (tail to head)",
    "rating": "True rating",
}


class Breakdown(NamedTuple):
    metric: str
    grouping: str
    groups: list[str]
    cases: np.ndarray  # held-out ratings, or users for nDCG
    results: list[Result]
    values: np.ndarray  # results × groups

    @property
    def title(self) -> str:
        return GROUPINGS.get(self.grouping) or self.grouping.partition(":")[2]

    def leader(self, group: int) -> str:
        column = self.values[:, group] * (1 if METRICS[self.metric].lower_is_better else -1)
        best = np.flatnonzero(np.isclose(column, column.min(), rtol=1e-7, atol=0))
        return "no single model" if len(best) > 2 else self.results[best[0]].label

    @property
    def sentence(self) -> str:
        telling = np.flatnonzero(self.values.any(axis=0))  # no list can hold an unseen item
        if self.grouping not in GROUPINGS:
            return self._about_values(telling)
        if len(telling) < 2:
            return f"There are too few held-out ratings to tell one {self.grouping} from another."
        ends = {
            "user": "for users with {} ratings",
            "item": "on items with {} ratings",
            "rating": "where the true rating is {}",
        }[self.grouping]
        first, last = (ends.format(self.groups[at]) for at in telling[[0, -1]])
        leader, then = (self.leader(at) for at in telling[[0, -1]])
        then = "also" if then == leader else then
        metric = METRICS[self.metric].name
        return f"By {metric}, {leader} does best {first}, and {then} {last}."

    def _about_values(self, telling: np.ndarray) -> str:
        if len(telling) < 2:
            return f"Too little was held out to tell one {self.title} from another."
        wins: dict[str, list[str]] = {}
        for at in telling:
            wins.setdefault(self.leader(at), []).append(self.groups[at])
        (leader, groups), *others = wins.items()
        said = [f"{leader} does best for {listed(groups) if others else f'every {self.title}'}"]
        said += [f"{other} for {listed(groups)}" for other, groups in others]
        return f"By {METRICS[self.metric].name}, {'; '.join(said)}."


def attributes(comparison: Comparison) -> dict[str, str]:
    """The names of the users' and the items' attributes, by their grouping."""
    groupings = comparison.scored[0].groups if comparison.scored else ()
    return {grouping: grouping.partition(":")[2] for grouping in groupings}


def breakdowns(comparison: Comparison, grouping: str) -> list[Breakdown]:
    """One for each metric that is broken down this way."""
    found = []
    for metric in ("rmse", "ndcg", "recall"):
        key = f"{metric} by {grouping}"
        if results := [one for one in comparison.scored if key in one.by_group]:
            starts, _, cases = results[0].by_group[key]
            if grouping in GROUPINGS:
                firsts = _merged(cases, 1 if grouping == "rating" else FEWEST_CASES)
                order, names = np.arange(len(cases)), _names(starts[firsts], grouping)
            else:
                order, names = _large_first(cases, results[0].groups[grouping])
                firsts = list(range(len(names)))
            totals = np.add.reduceat([x.by_group[key][1, order] for x in results], firsts, axis=1)
            sizes = np.add.reduceat(cases[order], firsts)
            values = np.sqrt(totals / sizes) if metric == "rmse" else totals / sizes
            found.append(Breakdown(metric, grouping, names, sizes, results, values))
    return found


def _large_first(cases: np.ndarray, names: list[str]) -> tuple[np.ndarray, list[str]]:
    """An order of the groups, and the names of its first. The last name stands for the rest."""
    large = np.flatnonzero(cases[:-1] >= FEWEST_CASES)[:MOST_SHOWN]
    rest = np.setdiff1d(np.arange(len(cases)), large)
    return np.append(large, rest), [names[at] for at in large] + [OTHERS] * bool(cases[rest].any())


def _merged(cases: np.ndarray, fewest: int) -> list[int]:
    """Where each merged group begins. A small remainder joins the last."""
    firsts, gathered = [int(np.flatnonzero(cases)[0])], 0
    for place, count in enumerate(cases):
        if gathered >= fewest and count and cases[place:].sum() >= fewest:
            firsts.append(place)
            gathered = 0
        gathered += count
    return firsts


def _names(starts: np.ndarray, grouping: str) -> list[str]:
    if grouping == "rating":
        return [f"{start:.4g}" for start in starts]
    spans = zip(starts[:-1].astype(int), starts[1:].astype(int) - 1, strict=True)
    return [*(f"{a}" if a == b else f"{a}–{b}" for a, b in spans), f"{starts[-1]:.0f}+"]


def overlap(comparison: Comparison) -> tuple[list[Result], np.ndarray]:
    """For each pair of models, the share of a user's list that they have in common."""
    results = [one for one in comparison.scored if len(one.lists)]
    shares = np.ones((len(results), len(results)))
    for row, one in enumerate(results):
        for column, other in enumerate(results[:row]):
            listed = ((one.lists >= 0).sum() + (other.lists >= 0).sum()) / 2
            common = list_metrics.shared(one.lists, other.lists).sum()
            shares[row, column] = shares[column, row] = common / listed if listed else np.nan
    return results, shares
