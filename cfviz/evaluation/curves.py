"""How results change with one setting, and with the amount of training data."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.evaluation import knn_sweep
from cfviz.evaluation.comparison import combine
from cfviz.evaluation.folds import Fold, Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Result
from cfviz.evaluation.scoring import Score, evaluate, score
from cfviz.evaluation.splits import protocol_for
from cfviz.execution.progress import Progress, checkpoint, step
from cfviz.execution.runner import run, workers_for
from cfviz.execution.tasks import Failure, Task, attempt, failure
from cfviz.models import Model, Spec
from cfviz.models.factors import FactorModel
from cfviz.ratings import Ratings

SHARES = (0.1, 0.25, 0.5, 0.75, 1.0)
MOST_VALUES = 20

Curve = dict[Any, Result]  # by the setting's value, or by the share of the training ratings


def sweep_values(spec: Spec, name: str, ratings: Ratings) -> list[Any]:
    """Every choice, or round numbers around the setting's usual range, with its current value."""
    described, current = spec.settings.describe()[name], vars(spec.build().settings_for(ratings))
    if described.type not in (int, float):
        return list(described.choices or (False, True))
    now, (least, most) = current[name], described.limits
    around = now or 1  # a weight or a half-life may be switched off
    fixed_range = described.tune and described.default is not None
    low, high = (
        (described.tune[0] / 4, described.tune[1] * 2) if fixed_range else (around / 10, around * 8)
    )
    rounds = (float(f"{digit}e{power}") for power in range(-6, 9) for digit in (1, 2, 5))
    values = [value for value in rounds if max(low, least) <= value <= min(high, most)]
    zero = [0] if least == 0 else []
    return sorted({described.type(value) for value in (*zero, *values[-9:], now)})


def sweep(
    ratings: Ratings,
    spec: str | Spec,
    name: str,
    values: Sequence[Any] | None = None,
    protocol: Protocol | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Curve:
    """Cross-validate one model at several values of a setting."""
    spec = Spec.parse(spec)
    if values is None:
        spec.replace(**{name: vars(spec.settings).get(name)})  # refuses an unknown name
        values = sweep_values(spec, name, ratings)
    specs = list(dict.fromkeys(spec.replace(**{name: value}) for value in values))
    if not 0 < len(specs) <= MOST_VALUES:
        raise CfvizError(f"A sweep takes from 1 to {MOST_VALUES} values, not {len(specs)}.")
    folds = Folds(ratings, protocol or protocol_for(ratings))
    labels = [f"{spec.label}, fold {n} of {len(folds)}" for n in range(1, len(folds) + 1)]
    tasks = [
        Task(_sweep_fold, folds, (number, specs, name), label, spec.model.holds_gil, len(specs))
        for number, label in enumerate(labels)
    ]
    by_fold = [
        [outcome] * len(specs) if isinstance(outcome, Failure) else outcome
        for outcome in _in_order(tasks, ratings, progress, scheduler)
    ]
    return {
        vars(one.settings)[name]: combine(one, outcomes)
        for one, outcomes in zip(specs, zip(*by_fold, strict=True), strict=True)
    }


def _sweep_fold(folds: Folds, number: int, specs: list[Spec], name: str) -> list[Score | Failure]:
    fold, seed = folds[number], folds.protocol.seed
    by_epoch = name == "epochs" and issubclass(specs[0].model, FactorModel)
    if by_epoch and all(vars(spec.settings)["epochs"] for spec in specs):
        return _along_one_fit(fold, specs, seed)
    scores: Iterator[Score | Failure]
    if knn_sweep.applies(specs, name, fold):
        scores = (score(fold, model) for model in knn_sweep.models(fold, specs))
    else:
        scores = (attempt(evaluate, fold, (spec, seed)) for spec in specs)
    outcomes = []
    for outcome in scores:
        outcomes.append(outcome)
        step()
    return outcomes


def _along_one_fit(fold: Fold, specs: list[Spec], seed: int) -> list[Score | Failure]:
    """The longest fit passes through all the shorter ones."""
    wanted = [vars(spec.settings)["epochs"] for spec in specs]
    scores: dict[int, Score] = {}

    def on_epoch(epoch: int, model: Model) -> None:
        checkpoint()
        if epoch in wanted:
            scores[epoch] = score(fold, model)
            step()

    stopped = Failure("The model does not report this epoch.")
    try:
        specs[wanted.index(max(wanted))].build(seed, fold.seen).fit(fold.train, on_epoch)
    except CfvizError as refusal:
        stopped = failure(refusal)
    return [scores.get(epoch, stopped) for epoch in wanted]


def growth(
    ratings: Ratings,
    models: Sequence[str | Spec],
    protocol: Protocol | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> dict[Spec, Curve]:
    """Each model on growing random parts of the first fold's training ratings, with one test."""
    folds = Folds(ratings, protocol or protocol_for(ratings))
    cases = [(spec, share) for spec in map(Spec.parse, models) for share in SHARES]
    tasks = [
        Task(_on_share, folds, (spec, share), f"{spec.label} on {share:.0%}", spec.model.holds_gil)
        for spec, share in cases
    ]
    curves: dict[Spec, Curve] = {}
    outcomes = _in_order(tasks, ratings, progress, scheduler)
    for (spec, share), outcome in zip(cases, outcomes, strict=True):
        curves.setdefault(spec, {})[share] = combine(spec, [outcome])
    return curves


def _on_share(folds: Folds, spec: Spec, share: float) -> Score:
    seed, (train, test) = folds.protocol.seed, folds.rows(0)
    kept = np.random.default_rng([seed, 1]).permutation(train)[: math.ceil(share * len(train))]
    return evaluate(folds.pair(np.sort(kept), test), spec, seed)


def _in_order(
    tasks: list[Task], ratings: Ratings, progress: Progress | None, scheduler: str | None
) -> list[Any]:
    outcomes = dict(run(tasks, progress, workers_for(len(ratings)), scheduler))
    return [outcomes[place] for place in range(len(tasks))]
