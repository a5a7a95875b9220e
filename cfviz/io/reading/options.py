"""What goes into a reading, what comes out, and the question that may come between."""

import csv
import io
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.ratings import Kind, Ratings
from cfviz.scale import Scale

Layout = Literal["long", "wide", "lists", "baskets"]
LAYOUTS = {
    "long": "A user, an item and perhaps a rating",
    "wide": "One user's ratings of several items",
    "lists": "A user and then that user's items",
    "baskets": "A basket of items",
}
Repeats = Literal["latest", "first", "mean", "sum", "separate"]
NONE: Literal["none"] = "none"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is left as None is guessed.

    A column is given by its name in `Reading.columns` or by its number, counted from 1.
    """

    layout: Layout | None = None
    header: bool | None = None
    user: str | None = None  # in a matrix, the column that names the rows, or "none"
    item: str | None = None
    rating: str | None = None  # or "none"
    time: str | None = None  # or "none"
    ignore: tuple[str, ...] | None = None  # the columns to leave out
    sheet: str | None = None  # a sheet of a workbook, or a file in a zip
    items_in_rows: bool | None = None
    scale: Scale | None = None
    kind: Kind | None = None
    missing: float | tuple[float, ...] | Literal["none"] | None = None  # numbers for "unrated"
    repeats: Repeats | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None  # whether 01/02/2026 is in February
    merge_spellings: bool | None = None  # whether "chen" and "Chen" are one, in a long table
    event: str | None = None  # the column of event types, or "none"
    weights: Mapping[str, float] | None = None  # by event type; a type left out counts 0
    target: str | None = None  # the event type to predict, or "none" for any that counts
    encoding: str | None = None
    order: tuple[str, ...] | None = None  # of ratings in words, worst first; () leaves words out
    reverse: bool | None = None  # whether the lowest number is the best, as with ranks
    ignore_rows: tuple[str, ...] | None = None  # by line number, or by a name that they hold

    def __post_init__(self) -> None:
        choices = {
            "layout": get_args(Layout),
            "kind": get_args(Kind),
            "repeats": get_args(Repeats),
            "decimal": (".", ","),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in (None, *allowed):
                listed = " or ".join(f'"{choice}"' for choice in allowed)
                raise CfvizError(f'The option {name} is {listed}, not "{getattr(self, name)}".')
        for name, parse in _PARSERS.items():
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, parse(given))

    def filled(self, **guesses: Any) -> ReadOptions:
        """These options, with a guess for each that is still open."""
        return replace(self, **{k: v for k, v in guesses.items() if getattr(self, k) is None})


def _as_markers(given: Any) -> float | tuple[float, ...] | str:
    try:
        texts = _as_texts(_split(given) if isinstance(given, str) else np.ravel(given))
        return float(texts[0]) if len(texts) == 1 else tuple(map(float, texts)) or NONE
    except ValueError:
        raise CfvizError(f'The unrated marker is a number or "none", not "{given}".') from None


def _as_texts(given: Any) -> tuple[str, ...]:
    texts = tuple(map(str, [given] if isinstance(given, str | int) else given))
    return () if texts == (NONE,) else texts


def _as_weights(given: str | Mapping[Any, Any]) -> dict[str, float]:
    try:
        if isinstance(given, str):
            given = dict(pair.rsplit("=", 1) for pair in _split(given))
        return {str(name).strip(): float(weight) for name, weight in given.items()}
    except ValueError, TypeError:
        raise CfvizError(f"Write weights as in view=1,purchase=5, not {given}.") from None


_PARSERS: dict[str, Callable[[Any], Any]] = {  # for what the command and Python may give
    "missing": _as_markers,
    "scale": lambda given: given if isinstance(given, Scale) else Scale(*given),
    "ignore": _as_texts,
    "ignore_rows": _as_texts,
    "order": lambda given: _as_texts(_split(given) if isinstance(given, str) else given),
    "weights": _as_weights,
    "target": str,
}


def _split(text: str) -> list[str]:
    return next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])


def _joined(texts: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(texts)
    return line.getvalue()


@dataclass(frozen=True)
class Reading:
    """The ratings in a file, and how they were read."""

    ratings: Ratings
    notes: tuple[str, ...]  # all that was dropped, merged or assumed
    options: ReadOptions  # with every guess filled in; None where one does not apply
    columns: tuple[str, ...]
    sheets: tuple[str, ...] = ()  # the sheets of a workbook or the files in a zip
    rows: Mapping[str, str] = field(default_factory=dict)  # the first and last, by line number


@dataclass(frozen=True)
class Answer:
    """One answer to a question: its words, and the options that it sets."""

    label: str
    change: dict[str, Any]
    gives: str = ""  # the data that it leads to, in words

    def apply(self, options: ReadOptions) -> ReadOptions:
        return replace(options, **self.change)

    @property
    def option(self) -> str:
        """The same change on the command line.

        >>> Answer("Unrated", {"missing": -1.0, "header": False}).option
        '--missing -1 --no-header'
        """
        words: list[str] = []
        for name, value in self.change.items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
                continue
            if isinstance(value, Scale):
                value = f"{value.low:.15g}:{value.high:.15g}"
            if isinstance(value, Mapping):
                value = _joined(f"{name}={weight:g}" for name, weight in value.items())
            values = (value or [NONE]) if isinstance(value, tuple) else [value]
            texts = [f"{one:.15g}" if isinstance(one, float) else str(one) for one in values]
            for text in [_joined(texts)] if name in ("order", "missing") else texts:
                words += [f"--{flag}", text]
        return shlex.join(words)


EVENTS = Answer("None: each row is one event", {"rating": NONE})


class Question(CfvizError):
    """Raised where a guess would change the numbers and the file does not settle it."""

    def __init__(
        self, question: str, *answers: Answer, counts: Mapping[str, int] | None = None
    ) -> None:
        super().__init__(question, *answers)
        self.question = question
        self.answers = answers
        self.counts = dict(counts or {})  # of the event types or words that it is about
        self.preview: pd.DataFrame | None = None  # the file's first cells

    def __str__(self) -> str:
        ways = (
            f"{answer.label}: {', '.join(f'{k}={v!r}' for k, v in answer.change.items())}."
            for answer in self.answers
        )
        return " ".join([self.question, *ways])
