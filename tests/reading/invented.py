"""One invented club's ratings, and ways to write them down."""

import random

import pytest

from cfviz.io.reading import Question, ReadOptions, read

USERS = ["Ada", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lu"]
ITEMS = ["Moss Keep", "Iron Tide", "Lantern Road", "Sky Orchard", "Deep Ferry", "Paper Kings"]
_chance = random.Random(1)
ROWS = [(u, i, _chance.randint(1, 5)) for u in USERS for i in ITEMS if _chance.random() < 0.7]
TRUTH = set(ROWS)
BY_USER = {user: {i: value for u, i, value in ROWS if u == user} for user in USERS}


def text(rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows).encode()


def long(header, spell=str):
    return text([header, *((user, item, spell(value)) for user, item, value in ROWS)]).lstrip()


def wide(spell=str):
    rows = ([u, *(spell(own[i]) if i in own else "" for i in ITEMS)] for u, own in BY_USER.items())
    return text([["Name", *ITEMS], *rows])


def question(data, **options):
    with pytest.raises(Question) as asked:
        read(data, ReadOptions(**options))
    return asked.value


def answered(data, words=""):
    """The ratings, after the first answer that has these words."""
    answer = next(one for one in question(data).answers if words in one.label)
    return read(data, answer.apply(ReadOptions())).ratings
