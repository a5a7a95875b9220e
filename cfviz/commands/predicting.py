"""`cfviz predict` and `cfviz recommend`."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING, Any

from cfviz.commands.reading import add_reading_options, read_from

if TYPE_CHECKING:
    from cfviz.models import Model, Spec

MOST_TERMS = 50


def add_predict(commands: Any) -> None:
    parser = commands.add_parser("predict", help="predict one rating, and show its terms")
    _add_common_options(parser)
    parser.add_argument("item", metavar="ITEM")
    parser.set_defaults(run=predict)


def add_recommend(commands: Any) -> None:
    parser = commands.add_parser("recommend", help="list the best items that a user has not rated")
    _add_common_options(parser)
    parser.add_argument("-n", type=int, default=10, help="the length of the list; default: 10")
    parser.set_defaults(run=recommend)


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser)
    parser.add_argument("user", metavar="USER")
    parser.add_argument(
        "--model", default="user-knn", metavar="SPEC", help="such as svdpp or user-knn:k=2,beta=0"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _fit(chosen: argparse.Namespace) -> tuple[Model, dict[str, Any]]:
    """The fitted model, and what both commands report about it."""
    from cfviz.models import Spec

    spec: Spec = Spec.parse(chosen.model)
    reading = read_from(chosen)
    for axis in ("user", "item"):
        if axis in chosen:  # an unknown id is refused before a long fit
            reading.ratings.index(axis, getattr(chosen, axis))
    model = spec.build(chosen.seed).fit(reading.ratings)
    resolved = Spec(spec.model, model.settings).resolved
    return model, {"model": chosen.model, "resolved": resolved, "notes": list(reading.notes)}


def predict(chosen: argparse.Namespace) -> None:
    from cfviz.models.knn import KNNExplanation

    model, report = _fit(chosen)
    answer = (model.explain if model.explains else model.predict)(chosen.user, chosen.item)
    terms = getattr(answer, "terms", ())
    report |= {
        "user": answer.user,
        "item": answer.item,
        "prediction": answer.prediction,
        "unclipped": None if answer.prediction is None else answer.score,
        "score": answer.score,
        "fallback": answer.fallback,
        "terms": [{"label": term.label, "value": term.value} for term in terms],
    }
    if isinstance(answer, KNNExplanation):
        report["neighbors"] = answer.neighbors[["id", "similarity"]].to_dict("records")
    if chosen.json:
        print(json.dumps(report, allow_nan=False))
        return

    _print_head(report)
    if answer.prediction is None:
        print(f"Score: {answer.score:.4f}")
    else:
        clipped = "" if answer.prediction == answer.score else f" (clipped from {answer.score:.4f})"
        print(f"Prediction: {answer.prediction:.4f}{clipped}")
    similarities = [one["similarity"] for one in report.get("neighbors", ())]
    for term in terms[:MOST_TERMS]:
        detail = f" (similarity {similarities.pop(0):.4f})" if term.source and similarities else ""
        print(f"{term.value:+10.4f}  {term.label}{detail}")
    if rest := terms[MOST_TERMS:]:
        print(f"{sum(term.value for term in rest):+10.4f}  {len(rest)} more terms")


def recommend(chosen: argparse.Namespace) -> None:
    model, report = _fit(chosen)
    top = model.recommend(chosen.user, chosen.n)
    popular = "The model has nothing to go on for this user, so these are the most rated items."
    items = top.rename(columns={"item": "id"})[["id", "title", "score"]].to_dict("records")
    report |= {"user": chosen.user, "fallback": popular if top["fallback"].any() else None}
    if chosen.json:
        print(json.dumps(report | {"items": items}, allow_nan=False))
        return

    _print_head(report)
    for rank, item in enumerate(items, 1):
        print(f"{rank:4}  {item['score']:10.4f}  {item['title']}")
    if not items:
        print("This user has rated every item that anyone has.")


def _print_head(report: dict[str, Any]) -> None:
    for line in (*report["notes"], f"Model: {report['resolved']}", report["fallback"]):
        if line:
            print(line)
