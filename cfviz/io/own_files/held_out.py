"""A test set that comes as a file of its own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from cfviz.errors import CfvizError
from cfviz.events import Events
from cfviz.io.own_files.columns import Columns, about, none_known, table_of
from cfviz.io.reading import Question, Reading, ReadOptions, read
from cfviz.io.reading.notes import quote
from cfviz.io.reading.options import NONE
from cfviz.io.reading.sources import Source
from cfviz.ratings import Ratings

# Of lists that are handed over, and of those that Python's `recommend_all` returns.
_LISTS_HEADINGS = [{"user", "rank", "item", "score", last} for last in ("score_is", "fallback")]


def read_test(source: Source | Ratings, data: Ratings, like: Reading | None = None) -> Reading:
    """A test set, on the data's scale and with its weights and target.

    If it has the columns of `like`, which is how the data was read, it is read in the same way.
    """
    with about("The test file"):
        if isinstance(source, Ratings):
            reading = Reading(source, (), ReadOptions(), (), ())
        elif _is_our_lists(source, data):
            raise CfvizError(
                "It holds lists that cfviz recommended, not what users really did. Give it as "
                "lists, beside a test set."
            )
        else:
            reading = _read_like(source, like) or _read_unasked(source, data)
        test = reading.ratings
        if test.kind != data.kind:
            raise CfvizError(f"It is {test.kind} data, and the training data is {data.kind}.")
        if not data.implicit and reading.options.rating == NONE:
            raise CfvizError("It has users and items, but no ratings to test against.")
        if test.events is not None and test.events.type_names and data.log.type_names:
            test = test.with_events(_weighted_like(test.events, data.log))
        _check_overlap(test, data)
    return replace(reading, ratings=test)


def _is_our_lists(source: Source, data: Ratings) -> bool:
    """They have users, items and numbers, so they would pass for a test set."""
    with suppress(CfvizError):  # reading it says better what is wrong
        table = table_of(source, data)
        return any(ours.issubset(table.header or table.row(0)) for ours in _LISTS_HEADINGS)
    return False


def _read_like(source: Source, like: Reading | None) -> Reading | None:
    with suppress(CfvizError):
        if like and (reading := read(source, like.options)).columns == like.columns:
            return reading
    return None


def _read_unasked(source: Source, data: Ratings) -> Reading:
    """The data set settles what a file on its own would leave open, or get the wrong way round."""
    options = ReadOptions(kind=data.kind, scale=None if data.implicit else data.scale)
    with suppress(Question):
        reading = read(source, options)
        if reading.ratings.user_labels.isin(data.user_labels).any():
            return reading
        if reading.options.layout == "wide":
            return read(source, replace(options, items_in_rows=not reading.options.items_in_rows))
    found = Columns.of(source, data)
    columns = {"user": found.user.name, "item": found.item.name}
    options = options.filled(layout="long", header=bool(found.table.header), **columns)
    try:
        return read(source, options)
    except Question as asked:
        if not asked.counts:  # of the types of events
            raise
        usual = dict(zip(data.log.type_names, data.log.weights, strict=True))
        weights = {name: usual.get(name, float(not usual)) for name in asked.counts}
        target = data.log.target if data.log.target in weights else None
        return read(source, options.filled(weights=weights, target=target))


def _weighted_like(events: Events, data: Events) -> Events:
    if data.target not in (None, *events.type_names):
        raise CfvizError(f"It has no {quote(str(data.target))} event, which is the one to predict.")
    usual = dict(zip(data.type_names, data.weights, strict=True))
    return events.weighted({name: usual.get(name, 0) for name in events.type_names}, data.target)


def _is_earlier(times: np.ndarray, others: np.ndarray) -> bool:
    return bool(np.fmax.reduce(times) < np.fmin.reduce(others))


def _check_overlap(test: Ratings, data: Ratings) -> None:
    for axis in ("user", "item"):
        if not test.labels(axis).isin(data.labels(axis)).any():
            raise CfvizError(none_known(axis, test.labels(axis), data))
    if test.times is not None and data.times is not None and _is_earlier(test.times, data.times):
        raise CfvizError("All of it is earlier than the training data. Were the files swapped?")
    if len(test.to_frame().merge(data.to_frame())) > len(test) / 2 and (
        not data.implicit or test.times is not None or len(test) == len(data)
    ):
        raise CfvizError(
            "Most of it is also in the training data, so the models would be tested on what they "
            "learned. Give the training part as the data."
        )
