import time

import numpy as np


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
