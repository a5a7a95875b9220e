"""Search for a model's settings with Optuna, using one fold's training ratings only."""

import math
import time
from dataclasses import replace
from typing import Any, NamedTuple

from cfviz.errors import CfvizError
from cfviz.evaluation import splits
from cfviz.evaluation.folds import Fold, Folds
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Result
from cfviz.evaluation.scoring import Score, evaluate
from cfviz.evaluation.significance import LEVEL, paired
from cfviz.execution.progress import step
from cfviz.models import Spec
from cfviz.models.settings import Setting
from cfviz.ratings import Ratings

_RANDOM_TRIALS = 6  # before the search starts to follow what it has seen


def tunable(spec: Spec) -> dict[str, Setting]:
    """The settings that a search may change: those with a range that the spec leaves alone."""
    described = spec.settings.describe().items()
    return {name: one for name, one in described if one.tune and name not in spec.changes}


def tune_and_evaluate(fold: Fold, spec: Spec, protocol: Protocol) -> Score:
    """Score, on the fold, the settings that do best within its training ratings."""
    start = time.perf_counter()
    best, trials = tune(spec, fold.train, protocol)
    seconds = time.perf_counter() - start
    scored = evaluate(fold, best, protocol.seed)
    scored.trials, scored.metrics["tune_seconds"] = trials, seconds
    return scored


def tune(spec: Spec, train: Ratings, protocol: Protocol) -> tuple[Spec, list[dict[str, Any]]]:
    """The spec to use, and every trial.

    The first trial is `spec` itself. The best of many trials is partly the luckiest, so it takes
    over only if its lead is more than noise, allowing for the number of trials.
    """
    import optuna

    inner = _inner(protocol, train)
    if splits.obstacle(train, inner):
        return spec, []
    validation = Folds(train, inner)[0]
    task = protocol.tune_for if spec.model.predicts_ratings and not train.implicit else "ranking"
    metric = DECIDING[task]
    sign = 1 if METRICS[metric].lower_is_better else -1
    trials: list[dict[str, Any]] = []

    def attempt(point: dict[str, Any]) -> _Trial:
        candidate = _at(point, spec, validation.train)
        try:
            result = Result.of(candidate, [evaluate(validation, candidate, protocol.seed, [task])])
        except CfvizError as refusal:  # these settings diverge, or do not fit
            result = Result(str(candidate), candidate.label, str(refusal))
        value = result.mean(metric) if metric in result.folds else None
        trials.append({"spec": result.spec, "metric": metric, "value": value})
        step()
        return _Trial(math.inf if value is None else sign * value, point, result)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=protocol.seed, n_startup_trials=_RANDOM_TRIALS)
    study, space = optuna.create_study(sampler=sampler), _space(spec)
    best = first = attempt({})
    for _ in range(protocol.tune - 1):
        asked = study.ask(space)
        trial = attempt(asked.params)
        study.tell(asked, trial.loss)
        best = trial if trial.loss < best.loss else best
    if math.isfinite(first.loss):
        chance = paired(best.result, first.result, task).p / 2  # of so large a lead, by luck
        best = best if chance * len(trials) < LEVEL else first
    return _at(best.point, spec, train), trials


def _inner(protocol: Protocol, train: Ratings) -> Protocol:
    """One split of the training ratings that asks what the protocol asks."""
    inner = replace(protocol, split="time", test_share=0.2, test_from=None, test=None)
    if protocol.split == "last":
        return replace(inner, split="last")
    of_a_log = protocol.split == "fixed" and train.implicit and not splits.obstacle(train, inner)
    return (
        inner if protocol.by_time or of_a_log else replace(inner, split="holdout", seen="exclude")
    )


class _Trial(NamedTuple):
    loss: float
    point: dict[str, Any]
    result: Result


def _follows_the_data(described: Setting) -> bool:
    """An automatic penalty is searched as a multiple of its value, so its range suits any data."""
    return described.default is None and described.type is float and described.tune[0] > 0


def _space(spec: Spec) -> dict[str, Any]:
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    space: dict[str, Any] = {}
    for name, described in tunable(spec).items():
        if _follows_the_data(described):
            reach = math.sqrt(described.tune[1] / described.tune[0])
            space[name] = FloatDistribution(1 / reach, reach, log=True)
        elif described.type in (int, float):
            low, high = described.tune
            kind = IntDistribution if described.type is int else FloatDistribution
            space[name] = kind(low, high, log=low > 0)
        else:
            space[name] = CategoricalDistribution(described.tune)
    return space


def _at(point: dict[str, Any], spec: Spec, ratings: Ratings) -> Spec:
    """The spec that a point of the search space stands for on this data."""
    described = spec.settings.describe()
    multiples = {name: point[name] for name in point if _follows_the_data(described[name])}
    spec = spec.replace(**{name: _rounded(point[name]) for name in point.keys() - multiples})
    for name, multiple in multiples.items():
        value, (low, high) = spec.build().automatic(ratings)[name], described[name].limits
        spec = spec.replace(**{name: min(max(_rounded(multiple * value), low), high)})
    return spec


def _rounded(value: Any) -> Any:
    """Three digits are enough, and make a spec that can be read out."""
    return float(f"{value:.3g}") if isinstance(value, float) else value
