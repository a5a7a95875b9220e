"""Invented ratings, and ways to write them in the shapes of public data sets."""

import hashlib
import random
from datetime import UTC, datetime
from typing import NamedTuple

NAMES = [first + last for first in ("Al", "Bo", "Cy", "Di") for last in ("", "na", "ra", "ko")]
TITLES = [f"{a} {b}" for a in ("Moss", "Iron", "Sky", "Deep") for b in ("Keep", "Tide", "Road")]
TITLES += [f"{title}s" for title in TITLES]
_chance = random.Random(1)


def _hashed(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def _row(user, item):
    """All that a line may say. `u`, `i`, `r` and `t` are the user, item, rating and time."""
    stars, time = _chance.choice([1, 2, 3, 3, 4, 4, 4, 5, 5]), _chance.randrange(10**9, 14 * 10**8)
    ten, few = 2 * stars - _chance.randint(0, 1), int(_chance.paretovariate(1.5)) - 1
    event = _chance.choices([0, 1, 2], [8, 2, 1])[0]
    return {
        **{"u": user + 1, "name": NAMES[user], "user_hash": _hashed(user), "age": 20 + user},
        **{"i": item * 37 + 11, "k": item + 1, "title": TITLES[item], "item_hash": _hashed(~item)},
        **{"kind": item % 4 + 1, "price": item * 1.5 + 0.99},
        **{"t": time, "d": datetime.fromtimestamp(time, UTC), "row_hash": _hashed(time)},
        **{"r": stars, "ten": ten, "like": int(stars > 2), "joke": _chance.uniform(-10, 10)},
        **{"or_0": ten * (few < 1), "or_minus": ten if few < 1 else -1},
        **{"plays": int(_chance.paretovariate(0.6)), "few": few, "qty": few % 4 + 1},
        **{"other": _chance.randint(1, 5), "bit": _chance.randint(0, 1)},
        **{"event": event, "action": ["view", "addtocart", "transaction"][event]},
    }


BY_USER = [
    [_row(user, item) for item in _chance.sample(range(len(TITLES)), _chance.randint(5, 12))]
    for user in range(len(NAMES))
]
ROWS = [row | {"n": n} for n, row in enumerate((r for own in BY_USER for r in own), 1)]


class Shape(NamedTuple):
    """Each text is a format for a row. `{U}`, `{I}` and `{V}` are its user, item and value."""

    header: str
    line: str
    user: str = "{u}"
    item: str = "{i}"
    value: str = "{r}"
    answers: tuple[str, ...] = ()  # how the option begins that answers each question
    by: str = "u"
    cell: str = ""  # with this, a line holds all of a user's items, in `{cells}`
    blank: str | None = None  # with this, it holds a cell for every item
    between: str = ","

    def fields(self, row):
        parts = zip("UIV", (self.user, self.item, self.value), strict=True)
        return row | {key: part.format(**row) for key, part in parts}

    def truth(self):
        return {(row["U"], row["I"], float(row["V"])) for row in map(self.fields, ROWS)}

    def file(self):
        if not self.cell:
            rows = map(self.fields, sorted(ROWS, key=lambda row: row[self.by]))
            return (
                "\n".join([self.header, *(self.line.format(**r) for r in rows)]).lstrip().encode()
            )
        items = [self.item.format(k=k, title=t, i=0) for k, t in enumerate(TITLES, 1)]
        lines = [self.header.format(items=self.between.join(items))]
        for own in BY_USER:
            cells = {row["I"]: self.cell.format(**row) for row in map(self.fields, own)}
            if self.blank is not None:
                cells = {item: cells.get(item, self.blank) for item in items}
            whole = {"cells": self.between.join(cells.values()), "count": len(own)}
            lines.append(self.line.format(**self.fields(own[0]), **whole))
        return "\n".join(lines).lstrip().encode()
