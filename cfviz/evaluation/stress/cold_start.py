"""How good a model is for users of whom it knows only a few ratings."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cfviz.errors import CfvizError
from cfviz.evaluation import list_metrics
from cfviz.evaluation.comparison import with_baselines
from cfviz.evaluation.folds import Fold
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.scoring import score
from cfviz.evaluation.stress.experiment import (
    MOST_USERS,
    Experiment,
    Outcome,
    list_length,
    some,
)
from cfviz.models import Model, Spec
from cfviz.models.seen import Seen
from cfviz.ratings import Ratings
from cfviz.words import counted, listed

KNOWN = (0, 1, 2, 5, 10, 20)
ENOUGH_USERS = 20
_MOST_CUT = 1 / 3  # of the users; the rest keep their ratings, for the models to learn from


class Newcomers(NamedTuple):
    """The users who are cut. Each one's ratings are shuffled, and the first few become known."""

    users: np.ndarray
    levels: list[int]
    turns: np.ndarray  # each row's place in its user's shuffle; -1 for the other users' rows

    @classmethod
    def of(cls, ratings: Ratings) -> Newcomers:
        counts = ratings.counts("user")
        most = min(int(_MOST_CUT * np.count_nonzero(counts)), MOST_USERS)
        wanted = max(min(most, ENOUGH_USERS), 1)
        levels = [known for known in KNOWN if np.count_nonzero(counts > known) >= wanted]
        if most == 0 or len(levels) < 2:
            raise CfvizError(
                "Too few users have two ratings or more, so there is nothing to take away from "
                "them. Try the film club."
            )
        users = some(np.flatnonzero(counts > levels[-1]), most)
        turns, random = np.full(len(ratings), -1, np.int32), np.random.default_rng(0)
        for user in users:
            turns[ratings.by_user.rows[ratings.by_user.span(user)]] = random.permutation(
                counts[user]
            )
        return cls(users, levels, turns)


@dataclass(frozen=True)
class ColdStart(Experiment):
    """At every level the same users are tested on the same ratings: those that no level reveals."""

    def contestants(self, specs: list[Spec], ratings: Ratings) -> list[Spec]:
        """A baseline that knows nothing learns nothing, and would only stretch the axis."""
        every = with_baselines(specs, ratings)
        return [spec for spec in every if spec in specs or not spec.model.knows_nothing]

    def seen(self, ratings: Ratings) -> Seen:
        return "exclude"

    def levels(self, ratings: Ratings) -> list[int]:
        return Newcomers.of(ratings).levels

    def training_data(self, ratings: Ratings, level: int) -> Ratings:
        return ratings.take(Newcomers.of(ratings).turns < level)

    def measure(self, model: Model, ratings: Ratings) -> dict[str, Any]:
        newcomers, length = Newcomers.of(ratings), list_length(ratings)
        turns, most = newcomers.turns, newcomers.levels[-1]
        fold = Fold(model.train, ratings.take(turns >= most), length)
        figures = score(fold, model, ["ratings"]).metrics
        if len(users := fold.ranked_users):
            # An item that a later level reveals would count as a miss, so no level may list it.
            top = model.top_n(users, length + most).items
            reserved = ratings.take((turns >= 0) & (turns < most)).by_user
            barred = list_metrics.shared(
                top, reserved.others[reserved.starts[users, None] + np.arange(most)]
            )
            order = np.argsort(barred, axis=1, kind="stable")[:, :length]
            hits = np.take_along_axis(fold.hits(top), order, axis=1)
            figures["ndcg"] = list_metrics.accuracy(hits, fold.relevant_counts, length)[
                "ndcg"
            ].mean()
        return {name: figures[name] for name in ("ndcg", "rmse") if name in figures}

    def conclusions(self, outcome: Outcome, ratings: Ratings) -> dict[str, str]:
        tested, said = len(Newcomers.of(ratings).users), {}
        for name in DECIDING.values():
            sign = -1 if METRICS[name].lower_is_better else 1
            curves = {spec: sign * curve for spec, curve in outcome.curves(name).items()}
            baselines = (spec for spec in curves if spec.model.is_baseline)
            baseline = max(baselines, key=lambda spec: curves[spec][-1], default=None)
            if tested < ENOUGH_USERS:
                said[name] = f"With {counted(tested, 'user')} to test, this is mostly chance."
            elif baseline:
                rivals = [spec for spec in curves if not spec.model.is_baseline]
                ahead = {spec: curves[spec] > curves[baseline] for spec in rivals}
                unit = "interaction" if ratings.implicit else "rating"
                said[name] = _when(ahead, baseline.label, outcome.levels, unit)
        return said


def _when(ahead: dict[Spec, np.ndarray], baseline: str, levels: list[int], unit: str) -> str:
    """From which level on each model stays ahead of the baseline."""
    by_level = defaultdict(list)
    for spec, leads in ahead.items():
        by_level[int(np.flatnonzero(~leads).max(initial=-1)) + 1].append(spec.label)
    behind = by_level.pop(len(levels), None)
    parts = [
        f"{listed(by_level[at])} from {counted(levels[at], unit)} on" for at in sorted(by_level)
    ]
    said = [f"Ahead of {baseline}: {'; '.join(parts)}."] if parts else []
    if behind:
        of = "" if parts else f" of {baseline}"
        said.append(f"Not ahead{of} at {levels[-1]}: {listed(behind)}.")
    return " ".join(said)
