"""Training, watched: snapshots of a corner, and the error on ratings that are kept back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfviz.factorization.corner import Corner
from cfviz.models import Settings, Spec
from cfviz.models.base import OnEpoch
from cfviz.models.factors import FactorModel
from cfviz.ratings import Ratings

HELD_OUT = 0.2
SNAPSHOTS = 40  # with the corner's size, this bounds the memory of a run
_CLEARLY = 1.07  # a held-out error that is less far above another may be so by chance
SAMPLE = 20_000  # ratings, or pairs, behind each point of a curve


@dataclass(frozen=True)
class Run:
    corner: Corner
    targets: np.ndarray
    held_out_cells: np.ndarray  # true in the corner where a rating was kept back
    held_out_count: int
    predicts_ratings: bool  # if so the curves are RMSE; if not, the share of misordered pairs
    epochs: np.ndarray
    scores: np.ndarray  # epochs × the corner
    training: np.ndarray
    held_out: np.ndarray  # NaN if nothing could be kept back
    settings: Settings  # with every auto worked out

    @property
    def best(self) -> int:
        """The snapshot with the lowest held-out error."""
        return int(np.argmin(self.held_out))

    @property
    def overfits(self) -> bool:
        """Whether the held-out error has risen from its lowest while the training error fell."""
        return self.overfits_beside(self.training[self.best], self.held_out[self.best])

    def overfits_beside(self, training: float, held_out: float) -> bool:
        """Whether it ends below this error in training, and clearly above that one held out."""
        return bool(self.training[-1] < training and self.held_out[-1] > _CLEARLY * held_out)


def hold_out(ratings: Ratings, seed: int = 0) -> tuple[Ratings, Ratings]:
    """Training and held-out ratings. Every user keeps two to train on, and every item one."""
    order = np.random.default_rng(seed).permutation(len(ratings))
    spare = np.ones(len(ratings), bool)
    for indices in ratings.users, ratings.users, ratings.items:
        one_each, rows = np.full(indices.max(initial=0) + 1, -1), order[spare[order]]
        one_each[indices[rows]] = rows
        spare[one_each[one_each >= 0]] = False
    held = np.zeros(len(ratings), bool)
    held[order[spare[order]][: round(HELD_OUT * len(ratings))]] = True
    return ratings.take(~held), ratings.take(held)


def watch(spec: Spec, ratings: Ratings, seed: int = 0, *, report: OnEpoch | None = None) -> Run:
    """Fit the model on most of the ratings, and keep snapshots along the way."""
    model: Any = spec.build(seed)
    train, held = hold_out(ratings)
    corner = Corner.of(ratings, rows=5)
    measure = _rmse if model.predicts_ratings else _misordered
    errors = [measure(model, part, ratings) for part in (train, held)]
    epochs, scores, curves = [], [], []

    def snapshot(epoch: int, model: FactorModel) -> None:
        if _is_kept(epoch, model.settings.epochs):
            epochs.append(epoch)
            scores.append(corner.scores(model))
            curves.append([error() for error in errors])
        if report:
            report(epoch, model)

    with np.errstate(over="ignore", invalid="ignore"):  # a run that diverges ends in a refusal
        model.fit(train, snapshot)
    training, held_out = np.transpose(curves)
    return Run(
        corner, corner.targets(model), np.isfinite(corner.signal(held)), len(held),
        model.predicts_ratings, np.array(epochs), np.array(scores), training, held_out,
        model.settings,
    )  # fmt: skip


def paused(
    spec: Spec, ratings: Ratings, epochs: int, seed: int = 0, *, report: OnEpoch | None = None
) -> Any:
    """The model as it stands after this many of its epochs."""

    def pause(epoch: int, model: FactorModel) -> None:
        if epoch == epochs:
            raise StopIteration
        if report:
            report(epoch, model)

    model = spec.build(seed)
    try:
        return model.fit(ratings, pause)
    except StopIteration:
        return model


def _is_kept(epoch: int, epochs: int) -> bool:
    """Every one, or else evenly many that end at the last. Even steps keep NMF's swing out."""
    step = 1 if epochs <= SNAPSHOTS else 2 * -(-epochs // (2 * SNAPSHOTS))
    return (epochs - epoch) % step == 0


def _rmse(model: FactorModel, part: Ratings, whole: Ratings) -> Callable[[], float]:
    part = part.take(np.random.default_rng(0).permutation(len(part))[:SAMPLE])

    def measure() -> float:
        scores = whole.signal_scale.clip(model.score_pairs(part.users, part.items).values)
        return _mean((scores - part.signal) ** 2) ** 0.5

    return measure


def _misordered(model: FactorModel, part: Ratings, whole: Ratings) -> Callable[[], float]:
    """How often an item that the user never rated is put above one that they did: 1 − AUC."""
    part, random = model.positives(part), np.random.default_rng(0)
    rows = random.integers(max(len(part), 1), size=SAMPLE if len(part) else 0)
    others = random.integers(whole.n_items, size=len(rows))
    cells = part.users[rows].astype(np.int64) * whole.n_items + others
    blank = ~np.isin(cells, whole.users.astype(np.int64) * whole.n_items + whole.items)
    users, items, others = part.users[rows[blank]], part.items[rows[blank]], others[blank]

    def measure() -> float:
        gaps = model.score_pairs(users, items).values - model.score_pairs(users, others).values
        return _mean((1 - np.sign(gaps)) / 2)

    return measure


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan
