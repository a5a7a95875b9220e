"""`cfviz compare`."""

import argparse
import json
import math
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfviz.commands.reading import add_reading_options, read_from
from cfviz.errors import CfvizError
from cfviz.evaluation.metrics import HEADLINE, METRICS
from cfviz.evaluation.protocol import SPLITS, TASKS, Protocol
from cfviz.execution.progress import Progress

if TYPE_CHECKING:
    from cfviz.evaluation.results import Comparison, Result
    from cfviz.evaluation.verdict import Verdict
    from cfviz.models import Spec


def add_compare(commands: Any) -> None:
    about = "cross-validate models on the same folds, and say which leads"
    parser = commands.add_parser("compare", help=about, description=about)
    add_reading_options(parser)
    add = parser.add_argument
    add(
        "--model",
        action="append",
        metavar="SPEC",
        help="repeatable; default: all that suit",
    )
    add("--split", choices=list(SPLITS), help="default: random, or rolling for a log with times")
    add("--folds", type=int, metavar="N", help="default: 5, or 3 rolling windows")
    add("--test-share", type=float, metavar="SHARE", help="held out; default: 0.2, or 0.3 rolling")
    add("--test-from", metavar="DATE", help="hold out everything from this moment on")
    add(
        "--seen",
        choices=["allow", "exclude"],
        help="whether items that a user already had can be listed; default: if users repeat",
    )
    add("--test", metavar="FILE", help="a fixed test set, in place of a split")
    entrant = {"action": "append", "default": [], "metavar": "NAME=FILE", "type": _named_file}
    add("--lists", **entrant, help="enter another system's lists; repeatable")
    add("--predictions", **entrant, help="enter its predicted ratings; repeatable")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--cutoff", type=int, metavar="N", help="the length of a list; default: 10")
    add("--threshold", type=float, help="the lowest relevant rating; default: the top quarter")
    add("--tune", type=int, metavar="TRIALS", help="tune each model inside each training fold")
    add("--tune-for", choices=list(TASKS), help="default: ratings, for models that predict them")
    add("--sweep", metavar="NAME=A,B,...", help="run each model at these values of a setting")
    add("--workers", type=int, metavar="N", help="default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster, such as tcp://host:8786")
    add("--all-metrics", action="store_true", help="print every metric, as --json does")
    add("--json", action="store_true", help="print JSON")
    add("--csv", metavar="FILE", type=Path, help="also write the results as CSV")
    add("--report", metavar="FILE", type=Path, help="also write an HTML report that opens offline")
    parser.set_defaults(run=_compare)


