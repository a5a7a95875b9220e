"""Numbers in a lesson's text. {{prediction item=Item6}} names a quantity of the step's view."""

import math
import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from cfviz.errors import CfvizError
from cfviz.numbers import Figures, rounded
from cfviz.ratings import Ratings
from cfviz.teaching.quantities import QUANTITIES, Share, Value
from cfviz.teaching.subject import Subject
from cfviz.views.base import Link

_PLACEHOLDER = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


class Placeholder(NamedTuple):
    quantity: str
    changes: dict[str, tuple[str, ...]]  # to the view, for this number alone
    digits: int | None


def placeholders_in(text: str) -> list[Placeholder]:
    if "{{" in _PLACEHOLDER.sub("", text):
        raise CfvizError("A {{ in its text is not closed by }}.")
    return [_parse(inside) for inside in _PLACEHOLDER.findall(text)]


def fill(text: str, link: Link, ratings: Ratings, escape: Callable[[str], str] = str) -> str:
    """The text with each placeholder worked out. Names from the data pass through `escape`.

    >>> from cfviz import load_example
    >>> fill("{{density}} is rated; Bob gave {{rating user=Bob item=Item1}}.", Link("data"),
    ...      load_example("five-friends"))
    '60% is rated; Bob gave 4.'
    """

    def worked_out(found: re.Match[str]) -> str:
        asked = _parse(found[1])
        try:
            value = QUANTITIES[asked.quantity](Subject(ratings, link, asked.changes))
        except CfvizError as error:
            raise CfvizError(f"{found[0]} cannot be worked out. {error}") from error
        return escape(value) if isinstance(value, str) else _written(value, asked.digits)

    return _PLACEHOLDER.sub(worked_out, text)


def _parse(inside: str) -> Placeholder:
    try:
        quantity, *arguments = shlex.split(inside) or [""]
    except ValueError:
        raise CfvizError(f"A quotation mark in {{{{{inside}}}}} is not closed.") from None
    if quantity not in QUANTITIES:
        raise CfvizError(f'There is no quantity "{quantity}". Use one of {", ".join(QUANTITIES)}.')
    changes: dict[str, tuple[str, ...]] = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals:
            raise CfvizError(f'After {quantity}, write name=value, not "{argument}".')
        changes[name] = (value,)
    (digits,) = changes.pop("digits", (None,))
    if digits is not None and not re.fullmatch("[0-9]", digits):
        raise CfvizError(f'digits must be from 0 to 9, not "{digits}".')
    return Placeholder(quantity, changes, None if digits is None else int(digits))


def _written(value: Value, digits: int | None) -> str:
    """Two decimals, but none for a share or a whole number."""
    if math.isnan(number := float(value)):
        return "undefined"
    if isinstance(value, Share):
        return f"{number:.{digits or 0}%}"
    if digits is None:
        digits = 0 if round(number, 9).is_integer() else Figures(3).places_in_words(number)
    return f"{rounded(number, digits):z,.{digits}f}".replace("-", "−")
