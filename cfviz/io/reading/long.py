"""A long table, with a row for each rating: which column is which, and what they hold."""

from itertools import combinations
from typing import get_args

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading.attempt import Attempt, Meaning
from cfviz.io.reading.cells import BLANK, UNRATED, as_labels, yes_or_no
from cfviz.io.reading.event_types import ask_if_codes, holds_event_types, read_types, usual_weight
from cfviz.io.reading.headings import best_named, is_id, is_named, is_of_others, sign, words
from cfviz.io.reading.notes import LISTED, Notes, listing, quote
from cfviz.io.reading.options import EVENTS, NONE, Answer, Question, ReadOptions
from cfviz.io.reading.sense import ENOUGH
from cfviz.io.reading.sides import items_first
from cfviz.io.reading.table import JUDGED_COLUMNS, Column, Table, are_keys, pair_variety
from cfviz.io.reading.times import clock_beside, looks_like_time, read_times
from cfviz.io.reading.values import read_values
from cfviz.io.reading.verdicts import MOST_LEVELS, holds_verdicts

ROLES = ("user", "item", "rating", "time", "event")
ANONYMOUS = 20  # rows with NULL or NA among numbered ids, past which that is no one's id
Roles = dict[str, Column | None]  # None: there is no such column. A role still open is absent.


def read_long(it: Attempt) -> None:
    table, options, notes = it.table, it.options, it.notes
    roles, it.beside = _assign(table, options, notes)
    user, item, rating, time, event = (roles[role] for role in ROLES)
    assert user and item
    it.rows = pd.DataFrame({"row": np.arange(len(table), dtype=np.int32), "line": table.lines})
    for axis, column in (("user", user), ("item", item)):
        it.rows[axis], it.labels[axis] = _ids(column, notes)
    it.leave_out(
        (it.rows["user"] < 0) | (it.rows["item"] < 0), notes.unit, "with no user or no item"
    )
    it.meaning = "count" if event else _meaning(rating)
    if rating and not (it.meaning or options.rating or options.kind or options.scale):
        ask_if_codes(rating)
    if event:
        types, it.type_names = read_types(event)
        it.rows["type"] = types[it.rows["row"]]
        it.leave_out(it.rows["type"] < 0, notes.unit, "with no event type")
        if table.literal:
            it.guess(**_exported_weights(table))
    it.rows["value"] = 1.0
    if rating:
        codes = rating.codes[it.rows["row"]]
        it.rows["value"] = read_values(it, codes, it.rows["line"].to_numpy())
        if event:  # a view has no quantity
            it.rows["value"] = it.rows["value"].fillna(0).replace(0, 1)
        else:
            it.leave_out(codes == 0, notes.unit, "with no rating")
            it.rows = it.rows.dropna(subset="value")
    if table.literal and "repeats" in table.header:  # a download gives an unusual rule
        it.guess(repeats=table.column("repeats").sample()[0])
    if time:
        it.rows["time"] = read_times(it, time, roles["clock"])[it.rows["row"]]
    it.guess(**{role: taken.name if (taken := roles[role]) else NONE for role in ROLES})


def _exported_weights(table: Table) -> dict[str, object]:
    """A download gives each event's weight, and marks those of the type to predict."""
    event, weight, target = (table.column(name).codes for name in ("event", "weight", "target"))
    first = np.unique(event, return_index=True)[1]
    names = as_labels(table.text(event[first]), literal=True)
    marked = [name for name, n in zip(names, table.numbers[target[first]], strict=True) if n == 1]
    weights = dict(zip(names, table.numbers[weight[first]], strict=True))
    return {"weights": weights, "target": marked[0] if marked else NONE}


