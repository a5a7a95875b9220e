"""Does a reading make sense? Each check names a sign that the file was taken the wrong way."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading.headings import is_named, names_people, sign, words
from cfviz.io.reading.notes import listing, quote
from cfviz.io.reading.options import Reading, ReadOptions
from cfviz.io.reading.rules import Rules
from cfviz.io.reading.sides import items_first
from cfviz.io.reading.table import Table
from cfviz.io.reading.titles import GENRES
from cfviz.ratings import Axis, Ratings

ENOUGH = 6  # ratings, below which anything may be chance
NEARLY_ALL = 0.95
FEW_USERS, MANY_EACH = 4, 15
LARGE_RATING, LARGE_COUNT = 100, 500
_OWN_EXPORTS = {"const": "IMDb", "letterboxd uri": "Letterboxd", "exclusive shelf": "Goodreads"}


class Guessed(NamedTuple):
    ratings: Ratings
    ids: bool  # whether the users and items were told by their cells, or by a vague heading
    values: bool
    across: Axis | None  # what the columns of a matrix are


CHECKS: Rules[Guessed, str] = Rules()


@CHECKS.rule("each user has just one rating, like a list", "a,x,1|b,x,2|c,y,3|d,y,4|e,x,5|f,x,1")
def users_are_entries_of_a_list(it: Guessed) -> bool:
    ratings = it.ratings
    named = items_first(ratings.item_labels[:500], ratings.user_labels[:500])
    enough = len(ratings) >= (3 if ratings.implicit else ENOUGH)
    return it.ids and enough and not named and ratings.n_users >= NEARLY_ALL * len(ratings)


@CHECKS.rule("no item has more than one user", "a,p,1|a,q,2|a,r,3|b,s,4|b,t,5|b,u,1")
def items_belong_to_one_user(it: Guessed) -> bool:
    enough = len(it.ratings) >= ENOUGH or (it.across, it.ratings.n_users) == ("user", 1)
    return it.ids and enough and len(it.ratings) <= it.ratings.n_items / NEARLY_ALL


@CHECKS.rule(
    "a few users hold a great many rows", "|".join(f"{'NCV'[n % 3]},{n // 2}" for n in range(60))
)
def users_are_types_of_record(it: Guessed) -> bool:
    users, rows = it.ratings.n_users, len(it.ratings.log)
    return it.ids and not it.across and users <= FEW_USERS and rows >= MANY_EACH * users


@CHECKS.rule("the values are as large as ids", "user,item,|a,x,8023|a,y,5120|b,x,40980|b,z,31007")
def values_are_ids(it: Guessed) -> bool:
    values = it.ratings.values
    share, large = (0.5, LARGE_COUNT) if it.ratings.implicit else (0.75, LARGE_RATING)
    return it.values and np.quantile(values, share) > large and not (values % 1).any()


@CHECKS.rule(
    "its columns are on different scales", ",Long,Seen|a,90,512|b,95,760|c,99,301|d,80,455"
)
def columns_measure_different_things(it: Guessed) -> bool:
    ratings = it.ratings
    if not it.across or not it.values or ratings.values.max() <= 10:
        return False
    ends = _ends(ratings, it.across)
    ends = ends[ends["size"] >= max(3, 0.8 * ends["size"].max())]
    return len(ends) > 1 and ends["min"].max() > 2 * ends["max"].min() + 10


@CHECKS.rule(
    "most columns hold only 0 or 1, as a list of genres does",
    ",Mine,War,Noir|a,7,1,1|b,4,1,|c,9,,1|d,6,1,1|e,3,1,1|f,8,1,1|g,5,1,1",
)
def columns_are_flags_beside_a_score(it: Guessed) -> bool:
    if not it.across or not it.values or it.ratings.implicit:
        return False
    ends = _ends(it.ratings, it.across)
    return 0.5 < (ends["max"][ends["size"] >= ENOUGH] == 1).mean() < 1


@CHECKS.rule("its users would be genres", "title,Action,Drama,War|a,1,,1|b,,1,1|c,1,1,")
def users_are_genres(it: Guessed) -> bool:
    return it.ids and it.ratings.user_labels[:30].str.title().isin(GENRES).sum() > 2


@CHECKS.rule("it is a table of similarities", ",a,b,c|a,1,0.2,0.5|b,0.2,1,0.3|c,0.5,0.3,1")
def each_row_matches_itself(it: Guessed) -> bool:
    ratings = it.ratings
    if not (it.ids and it.across and ratings.user_labels.equals(ratings.item_labels)):
        return False
    diagonal = ratings.values[ratings.users == ratings.items]
    return len(diagonal) > 2 and np.allclose(diagonal, 1) and bool((ratings.values % 1).any())


@CHECKS.rule("most rows repeat the name of another", "user,U,B|a,5,|a,4,2|a,,3|b,1,1|b,2,5")
def rows_share_their_names(it: Guessed) -> bool:
    names = it.ratings.labels("item" if it.across == "user" else "user")[:1000]
    return it.ids and bool(it.across) and names.str.contains(r" \(\d{1,3}\)$").mean() > 0.5


def _ends(ratings: Ratings, axis: Axis) -> pd.DataFrame:
    return pd.Series(ratings.values).groupby(ratings.indices(axis)).agg(["min", "max", "size"])


def doubt(reading: Reading, given: ReadOptions) -> str | None:
    """What has no sense in a reading. What the options or plain headings say is not doubted."""
    used, ratings = reading.options, reading.ratings
    ids = values = given.layout is None
    across: Axis | None = None
    if used.layout == "wide":
        across = "user" if used.items_in_rows else "item"
    elif used.layout != "long":
        values = False
    else:
        named = names_people(used.user or "") and sign(used.item or "", "item")
        # Where no two rows share a user or an item, a cell may hold all of a user's items.
        lone = ENOUGH <= len(ratings) <= min(ratings.n_users, ratings.n_items)
        ids = not ((named and not lone) or (given.user and given.item))
        valued = any(sign(used.rating or "", role) for role in ("rating", "count"))
        values = not (valued or given.rating)
    found = CHECKS.first(Guessed(ratings, ids, values, across))
    return found.outcome if found else None


def refuse_own_export(table: Table) -> None:
    """One person's ratings, as IMDb, Letterboxd and Goodreads export them, have no users."""
    headings = {" ".join(words(heading)): heading for heading in table.header[:60]}
    site = next((site for mark, site in _OWN_EXPORTS.items() if mark in headings), None)
    own = headings.keys() & {"your rating", "you rated", "my rating", "my score"}
    users = [h for h in headings.values() if sign(h, "user") and "author" not in words(h)]
    listed = any(is_named(heading, "item") for heading in headings.values())
    if (site and not any(map(names_people, users))) or (own and listed and not users):
        raise CfvizError(
            f"This is one person's export{f' from {site}' if site else ''}: it has no users, and "
            "collaborative filtering compares many. Put several people's exports in one table, "
            f"with a column {quote('user')} before {listing(table.header[:2])}."
        )
