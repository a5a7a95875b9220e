"""Cross-validate several models on the same folds."""

import platform
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from cfviz import __version__
from cfviz.errors import CfvizError
from cfviz.evaluation.folds import Folds, as_in_a_file
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.scoring import Score, evaluate
from cfviz.evaluation.tuning import tunable, tune_and_evaluate
from cfviz.execution.progress import Progress
from cfviz.execution.runner import run, workers_for
from cfviz.execution.tasks import Failure, Task
from cfviz.models import BASELINES, SEVEN, Spec
from cfviz.ratings import Ratings

DEFAULT_MODELS = (*SEVEN, *BASELINES)
_LIBRARIES = ("numpy", "scipy", "numba", "implicit", "scikit-surprise", "optuna")


def compare(
    ratings: Ratings,
    models: Iterable[str | Spec] = DEFAULT_MODELS,
    *,
    progress: Progress | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **protocol: Any,
) -> Comparison:
    """Score the models, and the baselines that a verdict needs. `protocol` is Protocol's fields."""
    specs, chosen = with_baselines(models, ratings), Protocol(**protocol)
    results = dict(each_result(ratings, chosen, specs, progress, workers, scheduler))
    return assemble(ratings, chosen, [results[spec] for spec in specs])


def with_baselines(models: Iterable[str | Spec], ratings: Ratings) -> list[Spec]:
    """The specs, each once, and then any baseline that is missing."""
    specs = [Spec.parse(one) for one in ([models] if isinstance(models, str | Spec) else models)]
    names = {spec.model.name for spec in specs} | ({"bias"} if ratings.implicit else set())
    return list(dict.fromkeys([*specs, *(Spec.parse(b) for b in BASELINES if b not in names)]))


def refusal(spec: Spec, ratings: Ratings) -> str | None:
    """Why the model cannot fit this data, if that can be known before it starts."""
    try:
        spec.build().check(ratings)
    except CfvizError as refused:
        return str(refused)
    return None


def each_result(
    ratings: Ratings,
    protocol: Protocol,
    specs: Sequence[Spec],
    progress: Progress | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[Spec, Result]]:
    """Each model's result, as soon as its last fold is done."""
    folds, tasks = Folds(as_in_a_file(ratings), protocol), []
    # Surprise's are slow and go last. Baselines go next to last, to fill a core that would idle.
    for spec in sorted(specs, key=lambda one: (one.model.holds_gil, not one.model.personalized)):
        if why := refusal(spec, ratings):
            yield spec, Result(str(spec), spec.label, why)
            continue
        steps = 1 + (protocol.tune if tunable(spec) else 0)
        for number in range(len(folds)):
            label = f"{spec.label}, fold {number + 1} of {len(folds)}"
            tasks.append(Task(_score, folds, (spec, number), label, spec.model.holds_gil, steps))

    finished: dict[Spec, dict[int, Any]] = defaultdict(dict)
    workers = workers_for(len(ratings)) if workers is None else workers
    for place, outcome in run(tasks, progress, workers, scheduler):
        spec, number = tasks[place].arguments
        finished[spec][number] = outcome
        if len(finished[spec]) == len(folds):
            yield spec, combine(spec, [one for _, one in sorted(finished.pop(spec).items())])


def _score(folds: Folds, spec: Spec, number: int) -> Score:
    if folds.protocol.tune and tunable(spec):
        return tune_and_evaluate(folds[number], spec, folds.protocol)
    return evaluate(folds[number], spec, folds.protocol.seed)


def combine(spec: Spec, outcomes: Sequence[Any]) -> Result:
    """A model fails as a whole: the folds that it got through would flatter it."""
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            return Result(str(spec), spec.label, outcome.reason)
    return Result.of(spec, outcomes)


def assemble(ratings: Ratings, protocol: Protocol, results: list[Result]) -> Comparison:
    usual = None if ratings.implicit else ratings.scale.liked_from
    data = {
        "digest": ratings.digest,
        "kind": ratings.kind,
        "scale": [ratings.scale.low, ratings.scale.high],
        "users": ratings.n_users,
        "items": ratings.n_items,
        "ratings": len(ratings),
        "threshold": usual if protocol.threshold is None else protocol.threshold,
    }
    return Comparison(protocol, data, _versions(), results)


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"cfviz": __version__, "python": platform.python_version(), **libraries}
