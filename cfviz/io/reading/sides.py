"""Which of two sets of labels are the users, when no heading says so."""

import re
from collections.abc import Sequence

_ITEM = re.compile(
    r"(?i:^(item|movie|film|product|prod|book|song|track|game|joke|sku|tt|i|m)"
    r"[ _#-]?(\d+|\b[a-z])$)"
    r"|\((19|20)\d\d\)$|^B0[0-9A-Z]{8}$|^\d{9}[\dX]$|^97[89]\d{10}$"
)
_USER = re.compile(
    r"(?i:^(user|usr|customer|cust|member|person|student|viewer|rater|u)[ _#-]?(\d+|\b[a-z])$)"
    r"|^\S+@\S+\.\w+$|^A[0-9A-Z]{11,27}$"
)
_TITLE = re.compile(r"^(The|An?) |(?i: (the|of|and|in|to|for|&|ii|iii)\b)|[:*!?]|^\d+ \D|^0\d+$")


def _share(pattern: re.Pattern[str], labels: Sequence[str]) -> float:
    return sum(bool(pattern.search(label[:200])) for label in labels) / max(len(labels), 1)


def items_first(first: Sequence[str], second: Sequence[str]) -> bool | None:
    """Whether the first labels are the items: False unless there is a sign, None if it is weak.

    >>> items_first(["Up (2009)", "Heat (1995)"], ["Ana", "Bo"]), items_first(["1"], ["2"])
    (True, False)
    """
    first, second = first[:500], second[:500]
    strong = _share(_ITEM, first) - _share(_USER, first)
    strong -= _share(_ITEM, second) - _share(_USER, second)
    if abs(strong) >= 0.5:
        return strong > 0
    titles = _share(_TITLE, first), _share(_TITLE, second)
    if titles[0] - titles[1] >= 0.1:
        return None
    # People's names have one length in words, by and large, and titles have many.
    lengths = [len({min(label.count(" "), 3) for label in labels}) for labels in (first, second)]
    return None if lengths[0] > lengths[1] + 1 and titles[0] >= titles[1] else False
