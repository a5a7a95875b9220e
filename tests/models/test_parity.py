"""cfviz against Surprise, implicit and plain linear algebra, each used directly."""

import sys

import numpy as np
import pytest
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from cfviz import Similarity, fit
from cfviz.execution.progress import Cancelled, listening
from cfviz.io.simulate import long_tailed
from cfviz.models.first_release import upgraded
from cfviz.models.inverse import ridge_inverse
from cfviz.models.surprise_models import SURPRISE_MEASURES
from tests.models.samples import every_pair, sample

WHOLE = sample(40, 30)
# As in a fold: indices are not in order of appearance, and one user and one item are unseen.
TRAIN = WHOLE.take(np.flatnonzero((WHOLE.users != 3) & (WHOLE.items != 5))[::-1])


def without_dislikes(ratings):
    x = ratings.sparse(ratings.values).toarray()
    return np.where(x > 2, x, 0)


def trainset(ratings):
    frame, reader = ratings.to_frame(), surprise.Reader(rating_scale=(1, 5))
    return surprise.Dataset.load_from_df(frame, reader).build_full_trainset()


def estimates(algorithm, ratings, users, items):
    algorithm.fit(trainset(ratings))
    pairs = zip(ratings.user_labels[users], ratings.item_labels[items], strict=True)
    return [algorithm.predict(user, item, clip=False).est for user, item in pairs]


@pytest.mark.parametrize(
    ("spec", "algorithm"),
    [
        (upgraded("svd"), surprise.SVD(random_state=7)),
        (upgraded("svdpp"), surprise.SVDpp(random_state=7)),
        (upgraded("nmf"), surprise.NMF(random_state=7)),
        ("nmf:solver=multiplicative", surprise.NMF(random_state=7)),
        (
            "svdpp:factors=3,epochs=7,learning_rate=0.03,regularization=0.1",
            surprise.SVDpp(n_factors=3, n_epochs=7, lr_all=0.03, reg_all=0.1, random_state=7),
        ),
        ("bias", surprise.BaselineOnly(verbose=False)),
        ("surprise-svd", surprise.SVD(random_state=7)),
        ("surprise-svdpp", surprise.SVDpp(random_state=7)),
        ("surprise-nmf", surprise.NMF(random_state=7)),
        ("surprise-slope-one", surprise.SlopeOne()),
        ("surprise-co-clustering", surprise.CoClustering(random_state=7)),
    ],
)
def test_predictions_are_surprises(spec, algorithm):
    users, items = every_pair(TRAIN)
    ours = fit(spec, TRAIN, seed=7).score_pairs(users, items).values
    np.testing.assert_allclose(ours, estimates(algorithm, TRAIN, users, items), rtol=0, atol=1e-9)


@pytest.mark.parametrize("axis", ["user", "item"])
@pytest.mark.parametrize(("ours", "theirs"), SURPRISE_MEASURES.items())
def test_similarities_are_surprises(axis, ours, theirs):
    options = {"name": theirs, "user_based": axis == "user"}
    expected = surprise.KNNBasic(sim_options=options, verbose=False).fit(trainset(TRAIN)).sim
    order = TRAIN.first_seen(axis)
    table = np.nan_to_num(Similarity(TRAIN, axis, ours).table(order, order).similarity)
    np.fill_diagonal(table, 1)
    np.testing.assert_allclose(table, expected, atol=1e-9)


@pytest.mark.parametrize("axis", ["user", "item"])
@pytest.mark.parametrize(
    ("predictor", "algorithm"),
    [
        ("weighted", surprise.KNNBasic),
        ("mean-centered", surprise.KNNWithMeans),
        ("z-score", surprise.KNNWithZScore),
        ("baseline", surprise.KNNBaseline),
    ],
)
def test_knn_predicts_unrated_cells_as_surprise_does(axis, predictor, algorithm):
    users, items = np.nonzero(np.isnan(WHOLE.window(range(40), range(30))))
    theirs = algorithm(k=5, sim_options={"user_based": axis == "user"}, verbose=False)
    model = fit(f"{axis}-knn:k=5,similarity=msd,beta=0,predictor={predictor}", WHOLE)
    expected = estimates(theirs, WHOLE, users, items)
    np.testing.assert_allclose(model.score_pairs(users, items).values, expected, atol=1e-9)


