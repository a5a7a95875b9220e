"""The numbers that books and courses teach."""

import json
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
import surprise

from cfviz import Ratings, Similarity, fit, load_example
from cfviz.io import edits
from cfviz.models.books import BOOKS
from tests.models.reference import Reference
from tests.models.samples import every_pair, sample

COURSES = json.loads((Path(__file__).parents[1] / "courses.json").read_text())


@pytest.mark.parametrize("case", COURSES, ids=lambda case: case["source"])
def test_course_answers(case):
    model = fit(case["model"], load_example(case["file"].removesuffix(".csv")))
    for answer in (model.predict, model.explain):
        result = answer(case["user"], case["item"])
        assert result.score == pytest.approx(case["unclipped"], abs=1e-4)
    if "neighbors" in case:
        used = dict(zip(result.neighbors["id"], result.neighbors["similarity"], strict=True))
        assert list(used) == list(case["neighbors"])
        assert used == pytest.approx(case["neighbors"], abs=1e-4)


def test_centered_cosine_in_the_utility_matrix():
    similarity = Similarity(load_example("utility-matrix"), "user", "centered-cosine")
    assert [round(similarity.between("A", other), 3) for other in "BC"] == [0.092, -0.559]


@pytest.mark.parametrize(
    ("key", "taught"),
    {"aggarwal": 3.35, "aggarwal-items": 3, "jannach": 4.87, "stanford-items": 2.59}.items(),
)
def test_a_book_gives_its_number_on_its_example(key, taught):
    book = BOOKS[key]
    assert round(fit(book.spec, load_example(book.example)).predict(*book.cell).score, 2) == taught


@pytest.mark.parametrize("key", ["surprise", "surprise-items"])
def test_the_surprise_convention_is_knn_basic_on_rated_cells_too(key):
    ratings, book = sample(density=0.7), BOOKS[key]
    data = surprise.Dataset.load_from_df(ratings.to_frame().iloc[:, :3], surprise.Reader())
    theirs = surprise.KNNBasic(sim_options={"user_based": book.axis == "user"}, verbose=False)
    theirs.fit(data.build_full_trainset())
    users, items = every_pair(ratings)
    pairs = zip(ratings.user_labels[users], ratings.item_labels[items], strict=True)
    ours = fit(book.spec, ratings).score_pairs(users, items).values
    np.testing.assert_allclose(ours, [theirs.predict(*pair).est for pair in pairs])


@pytest.mark.parametrize("spec", ["user-knn:k=2", "slope-one:hide=true", "bias:method=means"])
def test_a_result_can_be_left_unclipped(spec):
    ratings = Ratings.from_rows("aabbbccc", "xyxyzxyz", [5, 4, 2, 1, 5, 2, 1, 5])
    clipped, free = (fit(f"{spec},clip={clip}", ratings).predict("a", "z") for clip in (1, 0))
    assert clipped.prediction == 5 < free.prediction == free.score


def test_the_nearest_overall_who_did_not_rate_are_named():
    spec = "user-knn:k=2,similarity=cosine-full,neighborhood=overall"
    ratings = load_example("five-friends")
    idle = fit(spec, ratings).explain("Bob", "Item2").idle
    assert idle == {ratings.index("user", "David"): pytest.approx(8 / (17 * 33) ** 0.5)}


def test_beta_is_off_on_a_textbook_matrix_alone():
    betas = [fit("user-knn", load_example(n)).settings.beta for n in ("twelve-users", "film-club")]
    assert betas == [0, 50]


@pytest.mark.parametrize("spec", ["user-knn", "item-knn"])
def test_hating_horror_does_not_bring_more_of_it(spec):
    club = load_example("film-club")
    horror = [i for i, genres in zip(club.item_labels, club.genres) if "Horror" in genres]  # noqa: B905
    user = club.user_labels[0]
    blank = {(user, item): None for item in club.item_labels}

    def horror_listed(stars):
        ratings = edits.set_ratings(club, blank | {(user, item): stars for item in horror[:5]})
        return fit(spec, ratings).recommend(user, 10)["item"].isin(horror).sum()

    assert horror_listed(1) <= 2 < 5 <= horror_listed(5)


@pytest.mark.parametrize("users", [12, 40])  # with and without the table of items × items
def test_slope_one_is_its_formula(users):
    ratings = sample(users, 9, 0.3)
    data = Reference(ratings, "user")

    def slow(user, item):
        estimates = [
            rating + theirs[item] - theirs[other]
            for other, rating in data.own.get(user, {}).items()
            for theirs in data.own.values()
            if other != item and {item, other} <= theirs.keys()
        ]
        return fmean(estimates) if estimates else data.mean(user)

    users, items = every_pair(ratings)
    expected = map(slow, ratings.user_labels[users], ratings.item_labels[items], strict=True)
    ours = fit("slope-one", ratings).score_pairs(users, items).values
    np.testing.assert_allclose(ours, list(expected))
