"""The options that say how to read a file, and the `inspect` command."""

import argparse
import json
import re
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from cfviz.errors import CfvizError

if TYPE_CHECKING:
    from cfviz.io.reading import Question, Reading

SHOWN_LABELS = 20


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE, and an option for every field of ReadOptions."""
    parser.add_argument("file", metavar="FILE", help="text, JSON, a workbook, Parquet or a zip")
    # Without this, argparse takes the value in "--scale -10:10" for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    add = parser.add_argument_group(
        "reading the file", "Each is guessed unless given. A COLUMN is a name, or a number from 1."
    ).add_argument
    switch = argparse.BooleanOptionalAction
    add("--encoding", metavar="NAME", help="of text files, such as cp1250 or gbk")
    add(
        "--layout",
        choices=["long", "wide", "lists", "baskets"],
        help="each row is a rating, a row of a matrix, a user and their items, or a basket",
    )
    add("--header", action=switch, help="the first row names the columns")
    add("--user", dest="user_column", metavar="COLUMN", help="the users, or a matrix's row names")
    add("--item", dest="item_column", metavar="COLUMN", help="the items")
    add("--rating", metavar="COLUMN", help="the ratings or counts, or none")
    add("--time", metavar="COLUMN", help="the times, or none")
    add("--ignore", metavar="COLUMN", action="append", help="leave out (repeatable), or none")
    add("--ignore-rows", metavar="ROW", action="append", help="the same, by line number or name")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the file in a zip")
    add("--items-in-rows", action=switch, help="the rows of the matrix are items")
    add("--scale", metavar="LOW:HIGH", type=_scale, help="the lowest and highest possible rating")
    add("--order", metavar="WORD,...", help="ratings in words, worst first: poor,fair,good")
    add("--reverse", action=switch, help="the lowest number is the best, as with ranks")
    add("--kind", choices=["explicit", "implicit"], help="ratings, or clicks and counts")
    add("--missing", metavar="N,...", help='the numbers that mean "unrated", or none')
    add(
        "--repeats",
        choices=["latest", "first", "mean", "sum", "separate"],
        help="what stands when a pair occurs twice; separate keeps a matrix's namesakes apart",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--day-first", action=switch, help="01/02/2026 is in February")
    add("--merge-spellings", action=switch, help='"chen" and "Chen" are the same name')
    add("--event", metavar="COLUMN", help="a log's types of events, or none")
    add("--weights", metavar="TYPE=N,...", help="as in view=1,purchase=5; other types count 0")
    add("--target", metavar="TYPE", help="the type of event to predict, or none for any")
    add("--titles", metavar="FILE", help="a second file with the items' titles and genres")


def _scale(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise argparse.ArgumentTypeError(f'"{text}" is not LOW:HIGH, such as 1:5') from None
    return low, high


def read_from(args: argparse.Namespace) -> Reading:
    """Read the file as the arguments say. A question is refused with the options that answer it."""
    from dataclasses import replace

    from cfviz.io.reading import Question, ReadOptions, read, with_titles

    # USER and ITEM are also positional arguments of other commands.
    given = {**vars(args), "user": args.user_column, "item": args.item_column}
    try:
        reading = read(
            args.file, ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions)})
        )
    except Question as asked:
        raise CfvizError(_with_options(asked)) from None
    if args.titles is None:
        return reading
    return replace(reading, ratings=with_titles(reading.ratings, args.titles, args.encoding))


def _with_options(asked: Question) -> str:
    lines = [asked.question]
    for answer in asked.answers:
        lines.append(f"  {answer.label}: add {answer.option}")
        lines += [f"      {answer.gives}"] * bool(answer.gives)
    if any("layout" in answer.change for answer in asked.answers):
        lines.append("  None of these: name the columns with --user, --item and --rating")
    if asked.preview is not None:
        lines += ["The file begins:", asked.preview.to_string(max_colwidth=20)]
    # Control characters in a file must not reach the terminal.
    return re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", " ", "\n".join(lines))


def add_inspect(subparsers: argparse._SubParsersAction) -> None:
    about = "show how a file of ratings is understood"
    parser = subparsers.add_parser("inspect", help=about, description=about)
    add_reading_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_inspect)


def _inspect(args: argparse.Namespace) -> None:
    facts = _facts(read_from(args))
    print(json.dumps(facts, indent=2) if args.json else _readable(facts))


def _facts(reading: Reading) -> dict[str, Any]:
    ratings = reading.ratings
    return {
        "users": ratings.n_users,
        "items": ratings.n_items,
        "ratings": len(ratings),
        "min": float(ratings.values.min()),
        "max": float(ratings.values.max()),
        "mean": float(ratings.values.mean()),
        "density": ratings.density,
        "kind": ratings.kind,
        "scale": [ratings.scale.low, ratings.scale.high],
        "layout": reading.options.layout,
        "has_times": ratings.times is not None,
        "events": len(ratings.log),
        "event_types": ratings.log.type_counts,
        "weights": reading.options.weights or {},
        "target": ratings.log.target,
        "attributes": {one.name: one.axis for one in ratings.attributes},
        "first_users": ratings.user_labels[:SHOWN_LABELS].tolist(),
        "first_items": ratings.item_labels[:SHOWN_LABELS].tolist(),
        "first_titles": list((ratings.titles or ())[:SHOWN_LABELS]),
        "notes": list(reading.notes),
    }


def _readable(facts: dict[str, Any]) -> str:
    def sample(count: int, labels: list[str]) -> str:
        # Quoting also keeps control characters in a label away from the terminal.
        return f"{count:,}: {', '.join(map(repr, labels[:5]))}{', ...' if count > 5 else ''}"

    titles = facts["first_titles"] or facts["first_items"]
    items = [title or label for title, label in zip(titles, facts["first_items"], strict=True)]
    values = "{ratings:,} from {min:.10g} to {max:.10g}, mean {mean:.4g}".format(**facts)
    rows = [("Users", sample(facts["users"], facts["first_users"]))]
    rows.append(("Items", sample(facts["items"], items)))
    if facts["kind"] == "implicit":
        rows.append(("Counts", f"{values} (implicit data)"))
    else:
        rows += [("Ratings", values), ("Scale", "{:.10g} to {:.10g}".format(*facts["scale"]))]
    rows.append(("Density", f"{100 * facts['density']:.3g}%"))
    rows.append(("Layout", facts["layout"] + (", with times" if facts["has_times"] else "")))
    rows += [("Note", note) for note in facts["notes"]]
    return "\n".join(f"{name:<9}{value}" for name, value in rows)
