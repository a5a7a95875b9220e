"""cfviz beside Surprise, Cornac and implicit, on the same five folds, in one run.

python -m benchmarks.peers u.data:blocks ratings.csv
"""

import argparse
import time
from collections.abc import Callable
from statistics import fmean, median
from typing import Any

import cornac
import numpy as np
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

import cfviz
from benchmarks.report import hardware, table
from cfviz import warm_up
from cfviz.evaluation.folds import Fold, Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.models import SEVEN
from cfviz.models.als import ALS
from cfviz.ratings import Ratings

# Each peer gets cfviz's settings where it has them. Surprise's KNNs keep their default similarity.
SURPRISE: dict[str, Callable[[], Any]] = {
    "user-knn": lambda: surprise.KNNWithMeans(verbose=False),
    "item-knn": lambda: surprise.KNNWithMeans(sim_options={"user_based": False}, verbose=False),
    "svd": lambda: surprise.SVD(random_state=0),
    "svdpp": lambda: surprise.SVDpp(random_state=0),
    "nmf": lambda: surprise.NMF(random_state=0),
}
KNN = {"k": 40, "similarity": "pearson", "mean_centered": True, "verbose": False}
CORNAC: dict[str, Callable[[], Any]] = {
    "user-knn": lambda: cornac.models.UserKNN(**KNN),
    "item-knn": lambda: cornac.models.ItemKNN(**KNN),
    "svd": lambda: cornac.models.SVD(k=100, max_iter=20, learning_rate=0.005, lambda_reg=0.02),
    "nmf": lambda: cornac.models.NMF(k=15, max_iter=50),
    "bpr": lambda: cornac.models.BPR(k=63, max_iter=30, learning_rate=0.05, lambda_reg=0.02),
}
Outcome = tuple[float, float, float]  # seconds, RMSE, nDCG@10


def rows(ratings: Ratings) -> list[tuple[str, str, float]]:
    return list(ratings.to_frame()[["user", "item", "rating"]].itertuples(index=False, name=None))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_cfviz(ratings: Ratings, split: str, names: list[str]) -> Outcome:
    runs = [timed(lambda: cfviz.compare(ratings, names, split=split)) for _ in range(3)]
    result = runs[0][1][names[0]]
    return median(seconds for seconds, _ in runs), result.mean("rmse"), result.mean("ndcg")


def run_surprise(folds: list[Fold], name: str) -> Outcome:
    scale = folds[0].train.scale
    data = surprise.Dataset(surprise.Reader(rating_scale=(scale.low, scale.high)))
    pairs = [([(*row, None) for row in rows(fold.train)], rows(fold.test)) for fold in folds]
    seconds, answers = timed(
        lambda: [SURPRISE[name]().fit(data.construct_trainset(a)).test(b) for a, b in pairs]
    )
    return seconds, fmean(surprise.accuracy.rmse(one, verbose=False) for one in answers), np.nan


def run_cornac(folds: list[Fold], name: str) -> Outcome:
    liked = folds[0].train.scale.liked_from
    metrics = [cornac.metrics.NDCG(k=10), *([] if name == "bpr" else [cornac.metrics.RMSE()])]
    pairs = [(rows(fold.train), rows(fold.test)) for fold in folds]

    def evaluate(train: list, test: list) -> dict[str, float]:
        method = cornac.eval_methods.BaseMethod.from_splits(train, test, rating_threshold=liked)
        return method.evaluate(CORNAC[name](), metrics, user_based=False)[0].metric_avg_results

    seconds, found = timed(lambda: [evaluate(*pair) for pair in pairs])
    rmse, ndcg = (fmean(one.get(key, np.nan) for one in found) for key in ("RMSE", "NDCG@10"))
    return seconds, rmse, ndcg


def run_implicit(folds: list[Fold]) -> Outcome:
    """The bare fits and top-10 calls, on every core, with no metric."""
    seconds = 0.0
    for fold in folds:
        chosen = ALS().settings_for(fold.train)
        matrix = fold.train.sparse(chosen.confidence * fold.train.strengths).astype(np.float32)
        with threadpool_limits(1, "blas"):
            start = time.perf_counter()
            als = AlternatingLeastSquares(
                chosen.factors, chosen.regularization, iterations=chosen.epochs
            )
            als.fit(matrix, show_progress=False)
            als.recommend(fold.ranked_users, matrix[fold.ranked_users], N=10)
            seconds += time.perf_counter() - start
    return seconds, np.nan, np.nan


def written(outcome: Outcome | None) -> str:
    if outcome is None:
        return ""
    seconds, *accuracy = outcome
    return " · ".join([f"{seconds:.2f} s", *("–" if np.isnan(x) else f"{x:.4f}" for x in accuracy)])


def benchmark(path: str, split: str) -> None:
    ratings = cfviz.read_ratings(path)
    splits = Folds(ratings, Protocol(split=split))
    folds, lines, surprise_total = [splits[number] for number in range(5)], [], 0.0
    for name in (*SEVEN, "ease", "popular"):
        ours = run_cfviz(ratings, split, [name])
        peers = [
            run_surprise(folds, name) if name in SURPRISE else None,
            run_cornac(folds, name) if name in CORNAC else None,
            run_implicit(folds) if name == "als" else None,
        ]
        surprise_total += peers[0][0] if peers[0] else 0
        fastest = min((peer[0] for peer in peers if peer), default=None)
        gain = f"{fastest / ours[0]:.1f}×" if fastest else ""
        lines.append([f"`{name}`", written(ours), *map(written, peers), gain])
    seven = run_cfviz(ratings, split, list(SEVEN))[0]
    totals = [f"{seven:.2f} s", f"{surprise_total:.1f} s (five)", "", ""]
    lines.append(["All seven", *totals, f"{surprise_total / seven:.0f}×"])
    print(f"\n{ratings}, split {split}. Each cell is time · RMSE · nDCG@10.\n")
    table(["Model", "cfviz", "Surprise", "Cornac", "implicit", "Speed-up"], lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE[:blocks]")
    files = parser.parse_args().files
    print(hardware())
    warm_up.run_every_kernel()
    for given in files:
        benchmark(
            given.removesuffix(":blocks"), "blocks" if given.endswith(":blocks") else "random"
        )
