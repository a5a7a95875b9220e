"""Works a written expression as a reader would, to choose between = and ≈."""

import math
import re
from xml.etree import ElementTree

_SIGNS = str.maketrans({"−": "-", "·": "*", "×": "*", "²": "**2", "\u00a0": " "})
_ARITHMETIC = re.compile(r"(sqrt|abs|min|max|[\d\s.,+\-*/()])+", re.ASCII)
_NUMBER = re.compile(r"[+-]?\d+(?:\.(\d+))?")
_LEAST_PLACES = 3  # since trailing zeros are not written


def sign_between(left: str, right: str) -> str:
    """Of two sides in HTML. A number is equal to what rounds to it.

    >>> [sign_between("2 / 3", right) for right in ("0.667", "0.666", "4 / 6", "0.6667 × 1")]
    ['=', '≈', '=', '≈']
    """
    first, second = _expression(left), _expression(right)
    if not (first and second):
        return "="
    try:
        a, b = (eval(side, {"sqrt": math.sqrt}) for side in (first, second))
    except ZeroDivisionError:  # the written numbers are too coarse to show the result
        return "≈"
    number = _NUMBER.fullmatch(second)
    slack = 0.5 * 10 ** -max(len(number[1] or ""), _LEAST_PLACES) if number else 0
    return "=" if abs(a - b) <= slack + 1e-11 * max(abs(a), 1) else "≈"


def _expression(html: str) -> str | None:
    """As Python, if it is all numbers. No user's text is: that is marked as a label."""
    if "<var" in html or "label" in html:
        return None
    written = _python(ElementTree.fromstring(f"<side>{html}</side>")).strip()
    return written if _ARITHMETIC.fullmatch(written) else None


def _python(element: ElementTree.Element) -> str:
    inside = [_python(child) for child in element]
    if element.get("class") == "fraction":
        return "(({})/({}))".format(*inside)
    if element.get("class") == "root":
        return f"sqrt({inside[0]})"
    tails = (part + (child.tail or "") for part, child in zip(inside, element, strict=True))
    written = (element.text or "") + "".join(tails)
    return re.sub(r"\|([^|]*)\|", r"abs(\1)", written).translate(_SIGNS)
