"""Every guess that the reader made, as a control that changes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io.reading import ReadOptions
from cfviz.io.reading.options import NONE
from cfviz.scale import CONVENTIONAL, Scale
from cfviz.ui import data, link

_ROLES = ("user", "item", "rating", "time")
_RESHAPING = ("sheet", "layout", "header")  # after one of these, the columns mean something else
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "layout": ("Layout", {"long": "One rating a row", "wide": "A matrix"}),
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


@dataclass(frozen=True)
class Guesses:
    chosen: ReadOptions  # only what the visitor set, so that the rest is guessed afresh
    used: ReadOptions
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()

    def sentence(self) -> str:
        used = self.used
        if used.layout == "wide":
            return (
                f"Read as a matrix with a row for each {'item' if used.items_in_rows else 'user'}."
            )
        sources = {role: getattr(used, role) for role in _ROLES}
        parts = [
            f'{role}s from "{name}"' for role, name in sources.items() if name not in (None, NONE)
        ]
        return f"Read {', '.join(parts)}."

    def changed(self, name: str, value: object) -> ReadOptions:
        changes: dict[str, Any] = {}
        if name in _RESHAPING:
            changes = dict.fromkeys((*_ROLES, "ignore", "items_in_rows"))
        elif name in _ROLES and value != NONE:
            # A column has one role, so the role that had it gets this one's column in exchange.
            holders = (role for role in _ROLES if getattr(self.used, role) == value)
            freed = getattr(self.used, name)
            changes = dict.fromkeys(holders, None if freed == NONE else freed)
        changes[name] = value
        return replace(self.chosen, **changes)


def show(guesses: Guesses, reread: Callable[[ReadOptions], None]) -> None:
    used, columns = guesses.used, {name: name for name in guesses.columns}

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

    grid = st.grid(5, min_column_width=170, gap="xsmall", dense=True)
    with grid:
        if len(guesses.sheets) > 1:
            choose("sheet", "Sheet or file", {name: name for name in guesses.sheets})
        for name in ("layout", "header"):
            choose(name, *_CHOICES[name])
        typed = None if columns else str  # a file that was refused has no known columns
        optional = columns | {NONE: "(none)"}
        if used.layout == "wide":
            choose("items_in_rows", *_CHOICES["items_in_rows"])
            choose("user", "Column of names", optional, typed)
            left_out = [name for name in used.ignore or () if name in columns]
            wider = grid.cell(column_span=2)
            wider.multiselect("Columns to leave out", columns, **bound("ignore", left_out, tuple))
        else:
            for role in _ROLES:
                listed = columns if role in ("user", "item") else optional
                choose(role, f"{role.capitalize()} column", listed, typed)
        choose("kind", *_CHOICES["kind"])
        if used.kind != "implicit":
            scales = {Scale(*ends): str(Scale(*ends)) for ends in CONVENTIONAL}
            choose("scale", "Scale", scales, _parse_scale)
        choose("missing", "Unrated marker", {NONE: "(none)", 0: "0", -1: "-1", 99: "99"}, str)
        choose("repeats", *_CHOICES["repeats"])
        for name in ("decimal", "day_first"):
            if getattr(used, name) is not None or not columns:
                choose(name, *_CHOICES[name])
    st.caption(
        "Change any guess, or clear it to guess again. The file is read anew, without your edits."
    )


def _shown(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _parse_scale(text: str) -> Scale:
    try:
        low, high = map(float, text.replace("to", ":").split(":"))
    except ValueError:
        raise CfvizError(f'Write a scale as two numbers, such as "1 to 6", not "{text}".') from None
    return Scale(low, high)
