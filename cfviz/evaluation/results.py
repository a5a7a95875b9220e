"""What a comparison found. It holds no ratings and no models, so it is small and can be saved."""

import statistics
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cfviz.displayed import Displayed
from cfviz.errors import CfvizError
from cfviz.evaluation.entrants import Entrant
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.scoring import Score
from cfviz.models import MODELS, Model, Spec

_IMPLICIT_WORDS = {"predicting ratings and ": "", "rating": "interaction", "raters": "users"}
_IMPLICIT_WORDS |= {"who rated": "who had", "did not rate": "did not have", "rated": "popular"}


@dataclass(frozen=True, eq=False)
class Result:
    """One model over every fold, or the `error` that stopped it."""

    spec: str
    label: str
    error: str | None = None
    resolved: list[str] = field(default_factory=list)  # the spec as fitted, in each fold
    folds: dict[str, np.ndarray] = field(default_factory=dict)  # each metric, in each fold
    # By task: how far each tested user pulls the deciding metric from its value, and their weight.
    by_user: dict[str, np.ndarray] = field(default_factory=dict)
    by_group: dict[str, np.ndarray] = field(default_factory=dict)  # as in Score
    lists: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.int32))  # of one fold
    facts: dict[str, float] = field(default_factory=dict)  # counts of held-out ratings
    trials: list[list[dict[str, Any]]] = field(default_factory=list)  # in each fold
    starts: dict[str, np.ndarray] = field(default_factory=dict)  # one fold's score with each seed
    groups: dict[str, list[str]] = field(default_factory=dict)  # as in Score
    entered: str = ""  # "lists" or "predictions", if it came from a file
    file: str = ""  # the digest of that file

    @classmethod
    def of(cls, spec: Spec, scores: Sequence[Score]) -> Result:
        folds = {n: np.array([one.metrics.get(n, np.nan) for one in scores]) for n in METRICS}
        by_user, by_group = {}, {}
        for task in DECIDING:
            if found := [one.by_user[task] for one in scores if task in one.by_user]:
                parts, weights = sum(found[1:], found[0]) / len(found)
                by_user[task] = np.array([parts - weights * parts.sum(), weights])[:, weights > 0]
        for name in dict.fromkeys(name for one in scores for name in one.by_group):
            found = [one.by_group[name] for one in scores if name in one.by_group]
            by_group[name] = np.vstack([found[0][0], np.sum(found, axis=0)[1:]])
        starts = {
            name: np.array([fit[name] for fit in (one.metrics, *one.restarts)])
            for one in scores
            for name in DECIDING.values()
            if one.restarts and name in one.metrics
        }
        return cls(
            str(spec),
            spec.label,
            resolved=[one.resolved for one in scores],
            folds={name: values for name, values in folds.items() if not np.isnan(values).all()},
            by_user=by_user,
            by_group=by_group,
            lists=next((one.lists for one in scores if len(one.lists)), scores[0].lists),
            facts={name: sum(one.facts[name] for one in scores) for name in scores[0].facts},
            trials=[one.trials for one in scores],
            starts=starts,
            groups=scores[0].groups,
            entered=spec.kind if isinstance(spec, Entrant) else "",
            file=spec.digest if isinstance(spec, Entrant) else "",
        )

    @classmethod
    def failed(cls, spec: Spec, why: str) -> Result:
        return cls(str(spec), spec.label, why)

    @property
    def name(self) -> str:
        """The model's name in the registry."""
        return self.spec.partition(":")[0]

    @property
    def model(self) -> type[Model[Any]]:
        """For what it declares. One that is not registered now declares nothing."""
        return MODELS.get(self.name, Model)

    @property
    def parsed(self) -> Spec | None:
        """None for a model that is not registered now, or for lists that came from a file."""
        with suppress(CfvizError):
            return Spec.parse(self.spec)
        return None

    @property
    def evaluated(self) -> Spec | None:
        """The spec to use elsewhere. Of a tuned model, it is the one that most folds chose."""
        if self.parsed and any(self.trials):
            return Spec.parse(statistics.mode(reversed(self.resolved)))
        return self.parsed

    def mean(self, metric: str) -> float:
        """Over the folds where it is defined, and NaN if there are none."""
        return self._means.get(metric, np.nan)

    @cached_property
    def _means(self) -> dict[str, float]:
        return {metric: float(np.nanmean(values)) for metric, values in self.folds.items()}

    def spread(self, metric: str) -> float:
        """The standard deviation between folds."""
        values = self.folds.get(metric, np.empty(0))
        return float(np.nanstd(values, ddof=1)) if np.isfinite(values).sum() > 1 else np.nan

    @property
    def seconds(self) -> float:
        """Tuning, fitting and scoring, added over the folds."""
        times = [values.sum() for name, values in self.folds.items() if name.endswith("_seconds")]
        return float(sum(times)) if times else np.nan


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    protocol: Protocol
    data: dict[str, Any]  # its digest, kind, scale and sizes, and the threshold in force
    versions: dict[str, str]
    results: list[Result]
    provisional: bool = False  # its run has not ended

    def __getitem__(self, spec: str | Spec) -> Result:
        """A model's result by its spec, or that of a file by its name."""
        results = {result.spec: result for result in self.results}
        return results.get(str(spec)) or results[str(Spec.parse(spec))]

    @property
    def scored(self) -> list[Result]:
        return [result for result in self.results if result.error is None]

    @property
    def metrics(self) -> list[str]:
        """Those that apply to at least one model."""
        return [name for name in METRICS if any(name in one.folds for one in self.results)]

    @property
    def facts(self) -> dict[str, float]:
        return self.scored[0].facts if self.scored else {}

    @property
    def implicit(self) -> bool:
        return self.data["kind"] == "implicit"

    @property
    def tasks(self) -> list[str]:
        return ["ranking"] if self.implicit else list(DECIDING)

    @property
    def unit(self) -> str:
        """What one row of the data is called."""
        return "interaction" if self.implicit else "rating"

    def worded(self, text: str) -> str:
        """One of our own sentences about ratings, as it is said of this kind of data."""
        for said, meant in _IMPLICIT_WORDS.items() if self.implicit else ():
            text = text.replace(said, meant)
        return text

    def describe_split(self) -> str:
        return self.protocol.describe_split(self.unit)

    @property
    def fold_count(self) -> int:
        return max((len(one.resolved) for one in self.results), default=0)

    def share(self, fact: str) -> float:
        """Of the held-out ratings: relevant, unseen_users, unseen_items, or unseen for either."""
        return self.facts[fact] / self.facts["tested"] if self.facts else np.nan

    def title(self, metric: str) -> str:
        return METRICS[metric].title(self.protocol.cutoff)

    def ranked(self, metric: str) -> list[Result]:
        """The models that have this metric, best first."""
        sign = 1 if METRICS[metric].lower_is_better else -1
        having = [result for result in self.results if metric in result.folds]
        # Rounding leaves two implementations of one model in the order that they were given.
        return sorted(having, key=lambda result: sign * float(f"{result.mean(metric):.9g}"))

    def contestants(self, task: str) -> list[Result]:
        """Best first. One guess for everything ranks nothing, so it is no contestant at ranking."""
        ranked = self.ranked(DECIDING[task])
        flat = [one for one in ranked if one.model.knows_nothing and not one.model.random_start]
        return [one for one in ranked if task == "ratings" or one not in flat]

    def table(self, metrics: Iterable[str] | None = None) -> pd.DataFrame:
        """One row per model, by its spec, with each metric's mean over the folds."""
        names = self.metrics if metrics is None else list(metrics)
        rows = {one.spec: [one.mean(name) for name in names] for one in self.results}
        return pd.DataFrame.from_dict(rows, "index", columns=names).rename_axis("model")

    def by_fold(self) -> pd.DataFrame:
        """One row per model and fold, with the settings that it was fitted with."""
        rows = [
            {"model": one.spec, "fold": place + 1, "resolved": resolved}
            | {name: values[place] for name, values in one.folds.items()}
            for one in self.scored
            for place, resolved in enumerate(one.resolved)
        ]
        return pd.DataFrame(rows, columns=["model", "fold", *self.metrics, "resolved"])
