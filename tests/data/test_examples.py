import numpy as np
import pytest

from cfviz.errors import CfvizError
from cfviz.io.examples import load_example
from cfviz.io.simulate import click_log, film_club, long_tailed


def test_the_five_friends_fill_15_of_25_cells():
    friends = load_example("five-friends")
    assert (len(friends), friends.n_users * friends.n_items) == (15, 25)
    assert (friends.rating("Alice", "Item1"), friends.rating("Alice", "Item3")) == (5, None)


def test_an_unknown_example_is_refused_with_the_known_ones():
    with pytest.raises(CfvizError, match="five-friends, harsh-rater"):
        load_example("six-friends")


def test_the_film_club_repeats_by_seed_and_takes_its_size():
    assert film_club().ratings == film_club().ratings != film_club(seed=1).ratings
    small = film_club(viewers=70, films=30, density=0.5).ratings
    assert (small.n_users, small.n_items, len(small)) == (70, 30, 1_050)
    assert small.counts("user").min() > 0 and small.user_labels.is_unique
    with pytest.raises(CfvizError, match="1 to 120 films"):
        film_club(films=121)


def test_the_film_club_shows_what_was_planted():
    club = film_club()
    ratings = club.ratings
    own = club.user_groups[ratings.users] == club.item_groups[ratings.items]
    assert ratings.values[own].mean() > ratings.values[~own].mean() + 1
    assert np.corrcoef(ratings.means("user"), club.generosity)[0, 1] > 0.7
    popularity = np.sort(ratings.counts("item"))
    assert popularity[-24:].sum() > 4 * popularity[:24].sum()
    assert all(ratings.titles) and all(ratings.genres)


def test_noise_changes_the_ratings_and_not_who_rated_what():
    calm, noisy = (film_club(noise=noise).ratings for noise in (0, 2))
    np.testing.assert_array_equal(calm.items, noisy.items)
    assert noisy.values.std() > calm.values.std() + 0.2


def test_shoppers_click_their_own_shelf_more():
    shop = click_log()
    clicks = shop.ratings
    own = shop.user_groups[clicks.users] == shop.item_groups[clicks.items]
    assert clicks.implicit and (np.diff(clicks.times) >= 0).all()
    assert clicks.values[own].mean() > 2 * clicks.values[~own].mean()


@pytest.mark.parametrize("shape", [(250, 10, 1_750), (500, 35, 550), (100, 600, 1_000), (3, 3, 9)])
def test_long_tailed_data_has_the_shape_asked_for_and_no_repeats(shape):
    ratings = long_tailed(*shape)
    assert (ratings.n_users, ratings.n_items, len(ratings)) == shape
    assert not ratings.to_frame().duplicated(["user", "item"]).any()
    assert ratings.counts("user").min() > 0
