"""Another system's lists or predicted ratings, in the shapes that they come in."""

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.own_files.columns import (
    SCORE,
    Columns,
    by_id,
    by_title,
    counts_up,
    items_in,
    labels_in,
    numbers_in,
    share_known,
    table_of,
)
from cfviz.io.reading.cells import as_labels
from cfviz.io.reading.headings import best_named, is_id
from cfviz.io.reading.notes import listing, quote
from cfviz.io.reading.sources import Source
from cfviz.io.reading.table import Column, Table
from cfviz.ratings import Ratings


def read_lists(source: Source, data: Ratings) -> pd.DataFrame:
    """The user and the item of each entry, with each user's best first.

    A row is one entry, in the order of its rank, of its score or of the file. Or it is a user's
    whole list, across the columns or in one cell.

    >>> from cfviz import load_example
    >>> read_lists(b"Bob,Item3|Item1", load_example("five-friends"))["item"].tolist()
    ['Item3', 'Item1']
    """
    found = Columns.of(source, data)
    users, ranks = labels_in(found.user), found.ranks
    scores = found.headed(SCORE) or best_named(found.numbers, "rating")
    if not (ranks or scores) and users[users != ""].is_unique:
        after = [one for one in found.table.columns if one.index >= found.item.index]
        across = [one for one in after if share_known(one, data, "item") or one == found.item]
        cells = pd.DataFrame({one.index: labels_in(one) for one in across}).set_axis(users).stack()
        lists = pd.DataFrame({"user": cells.index.get_level_values(0), "item": cells.to_numpy()})
        if len(across) == 1:
            lists = lists.assign(item=[items_in(cell, data) for cell in cells]).explode("item")
    else:
        lists = pd.DataFrame({"user": users, "item": labels_in(found.item)})
        for column in (ranks or scores or found.unheaded or _unknown_order(found))[:1]:
            numbers = numbers_in(column)
            lowest_first = bool(ranks) or (not scores and counts_up(column, found.user))
            lists = lists.iloc[np.argsort(numbers if lowest_first else -numbers, kind="stable")]
    lists = lists[lists["item"].fillna("") != ""]
    return by_id(lists, data).drop_duplicates(ignore_index=True)


def _unknown_order(found: Columns) -> list[Column]:
    """Ranks under another name. Other numbers that would reorder the lists are in doubt."""
    if ranks := [one for one in found.numbers if counts_up(one, found.user)]:
        return ranks
    for column in (one for one in found.numbers if one.numeric and not is_id(one.heading)):
        steps = pd.Series(numbers_in(column)).groupby(found.user.codes).diff()
        if (steps > 0).any():
            raise CfvizError(
                f'Does {quote(column.name)} order the lists? If so, head it "score" (highest '
                'first) or "rank" (lowest first). If not, remove it.'
            )
    return []


def read_predictions(source: Source, data: Ratings) -> pd.DataFrame:
    """The user, the item and the prediction of each pair, from rows of those or from a matrix."""
    if data.implicit:
        raise CfvizError("This data has no ratings to predict. Enter lists instead.")
    table = table_of(source, data)
    heads = by_title(pd.Index(as_labels(table.row(0), table.literal)), data)
    if heads[1:].isin(data.item_labels).mean() > 0.5 and table.row(0)[0] not in data.user_labels:
        found = _filled_matrix(table.rows(slice(1, None)), heads)
    else:
        columns = Columns.of(source, data)
        # Beside other numbers, "rating" may well be the true one.
        guesses = columns.headed(SCORE) or [c for c in columns.numbers if not is_id(c.heading)]
        if len(guesses) != 1:
            have = f"It could be {listing([one.name for one in guesses])}." if guesses else ""
            raise CfvizError(f'It needs one column of numbers, headed "prediction". {have}'.strip())
        ids = {"user": labels_in(columns.user), "item": labels_in(columns.item)}
        found = pd.DataFrame(ids | {"prediction": numbers_in(guesses[0])})
    found = by_id(found.dropna(), data).drop_duplicates(ignore_index=True)
    for user, item in found.loc[found.duplicated(["user", "item"]), ["user", "item"]].to_numpy():
        raise CfvizError(f"It has two different predictions for {quote(user)} and {quote(item)}.")
    return found


def _filled_matrix(body: Table, items: pd.Index) -> pd.DataFrame:
    users = labels_in(Column(body, 0))
    cells = {"user": users.repeat(len(items) - 1), "item": np.tile(items[1:], len(users))}
    return pd.DataFrame(cells | {"prediction": body.numbers[body.codes[:, 1:]].ravel()})
