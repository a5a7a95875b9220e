"""The dense search against the sparse one, and both in pieces."""

import numpy as np
import pandas as pd
import pytest

from cfviz import Ratings, Similarity, compute, fit
from cfviz.errors import CfvizError
from cfviz.evaluation.curves import sweep
from cfviz.execution.progress import Cancelled, listening
from cfviz.models.predictors import Predictor
from cfviz.similarity import MEASURES, dense, kernels, search
from tests.models.samples import held_out, sample

COSINES = [name for name, measure in MEASURES.items() if measure.formula <= kernels.WHOLE_COSINE]


def uneven():
    """Rare items, users with next to nothing, and users who give one rating to everything."""
    full = sample(400, 70, 0.8, -10, 10, 201, seed=2)
    chance = np.random.default_rng(2).random(len(full))
    kept = full.take((chance < 0.03) | ((full.items >= 5) & (full.users >= 20)))
    values = np.where(kept.users % 40 == 0, 3, kept.values)
    return Ratings.from_rows(kept.users, kept.items, values)


def implicit():
    ratings = sample(400, 20, 0.65, seed=3)
    return Ratings.from_rows(ratings.users, ratings.items)


DATA = {
    "stars": lambda: sample(400, 30, 0.7),
    "many ties": lambda: sample(400, 6, 0.8, levels=3, seed=1),
    "uneven": uneven,
    "implicit": implicit,
    "far from 0": lambda: sample(400, 30, 0.7, 1e6, 1e6 + 4),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(dense, "_TILE", 150)
    monkeypatch.setattr(search, "_PIECE", 300_000)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    ("k", "floor", "beta", "min_overlap"), [(4, 0.0, 20, 1), (1, -np.inf, 0, 1), (9, -np.inf, 0, 4)]
)
def test_the_dense_search_finds_what_the_sparse_one_does(data, k, floor, beta, min_overlap):
    train, test = held_out(DATA[data]())
    everyone, rule = np.arange(train.n_users, dtype=np.int32), kernels.Rule(k, floor)
    order = np.argsort(test.users, kind="stable")
    candidates = Predictor(train, "user", "mean-centered").candidates
    for measure in COSINES:
        similarity = Similarity(train, "user", measure, beta, min_overlap)
        assert dense.suits(similarity.space, k)
        found = similarity.nearest(everyone, k, floor)
        indices, best = kernels.nearest(similarity.space, everyone, k, floor)
        np.testing.assert_allclose(found.similarity, best, rtol=0, atol=2e-12)
        np.testing.assert_array_equal(found.indices, indices)
        weighted = k > 1
        question = candidates, test.items, rule, weighted, lambda: None
        averages = similarity.search.averages(test.users, *question)
        expected = kernels.average_for_pairs(
            similarity.space, test.users[order], candidates, test.items[order], rule, weighted
        )
        np.testing.assert_allclose(averages[order], expected, rtol=0, atol=1e-8)


def test_the_dense_search_settles_nearly_everything_itself():
    train, test = held_out(DATA["stars"]())
    grid = dense.DenseSpace(Similarity(train, "user", "pearson", 20).space)
    candidates, rule = Predictor(train, "user", "weighted").candidates, kernels.Rule(4, 0.0)
    assert grid.nearest(np.arange(400, dtype=np.int32), 4, 0.0, 2)[-1].mean() > 0.9
    assert grid.averages(test.users, candidates, test.items, rule, True, 16)[-1].mean() > 0.9


@pytest.mark.parametrize("settings", ["", ",neighborhood=overall", ",own_neighbor=true"])
def test_many_predictions_at_once_are_those_that_are_explained(settings):
    ratings = DATA["stars"]()
    model = fit(f"user-knn:k=5{settings}", ratings)
    users, items = ratings.users[:40], ratings.items[:40]
    pairs = zip(ratings.user_labels[users], ratings.item_labels[items], strict=True)
    expected = [model.explain(*pair).score for pair in pairs]
    assert model.score_pairs(users, items).values == pytest.approx(expected)


def test_a_newcomer_to_dense_items_gets_the_predictions_that_are_explained():
    matrix = pd.DataFrame(sample(21, 200, 0.8).window(range(21), range(200)))
    fitted, train = (
        fit("item-knn:k=3", Ratings.from_matrix(matrix[:20])),
        Ratings.from_matrix(matrix),
    )
    assert dense.suits(fitted.similarity.space, 3)
    model, items = fitted.fold_in(train), np.arange(40)
    expected = [model.explain(train.user_labels[-1], i).score for i in train.item_labels[items]]
    scores = model.score_pairs(np.full(40, train.n_users - 1), items)
    assert scores.values == pytest.approx(expected)


def test_sparse_data_and_other_measures_are_not_searched_densely():
    assert not dense.suits(Similarity(sample(400, 200, 0.05), "user", "pearson").space, 4)
    assert not dense.suits(Similarity(DATA["stars"](), "user", "msd").space, 4)


@pytest.mark.parametrize("spec", ["user-knn:k=5", "user-knn:similarity=msd", "item-knn"])
def test_a_search_can_be_cancelled_between_its_pieces(spec, monkeypatch):
    monkeypatch.setattr(search, "_PIECE", 20_000)
    ratings = DATA["stars"]()
    model = fit(spec, ratings)
    for ask in (
        lambda: model.score_pairs(ratings.users, ratings.items),
        lambda: model.top_n(np.arange(ratings.n_users)),
    ):
        chances = []

        def cancel_at_the_third(steps, chances=chances):
            chances.append(steps)
            if len(chances) == 3:
                raise Cancelled

        with listening(cancel_at_the_third), pytest.raises(Cancelled):
            ask()


def test_a_sweep_in_pieces_is_the_sweep_in_one(monkeypatch):
    def swept(piece):
        monkeypatch.setattr(search, "_PIECE", piece)
        curve = sweep(sample(60, 30), "user-knn", "k", [2, 7])
        return np.array(
            [one.folds[metric] for one in curve.values() for metric in ("rmse", "ndcg")]
        )

    assert swept(2_000) == pytest.approx(swept(10**9), rel=1e-12)


def test_a_k_too_large_for_lists_still_predicts(monkeypatch):
    monkeypatch.setattr(compute, "MEMORY_BUDGET", 1_000)
    model = fit("item-knn:k=10000", sample())
    assert model.predict("u0", "i0").fallback is None
    with pytest.raises(CfvizError, match="lists with k=10000 would need"):
        model.top_n([0])
