import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from cfviz.errors import CfvizError
from cfviz.factorization import classical, latent, training
from cfviz.factorization.corner import Corner, Product, with_other_factors_summed
from cfviz.factorization.opening import opening, overfitting
from cfviz.io.examples import load_example
from cfviz.io.simulate import long_tailed
from cfviz.models import MODELS, SEVEN, Spec, fit
from cfviz.models.serving import well_known
from cfviz.ratings import Ratings
from cfviz.recommending import lists
from cfviz.recommending.reasons import reason
from cfviz.scale import Scale

FRIENDS = load_example("five-friends")
FACTOR_MODELS = [name for name, model in MODELS.items() if model.has_factors]


@pytest.mark.parametrize("name", ["svd", "svdpp", "nmf"])
def test_the_opening_settings_converge_on_a_textbook_matrix(name):
    model = fit(opening(name, FRIENDS), FRIENDS)
    residuals = Product.of(model, Corner.of(FRIENDS), 0, 0).residuals
    assert model.settings.factors == 2
    longer = fit(opening(name, FRIENDS).replace(epochs=2000), FRIENDS)
    assert_allclose(residuals, Product.of(longer, Corner.of(FRIENDS), 0, 0).residuals, atol=0.2)
    assert np.sqrt(np.nanmean(residuals**2)) < 0.2


@pytest.mark.parametrize("name", FACTOR_MODELS)
def test_the_factor_models_find_the_planted_groups(club, name):
    model, groups = fit(name, club.ratings), club.item_groups
    known = well_known(club.ratings)
    same = [groups[model.similar_items(item, 5, known)[0]] == groups[item] for item in known]
    assert np.mean(same) > 0.85  # chance is 0.2

    space = latent.latent_map(model, known[:1])
    nearest = np.argsort(cdist(space.item_points, space.item_points))[:, 1]
    assert np.mean(groups[space.items][nearest] == groups[space.items]) > 0.55
    liked = np.argmax(space.user_points @ space.item_points.T, axis=1)
    assert np.mean(groups[space.items][liked] == club.user_groups[space.users]) > 0.4


def test_two_factors_are_mapped_as_they_are():
    model = fit(opening("svd", FRIENDS), FRIENDS)
    space = latent.latent_map(model, np.array([0]))
    assert_allclose(space.item_points, model.item_factors[space.items])
    assert_allclose(space.user_points, model.user_factors[space.users])


def test_a_factors_ends_are_its_extremes(club):
    model, known = fit("svd", club.ratings), latent.familiar(club.ratings)
    ends, values = latent.ends(model, 1, 3), np.sort(model.item_factors[known, 1])
    assert_allclose(model.item_factors[ends.high, 1], values[:-4:-1])
    assert_allclose(model.item_factors[ends.low, 1], values[:3])


def test_similar_items_by_knn_and_by_factors_are_cosines(club):
    columns = club.ratings.sparse(club.ratings.values).toarray().T
    als = fit("als", club.ratings)
    for model, vectors in (fit("item-knn:beta=0", club.ratings), columns), (als, als.item_factors):
        cosines = 1 - cdist(vectors[[4]], vectors, "cosine")[0]
        items, found = model.similar_items(4, 5)
        assert items.tolist() == np.argsort(-cosines)[1:6].tolist()
        assert_allclose(found, cosines[items])


@pytest.mark.parametrize("name", FACTOR_MODELS)
def test_the_picture_holds_the_numbers_of_the_terms(name):
    base = long_tailed(40, 30, 500)
    ratings = Ratings.from_rows(base.users, base.items, base.values * 200 - 300)
    model = fit(f"{name}:factors=6", ratings)
    corner = Corner.of(ratings).including(39, 29)
    product, (row, column) = Product.of(model, corner, 39, 29), corner.place(39, 29)
    explained = model.explain(ratings.user_labels[39], ratings.item_labels[29])
    terms = {t.label: t.value for t in with_other_factors_summed(explained.terms, product.factors)}
    assert_allclose(sum(terms.values()), product.scores[row, column])
    shown = [terms[f"Factor {factor + 1}"] for factor in product.factors]
    assert_allclose(shown, product.p[row] * product.q[column])


@pytest.mark.parametrize("name", [*SEVEN, "ease", "bias", "item-knn:rank_by=prediction"])
def test_a_reason_adds_up_to_the_score_in_the_list(club, name):
    model = fit(name, club.ratings)
    top = model.top_n([5], 3)
    for item, score in zip(top.items[0], top.scores[0], strict=True):
        found = reason(model, 5, item)
        parts = [
            found.base.value if found.base else 0,
            *(t.value for t in found.terms),
            *found.rest,
        ]
        assert_allclose([sum(parts), found.score], score)
        assert found.leader.value == max(*(t.value for t in found.terms), *found.rest)


