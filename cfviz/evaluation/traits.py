"""Users or items grouped by an attribute, such as their country, for the breakdowns."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cfviz.ratings import Attribute, Axis

MOST_GROUPS = 40
FEWEST_MEMBERS = 3  # a comparison can be shared without its data, so it names nobody
OTHERS = "Others"
_BANDS = 5


class Trait(NamedTuple):
    axis: Axis
    names: list[str]  # of the groups, with OTHERS last
    groups: np.ndarray  # the group of each user or item

    @classmethod
    def of(cls, attribute: Attribute) -> Trait:
        """The most common values, or bands of many different numbers, such as ages.

        >>> Trait.of(Attribute("user", "Age", tuple(map(str, range(20, 70))))).names
        ['20–29', '30–39', '40–49', '50–59', '60–69', 'Others']
        """
        values = pd.Series(attribute.values, dtype="str")
        numbers = pd.to_numeric(values[values != ""], errors="coerce")
        if np.isfinite(numbers).all() and numbers.nunique() > 2 * _BANDS:
            bands = numbers.groupby(pd.qcut(numbers, _BANDS, labels=False, duplicates="drop"))
            spans = {band: f"{some.min():g}–{some.max():g}" for band, some in bands}
            values[numbers.index] = bands.ngroup().map(dict(enumerate(spans.values())))
            sizes = values.value_counts()[list(spans.values())]
        else:
            sizes = values[~values.isin(["", OTHERS])].value_counts()
        names = sizes[sizes >= FEWEST_MEMBERS].index[:MOST_GROUPS]
        return cls(attribute.axis, [*names, OTHERS], names.get_indexer(values) % (len(names) + 1))


def traits_of(attributes: tuple[Attribute, ...]) -> dict[str, Trait]:
    """By the name of their grouping, such as "user:Country"."""
    return {f"{one.axis}:{one.name}": Trait.of(one) for one in attributes}
