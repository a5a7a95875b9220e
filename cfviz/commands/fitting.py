"""`cfviz fit`, and how the other commands get their model: by a fit, or from its file."""

import argparse
import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfviz.commands.reading import add_reading_options, read_from
from cfviz.errors import CfvizError
from cfviz.files import is_model_file

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfviz.models import Model
    from cfviz.ratings import Ratings

Report = dict[str, Any]  # what --json prints
USUAL_MODEL = "user-knn"


def add_fit(commands: Any) -> None:
    about = "fit a model on all of the ratings, and save it"
    parser = commands.add_parser("fit", help=about, description=about)
    add_model_options(parser, lists=True)
    parser.add_argument("--output", required=True, metavar="M.cfviz", help="the file to write")
    parser.set_defaults(run=fit)


def add_model_options(parser: argparse.ArgumentParser, lists: bool) -> None:
    add_reading_options(parser)
    add = parser.add_argument
    add("--model", metavar="SPEC", help=f"such as svdpp or user-knn:k=2; default: {USUAL_MODEL}")
    add("--seed", type=int, help="default: 0")
    add("--json", action="store_true", help="print JSON")
    parser.set_defaults(seen=None, allowed=None, output=None)
    if lists:
        about = "whether lists may hold what the user already had; the default suits the data"
        add("--seen", choices=["allow", "exclude"], help=about)
        add("--allowed", metavar="FILE", help="list only these items, such as those in stock")


def model_from(
    chosen: argparse.Namespace, check: Callable[[Ratings], object] = lambda ratings: None
) -> tuple[Model, Report]:
    """The model, and what every command reports of it. `check` can refuse before a long fit."""
    from cfviz.models import Spec, fit
    from cfviz.recommending.allowed import read_allowed

    _check_output(chosen)
    loaded = _loaded(chosen) if is_model_file(chosen.file) else None
    if loaded:
        spec, ratings, notes = Spec(type(loaded), loaded.given_settings), loaded.train, []
    else:
        spec, reading = Spec.parse(chosen.model or USUAL_MODEL), read_from(chosen)
        ratings, notes = reading.ratings, list(reading.notes)
    check(ratings)
    allowed = read_allowed(chosen.allowed, ratings) if chosen.allowed else None
    model = loaded or fit(spec, ratings, chosen.seed or 0, seen=chosen.seen)
    if allowed:
        model = model.only(allowed.labels)
        notes.append(allowed.note)
    if model.seen == "allow":
        notes.append("Lists may hold items that the user already had.")
    resolved = Spec(spec.model, model.settings).resolved
    name = chosen.model or str(spec)
    return model, {"model": name, "resolved": resolved, "seen": model.seen, "notes": notes}


def _check_output(chosen: argparse.Namespace) -> None:
    if chosen.output is None:
        return
    output = Path(chosen.output).expanduser().resolve()
    inputs = filter(None, (chosen.file, chosen.titles, chosen.allowed))
    if any(Path(one).expanduser().resolve() == output for one in inputs):
        raise CfvizError(f'"{chosen.output}" is read by this command. Choose another --output.')
    if not output.parent.is_dir():
        raise CfvizError(f'Cannot write "{chosen.output}": there is no such folder.')


def _loaded(chosen: argparse.Namespace) -> Model:
    from cfviz.io.reading import ReadOptions
    from cfviz.storage.model_file import load

    given = vars(chosen) | {"user": chosen.user_column, "item": chosen.item_column}
    settled = ["model", "seed", "seen", "titles", *(one.name for one in fields(ReadOptions))]
    if clash := next((name for name in settled if given[name] is not None), None):
        option = clash.replace("_", "-")
        raise CfvizError(f'"{chosen.file}" is a fitted model, so --{option} does not apply to it.')
    return load(chosen.file)


def fit(chosen: argparse.Namespace) -> None:
    model, report = model_from(chosen)
    model.save(chosen.output)
    print_written(chosen, report, "the model, with all of the data that it was fitted on")


def print_written(chosen: argparse.Namespace, report: Report, what: str) -> None:
    if chosen.json:
        print(json.dumps(report | {"output": chosen.output}))
    else:
        print_head(report)
        print(f"{chosen.output} holds {what}.")


def print_head(report: Report) -> None:
    for line in (*report["notes"], f"Model: {report['resolved']}", report.get("fallback")):
        if line:
            print(line)
