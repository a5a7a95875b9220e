"""Bare names fit themselves to the data, and read a dislike as one."""

from dataclasses import replace

import numpy as np
import pytest

from cfviz import Ratings, Scale, Spec, fit, load_example
from cfviz.io.edits import add_user
from cfviz.io.simulate import film_club
from cfviz.models import MODELS
from cfviz.models.first_release import upgraded
from tests.models.samples import every_pair, held_out, rmse, sample

CLUB = load_example("film-club")
each_rating_model = pytest.mark.parametrize("name", ["svd", "svdpp", "nmf", "bayes"])


@each_rating_model
@pytest.mark.parametrize(("low", "high"), [(1, 5), (0, 1), (0, 10), (-1000, 1000)])
def test_defaults_find_the_clubs_tastes_on_any_scale(name, low, high):
    stretch = (high - low) / 4
    moved = replace(CLUB, values=low + (CLUB.values - 1) * stretch, scale=Scale(low, high))
    train, test = held_out(moved)
    assert rmse(fit(name, train), test) < 0.8 * rmse(fit("bias", train), test)


@each_rating_model
def test_defaults_keep_up_with_the_biases_in_a_class(name):
    splits = [held_out(film_club(25, 20, 0.5, seed=seed).ratings) for seed in range(4)]
    ours, biases = (sum(rmse(fit(n, a), b) for a, b in splits) for n in (name, "bias"))
    assert ours < 1.01 * biases


@each_rating_model
def test_defaults_find_nothing_in_noise(name):
    shape = sample(60, 50, 0.3)
    train, test = held_out(replace(shape, values=np.random.default_rng(0).integers(1, 6, 900)))
    assert rmse(fit(name, train), test) < 1.05 * rmse(fit("mean", train), test)


@each_rating_model
def test_the_settings_as_fitted_give_the_same_model_again(name):
    ratings = sample(low=0, high=10)
    first = fit(name, ratings, seed=2)
    again = fit(Spec(type(first), first.settings).resolved, ratings, seed=2)
    pairs = every_pair(ratings)
    np.testing.assert_array_equal(first.score_pairs(*pairs), again.score_pairs(*pairs))


def test_nmf_goes_downhill_to_where_no_users_factors_can_improve():
    ratings, losses = sample(), []

    def note(epoch, model):
        errors = model.score_pairs(ratings.users, ratings.items).values - ratings.values
        strays = np.vstack([model.user_factors, model.item_factors]) - model.center
        losses.append(errors @ errors + model.pull * np.sum(strays**2))

    model = fit("nmf:factors=3,epochs=300,regularization=0.05,solver=coordinate", ratings, 0, note)
    assert (
        np.diff(losses).max() < 1e-4
        and min(model.user_factors.min(), model.item_factors.min()) >= 0
    )
    solved = [model.fit_user(ratings.take(ratings.users == user))[1] for user in range(30)]
    np.testing.assert_allclose(model.user_factors, solved, atol=2e-3)  # by SciPy's nnls


@pytest.mark.parametrize("name", [n for n, m in MODELS.items() if m.folds_in and m.personalized])
def test_a_dislike_pulls_in_nothing_like_it(name):
    club = film_club()
    ratings, model = club.ratings, fit(name, club.ratings)
    shares = {1: [], 5: []}
    for taste in range(len(club.tastes)):
        alike = [item for item in ratings.popular_items if club.item_groups[item] == taste]
        for stars, found in shares.items():
            grown = add_user(ratings, "New", dict.fromkeys(ratings.item_labels[alike[:5]], stars))
            found.append(np.isin(model.fold_in(grown).top_n([300]).items, alike).mean())
    assert np.mean(shares[1]) < 0.2  # a fifth of the films are of each taste
    assert np.mean(shares[5]) > 0.5 or not model.explains or model.walkthrough or model.is_baseline


@pytest.mark.parametrize("name", ["als", "ease"])
def test_only_dislikes_give_the_popular_items_and_say_why(name):
    ratings = Ratings.from_rows("aabbbc", "xyxyzz", [5, 4, 5, 4, 3, 1])
    model = fit(name, ratings)
    assert model.recommend("c")["fallback"].all()
    assert "dislikes" in model.predict("c", "x").fallback
    assert not fit(upgraded(name), ratings).predict("c", "x").fallback
