"""Search for a model's settings with Optuna, using one fold's training ratings only."""

import math
import time
from dataclasses import replace
from typing import Any

from cfviz.errors import CfvizError
from cfviz.evaluation import splits
from cfviz.evaluation.folds import Fold, Folds
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.progress import step
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.scoring import Score, evaluate
from cfviz.models import Spec
from cfviz.models.settings import Setting
from cfviz.ratings import Ratings

_RANDOM_TRIALS = 6  # before the search starts to follow what it has seen


def tunable(spec: Spec) -> dict[str, Setting]:
    """The settings that a search may change: those with a range that the spec leaves alone."""
    described = spec.settings.describe().items()
    return {name: one for name, one in described if one.tune and name not in spec.changes}


def search_range(spec: Spec, name: str, ratings: Ratings) -> tuple[Any, ...]:
    """A setting's declared range. That of an automatic penalty moves with the data, as it does."""
    described = spec.settings.describe()[name]
    if described.default is not None or described.type is not float:
        return described.tune
    automatic = spec.build().automatic(ratings)[name]
    (low, high), (least, most) = described.tune, described.limits
    if not (low > 0 and automatic > 0):
        return described.tune
    reach = math.sqrt(high / low)
    return max(automatic / reach, least), min(automatic * reach, most)


def tune_and_evaluate(fold: Fold, spec: Spec, protocol: Protocol) -> Score:
    """Score, on the fold, the settings that do best within its training ratings."""
    start = time.perf_counter()
    best, trials = tune(spec, fold.train, protocol)
    seconds = time.perf_counter() - start
    scored = evaluate(fold, best, protocol.seed)
    scored.trials, scored.metrics["tune_seconds"] = trials, seconds
    return scored


def tune(spec: Spec, train: Ratings, protocol: Protocol) -> tuple[Spec, list[dict[str, Any]]]:
    """The best spec and every trial. The first trial is `spec` itself, and it wins a tie."""
    import optuna

    by_time = protocol.split in ("last", "time")
    inner = replace(protocol, split=protocol.split if by_time else "holdout", test_share=0.2)
    if splits.obstacle(train, inner):
        return spec, []
    validation = Folds(train, inner)[0]
    task = protocol.tune_for if spec.model.predicts_ratings and not train.implicit else "ranking"
    metric = DECIDING[task]
    sign = 1 if METRICS[metric].lower_is_better else -1
    trials: list[dict[str, Any]] = []

    def loss(candidate: Spec) -> float:
        try:
            value = evaluate(validation, candidate, protocol.seed, [task]).metrics.get(metric)
        except CfvizError:  # these settings diverge, or do not fit
            value = None
        trials.append({"spec": str(candidate), "metric": metric, "value": value})
        step()
        return math.inf if value is None else sign * value

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=protocol.seed, n_startup_trials=_RANDOM_TRIALS)
    study, space = optuna.create_study(sampler=sampler), _space(spec, train)
    best, least = spec, loss(spec)
    for _ in range(protocol.tune - 1):
        trial = study.ask(space)
        candidate = spec.replace(**{name: _rounded(v) for name, v in trial.params.items()})
        study.tell(trial, value := loss(candidate))
        if value < least:
            best, least = candidate, value
    return best, trials


def _space(spec: Spec, train: Ratings) -> dict[str, Any]:
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    space: dict[str, Any] = {}
    for name, described in tunable(spec).items():
        if described.type in (int, float):
            low, high = search_range(spec, name, train)
            kind = IntDistribution if described.type is int else FloatDistribution
            space[name] = kind(low, high, log=low > 0)
        else:
            space[name] = CategoricalDistribution(described.tune)
    return space


def _rounded(value: Any) -> Any:
    """Three digits are enough, and make a spec that can be read out."""
    return float(f"{value:.3g}") if isinstance(value, float) else value
