"""Cross-validate several models on the same folds."""

import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

from cfviz import __version__
from cfviz.cache import shared
from cfviz.errors import CfvizError
from cfviz.evaluation.costs import restarts, seconds_to_fit
from cfviz.evaluation.entrants import Entrant, check_entrants, read_entrants
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.scoring import Score, evaluate
from cfviz.evaluation.splits import cuts, obstacle, protocol_for
from cfviz.evaluation.tuning import tunable, tune_and_evaluate
from cfviz.execution.progress import Progress
from cfviz.execution.runner import run, workers_for
from cfviz.execution.tasks import Failure, Task
from cfviz.io.own_files import read_test
from cfviz.io.reading.sources import Source
from cfviz.models import Spec, default_baselines, default_lineup
from cfviz.moments import write_moment
from cfviz.ratings import Ratings

_LIBRARIES = ("numpy", "scipy", "numba", "implicit", "scikit-surprise", "optuna")


def compare(
    ratings: Ratings,
    models: Iterable[str | Spec] | None = None,
    *,
    test: Source | Ratings | None = None,
    lists: Mapping[str, Source] | None = None,
    predictions: Mapping[str, Source] | None = None,
    progress: Progress | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **protocol: Any,
) -> Comparison:
    """Score the models, by default those that suit the data, and the baselines for a verdict.

    `test` is a fixed test set, in place of a split. `lists` and `predictions` enter another
    system's answers, each under its name. Any of these files may be a path or a DataFrame.
    `protocol` is Protocol's other fields. Those left out are chosen to suit the data.
    """
    models = default_lineup(ratings) if models is None else models
    specs = [*with_baselines(models, ratings), *read_entrants(ratings, lists, predictions)]
    held_out = None if test is None else read_test(test, ratings).ratings
    chosen = protocol_for(ratings, test=held_out, **protocol)
    results = dict(each_result(ratings, chosen, specs, progress, workers, scheduler))
    return assemble(ratings, chosen, [results[spec] for spec in specs])


def with_baselines(models: Iterable[str | Spec], ratings: Ratings) -> list[Spec]:
    """The specs, each once, and then any baseline that is missing."""
    specs = [Spec.parse(one) for one in ([models] if isinstance(models, str | Spec) else models)]
    given = {spec.model for spec in specs}
    missing = [spec for spec in default_baselines(ratings) if spec.model not in given]
    return list(dict.fromkeys([*specs, *missing]))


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
    """Each model's result, as soon as its last fold is done.

    Until then `progress.so_far` gives results on the folds that all the models have finished.
    """
    check_entrants(specs, protocol)
    folds, runnable = Folds(ratings, protocol), []
    for spec in specs:
        if isinstance(
            spec, Entrant
        ):  # at once, so that a wrong file stops the run before it begins
            yield spec, Result.of(spec, [spec.score(folds[0])])
        elif why := refusal(spec, ratings):
            yield spec, Result.failed(spec, why)
        else:
            runnable.append(spec)
    finished: dict[Spec, dict[int, Any]] = {spec: {} for spec in runnable}

    @cache  # so that a watcher can tell that nothing is new
    def result(spec: Spec, numbers: frozenset[int]) -> Result:
        return combine(spec, [finished[spec][number] for number in sorted(numbers)])

    def so_far() -> list[Result]:
        begun = {spec: frozenset(done.copy()) for spec, done in finished.items() if done}
        common = frozenset(range(len(folds))).intersection(*begun.values())
        return [result(spec, common or numbers) for spec, numbers in begun.items()]

    progress, tasks = progress or Progress(), _tasks(folds, runnable)
    progress.so_far = so_far
    workers = workers_for(len(ratings)) if workers is None else workers
    for place, outcome in run(tasks, progress, workers, scheduler):
        spec, number = tasks[place].arguments
        finished[spec][number] = outcome
        if len(finished[spec]) == len(folds):
            yield spec, result(spec, frozenset(finished[spec]))
    progress.so_far = list


def _tasks(folds: Folds, specs: Sequence[Spec]) -> list[Task]:
    """Fold by fold, so that every model soon has a score.

    Within a fold the longest go first, and the short ones fill a core that would idle.
    """
    longest_first = sorted(specs, key=lambda spec: -seconds_to_fit(spec, folds.ratings))
    return [
        Task(
            score_fold,
            folds,
            (spec, number),
            f"{spec.label}, fold {number + 1} of {len(folds)}",
            spec.model.holds_gil,
            steps=1 + (folds.protocol.tune if tunable(spec) else 0),
        )
        for number in range(len(folds))
        for spec in longest_first
    ]


def score_fold(folds: Folds, spec: Spec, number: int) -> Score:
    protocol, fold = folds.protocol, folds[number]
    tuned = protocol.tune and tunable(spec)
    scored = (
        tune_and_evaluate(fold, spec, protocol) if tuned else evaluate(fold, spec, protocol.seed)
    )
    if number == len(folds) - 1:
        chosen = Spec.parse(scored.resolved) if tuned else spec
        seeds = (protocol.seed ^ n for n in range(1, restarts(spec, protocol) + 1))
        scored.restarts = [evaluate(fold, chosen, seed).metrics for seed in seeds]
    return scored


def combine(spec: Spec, outcomes: Sequence[Any]) -> Result:
    """A model fails as a whole: the folds that it got through would flatter it."""
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            return Result.failed(spec, outcome.reason)
    return Result.of(spec, outcomes)


def assemble(ratings: Ratings, protocol: Protocol, results: list[Result]) -> Comparison:
    data = dict(_described(ratings, protocol))
    return Comparison(replace(protocol, test=None), data, _versions(), results)


@shared
def _described(ratings: Ratings, protocol: Protocol) -> dict[str, Any]:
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
    if any(ratings.genres or ()):
        data |= {"genres": True}
    if ratings.events is not None:
        data |= {"events": len(ratings.events), "target": ratings.events.target}
    if protocol.split in ("time", "rolling") and not obstacle(ratings, protocol):
        data |= {"windows": [write_moment(cut) for cut in cuts(ratings, protocol)]}
    if (test := protocol.test) is not None:  # a comparison holds no ratings
        data |= {"test": test.digest}
    return data


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"cfviz": __version__, "python": platform.python_version(), **libraries}
