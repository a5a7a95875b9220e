"""`bayes` against ratings whose true model is known, and against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from cfviz import Ratings, Scale, fit, load_example
from cfviz.io.edits import add_user
from cfviz.io.simulate import film_club
from cfviz.models.coordinates import Rows, sweep
from tests.models.samples import held_out, rmse, sample

CLUB, CLUB_TEST = held_out(load_example("film-club"))
LEFT_OUT = np.arange(0, 300, 3)


@pytest.fixture(scope="module")
def without_some():
    return fit("bayes", CLUB.take(~np.isin(CLUB.users, LEFT_OUT)))


@pytest.fixture(scope="module")
def model():
    return fit("bayes", CLUB)


@pytest.mark.parametrize("overshoot", [0.0, 0.8])
def test_the_draws_of_a_row_follow_its_exact_posterior(overshoot):
    random, chains = np.random.default_rng(0), 20_000
    fixed, ratings, scales = random.normal(size=(6, 3)), random.normal(size=6), random.random(6) + 1
    center, pulls = np.array([1.0, -1, 0]), np.array([1.0, 2, 3])
    curvature = 2 * fixed.T * scales**2 @ fixed + np.diag(pulls)
    mean = np.linalg.solve(curvature, 2 * fixed.T * scales**2 @ (ratings - 0.5) + pulls * center)

    others = np.tile(np.arange(6, dtype=np.uint32), chains)
    rows = Rows(np.arange(chains + 1) * 6, others, np.float32(np.tile(ratings, chains)))
    given = fixed, np.full(6, 0.5), scales, np.full(chains, 2), np.tile(center, (chains, 1)), pulls
    own = np.zeros((chains, 3), np.float32)
    for _ in range(40):
        jitter = random.standard_normal(own.shape, np.float32)
        sweep(rows, own, *map(np.float32, given), jitter, -np.inf, 1, overshoot)
    np.testing.assert_allclose(own.mean(axis=0), mean, atol=0.01)
    np.testing.assert_allclose(np.cov(own.T), np.linalg.inv(curvature), atol=0.004)


@pytest.mark.parametrize(("low", "high", "levels"), [(1, 5, 5), (0, 2, 3), (-100, 100, 201)])
def test_four_intervals_in_five_hold_the_rating(low, high, levels):
    train, test = held_out(sample(300, 120, 0.3, low, high, levels))
    model = fit("bayes:epochs=40", train)
    lows, highs = model.intervals(test.users, test.items)
    assert 0.77 <= np.mean((lows <= test.values) & (test.values <= highs)) <= 0.83
    guesses = train.scale.clip(model.score_pairs(test.users, test.items).values)
    assert (np.diff([np.full(len(test), low), lows, guesses, highs], axis=0) >= 0).all()
    assert highs.max() <= high


def test_a_newcomers_intervals_narrow_with_each_rating(model):
    mine = CLUB.take(CLUB.users == CLUB.most_active("user", 1)[0])
    given, widths = list(zip(CLUB.item_labels[mine.items], mine.values, strict=True)), []
    for count in 0, 1, 3, 10, 30:
        folded = model.fold_in(add_user(CLUB, "New", dict(given[:count])))
        lows, highs = folded.intervals(np.full(120, CLUB.n_users), np.arange(120))
        widths.append(np.mean(highs - lows))
    assert (np.diff(widths) < 0).all() and widths[-1] < 0.8 * widths[0]


@pytest.mark.parametrize("count", [0, 1, 3, 8])
def test_a_newcomers_intervals_hold_from_the_first_rating(without_some, count):
    held = []
    for user in LEFT_OUT:
        mine, test = CLUB.take(CLUB.users == user), CLUB_TEST.take(CLUB_TEST.users == user)
        given = list(zip(CLUB.item_labels[mine.items], mine.values, strict=True))[:count]
        folded = without_some.fold_in(add_user(without_some.train, "New", dict(given)))
        lows, highs = folded.intervals(np.full(len(test), 300), test.items)
        held += list((lows <= test.values) & (test.values <= highs))
    assert np.mean(held) == pytest.approx(0.8, abs=0.06)  # three standard errors


def test_a_trained_user_who_panned_a_genre_is_not_offered_it():
    club = film_club()
    ratings = club.ratings
    alike = [item for item in ratings.popular_items if club.item_groups[item] == 0]
    grown = add_user(ratings, "New", dict.fromkeys(ratings.item_labels[alike[:5]], 1))
    assert not np.isin(fit("bayes", grown).top_n([300]).items, alike).any()


def test_folded_in_users_are_predicted_about_as_well_as_trained_ones(model, without_some):
    errors = []
    for user in LEFT_OUT:
        mine, test = CLUB.take(CLUB.users == user), CLUB_TEST.take(CLUB_TEST.users == user)
        given = dict(zip(CLUB.item_labels[mine.items], mine.values, strict=True))
        folded = without_some.fold_in(add_user(without_some.train, "New", given))
        errors += list(folded.score_pairs(np.full(len(test), 300), test.items).values - test.values)
    trained = rmse(model, CLUB_TEST.take(np.isin(CLUB_TEST.users, LEFT_OUT)))
    assert np.mean(np.square(errors)) ** 0.5 < 1.07 * trained


def test_the_chance_of_a_like_comes_true():
    club = load_example("film-club")
    chances = np.empty(len(club))
    for test in np.arange(len(club)) % 5 == np.arange(5)[:, None]:
        found = fit("bayes:epochs=40", club.take(~test)).chance_of_like(np.arange(club.n_users))
        chances[test] = found[club.users[test], club.items[test]]
    for part in np.array_split(np.argsort(chances), 4):
        assert club.liked()[part].mean() == pytest.approx(chances[part].mean(), abs=0.04)


def test_genres_place_an_item_that_nobody_has_rated():
    new = np.isin(CLUB.items, CLUB.popular_items[5:100:10])
    with_genres, without = (
        rmse(fit(f"bayes:epochs=60,genres={used}", CLUB.take(~new)), CLUB.take(new))
        for used in (True, False)
    )
    assert with_genres < 0.9 * without


def test_a_bias_is_the_mean_score_above_the_overall_one(model):
    scores = model.score_block(np.arange(CLUB.n_users))[:, CLUB.popular_items]
    biases = model.units.stretch * model.item_bias[CLUB.popular_items]
    np.testing.assert_allclose(biases, scores.mean(axis=0) - scores.mean(), atol=1e-5)


def test_another_scale_only_stretches_the_answer():
    stars = sample()
    wide = replace(stars, values=stars.values * 256 - 1024, scale=Scale(-768, 256))
    one, other = (fit("bayes", ratings).predict("u1", "i1") for ratings in (stars, wide))
    assert np.multiply(one.interval, 256) - 1024 == pytest.approx(other.interval, abs=0.1)


def test_a_single_rating_still_gives_an_interval_of_some_width():
    low, high = fit("bayes", Ratings.from_rows(["a"], ["x"], [3])).predict("a", "x").interval
    assert low < 2.8 and high > 3.2
