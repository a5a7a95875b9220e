"""How numbers are written, so that they suit any scale and add up as they are shown."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from cfviz.ratings import Ratings


def rounded(value: float, places: int) -> float:
    """Halves go away from zero, as they do by hand, even if floating point left them just short.

    >>> rounded(3.0625, 3), rounded(-0.975, 2)
    (3.063, -0.98)
    """
    return round(float(value) + math.copysign(10.0 ** -(places + 7), value), places)


def fixed(value: float, places: int, sign: str = "") -> str:
    """With a true minus sign, and a dash for what is undefined."""
    if math.isnan(value):
        return "–"
    return f"{rounded(value, places):{sign}z.{places}f}".replace("-", "−")


def trimmed(value: float, places: int, sign: str = "") -> str:
    """Without trailing zeros.

    >>> trimmed(4.5, 3), trimmed(-2 / 3, 3), trimmed(100, 0), trimmed(-1e-9, 3, "+")
    ('4.5', '−0.667', '100', '0')
    """
    text = fixed(value, places, sign)
    text = text.rstrip("0").removesuffix(".") if "." in text else text
    return "0" if text == "+0" else text


def ratio(value: float) -> str:
    """A similarity or a weight: three decimals, or three digits of a tiny one.

    >>> ratio(0.89443), ratio(0.00012345), ratio(0)
    ('0.894', '0.000123', '0.000')
    """
    tiny = 0 < abs(value) < 0.01
    return fixed(value, 2 - math.floor(math.log10(abs(value))) if tiny else 3)


def places_for(values: Iterable[float]) -> int:
    """Two decimals, or up to four when all of the values are small.

    >>> places_for([3.2, 0.001]), places_for([0.04, -0.01])
    (2, 4)
    """
    largest = max(map(abs, values), default=0)
    return 2 if largest >= 0.5 or largest == 0 else 3 if largest >= 0.05 else 4


def told_apart(values: Collection[float]) -> list[str]:
    """With two digits, or as many more as it takes to show that they differ.

    >>> told_apart([0.684, 0.99]), told_apart([1.71, 1.68]), told_apart([23.4, 0.2])
    (['0.68', '0.99'], ['1.71', '1.68'], ['23.4', '0.2'])
    """
    smallest = min((value for value in values if value > 1e-9), default=1)
    fewest = max(
        1 - math.floor(math.log10(max(*values, smallest))), -math.floor(math.log10(smallest)), 0
    )
    ways = [[fixed(value, places) for value in values] for places in range(fewest, fewest + 4)]
    return next((texts for texts in ways if len(set(texts)) == len(texts)), ways[0])


def places_for_scores(score: float) -> int:
    """Four decimals, or more for scores under 0.01."""
    return max(4, 2 - math.floor(math.log10(score))) if score > 1e-7 else 4


def factor(text: str) -> str:
    """In brackets if it is negative."""
    return f"({text})" if text.startswith("−") else text


@dataclass(frozen=True)
class Figures:
    """Numbers on a data set's scale: three decimals on 1 to 5, and two on 0 to 100."""

    places: int

    @classmethod
    def of(cls, ratings: Ratings) -> Figures:
        span = 4 if ratings.implicit else ratings.scale.span
        return cls(max(4 - math.ceil(math.log10(span)), 1))

    def __call__(self, value: float, sign: str = "") -> str:
        return trimmed(value, self.places, sign)

    def for_products(self, count: int) -> Figures:
        """For a sum of products. A few get a decimal more, so that 1.75² is exact."""
        return Figures(max(self.places, 2 * self.places - 3) + (1 if count <= 8 else -1))

    def column(self, value: float, sign: str = "") -> str:
        return fixed(value, self.places, sign)

    def brief(self, value: float, sign: str = "") -> str:
        return trimmed(value, self.places - 1, sign)

    def answer(self, value: float, sign: str = "") -> str:
        return fixed(value, self.places - 1, sign)

    def places_in_words(self, value: float) -> int:
        """A decimal less than in the working, unless that would put 1.44 beside its 1.445."""
        fewer = self.places - 1
        agree = rounded(rounded(value, self.places), fewer) == rounded(value, fewer)
        return fewer if agree else self.places

    def rough(self, value: float) -> str:
        return fixed(value, max(self.places - 2, 0))

    def between(self, low: float, high: float) -> str:
        """
        >>> Figures(3).between(2.96, 4.749)
        '3.0 to 4.7'
        """
        return f"{self.rough(low)} to {self.rough(high)}"

    def lost(self, parts: Iterable[float], total: float) -> float:
        """What the rounded parts lack of the rounded total.

        >>> Figures(3).lost([1 / 3, 1 / 3, 1 / 3], 1)
        0.001
        """
        shown = sum(rounded(part, self.places) for part in parts)
        return round(rounded(total, self.places) - shown, self.places)
