"""A list's scores in words."""

from collections.abc import Iterable

from cfviz.models.answers import ScoreKind
from cfviz.numbers import fixed, places_for


def written_score(score: float, kind: ScoreKind, among: Iterable[float] = ()) -> str:
    """With as many decimals as the scores that it stands among need.

    >>> written_score(1580, "popularity"), written_score(0.01234, "ranking score", [0.2])
    ('1,580', '0.012')
    """
    if kind == "popularity" and float(score).is_integer():
        return f"{score:,.0f}"
    return fixed(score, places_for([score, *among]))
