"""Every guess that the reader made, as a control that changes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io.reading import Question, Reading, ReadOptions
from cfviz.io.reading.options import NONE
from cfviz.scale import CONVENTIONAL, Scale
from cfviz.ui import data, link
from cfviz.ui.data_page import asking

_ROLES = ("user", "item", "rating", "time", "event")
_RESHAPING = ("sheet", "layout", "header")  # after one of these, the columns mean something else
_LISTED = 500  # columns from each end; others can be typed
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "layout": (
        "Layout",
        {
            "long": "One rating a row",
            "wide": "A matrix",
            "lists": "A user's items a row",
            "baskets": "One basket a row",
        },
    ),
    "reverse": ("Best rating", {False: "The highest", True: "The lowest (reverse)"}),
    "header": ("First row", {True: "A header", False: "Data"}),
    "items_in_rows": ("Rows of the matrix", {False: "Users", True: "Items"}),
    "kind": ("Values", {"explicit": "Ratings", "implicit": "Counts (implicit)"}),
    "repeats": (
        "Repeats",
        {
            "latest": "Keep the latest",
            "first": "Keep the first",
            "mean": "Take the mean",
            "sum": "Add up",
            "separate": "Keep apart",
        },
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("01/02 in dates", {True: "1 February", False: "January 2"}),
}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with a mark",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "gb18030": "Chinese (GBK)",
    "big5hkscs": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}


@dataclass(frozen=True)
class Guesses:
    chosen: ReadOptions  # only what the visitor set, so that the rest is guessed afresh
    used: ReadOptions
    columns: Mapping[str, str] = field(default_factory=dict)  # what to call each, as with rows
    rows: Mapping[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    event_counts: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, chosen: ReadOptions, reading: Reading) -> Guesses:
        columns = {name: name for name in reading.columns[:_LISTED] + reading.columns[-_LISTED:]}
        rows = {line: f"{line}: {start}" for line, start in reading.rows.items()}
        counts = reading.ratings.log.type_counts
        return cls(chosen, reading.options, columns, rows, reading.sheets, counts)

    @classmethod
    def before_reading(cls, chosen: ReadOptions, refusal: CfvizError) -> Guesses:
        """Columns go by their numbers, as in a question's preview."""
        preview = refusal.preview if isinstance(refusal, Question) else None
        first = {} if preview is None else preview.iloc[0].to_dict()
        return cls(chosen, chosen, {str(n): f"{n}: {cell}" for n, cell in first.items()})

    def sentence(self) -> str:
        used = self.used
        if used.layout == "wide":
            return (
                f"Read as a matrix with a row for each {'item' if used.items_in_rows else 'user'}."
            )
        if used.layout != "long":
            return "Read as lists of items."
        sources = {role: getattr(used, role) for role in _ROLES}
        parts = [
            f'{role}s from "{name}"' for role, name in sources.items() if name not in (None, NONE)
        ]
        return f"Read {', '.join(parts)}."

    def changed(self, name: str, value: object) -> ReadOptions:
        changes: dict[str, Any] = {}
        if name in _RESHAPING:
            changes = dict.fromkeys((*_ROLES, "ignore", "items_in_rows"))
        elif name == "encoding":  # the names change with it
            changes = dict.fromkeys((*_ROLES, "ignore"))
        elif name in _ROLES and value != NONE:
            # A column has one role, so the role that had it gets this one's column in exchange.
            holders = (role for role in _ROLES if getattr(self.used, role) == value)
            freed = getattr(self.used, name)
            changes = dict.fromkeys(holders, None if freed == NONE else freed)
        if name in (
            *_RESHAPING,
            "encoding",
            "rating",
            "event",
        ):  # these answers were about other cells
            changes |= dict.fromkeys(("order", "weights", "target"))
        changes[name] = value
        return replace(self.chosen, **changes)


