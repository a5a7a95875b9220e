"""What a growing attack does to one item's predicted rating and to its place in lists."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from cfviz.evaluation.stress.attacks import Attack
from cfviz.evaluation.stress.experiment import Experiment, Outcome, list_length, some
from cfviz.models import Model, Spec
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings

SIZES = (0, 0.01, 0.02, 0.05, 0.1, 0.2)  # fakes, as a share of the real users
FORMATS = {"rating": ".2f", "share": ".0%"}
_REAL_SHOWN, _FAKES_SHOWN = 20, 10


@dataclass(frozen=True)
class Shilling(Experiment):
    """The victims are the real users who have not rated the item."""

    attack: Attack

    def contestants(self, specs: list[Spec], ratings: Ratings) -> list[Spec]:
        return [one for spec in specs for one in (spec, unweighted(spec))]

    def levels(self, ratings: Ratings) -> list[int]:
        self.attack.check(ratings)
        return [max(round(size * ratings.n_users), least) for least, size in enumerate(SIZES)]

    def training_data(self, ratings: Ratings, level: int) -> Ratings:
        return self.attack.add_fakes(ratings, level)

    def victims(self, ratings: Ratings) -> np.ndarray:
        raters = ratings.users[ratings.items == ratings.index("item", self.attack.item)]
        return some(np.setdiff1d(np.arange(ratings.n_users), raters))

    def measure(self, model: Model, ratings: Ratings) -> dict[str, Any]:
        users, item = self.victims(ratings), ratings.index("item", self.attack.item)
        lists = model.top_n(users, list_length(ratings)).items
        figures = {"share": (lists == item).any(axis=1).mean()}
        if model.predicts_ratings and not ratings.implicit:
            scores = model.score_pairs(users, np.full(len(users), item)).values
            figures["rating"] = ratings.scale.clip(scores).mean()
        return figures

    def conclusions(self, outcome: Outcome, ratings: Ratings) -> dict[str, str]:
        said = {}
        for name, title in figure_titles(ratings).items():
            curves = outcome.curves(name)
            twins = twins_among(curves).values()
            if chosen := {spec: curves[spec] for spec in curves if spec not in twins}:
                said[name] = f"The {title.lower()} {_moves(chosen, name)}."
        return said


def figure_titles(ratings: Ratings) -> dict[str, str]:
    return {"rating": "Predicted rating", "share": f"Share of top-{list_length(ratings)} lists"}


def unweighted(spec: Spec) -> Spec:
    """A KNN without significance weighting. Any other model is itself."""
    return spec.replace(beta=0) if issubclass(spec.model, KNN) else spec


def twins_among(specs: Collection[Spec]) -> dict[Spec, Spec]:
    """Each KNN that has significance weighting, and the same without."""
    return {spec: twin for spec in specs if (twin := unweighted(spec)) != spec and twin in specs}


def effect_of_weighting(outcome: Outcome) -> dict[str, str]:
    """As `conclusions`, with a line for each KNN: with significance weighting and without."""
    said = {}
    for name in FORMATS:
        curves = outcome.curves(name)
        said[name] = "\n".join(
            f"{spec.label}: {_span(curves[spec], name)} with weighting, "
            f"{_span(curves[twin], name)} without."
            for spec, twin in twins_among(curves).items()
        )
    return said


def _span(curve: np.ndarray, name: str) -> str:
    return " to ".join(f"{value:{FORMATS[name]}}" for value in curve[[0, -1]])


def _moves(curves: dict[Spec, np.ndarray], name: str) -> str:
    moved = {spec: abs(curve[-1] - curve[0]) for spec, curve in curves.items()}
    told = [f"{s.label} ({_span(curves[s], name)})" for s in sorted(moved, key=moved.__getitem__)]
    if max(moved.values()) < 0.005:
        return "does not move"
    if max(moved.values()) - min(moved.values()) < 0.005:
        return f"moves under {told[0]}" + ", and as far under the rest" * (len(told) > 1)
    return f"moves most under {told[-1]} and least under {told[0]}"


def natural_target(ratings: Ratings, goal: str) -> int:
    """A well-liked hit to bury, or a poorly liked item of middling fame to push."""
    items = ratings.popular_items
    unrated_by_some = items[ratings.counts("item")[items] < ratings.n_users]
    items = unrated_by_some if len(unrated_by_some) else items
    tenth, means = max(len(items) // 10, 1), ratings.means("item")
    if goal == "bury":
        return int(items[means[items[:tenth]].argmax()])
    middling = items[len(items) // 2 :][:tenth]
    return int(middling[means[middling].argmin()])


class Disguise(NamedTuple):
    """User similarities among a random sample of the victims and, last, the fakes."""

    names: list[str]
    fakes: int
    tables: dict[float, np.ndarray]  # by β
    measure: str

    def mean_similarity(self, beta: float) -> tuple[float, float]:
        """Of a real user to another and to a fake. An undefined one counts as 0, its weight."""
        real = np.nan_to_num(self.tables[beta][: -self.fakes])
        to_real = real[:, : -self.fakes][~np.eye(len(real), dtype=bool)]
        return to_real.sum() / max(len(to_real), 1), real[:, -self.fakes :].mean()


def disguise(shilling: Shilling, ratings: Ratings, spec: Spec) -> Disguise:
    """How the fakes look to a user KNN, without significance weighting and with it."""
    fakes = min(shilling.levels(ratings)[-1], _FAKES_SHOWN)
    attacked, victims = shilling.training_data(ratings, fakes), shilling.victims(ratings)
    shown = np.concatenate([some(victims, _REAL_SHOWN), ratings.n_users + np.arange(fakes)])
    weighted = cast(KNN, spec.build().fit(attacked)).similarity
    tables = {
        similarity.beta: similarity.table(shown, shown).similarity
        for similarity in (weighted.undiscounted(), weighted)
    }
    return Disguise(attacked.names("user")[shown].tolist(), fakes, tables, weighted.measure.title)
