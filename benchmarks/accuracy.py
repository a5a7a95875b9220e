"""The bare names' accuracy over five folds, against the limits that they must keep.

python -m benchmarks.accuracy --ml-100k u.data --latest-small ratings.csv \\
    --movietweetings ratings.dat [FILE ...]

The film club, simulated classes and simulated noise are always scored. It exits with 1 on a miss.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

import numpy as np

import cfviz
from benchmarks.report import table
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.scoring import score
from cfviz.io.simulate import film_club
from cfviz.ratings import Ratings

RATERS = "svd", "svdpp", "nmf", "bayes"
RANKERS = "user-knn", "item-knn", "als", "bpr", "ease"
MOST_RMSE = {
    "ml-100k": (0.915, 0.912, 0.918, 0.880),
    "latest-small": (0.860, 0.853, 0.863, 0.820),
    "movietweetings": (1.545, 1.545, 1.55, 1.53),
    "film-club": (0.75, 0.73, 0.77, 0.69),
}
FIRST_RELEASE_NDCG = {
    "ml-100k": (0.3574, 0.3462, 0.4085, 0.3671, 0.4158),
    "latest-small": (0.2525, 0.2526, 0.2812, 0.2618, 0.3215),
}
NDCG_SLACK = 0.005
COVERED = 0.77, 0.83
ENOUGH_TO_COVER = 1000  # with fewer ratings, chance alone moves the share covered out of that range
SIGNAL = 0.99  # there is one where the biases' RMSE is below this share of the global mean's


@dataclass
class Case:
    """One data set, or several of a kind whose figures are averaged."""

    name: str
    sets: list[Ratings]
    split: str = "random"
    rmse: dict[str, float] = field(default_factory=dict)
    ndcg: dict[str, float] = field(default_factory=dict)
    covered: float = np.nan

    def measure(self) -> None:
        folds = [Folds(one, Protocol(split=self.split))[n] for one in self.sets for n in range(5)]
        for name in ("mean", "bias", *RATERS):
            errors, covered = [], []
            for fold in folds:
                model, test = cfviz.fit(name, fold.train), fold.test
                errors.append(score(fold, model, ["ratings"]).metrics["rmse"])
                if model.gives_intervals:
                    low, high = model.intervals(test.users, test.items)
                    covered.append(np.mean((low <= test.values) & (test.values <= high)))
            self.rmse[name], self.covered = fmean(errors), fmean(covered or [self.covered])
        for name in RANKERS if self.name in FIRST_RELEASE_NDCG else ():
            scores = (score(fold, cfviz.fit(name, fold.train), ["ranking"]) for fold in folds)
            self.ndcg[name] = fmean(one.metrics["ndcg"] for one in scores)

    def misses(self) -> Iterator[str]:
        mean, bias = self.rmse["mean"], self.rmse["bias"]
        anywhere = 1.01 * bias if bias < SIGNAL * mean else 1.05 * mean
        for name, most in zip(RATERS, MOST_RMSE.get(self.name, [anywhere] * 4), strict=True):
            if self.rmse[name] > most:
                yield f"{name} has RMSE {self.rmse[name]:.4f}, over {most:.4f}"
        before = FIRST_RELEASE_NDCG.get(self.name, ())
        for (name, now), then in zip(self.ndcg.items(), before, strict=True):
            if now < then - NDCG_SLACK:
                yield f"{name} has nDCG@10 {now:.4f}, and had {then}"
        if (
            sum(map(len, self.sets)) >= ENOUGH_TO_COVER
            and not COVERED[0] <= self.covered <= COVERED[1]
        ):
            yield f"the intervals cover {self.covered:.1%}"

    def row(self) -> list[str]:
        self.measure()
        return [self.name, *(f"{error:.4f}" for error in self.rmse.values()), f"{self.covered:.1%}"]


def simulated() -> Iterator[Case]:
    yield Case("film-club", [cfviz.load_example("film-club")])
    for users, items, full in (12, 10, 0.7), (25, 20, 0.5), (60, 40, 0.2):
        classes = [film_club(users, items, full, seed=seed).ratings for seed in range(6)]
        yield Case(f"six simulated classes, {users} × {items}", classes)
        random = np.random.default_rng(0)
        noise = [replace(one, values=random.integers(1, 6, len(one))) for one in classes]
        yield Case("the same cells, with random ratings", noise)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = "ml-100k", "latest-small", "movietweetings"
    for name in known:
        parser.add_argument(f"--{name}", dest=name, metavar="FILE")
    parser.add_argument("files", nargs="*", metavar="FILE", help="in which 0 is a rating")
    given = vars(parser.parse_args())
    cases = [
        Case(name, [cfviz.read_ratings(given[name])], "blocks" if name == "ml-100k" else "random")
        for name in known
        if given[name]
    ]
    cases += [Case(Path(f).name, [cfviz.read_ratings(f, missing="none")]) for f in given["files"]]
    cases += simulated()
    raters = [f"`{name}`" for name in ("mean", "bias", *RATERS)]
    table(["RMSE", *raters, "80% intervals cover"], (case.row() for case in cases))
    print()
    ranked = ([one.name, *(f"{x:.4f}" for x in one.ndcg.values())] for one in cases if one.ndcg)
    table(["nDCG@10", *(f"`{name}`" for name in RANKERS)], ranked)
    if misses := [f"Missed on {case.name}: {miss}." for case in cases for miss in case.misses()]:
        raise SystemExit("\n".join(misses))


if __name__ == "__main__":
    main()