def show(guesses: Guesses, reread: Callable[[ReadOptions], None]) -> None:
    used, columns = guesses.used, dict(guesses.columns)
    unread = used is guesses.chosen

    def bound(name: str, value: object, parse: Callable[[Any], object]) -> dict[str, Any]:
        def save(new: object) -> None:
            data.act(lambda _: reread(guesses.changed(name, parse(new))))

        return link.bound(f"guess-{name}", value, save)

    def choose(
        name: str,
        label: str,
        titles: Mapping[Any, str],
        parse: Callable[[str], object] | None = None,
    ) -> None:
        """A list of choices, to which `parse` adds whatever is typed."""
        value = getattr(used, name)
        titles = dict(titles) if value in (None, *titles) else {value: _shown(value), **titles}
        values = {title: one for one, title in titles.items()}
        st.selectbox(
            label,
            values,
            index=None,
            placeholder="Guess",
            accept_new_options=parse is not None,
            **bound(
                name,
                titles.get(value),
                lambda new: values[new] if new in values else new and parse and parse(new),
            ),
        )

    def leave_out(name: str, label: str, titles: Mapping[str, str]) -> None:
        values = {title: one for one, title in titles.items()}
        shown = [titles.get(one, one) for one in getattr(used, name) or ()]
        binding = bound(name, shown, lambda new: tuple(values.get(one, one) for one in new))
        choices = dict.fromkeys([*values, *shown])
        st.multiselect(label, choices, placeholder="None", accept_new_options=True, **binding)

    def answering(change: Mapping[str, Any]) -> None:
        reread(replace(guesses.chosen, **change))

    typed = None if columns else str  # a file that was refused has no known columns
    optional, long = columns | {NONE: "(none)"}, used.layout in (None, "long")
    with st.grid(5, min_column_width=170, gap="xsmall", dense=True):
        if len(guesses.sheets) > 1:
            choose("sheet", "Sheet or file", {name: name for name in guesses.sheets})
        if used.encoding or unread:
            choose("encoding", "Encoding", _ENCODINGS, str)
        choose("layout", *_CHOICES["layout"])
        if used.layout == "wide":
            choose("items_in_rows", *_CHOICES["items_in_rows"])
            leave_out("ignore", "Columns to leave out", columns)
            leave_out("ignore_rows", "Rows to leave out", guesses.rows)
        for role in _ROLES[:4] if long else ():
            listed = columns if role in ("user", "item") else optional
            choose(role, f"{role.capitalize()} column", listed, typed)
        choose("kind", *_CHOICES["kind"])
        if used.kind != "implicit":
            scales = {Scale(*ends): str(Scale(*ends)) for ends in CONVENTIONAL}
            choose("scale", "Scale", scales, _parse_scale)
            choose("reverse", *_CHOICES["reverse"])
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if used.weights and not unread:
            with st.popover("Event weights"), st.container(width=600):
                given = {"event": used.event, "weights": used.weights, "target": used.target}
                asking.weights_form(guesses.event_counts, given, answering)
        if used.order and not unread:
            with st.popover("Order of the words"):
                asking.order_form(used.order, answering, {})
        with st.popover("More guesses"), st.container(width=300, gap="xsmall"):
            choose("header", *_CHOICES["header"])
            if used.layout == "wide":
                choose("user", "Column of names", optional, typed)
            else:
                leave_out("ignore_rows", "Rows to leave out", guesses.rows)
            if long:
                choose("event", "Column of event types", optional, typed)
            choose("missing", "Unrated marker", {NONE: "(none)", 0: "0", -1: "-1", 99: "99"}, str)
            choose("repeats", *_CHOICES["repeats"])
            for name in ("decimal", "day_first"):
                if getattr(used, name) is not None or unread:
                    choose(name, *_CHOICES[name])
        st.caption(
            "Clear a guess to guess again. A change reads the file anew, without your edits."
        )


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_shown, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _parse_scale(text: str) -> Scale:
    try:
        low, high = map(float, text.replace("to", ":").split(":"))
    except ValueError:
        raise CfvizError(f'Write a scale as two numbers, such as "1 to 6", not "{text}".') from None
    return Scale(low, high)
