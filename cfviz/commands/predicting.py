"""`cfviz predict` and `cfviz recommend`."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from cfviz.commands.fitting import Report, add_model_options, model_from, print_head, print_written
from cfviz.errors import CfvizError
from cfviz.files import write_whole
from cfviz.words import counted

if TYPE_CHECKING:
    import pandas as pd

    from cfviz.ratings import Ratings

MOST_TERMS = 50
_EITHER = "FILE holds ratings, or a model that cfviz fit saved."


def add_predict(commands: Any) -> None:
    about = "predict one rating, and show its terms"
    parser = commands.add_parser("predict", help=about, description=f"{about}. {_EITHER}")
    add_model_options(parser, lists=False)
    parser.add_argument("user", metavar="USER")
    parser.add_argument("item", metavar="ITEM")
    parser.set_defaults(run=predict)


def add_recommend(commands: Any) -> None:
    about = "list the best items for a user, a newcomer or everyone"
    parser = commands.add_parser("recommend", help=about, description=f"{about}. {_EITHER}")
    add_model_options(parser, lists=True)
    add = parser.add_argument
    # With nargs="?", argparse would miss a USER that follows an option.
    add("user", metavar="USER", help="unless --all, --new or --similar is given").required = False
    add("--all", action="store_true", help="every user's list, as CSV")
    add("--new", nargs="*", metavar="ITEM[=RATING]", help="a new user, with these items or none")
    add("--similar", action="store_true", help="each item's similar items, as CSV")
    add("-n", type=int, default=10, help="the length of a list; default: 10")
    add("--output", metavar="FILE.csv", help="write the lists to this file")
    parser.set_defaults(run=recommend)


def predict(chosen: argparse.Namespace) -> None:
    from cfviz.models.knn import KNNExplanation

    def check(ratings: Ratings) -> None:
        ratings.index("user", chosen.user), ratings.index("item", chosen.item)

    model, report = model_from(chosen, check)
    answer = (model.explain if model.explains else model.predict)(chosen.user, chosen.item)
    terms = getattr(answer, "terms", ())
    report |= {
        "user": answer.user,
        "item": answer.item,
        "prediction": answer.prediction,
        "unclipped": None if answer.prediction is None else answer.score,
        "score": answer.score,
        "fallback": answer.fallback,
        "interval": answer.interval,
        "terms": [{"label": term.label, "value": term.value} for term in terms],
    }
    if isinstance(answer, KNNExplanation):
        report["neighbors"] = answer.neighbors[["id", "similarity"]].to_dict("records")
    if chosen.json:
        print(json.dumps(report, allow_nan=False))
        return

    print_head(report)
    if answer.prediction is None:
        print(f"Score: {answer.score:.4f}")
    else:
        clipped = "" if answer.prediction == answer.score else f" (clipped from {answer.score:.4f})"
        print(f"Prediction: {answer.prediction:.4f}{clipped}")
    if answer.interval:
        print("80% interval: {:.2f} to {:.2f}".format(*answer.interval))
    similarities = [one["similarity"] for one in report.get("neighbors", ())]
    for term in terms[:MOST_TERMS]:
        detail = f" (similarity {similarities.pop(0):.4f})" if term.source and similarities else ""
        print(f"{term.value:+10.4f}  {term.label}{detail}")
    if rest := terms[MOST_TERMS:]:
        print(f"{sum(term.value for term in rest):+10.4f}  {len(rest)} more terms")


def recommend(chosen: argparse.Namespace) -> None:
    from cfviz.models.serving import require_length
    from cfviz.recommending import exports

    is_new = chosen.new is not None
    if (chosen.user is not None) + is_new + (chosen.all or chosen.similar) != 1:
        raise CfvizError("Say whom the lists are for, with one of USER, --all, --new or --similar.")
    require_length(chosen.n)

    def check(ratings: Ratings) -> None:
        if chosen.user is not None:
            ratings.index("user", chosen.user)
        _newcomer(chosen.new or [], ratings)

    model, report = model_from(chosen, check)
    if chosen.similar:
        return _print_table(chosen, report, exports.every_similar(model, chosen.n))
    if chosen.all:
        return _print_table(chosen, report, exports.every_list(model, chosen.n))
    if is_new:
        top = model.recommend_new(_newcomer(chosen.new, model.train), chosen.n)
    else:
        top = model.recommend(chosen.user, chosen.n)
    if chosen.output:
        top.insert(0, "rank", range(1, len(top) + 1))
        top.insert(0, "user", chosen.user or "")
        return _print_table(chosen, report, exports.as_exported(top, model))
    return _print_list(chosen, report, top)


def _newcomer(texts: list[str], ratings: Ratings) -> dict[str, float]:
    from cfviz.models.serving import find_item, find_items, liking

    given = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        if not name or find_items(ratings, [text])[0] >= 0:
            name, number = text, str(liking(ratings))
        label = ratings.item_labels[find_item(ratings, name)]
        try:
            given[label] = float(number)
        except ValueError:
            raise CfvizError(f'Write a rating as ITEM=NUMBER, not "{text}".') from None
    return given


def _print_table(chosen: argparse.Namespace, report: Report, table: pd.DataFrame) -> None:
    from cfviz.io.export import csv_bytes

    if chosen.output:
        write_whole(chosen.output, csv_bytes(table))
        print_written(chosen, report | {"rows": len(table)}, counted(len(table), "row"))
    elif chosen.json:
        print(json.dumps(report | {"rows": _records(table)}, allow_nan=False))
    else:
        print(*report["notes"], f"Model: {report['resolved']}", sep="\n", file=sys.stderr)
        sys.stdout.buffer.write(csv_bytes(table))


def _print_list(chosen: argparse.Namespace, report: Report, top: pd.DataFrame) -> None:
    popular = "The model has nothing to go on for this user, so these are the popular items."
    items = _records(top.drop(columns="fallback").rename(columns={"item": "id"}))
    report |= {"user": chosen.user, "fallback": popular if top["fallback"].any() else None}
    if chosen.json:
        print(json.dumps(report | {"items": items}, allow_nan=False))
        return

    print_head(report)
    for rank, item in enumerate(items, 1):
        sure = "" if item.get("low") is None else " (80%: {low:.2f} to {high:.2f})".format(**item)
        had = " (had before)" if item.get("had") else ""
        print(f"{rank:4}  {item['score']:10.4f}  {item['title']}{sure}{had}")
    if not items:
        print("This user already has every item that could be listed.")


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
