"""Before a question is put, its answers are tried: to show what each gives, and if they differ."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, permutations

from cfviz.errors import CfvizError
from cfviz.io.reading.headings import is_id, is_named
from cfviz.io.reading.notes import listing, quote
from cfviz.io.reading.options import LAYOUTS, NONE, Answer, Question, Reading, ReadOptions
from cfviz.io.reading.sense import doubt
from cfviz.io.reading.table import JUDGED_COLUMNS, Table
from cfviz.ratings import Ratings
from cfviz.words import counted

TRIED_CELLS = 60_000  # of a larger table, the first rows are tried
MOST_ALTERNATIVES = 4
_SHAPE = {"layout", "header", "user", "rating", "items_in_rows"}
Read = Callable[[Table, ReadOptions], Reading]


def read_or_ask(read: Read, table: Table, options: ReadOptions) -> Reading:
    """The reading, if it has sense and no answer could change it."""
    top = table.rows(slice(max(TRIED_CELLS // max(table.width, 1), 5)))
    whole = len(top) == len(table)
    outcome = _tried(read, table, options)
    # Whether these are ratings at all is settled before any question about their details.
    likely = outcome
    if whole and isinstance(outcome, Question):
        likely = _assuming(read, table, options)
    if isinstance(likely, Reading) and not table.literal and (reason := doubt(likely, options)):
        outcome = _doubting(likely, reason, _alternatives(read, top, options, likely))
    if isinstance(outcome, Reading):
        return outcome
    if not isinstance(outcome, Question):
        raise outcome
    changed = [answer.apply(options) for answer in outcome.answers]
    results = [_tried(read, top, one) for one in changed]
    if _agree(results) and (whole or _agree([_tried(read, table, one) for one in changed])):
        return read_or_ask(read, table, changed[0])
    part = "" if whole else f"In the first {len(top):,} rows: "
    outcome.answers = tuple(
        replace(answer, gives=part + _summary(got.ratings) if isinstance(got, Reading) else "")
        for answer, got in zip(outcome.answers, results, strict=True)
        if isinstance(got, Reading | Question) or not whole
    )
    outcome.preview = table.preview()
    raise outcome if outcome.answers else CfvizError(results[0])


def _tried(read: Read, table: Table, options: ReadOptions) -> Reading | CfvizError:
    try:
        return read(table, options)
    except CfvizError as error:
        return error.with_traceback(None)


def _assuming(read: Read, table: Table, options: ReadOptions) -> Reading | CfvizError:
    """How it ends with the first answer to each question that is not about the table's shape."""
    while isinstance(outcome := _tried(read, table, options), Question):
        first = outcome.answers[0]
        if first.change.keys() & _SHAPE or first.apply(options) == options:
            break
        options = first.apply(options)
    return outcome


def _agree(results: list[Reading | CfvizError]) -> bool:
    data = {result.ratings if isinstance(result, Reading) else None for result in results}
    return len(results) > 1 and len(data) == 1 and None not in data


def _summary(ratings: Ratings) -> str:
    users, items = (
        f"{counted(len(labels), noun)} ({', '.join(quote(label[:24]) for label in labels[:2])})"
        for noun, labels in (("user", ratings.user_labels), ("item", ratings.item_labels))
    )
    values = counted(len(ratings), "count" if ratings.implicit else "rating")
    low, high = ratings.values.min(), ratings.values.max()
    return f"{users}, {items}, {values}" + f" from {low:.6g} to {high:.6g}" * bool(low < high)


def _doubting(reading: Reading, reason: str, others: Iterator[Answer]) -> Question:
    used, ratings = reading.options, reading.ratings
    roles = ("user", "item", "rating") if used.layout == "long" else ()
    return Question(
        f"This does not look like ratings: with the users {listing(ratings.user_labels[:3])} and "
        f"the items {listing(ratings.item_labels[:3])}, {reason}. Ratings need many users who "
        "share items, so one person's list or a file of titles will not do. How should it be read?",
        *islice(others, MOST_ALTERNATIVES),
        Answer("That way, all the same", {n: getattr(used, n) for n in ("layout", *roles)}),
    )


def _alternatives(read: Read, top: Table, options: ReadOptions, first: Reading) -> Iterator[Answer]:
    """The other layouts, and the other pairs of columns, that have sense."""
    used = first.options
    ids = [name for name in first.columns[:JUDGED_COLUMNS] if name not in (used.time, used.event)]
    ids = [name for name in ids if not is_named(name, "rating", "count", "trait")]
    ids = sorted(ids, key=lambda name: not (is_id(name) or is_named(name, "user", "item")))[:5]
    groups = []
    for user, item in permutations(ids, 2):
        label = f"Users in {quote(user)}, items in {quote(item)}"
        pair = Answer(label, {"layout": "long", "user": user, "item": item})
        groups.append([pair, Answer(f"{label}, no ratings", pair.change | {"rating": NONE})])
    layouts = [layout for layout in LAYOUTS if layout != "baskets" or not used.header]
    others = [[Answer(LAYOUTS[layout], {"layout": layout})] for layout in layouts]

    def has_sense(answer: Answer) -> bool:
        other = _assuming(read, top, answer.apply(options))
        offered = other.answers if isinstance(other, Question) and "user" in answer.change else ()
        if sum("rating" in one.change for one in offered) > 2:  # which of several is asked next
            other = _assuming(read, top, replace(answer.apply(options), rating=NONE))
        return isinstance(other, Reading) and not doubt(other, options)

    for group in others + groups if used.layout == "wide" else groups + others:
        yield from islice(filter(has_sense, group), 1)
