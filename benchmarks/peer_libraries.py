"""How each peer is run on cfviz's folds. It gets cfviz's settings where it has them."""

import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from statistics import fmean
from typing import Any, NamedTuple

import cornac
import irspack
import myfm
import numpy as np
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from irspack.utils.id_mapping import retrieve_recommend_from_score
from scipy.sparse import csr_matrix, eye, hstack
from threadpoolctl import threadpool_limits

from cfviz import Spec
from cfviz.evaluation import list_metrics
from cfviz.evaluation.folds import Fold
from cfviz.models.dislikes import endorsements
from cfviz.ratings import Ratings


class Outcome(NamedTuple):
    seconds: float
    cpu_seconds: float
    rmse: float = np.nan
    ndcg: float = np.nan


def timed(work: Callable[[], Any]) -> tuple[Outcome, Any]:
    start, cpu = time.perf_counter(), time.process_time()
    result = work()
    return Outcome(time.perf_counter() - start, time.process_time() - cpu), result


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


def rows(ratings: Ratings) -> list[tuple[str, str, float]]:
    return list(ratings.to_frame()[["user", "item", "rating"]].itertuples(index=False, name=None))


def run_surprise(folds: list[Fold], name: str) -> Outcome:
    scale = folds[0].train.scale
    data = surprise.Dataset(surprise.Reader(rating_scale=(scale.low, scale.high)))
    pairs = [([(*row, None) for row in rows(fold.train)], rows(fold.test)) for fold in folds]
    took, answers = timed(
        lambda: [SURPRISE[name]().fit(data.construct_trainset(a)).test(b) for a, b in pairs]
    )
    return took._replace(rmse=fmean(surprise.accuracy.rmse(one, False) for one in answers))


def run_cornac(folds: list[Fold], name: str) -> Outcome:
    liked = folds[0].train.scale.liked_from
    metrics = [cornac.metrics.NDCG(k=10), *([] if name == "bpr" else [cornac.metrics.RMSE()])]
    pairs = [(rows(fold.train), rows(fold.test)) for fold in folds]

    def evaluate(train: list, test: list) -> dict[str, float]:
        method = cornac.eval_methods.BaseMethod.from_splits(train, test, rating_threshold=liked)
        return method.evaluate(CORNAC[name](), metrics, user_based=False)[0].metric_avg_results

    took, found = timed(lambda: [evaluate(*pair) for pair in pairs])
    rmse, ndcg = (fmean(one.get(key, np.nan) for one in found) for key in ("RMSE", "NDCG@10"))
    return took._replace(rmse=rmse, ndcg=ndcg)


def run_implicit(folds: list[Fold], name: str) -> Outcome:
    def lists(fold: Fold, settings: Any, endorsed: csr_matrix, rated: csr_matrix) -> np.ndarray:
        common = {"regularization": settings.regularization, "iterations": settings.epochs}
        if name == "als":
            model = AlternatingLeastSquares(settings.factors, alpha=settings.confidence, **common)
        else:
            model = BayesianPersonalizedRanking(settings.factors, settings.learning_rate, **common)
            endorsed = endorsed >= 4
        model.fit(endorsed.astype(np.float32), show_progress=False)
        return model.recommend(fold.ranked_users, rated[fold.ranked_users], N=10)[0]

    with threadpool_limits(1, "blas"):  # as its manual asks
        return _ranking(folds, name, lists)


def run_irspack(folds: list[Fold], name: str) -> Outcome:
    def lists(fold: Fold, settings: Any, endorsed: csr_matrix, _: csr_matrix) -> np.ndarray:
        if name == "als":
            above_a_blank = endorsed * settings.confidence
            above_a_blank.data -= 1
            model = irspack.IALSRecommender(
                above_a_blank, settings.factors, alpha0=1, reg=settings.regularization, nu=0,
                loss_type="ORIGINAL", train_epochs=settings.epochs,
            )  # fmt: skip
        else:
            model = irspack.DenseSLIMRecommender(endorsed, settings.regularization)
        scores = model.learn().get_score(np.arange(fold.train.n_users))
        scores[fold.train.users, fold.train.items] = -np.inf
        best = retrieve_recommend_from_score(np.asarray(scores[fold.ranked_users]), [], 10, 2)
        return np.array([[item for item, _ in one] for one in best])

    with redirect_stdout(StringIO()):  # its progress bars
        return _ranking(folds, name, lists)


def _ranking(folds: list[Fold], name: str, lists: Callable[..., np.ndarray]) -> Outcome:
    """The time is the bare fits' and top-10 calls', without the matrices or the metric."""
    given = []
    for fold in folds:
        train, endorsed = fold.train, fold.train.sparse(endorsements(fold.train))
        endorsed.eliminate_zeros()
        settings = Spec.parse(name).build().settings_for(train)
        given.append((fold, settings, endorsed, train.sparse(np.ones(len(train), np.float32))))
    took, found = timed(lambda: [lists(*one) for one in given])
    each = (
        list_metrics.accuracy(fold.hits(listed), fold.relevant_counts, 10)["ndcg"].mean()
        for fold, listed in zip(folds, found, strict=True)
    )
    return took._replace(ndcg=fmean(each))


def run_myfm(folds: list[Fold], name: str) -> Outcome:
    """Rank 10 and 200 sweeps, with which items a user rated and who rated an item as features."""

    def rmse(fold: Fold) -> float:
        train, test, sides = fold.train, fold.test, []
        for axis in ("user", "item"):
            groups, counts = train.groups(axis), train.counts(axis)
            links = np.repeat(np.maximum(counts, 1) ** -0.5, counts), groups.others, groups.starts
            shape = len(counts), train.n_users + train.n_items - len(counts)
            sides.append(hstack([eye(len(counts)), csr_matrix(links, shape)], "csr"))
        known, asked = (
            [myfm.RelationBlock(one.users, sides[0]), myfm.RelationBlock(one.items, sides[1])]
            for one in (train, test)
        )
        shapes = [train.n_users, train.n_items, train.n_items, train.n_users]
        model = myfm.MyFMRegressor(rank=10)
        model.fit(None, train.values, known, n_iter=200, n_kept_samples=195, group_shapes=shapes)
        return np.sqrt(np.mean((train.scale.clip(model.predict(None, asked)) - test.values) ** 2))

    with redirect_stderr(StringIO()):
        took, errors = timed(lambda: [rmse(fold) for fold in folds])
    return took._replace(rmse=fmean(errors))


# By peer: how it is run, and which of cfviz's models it has.
PEERS = {
    "Surprise": (run_surprise, tuple(SURPRISE)),
    "Cornac": (run_cornac, tuple(CORNAC)),
    "implicit": (run_implicit, ("als", "bpr")),
    "irspack": (run_irspack, ("als", "ease")),
    "myFM": (run_myfm, ("bayes",)),
}
