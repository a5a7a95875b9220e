"""Ratings from outside the room, which tell the models what the room alone cannot."""

import numpy as np
import pandas as pd

from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.storage.room import Room, tidy

FILM_SOURCE = "film-club"
FILMS = (
    "Star Wars (1977)",
    "Titanic (1997)",
    "Toy Story (1995)",
    "The Godfather (1972)",
    "The Matrix (1999)",
    "The Shining (1980)",
    "Frozen (2013)",
    "Pulp Fiction (1994)",
    "La La Land (2016)",
    "Jurassic Park (1993)",
    "Get Out (2017)",
    "The Lion King (1994)",
)
MOST_OUTSIDERS = 1_000


def best_known(ratings: Ratings) -> list[str]:
    """As many of the most rated items as there are films."""
    return list(ratings.names("item")[ratings.most_active("item", len(FILMS))])


def raters(source: Ratings, item: str) -> int:
    """How many in the source rated the item of this name."""
    return 0 if source.implicit else int(source.counts("item")[_names(source) == item].sum())


def outsiders(source: Ratings, room: Room, more_items: bool = False) -> pd.DataFrame:
    """Those who rated most of the room's items, on the room's scale, with no names."""
    names = _names(source)
    in_room = names.isin(room.items)
    counts = np.bincount(source.users[in_room[source.items]], minlength=source.n_users)
    users = np.argsort(-counts, kind="stable")[: min(MOST_OUTSIDERS, np.count_nonzero(counts))]
    items = np.flatnonzero((in_room | more_items) & ~names.duplicated())
    values = _moved(source.window(users, items), source.scale, room.scale)
    # No nickname begins with a space.
    return pd.DataFrame(values, [f" {user}" for user in users], names[items])


def _names(source: Ratings) -> pd.Index:
    return source.names("item").map(tidy)


def _moved(values: np.ndarray, old: Scale, new: Scale) -> np.ndarray:
    return new.clip(new.low + (values - old.low) * (new.span / old.span))
