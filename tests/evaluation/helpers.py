import time

import numpy as np
import pandas as pd

from cfviz import Ratings, Scale
from cfviz.events import Events


def until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise AssertionError("It never happened.")


def numbers(comparison):
    """Everything but the times."""
    table = comparison.table()
    return table.drop(columns=[name for name in table if name.endswith("seconds")])


def pairs(ratings):
    frame = ratings.to_frame()
    return set(zip(frame["user"], frame["item"], strict=True))


def same_scores(one, other):
    for metric in ("rmse", "ndcg", "coverage"):
        np.testing.assert_allclose(one.folds.get(metric, 0), other.folds.get(metric, 0), rtol=1e-9)


def log(rows, kind="implicit", **rules):
    """From rows of user, item, time and, if wanted, value."""
    frame = pd.DataFrame([(*row, 1)[:4] for row in rows], columns=["user", "item", "time", "value"])
    (users, user_labels), (items, item_labels) = (
        pd.factorize(frame[axis].astype(str)) for axis in ("user", "item")
    )
    rules.setdefault("repeats", "sum" if kind == "implicit" else "latest")
    events = Events(users, items, frame["value"], frame["time"], **rules)
    return Ratings.from_events(user_labels, item_labels, events, kind=kind, scale=Scale(1, 5))
