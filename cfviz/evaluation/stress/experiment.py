"""Stress experiments: each model is fitted and measured at every level of some hardship."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation.costs import seconds_to_fit
from cfviz.execution.progress import Progress, checkpoint
from cfviz.execution.runner import run, workers_for
from cfviz.execution.tasks import Failure, Task
from cfviz.models import Model, Spec
from cfviz.models.seen import Seen
from cfviz.ratings import Ratings

_USUAL = {
    "explicit": ("user-knn", "item-knn", "svd", "als"),
    "implicit": ("user-knn", "item-knn", "als", "bpr"),
}
MOST_USERS = 1000  # whose lists are measured; past this, a sample


class Experiment(ABC):
    """Subclasses are frozen dataclasses, so that one can name its result in a cache."""

    def contestants(self, specs: list[Spec], ratings: Ratings) -> list[Spec]:
        """The chosen models, and those that they are to be seen beside."""
        return specs

    def seen(self, ratings: Ratings) -> Seen:
        """As on every other page, unless the experiment is about items that are new to a user."""
        return cache.usual_seen(ratings)

    @abstractmethod
    def levels(self, ratings: Ratings) -> list[int]:
        """It refuses data that the experiment cannot be run on."""

    @abstractmethod
    def training_data(self, ratings: Ratings, level: int) -> Ratings: ...

    @abstractmethod
    def measure(self, model: Model, ratings: Ratings) -> dict[str, Any]:
        """A fitted model's figures, by name. `ratings` is the data as it was."""

    @abstractmethod
    def conclusions(self, outcome: Outcome, ratings: Ratings) -> dict[str, str]:
        """What the run showed, in plain text, by the name of the figure."""


@dataclass(frozen=True, eq=False)
class Outcome:
    levels: list[int]
    figures: dict[Spec, list[dict[str, Any]]]  # at each level
    failures: dict[Spec, str]

    def curves(self, name: str) -> dict[Spec, np.ndarray]:
        """One figure at each level, for the models that have it."""
        having = {spec: found for spec, found in self.figures.items() if name in found[0]}
        return {spec: np.array([one[name] for one in found]) for spec, found in having.items()}


def stress(
    experiment: Experiment,
    ratings: Ratings,
    models: Iterable[str | Spec] | None = None,
    report: Progress | None = None,
    seed: int = 0,
) -> Outcome:
    """Run an experiment on copies of the data. One failing model does not stop the rest."""
    require_ratings(ratings)
    specs = _contestants(experiment, ratings, models)
    levels = experiment.levels(ratings)
    tasks = [
        Task(_trial, ratings, (experiment, spec, level, seed), spec.label, spec.model.holds_gil)
        for spec in specs
        for level in levels
    ]
    finished = dict(run(tasks, report, workers_for(len(ratings))))
    outcome = Outcome(levels, {}, {})
    for number, spec in enumerate(specs):
        found = [finished[number * len(levels) + place] for place in range(len(levels))]
        if failed := [one for one in found if isinstance(one, Failure)]:
            outcome.failures[spec] = failed[0].reason
        else:
            outcome.figures[spec] = found
    return outcome


def default_models(ratings: Ratings) -> list[Spec]:
    return [Spec.parse(name) for name in _USUAL[ratings.kind]]


def _contestants(
    experiment: Experiment, ratings: Ratings, models: Iterable[str | Spec] | None
) -> list[Spec]:
    chosen = default_models(ratings) if models is None else [Spec.parse(one) for one in models]
    return list(dict.fromkeys(experiment.contestants(chosen, ratings)))


def seconds_for(experiment: Experiment, ratings: Ratings, specs: Iterable[Spec]) -> float:
    """Roughly what one core needs. It refuses data that the experiment cannot be run on."""
    each = (seconds_to_fit(spec, ratings) for spec in _contestants(experiment, ratings, specs))
    return len(experiment.levels(ratings)) * sum(each)


def require_ratings(ratings: Ratings) -> None:
    if len(ratings) == 0:
        raise CfvizError("There are no ratings to experiment on yet. Add some on the Data page.")


def _trial(
    ratings: Ratings, experiment: Experiment, spec: Spec, level: int, seed: int
) -> dict[str, Any]:
    model = spec.build(seed, experiment.seen(ratings))
    model.fit(experiment.training_data(ratings, level), checkpoint)
    checkpoint()
    return experiment.measure(model, ratings)


def list_length(ratings: Ratings) -> int:
    """10, but at most a fifth of the items: a list that held them all would show nothing."""
    return min(max(len(ratings.popular_items) // 5, 1), 10)


def some(users: np.ndarray, most: int = MOST_USERS) -> np.ndarray:
    """These users, or always the same random sample of them."""
    return np.sort(np.random.default_rng(0).permutation(users)[:most])