def test_slope_one_keeps_half_stars():
    halves, wholes = sample(low=0.5, high=5, levels=10), sample(low=1, high=10, levels=10)
    users, items = every_pair(halves)
    ours = fit("surprise-slope-one", halves).score_pairs(users, items).values
    np.testing.assert_allclose(2 * ours, estimates(surprise.SlopeOne(), wholes, users, items))


def test_als_is_implicits():
    """Both round to single precision, so each is set against implicit's run in double."""

    def theirs(dtype):
        als = AlternatingLeastSquares(4, 2.0, alpha=0.5, iterations=10, dtype=dtype, random_state=7)
        if dtype == np.float64:
            start = np.random.default_rng(7).random((70, 4), np.float32) * 0.01
            als.user_factors, als.item_factors = np.split(start.astype(float), [40])
        als.fit(csr_matrix(without_dislikes(WHOLE)), show_progress=False)
        return als.user_factors @ als.item_factors.T

    with threadpool_limits(1, "blas"):
        single, double = theirs(np.float32), theirs(np.float64)
    ours = fit("als:factors=4,regularization=2", WHOLE, seed=7).score_block(np.arange(40))
    np.testing.assert_allclose(single, double, atol=5e-5)
    np.testing.assert_allclose(ours, double, atol=5e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="implicit's draws depend on the C++ library")
@pytest.mark.parametrize("ratings", [WHOLE, long_tailed(900, 700, 3000)], ids=["full", "sparse"])
def test_bpr_is_implicits_plus_popularity(ratings):
    likes = ratings.take(ratings.values >= 4)
    theirs = BayesianPersonalizedRanking(
        63, 0.05, 0.02, iterations=9, num_threads=1, random_state=7
    )
    theirs.fit(likes.sparse(np.ones(len(likes))), show_progress=False)
    expected = theirs.user_factors @ theirs.item_factors.T + np.log1p(likes.counts("item"))
    ours = fit("bpr:epochs=9", ratings, seed=7).score_block(np.arange(ratings.n_users))
    np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="implicit's draws depend on the C++ library")
@pytest.mark.parametrize("spec", ["als:factors=4,regularization=2", "bpr:epochs=9"])
def test_the_librarys_own_models_give_the_same_scores(spec):
    ours, theirs = (fit(one, WHOLE, seed=7) for one in (spec, f"implicit-{spec}"))
    everyone = np.arange(WHOLE.n_users)
    np.testing.assert_allclose(ours.score_block(everyone), theirs.score_block(everyone), atol=1e-4)


@pytest.mark.parametrize("shape", [(12, 25), (25, 12)])
def test_ease_is_one_ridge_regression_for_each_item(shape):
    ratings = sample(*shape, density=0.6)
    x = without_dislikes(ratings)
    expected = np.empty(x.shape)
    for item in range(x.shape[1]):
        rest = np.delete(x, item, axis=1)
        ridge = rest.T @ rest + 30 * np.eye(rest.shape[1])
        expected[:, item] = rest @ np.linalg.solve(ridge, rest.T @ x[:, item])
    ours = fit("ease:regularization=30", ratings).score_block(np.arange(len(x)))
    np.testing.assert_allclose(ours, expected, atol=1e-9)


@pytest.mark.parametrize("density", [0.03, 0.3])
@pytest.mark.parametrize(
    ("penalty", "single", "error"), [(500, True, 1e-5), (1, True, 1e-8), (1e-3, False, 1e-6)]
)
def test_the_inverse_by_halves_is_lapacks(density, penalty, single, error):
    x = sample(300, 601, density)
    x = x.sparse(x.values)
    expected = np.linalg.inv((x.T @ x).toarray() + penalty * np.eye(x.shape[1]))
    found = ridge_inverse(x, penalty, single)
    assert np.abs(found - expected).max() < error * np.abs(expected).max()
    assert (found == found.T).all()


def test_ease_can_be_cancelled_all_through_its_inversion():
    ratings, chances = sample(700, 600, 0.05), []
    with listening(chances.append):
        fit("ease", ratings)

    def cancel_at_the_last(_):
        chances.pop()
        if not chances:
            raise Cancelled

    assert len(chances) > 50
    with listening(cancel_at_the_last), pytest.raises(Cancelled):
        fit("ease", ratings)


def test_ease_keeps_to_the_most_rated_items_past_its_limit():
    top = fit("ease:max_items=8", WHOLE).top_n(range(40), 30)
    assert set(top.items[~top.fallback].ravel()) - {-1} == set(WHOLE.popular_items[:8])
