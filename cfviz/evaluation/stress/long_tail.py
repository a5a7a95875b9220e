"""How each model's recommendations spread over the popularity curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cfviz.evaluation.list_metrics import HEAD_SHARE
from cfviz.evaluation.stress.experiment import Experiment, Outcome, list_length, some
from cfviz.models import Model
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class LongTail(Experiment):
    """Its one figure, `shown`, is how many lists hold each item, most rated item first."""

    def levels(self, ratings: Ratings) -> list[int]:
        return [0]

    def training_data(self, ratings: Ratings, level: int) -> Ratings:
        return ratings

    def measure(self, model: Model, ratings: Ratings) -> dict[str, Any]:
        lists = model.top_n(some(ratings.first_seen("user")), list_length(ratings)).items
        shown = np.bincount(lists[lists >= 0], minlength=ratings.n_items)
        return {"shown": shown[ratings.popular_items]}

    def conclusions(self, outcome: Outcome, ratings: Ratings) -> dict[str, str]:
        rated = popularity(ratings)
        head = head_size(len(rated))
        which = f"the {head:,} most popular items" if head > 1 else "the most popular item"
        whole = "interactions" if ratings.implicit else "ratings"
        said = f"The head, {which} of {len(rated):,}, has {head_share(rated):.0%} of the {whole}"
        shares = {s: head_share(c[0]) for s, c in outcome.curves("shown").items() if c.any()}
        order = sorted(shares, key=shares.__getitem__)
        told = [f"{shares[spec]:.0%} under {spec.label}" for spec in order]
        if not told:
            return {"shown": f"{said}. There is nothing left to recommend."}
        differ = shares[order[-1]] - shares[order[0]] >= 0.005
        gets = f"from {told[0]} to {told[-1]}" if differ else f"{shares[order[0]]:.0%}"
        return {"shown": f"{said}. Its share of the recommendations is {gets}."}


def popularity(ratings: Ratings) -> np.ndarray:
    return ratings.counts("item")[ratings.popular_items]


def head_size(items: int) -> int:
    return int(np.ceil(HEAD_SHARE * items))


def head_share(counts: np.ndarray) -> float:
    return counts[: head_size(len(counts))].sum() / max(counts.sum(), 1)