def _assign(table: Table, options: ReadOptions, notes: Notes) -> tuple[Roles, list[Column]]:
    """The column for each role, by the options, the headings and the cells; and those left over."""
    given = {role: name for role in ROLES if (name := getattr(options, role)) is not None}
    roles: Roles = {r: None if name == NONE else table.column(name) for r, name in given.items()}
    chosen = [column for column in roles.values() if column]
    if len(set(chosen)) < len(chosen) or NONE in (options.user, options.item):
        raise CfvizError("Users, items, ratings and times each need a column of their own.")
    ignored = {table.column(name) for name in options.ignore or ()}

    def spare() -> list[Column]:
        taken = {*roles.values(), *ignored}
        return [column for column in table.columns if column not in taken]

    for role in ("user", "item"):
        if role not in roles and (named := _named_id(table, spare(), role)):
            roles[role] = named
    unnamed = [role for role in ("user", "item") if role not in roles]
    if "event" not in roles:
        roles["event"] = _event_types(roles, spare(), options)
    if "rating" not in roles and (rating := _named_rating(table, spare(), _known_ids(roles))):
        roles["rating"] = rating
    if "time" not in roles:
        roles["time"] = _time_of_rating(spare()) if len(spare()) > len(unnamed) else None
    roles["clock"] = clock_beside(roles["time"], spare()[:JUDGED_COLUMNS])
    if unnamed:
        roles.update(zip(unnamed, _ids_by_cells(roles, unnamed, spare()), strict=True))
    if unnamed == ["item"] and not options.user and _names_the_items(*_known_ids(roles)):
        roles.update(user=roles["item"], item=roles["user"])
    if "rating" not in roles and not (roles["event"] and table.header):
        roles["rating"] = _rating_by_cells(_known_ids(roles), spare(), options, bool(unnamed))
    if unnamed or (roles.get("rating") and not (options.rating or _meaning(roles["rating"]))):
        taken = [f"{quote(c.name)} for the {role}s" for role in ROLES if (c := roles.get(role))]
        notes.append(f"Going by the cells, took {', '.join(taken)}.")
    return dict.fromkeys(ROLES) | roles, [c for c in table.columns if c not in roles.values()]


def _named_id(table: Table, columns: list[Column], role: str) -> Column | None:
    """No other column stands in for an empty one."""
    named = best_named((c for c in columns if sign(c.heading, role) and _may_hold_ids(c)), role)
    if not named and (empty := [c.name for c in _empty(table) if is_named(c.heading, role)]):
        raise CfvizError(
            f"The column {quote(empty[0])} is empty, so the file has no {role}s. Fill it in, or "
            f"say which other column holds them (--{role})."
        )
    return next(iter(named), None)


def _may_hold_ids(column: Column) -> bool:
    """A "place" of 1, 2 or 3 is no venue, and a "student" of yes or no is nobody."""
    flag = {text.casefold() for text in column.sample()} in ({"yes", "no"}, {"true", "false"})
    return not (flag or (words(column.heading) == ("place",) and column.small))


def _empty(table: Table) -> list[Column]:
    return [Column(table, n) for n in np.flatnonzero(table.tally[BLANK] == len(table)).tolist()]


def _event_types(roles: Roles, columns: list[Column], options: ReadOptions) -> Column | None:
    """The column of event types. Beside ratings, it is read only if that is asked for."""
    asked = options.weights is not None or options.target not in (None, NONE)
    rated = options.kind == "explicit" or _meaning(roles.get("rating")) != "count"
    ratings = best_named([c for c in columns if c.numeric], "rating")
    if not asked and (rated or (ratings and 2 * len(ratings[0].numbers) >= len(ratings[0].table))):
        return None
    ids = _known_ids(roles)
    typed = [c for c in columns[:JUDGED_COLUMNS] if len(ids + columns) > 2 and holds_event_types(c)]
    if not asked and not any(column.table.literal for column in typed):
        typed = [c for c in typed if len(c.distinct) > 1 and not _is_type_of(c, ids)]
    if typed and ratings and not asked:
        raise Question(
            f"Most rows have no rating in {quote(ratings[0].name)}. What should be read?",
            Answer("The ratings alone", {"rating": ratings[0].name}),
            Answer("Every row, as an event", {"event": typed[0].name, "rating": NONE}),
        )
    return next(iter(typed), None)


def _is_type_of(column: Column, ids: list[Column]) -> bool:
    return words(column.heading)[:1] == ("type",) and _describes(column, ids)


