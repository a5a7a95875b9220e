"""Every user's list and every item's similar items, as the tables that are handed over."""

import numpy as np
import pandas as pd

from cfviz.models import Model, serving


def every_list(model: Model, n: int) -> pd.DataFrame:
    return as_exported(serving.lists(model, np.arange(model.train.n_users), n), model)


def as_exported(lists: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Lists that say what their scores are, with predicted ratings clipped to the scale."""
    fallback, scores, kind = lists["fallback"], lists["score"], model.score_kind
    if kind == "predicted rating":
        scores = scores.where(fallback, model.train.scale.clip(scores))
    lists = lists.assign(score=scores, fallback=np.where(fallback, "popularity", kind))
    return lists.rename(columns={"fallback": "score_is"})
