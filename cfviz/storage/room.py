"""A room and its participants, as values, with the limits that they keep to."""

import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from cfviz.errors import CfvizError
from cfviz.scale import Scale

MOST_PARTICIPANTS = 1_000
MOST_ITEMS = 40
MOST_STEPS = 11  # buttons for each item, which a phone shows in two rows
LONGEST_NICKNAME = 24
LONGEST_TITLE = 200  # of the room and of each item

_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that can be taken for another
_CODE_LENGTH = 10  # 49 bits
_SCOUT_EVERY = 3
# Controls, and marks that would turn the text around a name backward.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

Stage = Literal["none", "held", "guessed", "revealed"]


class Tap(NamedTuple):
    item: int
    value: int | None  # None is "haven't seen it"
    stamp: int  # rises with each tap of a phone, so that a late request undoes no later tap


@dataclass(frozen=True)
class Participant:
    seat: int  # 1 for the first to join, and never given again
    name: str  # no two in a room are the same
    taps: Sequence[Tap] = ()  # the latest for each item
    guesses: dict[str, float] = field(default_factory=dict)  # each model's, of the held item
    answer: int | None = None  # their rating of it when it was revealed
    removed: bool = False

    @property
    def ratings(self) -> dict[int, int]:
        return {item: value for item, value, _ in self.taps if value is not None}

    def after(self, taps: Iterable[Tap]) -> Participant:
        latest = {tap.item: tap for tap in sorted([*taps, *self.taps], key=lambda tap: tap.stamp)}
        return replace(self, taps=sorted(latest.values()))


@dataclass(frozen=True)
class Room:
    code: str  # lets a person join, and nothing else
    title: str
    items: Sequence[str]
    low: int
    high: int
    source: str | None = None  # the id of data in which others have rated the same items
    data_set: str = ""  # the id of the one that shows it on the other pages
    closed: bool = False
    anonymous: bool = False
    stage: Stage = "none"
    held: int | None = None
    scouted: bool = False  # whether the models learn about the held item from scouts

    @classmethod
    def new(cls, title: str, items: Iterable[str], scale: Scale, source: str | None = None) -> Room:
        """
        >>> Room.new("Monday", ["Up", " ", "Heat "], Scale(1, 5)).items
        ['Up', 'Heat']
        """
        names = [_label(item, "An item", LONGEST_TITLE) for item in items if tidy(item)]
        if not 2 <= len(names) <= MOST_ITEMS:
            raise CfvizError(f"A room has 2 to {MOST_ITEMS} items, not {len(names):,}.")
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise CfvizError(f'"{repeated[0]}" is in the list more than once.')
        if scale.low % 1 or scale.high % 1 or scale.span >= MOST_STEPS:
            raise CfvizError(f"A room's scale has up to {MOST_STEPS} whole numbers, not {scale}.")
        code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
        title = _label(title, "A room's name", LONGEST_TITLE)
        return cls(code, title, names, int(scale.low), int(scale.high), source)

    @property
    def scale(self) -> Scale:
        return Scale(self.low, self.high)

    @property
    def written_code(self) -> str:
        return f"{self.code[: _CODE_LENGTH // 2]}-{self.code[_CODE_LENGTH // 2 :]}"

    @property
    def secret(self) -> int | None:
        """The item whose ratings nobody may see yet."""
        return None if self.stage == "revealed" else self.held

    def shown_name(self, person: Participant) -> str:
        return f"Person {person.seat}" if self.anonymous else person.name

    def is_scout(self, person: Participant) -> bool:
        """A scout rates the held item first, for the models to learn from, and is not guessed."""
        return self.scouted and person.seat % _SCOUT_EVERY == 1

    def asked_of(self, person: Participant) -> list[int]:
        """The items on a person's phone. The held one comes first, once it is their turn."""
        others = [item for item in range(len(self.items)) if item != self.held]
        if self.held is None or (self.stage == "held" and not self.is_scout(person)):
            return others
        return [self.held, *others]

    def check(self, tap: Tap) -> None:
        if tap.item not in range(len(self.items)):
            raise CfvizError("This room has no such item.")
        if tap.value not in (None, *range(self.low, self.high + 1)):
            raise CfvizError(f"A rating here is a whole number from {self.scale}.")


def read_code(typed: str) -> str:
    """
    >>> read_code("K7M2P-x9qrt")
    'k7m2px9qrt'
    """
    return re.sub(r"[\s-]", "", typed.lower())


def free_nickname(wanted: str, taken: Iterable[str]) -> str:
    """
    >>> free_nickname(" Sam ", ["Sam", "Sam (2)"])
    'Sam (3)'
    """
    wanted, taken = _label(wanted, "A nickname", LONGEST_NICKNAME), set(taken)
    numbered = (f"{wanted} ({number})" for number in range(2, len(taken) + 2))
    return next(name for name in (wanted, *numbered) if name not in taken)


def tidy(text: str) -> str:
    """A name as a room keeps it."""
    return unicodedata.normalize("NFC", " ".join(_UNSEEN.sub(" ", text).split()))


def _label(text: str, what: str, longest: int) -> str:
    text = tidy(text)
    if not any(unicodedata.category(sign)[0] in "LNSP" for sign in text):
        raise CfvizError(f"{what} needs at least one character that can be seen.")
    if len(text) > longest:
        raise CfvizError(f'{what} can have {longest} characters, and "{text[:20]}…" has more.')
    return text
