"""Reading a sheet as a student would: as text, as tables, and by working out its formulas."""

import math
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from cfviz.ratings import Ratings

AWKWARD = ["M*A*S*H", "$5 & up", "<b>", "![x](x.png)", '"{0}" \\n']


def matrix(rows, users=None, items=None, **options):
    cells = np.array(rows, float)
    users = users or [f"U{n}" for n in range(cells.shape[0])]
    items = items or [f"I{n}" for n in range(cells.shape[1])]
    return Ratings.from_matrix(pd.DataFrame(cells, users, items), **options)


def tree(html):
    """Strict parsing, so that a stray tag or ampersand fails."""
    return ElementTree.fromstring("<all>" + re.sub(r"(<input[^>]*)>", r"\1/>", html) + "</all>")


def text(html):
    return "".join((tree(html) if isinstance(html, str) else html).itertext())


def number(written):
    return float(written.replace("−", "-"))


def lines(html):
    """The text of each cell of each line of the first table's body."""
    return [[text(cell) for cell in row] for row in tree(html).find(".//tbody")]


def worked_out(html):
    """For each equation, the value of every side that is written wholly in numbers."""
    for equation in tree(html).iterfind(".//div[@class='equation']"):
        sides = (side for row in equation for side in re.split("[=≈]", _python(row[-1])))
        numeric = [s for s in sides if not re.search(r"[^\W\d]|[⋯?{]", _without_functions(s))]
        yield [eval(side.strip(), {"sqrt": math.sqrt}) for side in numeric]


def assert_holds_on_a_calculator(html):
    """A number after = is what the side before it rounds to, if that is all in numbers."""
    for equation in tree(html).iterfind(".//div[@class='equation']"):
        line = "".join(text(row[-2]) + _python(row[-1]) for row in equation)
        _, *parts = re.split("([=≈])", line)
        for before, sign, after in zip(parts[1::2], parts[2::2], parts[3::2], strict=False):
            result = re.fullmatch(r"[+-]?\d+\.?(\d*)", after.strip())
            if (
                sign == "="
                and result
                and not re.search(r"[^\W\d]|[⋯?{]", _without_functions(before))
            ):
                worked = eval(before.strip(), {"sqrt": math.sqrt})
                assert abs(worked - float(after)) <= 0.5001 * 10 ** -max(len(result[1]), 3), line


def _without_functions(side):
    return re.sub("sqrt|min|max|abs", "", side)


def _python(element):
    inside = [_python(child) for child in element]
    if element.get("class") == "fraction":
        return "(({})/({}))".format(*inside)
    if element.get("class") == "root":
        return f"sqrt({inside[0]})"
    tails = (part + (child.tail or "") for part, child in zip(inside, element, strict=True))
    written = re.sub(r"\|([^|]*)\|", r"abs(\1)", (element.text or "") + "".join(tails))
    signs = {"−": "-", "·": "*", "×": "*", "²": "**2", "\u00a0": " "}
    return written.translate(str.maketrans(signs))
