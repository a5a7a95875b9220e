"""Short forms of titles that stay distinct, though a series' films all begin alike."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile


def distinct_starts(names: Iterable[str], within: int) -> list[str]:
    """The names, less the middle of any whose first `within` letters would be another's.

    >>> distinct_starts(["Star Wars: Episode IV - A New Hope", "Star Wars: Episode V", "Heat"], 16)
    ['Star Wars…IV - A New Hope', 'Star Wars…V', 'Heat']
    """
    names, alike, forms = list(names), defaultdict(list), dict[str, str]()
    for name in dict.fromkeys(names):
        alike[name[:within]].append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        shared, room = _common_start(group), 2 * within // 3
        head = (shared[: room + 1].rpartition(" ")[0] or shared[: room - 1]).rstrip(" :,-")
        start, left = shared.rfind(" ") + 1, within - len(head) - 1
        if len(shared) - start >= left:  # the word in which they part is too long to keep
            start = len(shared) - min(left // 2, 3)
        tails = [name[start:] for name in group]
        tails = distinct_starts(tails, left) if left > 3 else tails
        forms |= {name: f"{head}…{tail}" for name, tail in zip(group, tails, strict=True)}
    return [forms.get(name, name) for name in names]


def shortened(names: Iterable[str], limit: int) -> list[str]:
    """Each in at most `limit` letters. Names that differ stay different, if need be by a number.

    >>> shortened(["The Godfather: Part II", "The Godfather: Part III", "Once Upon a Time"], 14)
    ['The…II', 'The…III', 'Once Upon a T…']
    """
    names, forms, taken = list(names), dict[str, str](), set[str]()
    for name, apart in zip(names, distinct_starts(names, limit - 1), strict=True):
        if name not in forms:
            form = _cut(name if len(name) <= limit else apart, limit)
            number = 1
            while form in taken:
                number += 1
                form = f"{_cut(apart, limit - len(str(number)) - 1)} {number}"
            forms[name] = form
            taken.add(form)
    return [forms[name] for name in names]


def _common_start(names: list[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in agreeing)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
