from dataclasses import replace

import numpy as np
import pytest
from implicit.cpu.als import AlternatingLeastSquares
from scipy.special import log_expit

from cfviz.errors import CfvizError
from cfviz.io.edits import add_user
from cfviz.io.examples import load_example
from cfviz.io.simulate import film_club, long_tailed
from cfviz.models import MODELS, SEVEN, Spec, fit
from cfviz.scale import Scale

FOLDING = [name for name, model in MODELS.items() if model.folds_in]


def with_twin(ratings, user):
    mine = ratings.users == user
    given = zip(ratings.item_labels[ratings.items[mine]], ratings.values[mine], strict=True)
    return add_user(ratings, "Twin", dict(given))


@pytest.mark.parametrize("name", [*SEVEN, "ease"])
def test_folding_in_a_users_ratings_gives_nearly_their_list(club, name):
    ratings = club.ratings
    model = fit(name, ratings)
    shared = [
        np.intersect1d(
            model.top_n([user]).items, model.fold_in(with_twin(ratings, user)).top_n([300]).items
        ).size
        for user in range(0, ratings.n_users, 6)
    ]
    assert np.mean(shared) >= 7


@pytest.mark.parametrize("name", SEVEN)
def test_a_few_ratings_turn_the_list_toward_a_taste(club, name):
    ratings, shares = club.ratings, []
    model = fit(name, ratings)
    for taste in range(len(club.tastes)):
        loved = [item for item in ratings.popular_items if club.item_groups[item] == taste][:4]
        grown = add_user(ratings, "New", dict.fromkeys(ratings.item_labels[loved], 5))
        listed = model.fold_in(grown).top_n([ratings.n_users], 5).items[0]
        assert not set(listed) & set(loved)
        shares.append(np.mean(club.item_groups[listed] == taste))
    assert np.mean(shares) > 0.5  # chance is 0.2


@pytest.mark.parametrize("example", ["harsh-rater", "clicks"])
@pytest.mark.parametrize("name", FOLDING)
def test_fold_in_explains_itself_and_leaves_the_model_alone(name, example):
    ratings = load_example(example)
    model, everyone = fit(name, ratings), np.arange(ratings.n_users)
    before = model.score_block(everyone)
    folded = model.fold_in(add_user(ratings, "New", dict.fromkeys(ratings.item_labels[:2], 7)))
    listed = folded.recommend("New", 3)
    assert not listed["fallback"].any()
    for item, score in zip(listed["item"], listed["score"], strict=True):
        assert sum(term.value for term in folded.explain_rank("New", item)) == pytest.approx(score)
    assert model.train is ratings
    np.testing.assert_array_equal(model.score_block(everyone), before)
    if name != "user-knn":  # there the newcomer becomes a neighbor
        np.testing.assert_allclose(folded.score_block(everyone), before, atol=1e-9)


@pytest.mark.parametrize("name", FOLDING)
def test_no_ratings_give_the_popular_items(club, name):
    ratings = club.ratings
    top = fit(name, ratings).fold_in(add_user(ratings, "New", {})).top_n([ratings.n_users])
    assert top.fallback[0]
    usual = ratings.popular_items[:10]
    if name in ("trending", "again"):  # which know what is popular lately
        usual = np.argsort(-fit("trending", ratings).trend, kind="stable")[:10]
    assert top.items[0].tolist() == usual.tolist()


@pytest.mark.parametrize("name", ["svd", "svdpp"])
def test_svd_fold_in_is_slow_gradient_descent_on_the_user_alone(club, name):
    model = fit(f"{name}:factors=4,epochs=50,learning_rate=0.01,regularization=0.1", club.ratings)
    rated = club.ratings.take(club.ratings.users == 3)
    q, n, slices = model.item_factors[rated.items], len(rated), 200
    implicit = model.user_vectors[3] - model.user_factors[3]
    bias, p = 0.0, np.zeros(4)
    for _ in range(50 * slices):
        errors = rated.values - (
            model.mean + bias + model.item_bias[rated.items] + q @ (p + implicit)
        )
        bias += 0.01 / slices * (errors.sum() - n * 0.1 * bias)
        p += 0.01 / slices * (errors @ q - n * 0.1 * p)
    folded = model.fold_in(with_twin(club.ratings, 3))
    np.testing.assert_allclose(folded.user_bias[-1], bias, atol=1e-3)
    np.testing.assert_allclose(folded.user_vectors[-1], p + implicit, atol=1e-3)


