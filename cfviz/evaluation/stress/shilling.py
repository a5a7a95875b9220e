"""What a growing attack does to one item's predicted rating and to its place in lists."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from cfviz.evaluation.stress.attacks import Attack
from cfviz.evaluation.stress.experiment import Experiment, Outcome, list_length, some
from cfviz.models import Model, Spec
from cfviz.ratings import Ratings
from cfviz.words import listed

if TYPE_CHECKING:
    from cfviz.models.knn import KNN

SIZES = (0, 0.01, 0.02, 0.05, 0.1, 0.2)  # fakes, as a share of the real users
FORMATS = {"rating": ".2f", "share": ".0%"}
_REAL_SHOWN, _FAKES_SHOWN = 20, 10


@dataclass(frozen=True)
class Shilling(Experiment):
    """The victims are the real users who have not rated the item."""

    attack: Attack

    def contestants(self, specs: list[Spec], ratings: Ratings) -> list[Spec]:
        return [one for spec in specs for one in (spec, unweighted(spec, ratings))]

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
            twins = twins_among(curves, ratings).values()
            if chosen := {spec: curves[spec] for spec in curves if spec not in twins}:
                said[name] = _moves(chosen, name, title.lower(), self.attack.goal)
        return said


def figure_titles(ratings: Ratings) -> dict[str, str]:
    return {"rating": "Predicted rating", "share": f"Share of top-{list_length(ratings)} lists"}


def unweighted(spec: Spec, ratings: Ratings) -> Spec:
    """A KNN without the significance weighting that it has on this data. Any other is itself."""
    weighted = spec.model.neighbor_axis and vars(spec.build().settings_for(ratings)).get("beta")
    return spec.replace(beta=0) if weighted else spec


def twins_among(specs: Collection[Spec], ratings: Ratings) -> dict[Spec, Spec]:
    """Each KNN that has significance weighting, and the same without."""
    twins = {spec: unweighted(spec, ratings) for spec in specs}
    return {spec: twin for spec, twin in twins.items() if twin != spec and twin in specs}


def effect_of_weighting(outcome: Outcome, ratings: Ratings) -> dict[str, str]:
    """As `conclusions`, with a line for each KNN: with significance weighting and without."""
    said = {}
    for name in FORMATS:
        curves = outcome.curves(name)
        said[name] = "\n".join(
            f"{spec.label}: {_span(curves[spec], name)} with weighting, "
            f"{_span(curves[twin], name)} without."
            for spec, twin in twins_among(curves, ratings).items()
        )
    return said


def _span(curve: np.ndarray, name: str) -> str:
    return " to ".join(f"{round(value, 2):{FORMATS[name]}}" for value in curve[[0, -1]])


def _moves(curves: dict[Spec, np.ndarray], name: str, title: str, goal: str) -> str:
    """From the first point of each line to its last, as both are written."""
    places = 2  # those of a rating, and of a share in whole percent
    moved = {
        spec: (round(curve[-1], places) - round(curve[0], places)) * (1 if goal == "push" else -1)
        for spec, curve in curves.items()
    }
    told = {spec: f"{spec.label} ({_span(curve, name)})" for spec, curve in curves.items()}
    order = sorted(moved, key=moved.__getitem__, reverse=True)
    hit, backfired = [s for s in order if moved[s] > 0], [s for s in order if moved[s] < 0]
    still = [spec.label for spec in order if moved[spec] == 0]
    meant, opposite = ("rises", "falls") if goal == "push" else ("falls", "rises")
    said = []
    if hit and np.isclose(moved[hit[0]], moved[hit[-1]]):
        said.append(f"The {title} {meant} under {listed(map(told.__getitem__, hit))}.")
    elif hit:
        said.append(
            f"The {title} {meant} most under {told[hit[0]]} and least under {told[hit[-1]]}."
        )
    if backfired:
        what, where = "it" if hit else f"the {title}", listed(map(told.__getitem__, backfired))
        said.append(f"The attack backfires under {where}: {what} {opposite}.")
    if still:
        whole = f"The {title} ends where it began."
        said.append(f"It ends where it began under {listed(still)}." if said else whole)
    return " ".join(said)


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
    weighted = cast("KNN", spec.build().fit(attacked)).similarity
    tables = {
        similarity.beta: similarity.table(shown, shown).similarity
        for similarity in (weighted.undiscounted(), weighted)
    }
    return Disguise(attacked.names("user")[shown].tolist(), fakes, tables, weighted.measure.title)
