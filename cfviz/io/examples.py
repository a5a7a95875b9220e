"""The bundled examples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.shop import shop
from cfviz.io.simulate import click_log, film_club
from cfviz.paths import BUNDLED_DATA
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class Example:
    name: str
    about: str
    build: Callable[[], Ratings]


def _matrix(file: str) -> Callable[[], Ratings]:
    return lambda: Ratings.from_matrix(pd.read_csv(BUNDLED_DATA / file, index_col=0))


EXAMPLES = {
    "five-friends": Example(
        "Five friends",
        "Five people and five items: small enough to check every number by hand.",
        _matrix("five-friends.csv"),
    ),
    "harsh-rater": Example(
        "The harsh rater",
        "Why ratings are centered on each user's mean. Table 2.1 of Aggarwal's Recommender "
        "Systems: The Textbook.",
        _matrix("harsh-rater.csv"),
    ),
    "one-gap": Example(
        "One gap",
        "One rating to predict. A classroom variant of the example in Jannach and others' "
        "Recommender Systems: An Introduction.",
        _matrix("one-gap.csv"),
    ),
    "alice": Example(
        "Alice",
        "One rating to predict, from chapter 2 of Jannach and others' Recommender Systems: An "
        "Introduction.",
        _matrix("alice.csv"),
    ),
    "utility-matrix": Example(
        "The utility matrix",
        "Four users and seven films, from chapter 9 of Mining of Massive Datasets.",
        _matrix("utility-matrix.csv"),
    ),
    "twelve-users": Example(
        "Twelve users",
        "The item-based example of Stanford's course on mining massive data sets.",
        _matrix("twelve-users.csv"),
    ),
    "look-alikes": Example(
        "Look-alikes",
        "Who is most like Ana? A flat rater, a harsh one, her opposite and a partial match each "
        "win under some measure.",
        _matrix("look-alikes.csv"),
    ),
    "film-club": Example(
        "Film club (simulated)",
        "300 invented viewers rate 120 real films, with five planted tastes, harsh and generous "
        "raters, and a long tail.",
        lambda: film_club().ratings,
    ),
    "clicks": Example(
        "Shop clicks (simulated)",
        "How often 400 invented shoppers clicked 80 products: implicit data, with no ratings.",
        lambda: click_log().ratings,
    ),
    "shop": Example(
        "Shop events (simulated)",
        "Forty weeks of an invented shop: views, additions to the cart, removals and purchases, "
        "with planted tastes, seasons and habits.",
        shop,
    ),
}
DEFAULT_EXAMPLE = "five-friends"


@cache
def load_example(key: str) -> Ratings:
    """One of `EXAMPLES`, by its key.

    >>> load_example("five-friends")
    <Ratings: 5 users × 5 items, 15 ratings from 1 to 5>
    """
    if key not in EXAMPLES:
        raise CfvizError(f'There is no example "{key}". There are: {", ".join(EXAMPLES)}.')
    return EXAMPLES[key].build()