def _named_file(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if not (name and file):
        raise argparse.ArgumentTypeError(f'"{text}" is not NAME=FILE, such as current=lists.csv')
    return name, file


def _compare(chosen: argparse.Namespace) -> None:
    from cfviz.evaluation.comparison import compare, refusal
    from cfviz.evaluation.entrants import Entrant
    from cfviz.evaluation.splits import protocol_for
    from cfviz.io.own_files import read_test
    from cfviz.models import Spec, default_lineup

    given = {one.name: getattr(chosen, one.name) for one in fields(Protocol)}
    specs = [Spec.parse(text) for text in chosen.model or ()]
    reading = read_from(chosen)
    notes = list(reading.notes)
    if chosen.test is not None:
        test = read_test(chosen.test, reading.ratings, like=reading)
        given["test"] = test.ratings
        notes += [f"In the test file: {note}" for note in test.notes]
    protocol = protocol_for(reading.ratings, **given)
    specs = specs or default_lineup(reading.ratings)
    if chosen.sweep is not None:
        specs = _swept(specs, chosen.sweep)
    _check_outputs(chosen)
    refusals = {spec.given: refusal(spec, reading.ratings) for spec in specs}
    _require_one_to_run(refusals)
    for model, why in refusals.items():
        if why:
            print(f"Skipping {model}. {why}", file=sys.stderr)
    for kind in Entrant.KINDS:
        specs += [Entrant.read(kind, n, file, reading.ratings) for n, file in vars(chosen)[kind]]
    with _ProgressLine() as show:
        where = {"workers": chosen.workers, "scheduler": chosen.scheduler}
        comparison = compare(
            reading.ratings, specs, progress=Progress(show), **where, **vars(protocol)
        )
    asked = [(spec.given, comparison[spec]) for spec in specs]
    _require_one_to_run({model: result.error for model, result in asked})
    if chosen.json:
        print(json.dumps(_facts(comparison, asked, notes), allow_nan=False))
    else:
        shown = [name for name in comparison.metrics if chosen.all_metrics or name in HEADLINE]
        print(_readable(comparison, shown, notes))
    if chosen.csv:
        from cfviz.report.tables import summary_csv

        chosen.csv.write_bytes(summary_csv(comparison))
    if chosen.report:
        from cfviz.report.page import html_report

        chosen.report.write_text(html_report(comparison, Path(chosen.file).name), encoding="utf-8")


def _swept(specs: list[Spec], text: str) -> list[Spec]:
    """Each model that has the setting, once for each value, and the others as they are."""
    name, equals, values = text.partition("=")
    having = [spec for spec in specs if name in spec.settings.describe()]
    if not (equals and having):
        raise CfvizError(
            f'--sweep takes a model\'s setting and values, as in k=5,20, not "{text}".'
        )
    varied = [spec.replace(**{name: value}) for spec in having for value in values.split(",")]
    return [replace(one, given=str(one)) for one in varied] + [s for s in specs if s not in having]


def _check_outputs(chosen: argparse.Namespace) -> None:
    """Before a long run, not after it."""
    own = (file for _, file in (*chosen.lists, *chosen.predictions))
    inputs = [
        path
        for path in (chosen.file, chosen.titles, chosen.test, *own)
        if path and Path(path).exists()
    ]
    for path in filter(None, (chosen.csv, chosen.report)):
        if path.is_dir() or not path.parent.is_dir():
            raise CfvizError(f'"{path}" cannot be written. Name a file in a folder that exists.')
        if path.exists() and any(map(path.samefile, inputs)):
            raise CfvizError(f'"{path}" holds the data. Write the results to another file.')


def _require_one_to_run(errors: dict[str, str | None]) -> None:
    if all(errors.values()):
        raise CfvizError("\n".join(f"{model}: {why}" for model, why in errors.items()))


class _ProgressLine:
    """One line that is redrawn on a terminal, and a line for every tenth anywhere else."""

    def __enter__(self) -> _ProgressLine:
        self._redraws, self._tenth = sys.stderr.isatty(), 0
        return self

    def __call__(self, progress: Progress) -> None:
        line, tenth = f"{progress.fraction:4.0%}  {progress.text}", int(10 * progress.fraction)
        if self._redraws:
            print(f"\r{line:<79.79}", end="", file=sys.stderr, flush=True)
        elif tenth > self._tenth:
            print(line, file=sys.stderr, flush=True)
        self._tenth = tenth

    def __exit__(self, *_: object) -> None:
        if self._redraws:
            print(f"\r{'':79}\r", end="", file=sys.stderr, flush=True)


def _facts(
    comparison: Comparison, asked: list[tuple[str, Result]], notes: Any
) -> dict[str, object]:
    from cfviz.evaluation.question import about_entrants, question
    from cfviz.evaluation.significance import leads
    from cfviz.evaluation.verdict import verdict

    added = [one for one in comparison.results if one not in dict(asked).values()]
    tasks = {
        one.task: {
            "outcome": one.outcome,
            "leader": one.leader and one.leader.spec,
            "text": f"{one.headline} {one.detail}{_advice(one)}",
            "statistics": one.statistics,
            "pairs": [
                {"better": lead.better.spec, "worse": lead.worse.spec, "lead": lead.size}
                | {"low": lead.low, "high": lead.high, "p": lead.p}
                for lead in (leads(comparison, one.task) if one.leader or one.unbeaten else ())
            ],
        }
        for one in (verdict(comparison, task) for task in TASKS)
    }
    return _without_nan(
        {
            "models": [_model_facts(model, result) for model, result in asked],
            "baselines": [_model_facts(result.spec, result) for result in added],
            "verdict": tasks,
            "question": question(comparison),
            "unseen_users": comparison.share("unseen_users"),
            "unseen_items": comparison.share("unseen_items"),
            "protocol": vars(comparison.protocol),
            "data": comparison.data,
            "versions": comparison.versions,
            "notes": [*notes, *about_entrants(comparison)],
        }
    )


def _advice(verdict: Verdict) -> str:
    from cfviz.models.settings import write

    remedy = verdict.remedy
    return f" {remedy.title}, with --{remedy.choice} {write(remedy.value)}." if remedy else ""


def _model_facts(model: str, result: Result) -> dict[str, object]:
    from cfviz.models import Spec

    # Where tuning or an automatic setting differs between folds, `folds` has each one's.
    alike = len(set(result.resolved)) == 1
    return {
        "model": model,
        "resolved": result.resolved[0] if alike else Spec.parse(model).resolved,
        "error": result.error,
        **({n: result.facts[n] for n in ("asked", "missed")} if result.entered else {}),
        **{name: result.mean(name) for name in METRICS},
        "seconds": result.seconds,
        "spread": {name: result.spread(name) for name in result.folds},
        "folds": [
            {"resolved": resolved} | {name: values[place] for name, values in result.folds.items()}
            for place, resolved in enumerate(result.resolved)
        ],
    }


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_without_nan(one) for one in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _readable(comparison: Comparison, metrics: list[str], notes: Any) -> str:
    from cfviz.evaluation.conditions import conditions
    from cfviz.evaluation.question import about_entrants, question
    from cfviz.evaluation.verdict import verdicts

    rows = [["Model", *map(comparison.title, metrics), "Seconds"]]
    for one in comparison.scored:
        cells = [f"{one.mean(m):{METRICS[m].format}}" if m in one.folds else "-" for m in metrics]
        rows.append([one.spec, *cells, "-" if one.entered else f"{one.seconds:.2f}"])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = [
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths, strict=True)])
        for row in rows
    ]
    tuned = [
        f"{one.spec}, fold {place}: {resolved}"
        for one in comparison.scored
        if any(one.trials)
        for place, resolved in enumerate(one.resolved, 1)
    ]
    parts = (
        [*notes, conditions(comparison)],
        table,
        [f"{one.spec} failed. {one.error}" for one in comparison.results if one.error],
        tuned and ["Tuning chose:", *tuned],
        [*filter(None, [question(comparison)]), *about_entrants(comparison)],
        [f"{one}{_advice(one)}" for one in verdicts(comparison)],
        [one.statistics for one in verdicts(comparison) if one.leader],
    )
    return "\n\n".join("\n".join(part) for part in parts if part)