@pytest.mark.parametrize("rank_by", ["votes", "prediction"])
@pytest.mark.parametrize("name", ["user-knn", "item-knn"])
def test_support_counts_the_neighbors_in_the_explanation(club, name, rank_by):
    model = fit(f"{name}:k=12,rank_by={rank_by}", club.ratings)
    listed = lists.listing(model, 5, 10)
    labels = club.ratings.item_labels[listed.items]
    terms = [model.explain_rank(club.ratings.user_labels[5], label) for label in labels]
    assert listed.support == [sum(term.source is not None for term in one) for one in terms]
    assert listed.kind == {"votes": "votes", "prediction": "predicted rating"}[rank_by]


@given(st.floats(-1000, 1000), st.floats(0.01, 1000))
def test_rating_buttons_lie_on_the_scale(low, span):
    steps = lists.rating_steps(Scale(low, low + span))
    assert 2 <= len(set(steps)) == len(steps) <= 7
    assert low <= min(steps) < max(steps) <= low + span


# Training


def test_holding_out_leaves_everyone_something_to_learn_from():
    ratings = long_tailed(200, 150, 1500)
    train, held = training.hold_out(ratings)
    assert (len(train), len(held)) == (1200, 300)
    assert (train.counts("user") >= np.minimum(ratings.counts("user"), 2)).all()
    assert (train.counts("item") >= np.minimum(ratings.counts("item"), 1)).all()


def test_a_snapshot_is_the_model_fitted_for_that_many_epochs(club):
    run = training.watch(Spec.parse("svdpp:factors=4,epochs=30"), club.ratings)
    train, held = training.hold_out(club.ratings)
    model = fit("svdpp:factors=4,epochs=7", train)
    assert_allclose(run.scores[6], run.corner.scores(model))
    for curve, part in (run.training, train), (run.held_out, held):
        misses = model.score_pairs(part.users, part.items).values.clip(1, 5) - part.values
        assert_allclose(curve[6], np.sqrt(np.mean(misses**2)))


def test_the_ranking_curve_is_one_minus_auc():
    clicks = load_example("clicks")
    run, (train, held) = training.watch(Spec.parse("als"), clicks), training.hold_out(clicks)
    scores = fit("als", train).score_block(np.arange(clicks.n_users))
    blank = clicks.sparse(clicks.values).toarray()[held.users] == 0
    wrong = scores[held.users] > scores[held.users, held.items][:, None]
    assert run.held_out[-1] == pytest.approx(wrong[blank].mean(), abs=0.01)


def test_snapshots_stay_few_however_long_the_run():
    run = training.watch(Spec.parse("svd:factors=2,epochs=9999"), FRIENDS)
    assert len(run.scores) == len(run.epochs) <= training.SNAPSHOTS
    assert run.epochs[-1] == 9999


@pytest.mark.parametrize("name", ["svd", "svdpp", "nmf", "als", "bpr"])
def test_each_models_overfitting_settings_overfit(club, name):
    specs = Spec.parse(name), overfitting(name, club.ratings)
    usual, loose = (training.watch(spec, club.ratings) for spec in specs)
    assert loose.training[-1] < usual.training[-1]
    assert loose.held_out[-1] > 1.1 * usual.held_out[-1]
    assert loose.overfits
    assert not usual.overfits


# The classical decomposition


@pytest.mark.parametrize("fill", classical.FILLS)
@pytest.mark.parametrize("shape", [(6, 5, 20), (600, 400, 8000)])  # built, and never built
def test_the_decomposition_is_numpys_of_the_filled_matrix(shape, fill):
    ratings = long_tailed(*shape)
    known = np.ma.masked_equal(ratings.sparse(ratings.values).toarray(), 0)
    means = {"item": known.mean(axis=0)[None], "user": known.mean(axis=1)[:, None]}
    fills = np.ma.filled((means | {"mean": known.mean(), "zero": 0})[fill], known.mean())
    filled = np.where(known.mask, fills, known.data)
    u, sigma, vt = np.linalg.svd(filled, full_matrices=False)
    rebuilt = u[:, :2] * sigma[:2] @ vt[:2]

    found, corner = classical.decompose(ratings, fill), Corner.of(ratings)
    cells = np.ix_(corner.users, corner.items)
    assert_allclose(found.sigma, sigma[: classical.MOST_RANKS], rtol=1e-5, atol=1e-9)
    assert_allclose(found.filled(corner), filled[cells])
    assert_allclose(found.rebuilt(corner, 2), rebuilt[cells], atol=1e-5)
    assert_allclose(found.errors[1], np.sqrt(((known - rebuilt) ** 2).mean()), atol=1e-5)
    assert_allclose(found.kept[1], np.sum(rebuilt**2) / np.sum(filled**2))


def test_a_large_constant_matrix_has_rank_one():
    base = long_tailed(600, 400, 8000)
    ratings = Ratings.from_rows(base.users, base.items, np.full(8000, 3))
    sigma = classical.decompose(ratings, "mean").sigma
    assert_allclose(sigma[:2], [3 * (ratings.n_users * ratings.n_items) ** 0.5, 0], atol=1e-4)


def test_a_matrix_of_zeros_is_refused():
    with pytest.raises(CfvizError, match="no singular values"):
        classical.decompose(Ratings.from_rows("ab", "xy", [0, 0]), "item")