def _time_of_rating(columns: list[Column]) -> Column | None:
    """The column of times, which a date of birth or release is not."""
    timed = [c for c in columns if looks_like_time(c) and not is_of_others(c.heading)]
    numeric = [column for column in columns if column.numeric and is_named(column.heading, "time")]
    return next(iter(best_named(timed, "time") or best_named(numeric, "time") or timed[-1:]), None)


def _known_ids(roles: Roles) -> list[Column]:
    return [column for role in ("user", "item") if (column := roles.get(role))]


def _named_rating(table: Table, columns: list[Column], ids: list[Column]) -> Column | None:
    valued = [c for c in columns[:JUDGED_COLUMNS] if _holds_values(c)]
    called = [c for c in valued if sign(c.heading, "rating") or sign(c.heading, "count")]
    plain = [c for c in called if is_named(c.heading, "rating", "count")]
    plain = [c for c in plain if len(called) == 1 or not c.fractional]  # as a film's mean is
    own = [c for c in called if c in plain or not _describes(c, ids)]  # and not a hotel's stars
    if not (named := best_named(own, "rating")) and (named := best_named(own, "count")):
        named += [c for c in valued if holds_verdicts(c) and not _describes(c, ids)]
        if not is_named(named[0].heading, "count") and 0 in named[0].numbers:
            raise _which_rating(named, EVENTS)  # as counts, "helpful_count" would drop rows
    if len(named) > 1:
        raise _which_rating(named)
    # A column that is called the rating but holds none is refused, not taken for clicks.
    unfit = (c for c in columns + _empty(table) if words(c.heading) in (("rating",), ("score",)))
    return named[0] if named else next(unfit, None)


def _holds_values(column: Column) -> bool:
    if column.numeric or holds_verdicts(column):
        return True
    return not np.isnan(yes_or_no(column.table.texts.take(column.distinct[:5]))).any()


def _ids_by_cells(roles: Roles, wanted: list[str], columns: list[Column]) -> tuple[Column, ...]:
    """The first columns that will do. One that looks like ratings must make new pairs to do so."""
    columns = [column for column in columns[:LISTED] if not column.dated]
    for says_nothing in (_is_row_number, lambda column: len(column.distinct) == 1):
        for idle in list(filter(says_nothing, columns)):
            if len(columns) > len(wanted) + ("rating" not in roles):
                columns.remove(idle)
    ids = [column for column in columns if not column.fractional and _may_hold_ids(column)]
    ids.sort(key=lambda column: column.numeric and is_named(column.heading, "trait"))
    if len(ids) < len(wanted):
        raise CfvizError(
            "The file needs a column of users and a column of items, or a matrix with a row for "
            f"each user. No {wanted[-1]}s were found."
        )
    valued = [c for c in filter(_holds_values, columns) if not _is_row_number(c)]
    valued = [c for c in valued if not is_id(c.heading)]
    stars = {c for c in valued if "rating" not in roles and (c.small or not c.numeric)}

    def will_do(found: tuple[Column, ...]) -> bool:
        first, second = *_known_ids(roles), *found
        if _describes(second, [first]):  # as a name does its id
            return False
        rated = any(c in stars or first.variety <= 0.5 for c in valued if c not in found)
        return all(c.grouped for c in stars & {*found}) or (rated and are_keys(first, second))

    found = max(combinations(ids, len(wanted)), key=will_do)
    return found[::-1] if len(found) == 2 and _items_come_first(*found) else found


def _is_row_number(column: Column) -> bool:
    first = column == column.table.columns[0]
    unnamed = bool(column.table.header) and (not column.heading or words(column.heading) == ("id",))
    return first and (column.counter or (unnamed and column.variety == 1))


def _items_come_first(first: Column, second: Column) -> bool:
    swapped = items_first(first.sample(), second.sample())
    # Files are sorted by user more often than by item.
    sorted_by_second = second.grouped and not first.grouped and first.numeric == second.numeric
    plain = not swapped and items_first(second.sample(), first.sample()) is False
    if swapped is None or (plain and sorted_by_second):
        ways = ((first, second), (second, first))
        answers = (Answer(_with_examples(a), {"user": a.name, "item": b.name}) for a, b in ways)
        raise Question("Which column holds the users?", *answers)
    return swapped