def test_nmf_fold_in_is_where_its_own_update_comes_to_rest(club):
    model = fit("nmf:factors=5,solver=multiplicative", club.ratings)
    rated = club.ratings.take(club.ratings.users == 3)
    q, p = model.item_factors[rated.items], np.ones(5)
    for _ in range(20_000):
        p *= (rated.values @ q) / (q @ p @ q + len(q) * 0.06 * p)
    np.testing.assert_allclose(model.fit_user(rated)[1], p, atol=1e-4)


def test_als_fold_in_is_implicits_recalculated_user(club):
    model = fit("als:count_dislikes=true", club.ratings)
    theirs = AlternatingLeastSquares(model.settings.factors, model.settings.regularization)
    theirs.item_factors = model.item_factors.astype(np.float32)
    expected = theirs.recalculate_user(0, club.ratings.sparse(0.5 * club.ratings.values)[3])
    folded = model.fold_in(with_twin(club.ratings, 3))
    np.testing.assert_allclose(folded.user_factors[-1], expected, atol=1e-4)


@pytest.mark.parametrize("n_items", [60, 1500])  # past 1,000 the other items are sampled
def test_bpr_fold_in_maximizes_its_objective(n_items):
    ratings = long_tailed(300, n_items, 9000)
    model, likes = fit("bpr:factors=4", ratings), ratings.take(ratings.liked())
    liked = likes.items[likes.users == 3]
    others = likes.items[~np.isin(likes.items, liked)]  # one entry for each like, as it is drawn
    bias = model.item_bias - np.log1p(likes.counts("item"))

    def objective(p):
        x = bias + model.item_factors @ p
        return log_expit(x[liked, None] - x[others]).mean() - 0.02 / 2 * p @ p

    p = model.fold_in(with_twin(ratings, 3)).user_factors[-1]
    assert all(objective(p) > objective(p + step) for step in [*np.eye(4) / 5, *-np.eye(4) / 5])


@pytest.mark.parametrize("viewers", [30, 200])  # fewer users than items, and more
def test_ease_fold_in_multiplies_by_the_same_weights(viewers):
    ratings = film_club(viewers, 60).ratings
    model = fit("ease:regularization=50,count_dislikes=true", ratings)
    x = ratings.sparse(ratings.values).toarray()
    inverse = np.linalg.inv(x.T @ x + 50 * np.eye(60))
    weights = np.eye(60) - inverse / inverse.diagonal()
    a, b = ratings.popular_items[:2]
    grown = add_user(ratings, "New", {ratings.item_labels[a]: 5, ratings.item_labels[b]: 2})
    scores, rated = model.fold_in(grown).score_block(np.array([viewers]))[0], ratings.popular_items
    np.testing.assert_allclose(scores[rated], (5 * weights[a] + 2 * weights[b])[rated], atol=1e-9)


@pytest.mark.parametrize("name", SEVEN)
def test_fold_in_means_the_same_on_another_scale(club, name):
    wide = replace(club.ratings, values=(club.ratings.values - 1) * 250, scale=Scale(0, 1000))
    spec = Spec.parse(name)
    if name.endswith("knn"):  # the cosine of raw ratings depends on where the scale starts
        spec = spec.replace(similarity="pearson")
    one, other = (fit(spec, r).fold_in(with_twin(r, 3)).top_n([300]) for r in (club.ratings, wide))
    assert one.items.tolist() == other.items.tolist()


def test_fold_in_refuses_what_it_cannot_do():
    ratings = load_example("five-friends")
    with pytest.raises(CfvizError, match="cannot fold in"):
        fit("random", ratings).fold_in(with_twin(ratings, 0))
    with pytest.raises(CfvizError, match="one user added"):
        fit("svd", ratings).fold_in(ratings)
