"""Every user's list and every item's similar items, as the tables that are handed over."""

import numpy as np
import pandas as pd

from cfviz.models import Model, Spec
from cfviz.recommending.lists import follows_the_trend

STAND_IN = "item-knn"  # says which items are alike for a model that cannot


def every_list(model: Model, n: int) -> pd.DataFrame:
    """One row for each place in each user's list.

    If a newcomer would not simply get the most popular items, their list follows with a blank user.
    """
    tables = [model.recommend_all(n)]
    if follows_the_trend(model):
        anyone = model.recommend_new((), n)
        tables.append(anyone.assign(user="", rank=np.arange(len(anyone)) + 1))
    return as_exported(pd.concat(tables, ignore_index=True), model)


def as_exported(lists: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Lists that say what their scores are, with predicted ratings clipped to the scale."""
    fallback, scores, kind = lists["fallback"], lists["score"], model.score_kind
    if kind == "predicted rating":
        scores = scores.where(fallback, model.train.scale.clip(scores))
    lists = lists.assign(score=scores, fallback=np.where(fallback, "popularity", kind))
    return lists.rename(columns={"fallback": "score_is"})


def every_similar(model: Model, n: int) -> pd.DataFrame:
    if not model.relates_items:
        model = Spec.parse(STAND_IN).build().fit(model.train).only(model.allowed)
    return model.similar(None, n).assign(model=model.name)
