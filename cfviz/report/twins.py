"""A script of plain Surprise, implicit or NumPy, for the models that have a twin there."""

from pathlib import Path
from typing import Any

from cfviz.errors import CfvizError
from cfviz.evaluation.results import Comparison, Result
from cfviz.models import Spec
from cfviz.models.twins import twin
from cfviz.scale import Scale

_TEMPLATES = Path(__file__).with_name("templates")


def twin_script(comparison: Comparison) -> str | None:
    """A script that scores the twins on the same folds, or None if no model has one."""
    protocol = comparison.protocol
    if "events" in comparison.data or protocol.seen == "allow" or protocol.split == "fixed":
        return None  # the script takes one file, with one row for each pair
    found = {one: twins for one in comparison.scored if all(twins := _twins(one, comparison))}
    if not found:
        return None
    libraries = sorted({twins[0].library for twins in found.values()}, reverse=True)
    low, high = comparison.data["scale"]
    constants = {
        "LOW, HIGH": (low, high),
        "COUNTS": comparison.data["kind"] == "implicit",
        "RELEVANT_FROM": comparison.data["threshold"] or 0,
        "CUTOFF": comparison.protocol.cutoff,
    }
    parts = [
        _template("folds").replace("{by_time}", str(protocol.by_time)),
        "\n".join(f"{name} = {value!r}" for name, value in constants.items()),
        *map(_template, libraries),
        *(_scoring(result, twins) for result, twins in found.items()),
    ]
    return "\n\n".join(parts) + "\n"


def _template(name: str) -> str:
    return (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")


def _scoring(result: Result, twins: list[Any]) -> str:
    """Tuning and automatic settings may differ between folds."""
    calls = [f"{twins[0].call} for fold in FOLDS"]
    if len({one.call for one in twins}) > 1:
        calls = [one.call.replace("(fold,", f"({at},", 1) + "," for at, one in enumerate(twins)]
    notes = "".join(f"# {note}\n" for note in dict.fromkeys(one.note for one in twins) if note)
    name = f"{result.spec} {twins[0].call.partition('(')[0].rpartition('_')[2]}"
    lines = "".join(f"    {call}\n" for call in calls)
    return f"{notes}scores = [\n{lines}]\nprint({name!r}, np.nanmean(scores))"


def _twins(result: Result, comparison: Comparison) -> list[Any]:
    scale, implicit = Scale(*comparison.data["scale"]), comparison.data["kind"] == "implicit"
    try:
        specs = [Spec.parse(text) for text in result.resolved]
    except CfvizError:  # a saved comparison may name a model that is not registered now
        return [None]
    return [twin(spec, scale, implicit, comparison.protocol.seed) for spec in specs] or [None]