def _names_the_items(name: Column, ids: Column) -> bool:
    """In "ID, Name, Rating", the names may be titles."""
    return words(name.heading) == ("name",) and is_id(ids.heading) and _items_come_first(name, ids)


def _rating_by_cells(
    ids: list[Column], columns: list[Column], options: ReadOptions, unnamed_ids: bool
) -> Column | None:
    """The ratings, if any, where no heading names them."""

    def could_be(column: Column) -> bool:
        if _is_row_number(column) or looks_like_time(column) or is_id(column.heading):
            return False
        others = any(sign(column.heading, r) for r in ("trait", "genre", "user", "item", "time"))
        few_words = 1 < len(column.distinct) <= MOST_LEVELS and column.variety <= 0.5
        worded = _holds_values(column) or (few_words and are_keys(*ids))
        valued = column.numeric or (worded and options.order != ())
        stray = column.count(BLANK) > 0.9 * len(column.table) and not column.heading
        other = others and not is_named(column.heading, "rank")
        return valued and not (other or stray or _describes(column, ids))

    if not (candidates := list(filter(could_be, columns[:JUDGED_COLUMNS]))):
        return None
    first, *rivals = sorted(candidates, key=lambda column: not _holds_values(column))
    if unnamed_ids:  # by custom the rating comes next, before any flags, words and large numbers
        rivals = [c for c in rivals if c.numeric and (c.heading or len(c.distinct) > 2)]
        rivals = [c for c in rivals if c.small or not first.small]
        rivals += [c for c in candidates if c != first and c.heading and holds_verdicts(c)]
    plain = words(first.heading) in ((), ("value",)) or is_named(first.heading, "rank")
    expected = (plain or unnamed_ids) and _holds_values(first)
    sure = expected or first.small or holds_verdicts(first) or options.order
    if sure and not rivals and usual_weight(first.heading) != 0:  # as "skipped" and "returned" have
        return first
    raise _which_rating(candidates, EVENTS)


def _describes(column: Column, ids: list[Column]) -> bool:
    """What never varies for a user, or for an item, describes that user or item."""
    recurring = (c for c in ids if c.variety <= 0.5 and len(c.table) - len(c.distinct) >= ENOUGH)
    return any(pair_variety(c, column) <= pair_variety(c, c) for c in recurring)


def _which_rating(columns: list[Column], *others: Answer) -> Question:
    answers = (Answer(_with_examples(c), {"rating": c.name}) for c in columns[:LISTED])
    return Question("Which column holds the ratings or counts?", *answers, *others)


def _with_examples(column: Column) -> str:
    return f"{column.name} ({listing(column.sample()[:3])})"


def _meaning(rating: Column | None) -> Meaning | None:
    if rating is None:
        return "count"
    return next((meaning for meaning in get_args(Meaning) if sign(rating.heading, meaning)), None)


def _ids(column: Column, notes: Notes) -> tuple[np.ndarray, pd.Index]:
    """Each row's place in the labels, or -1 if it has none; and the labels."""
    table, codes = column.table, column.codes
    if codes[0] and column.variety == 1 and column.count(BLANK) > max(0.4 * len(codes), 2):
        # Merged cells and pivot tables name each group once, on its first row.
        where = notes.at(table.lines[codes == 0])
        notes.append(f"Filled the blanks in {quote(column.name)} from the row above: {where}.")
        codes = codes[np.maximum.accumulate(np.where(codes, np.arange(len(codes)), 0))]
    if column.numeric and column.count(UNRATED) > ANONYMOUS and not table.literal:
        codes = np.where(table.types[codes] == UNRATED, 0, codes)
    places, distinct = pd.factorize(codes)
    texts = pd.Index(as_labels(table.text(distinct), table.literal), dtype="str")
    merged, labels = pd.factorize(texts.where(texts != ""))
    if len(cut := labels[labels.str.fullmatch(r"\d[.,]\d+E\+\d\d")]):
        notes.append(f"A spreadsheet has rounded long ids, which may merge them: {listing(cut)}.")
    return merged.astype(np.int32)[places], labels
