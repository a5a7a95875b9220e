"""HTML for sentences, tables and formulas. Whatever is not `Markup` is escaped as text.

Formulas are HTML too, so that they wrap, print with no script or font to fetch, and share their
colors with the cells of a table.
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal

from markupsafe import Markup, escape

from cfviz.walkthrough.calculator import sign_between

STYLE = Path(__file__).with_name("sheet.css").read_text(encoding="utf-8")

# What a number is, which gives it the same color in a table, a sentence and a formula.
Role = Literal["one", "other", "center", "similarity", "answer"]

_ATTRIBUTES = {"kind": "class", "act": "data-act", "ref": "data-ref", "label": "aria-label"}


def _joined(parts: Iterable[object]) -> str:
    return "".join([part if type(part) is Markup else html.escape(str(part)) for part in parts])


def join(*parts: object) -> Markup:
    return Markup(_joined(parts))


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An element. `kind` is its class, and `act` what a click on it asks the page to do.

    >>> print(tag("td", "<b>", kind="one", title=None))
    <td class="one">&lt;b&gt;</td>
    """
    written = "".join(
        f' {_ATTRIBUTES.get(key, key)}="{html.escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name == "input" else f"</{name}>"
    return Markup(f"<{name}{written}>{_joined(children)}{end}")


def say(template: str, /, *values: object, **named: object) -> Markup:
    """Fill in trusted HTML."""
    return Markup(template).format(*values, **named)


def term(role: Role, *children: object, ref: str | None = None) -> Markup:
    """A colored number or name. Pointing at one lights up all that share its `ref`."""
    return tag("span", *children, kind=f"term {role}", ref=ref)


def button(act: str, *children: object, **attributes: object) -> Markup:
    return tag("button", *children, type="button", act=act, **attributes)


def select(act: str, about: str, options: Mapping[int, str], chosen: int) -> Markup:
    listed = (
        tag("option", name, value=value, selected="" if value == chosen else None)
        for value, name in options.items()
    )
    return tag("label", about, " ", tag("select", *listed, act=act), kind="control")


def note(*children: object) -> Markup:
    return tag("p", *children, kind="note")


def table(kind: str, head: Sequence[object], rows: Iterable[Markup]) -> Markup:
    heads = tag("tr", *(tag("th", one, scope="col") if one else tag("td") for one in head))
    return scrolling(tag("table", tag("thead", heads), tag("tbody", *rows), kind=kind))


def scrolling(wide: Markup) -> Markup:
    return tag("div", wide, kind="scrolling")


def row(head: object, *rest: Markup, kind: str | None = None) -> Markup:
    return tag("tr", tag("th", head, scope="row"), *rest, kind=kind)


def cells(*values: object) -> Markup:
    return join(*(tag("td", value) for value in values))


# Formulas


def symbol(letter: object, subscript: object = "") -> Markup:
    return tag("var", letter, tag("sub", subscript) if subscript else "")


def label(name: str) -> Markup:
    """A user's or an item's name inside a formula, where it stays text."""
    return tag("span", name, kind="label")


def fraction(above: object, below: object) -> Markup:
    return tag("span", tag("span", above), tag("span", below), kind="fraction")


def root(*inside: object) -> Markup:
    return tag("span", "√", tag("span", *inside), kind="root")


def sigma(*inside: object) -> Markup:
    return join(tag("span", "Σ", kind="sigma"), *inside)


def whole(*parts: object) -> Markup:
    """Parts that stay on one line."""
    return tag("span", *parts, kind="whole")


def series(first: Sequence[object], count: int) -> Markup:
    """A sum of `count` terms, of which only the first are written."""
    terms = [whole(term) for term in first]
    if count > len(first):  # the dots stay with the last term, and never get a line of their own
        terms[-1:] = [whole(*first[-1:], " + ⋯" if first else "⋯")]
    return Markup(" + ").join(terms)


def equation(left: object, *lines: object) -> Markup:
    """A left side, and what it equals on one line after another. A tuple is a line of sides.

    A side that does not follow on a calculator, from the last as it is written, gets ≈.
    """
    by_line = [[escape(s) for s in (line if isinstance(line, tuple) else [line])] for line in lines]
    sides = [escape(left), *(side for line in by_line for side in line)]
    signs = (sign_between(*both) for both in pairwise(sides))
    rows: list[Markup] = []
    for first, *rest in by_line:
        sign, line = next(signs), join(first, *(join(f" {next(signs)} ", side) for side in rest))
        rows.append(tag("div", "" if rows else whole(left), tag("span", sign), tag("span", line)))
    return tag("div", *rows, kind="equation")
