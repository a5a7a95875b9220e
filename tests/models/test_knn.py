import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cfviz import Ratings, Similarity, fit, load_example
from cfviz.models import candidates
from cfviz.models.predictors import PREDICTORS
from cfviz.similarity import MEASURES
from tests.models.reference import Reference
from tests.models.samples import every_pair, sample, small_matrices

ANSWERS = json.loads((Path(__file__).parents[1] / "answers.json").read_text())
AXES = ["user", "item"]


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: f"{case['item']} {case['model']}")
def test_textbook_answers(case):
    model = fit(case["model"], load_example(case["file"].removesuffix(".csv")))
    for answer in (model.predict, model.explain):
        result = answer(case["user"], case["item"])
        assert result.score == pytest.approx(case["unclipped"], abs=1e-3)
        assert result.prediction == pytest.approx(case["prediction"], abs=1e-3)
    used = dict(zip(result.neighbors["id"], result.neighbors["similarity"], strict=True))
    assert list(used) == list(case["neighbors"])
    assert used == pytest.approx(case["neighbors"], abs=1e-3)


def test_textbook_cosine_and_distance():
    vectors = Ratings.from_rows("aaabbb", "xyzxyz", [5, 3, 1, 4, 2, 2])
    assert Similarity(vectors, "user", "cosine").between("a", "b") == pytest.approx(
        0.9661, abs=5e-5
    )
    points = Ratings.from_rows("aabb", "xyxy", [3, 10, 7, 13])
    assert 1 / Similarity(points, "user", "euclidean").between("a", "b") - 1 == pytest.approx(5)


def test_corated_pearson_is_scipys():
    ratings = sample(density=0.8)
    a, b = ratings.window([0, 1], range(ratings.n_items))
    both = ~np.isnan(a + b)
    ours = Similarity(ratings, "user", "pearson-corated").table([0], [1]).similarity[0, 0]
    assert ours == pytest.approx(stats.pearsonr(a[both], b[both]).statistic)


def test_a_flat_rater_correlates_with_nobody():
    ratings = Ratings.from_rows("aaabbb", "xyzxyz", [0.1, 0.1, 0.1, 0.2, 0.5, 0.9])
    for measure in ("pearson", "pearson-corated"):
        assert np.isnan(Similarity(ratings, "user", measure).between("a", "b"))


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("density", [0.25, 0.9])
def test_similarities_match_the_reference(axis, measure, density):
    ratings = sample(14, 11, density, low=-2, high=2)
    reference, labels = Reference(ratings, axis), ratings.labels(axis)
    expected = [[reference.similarity(a, b, measure, 4, 2) for b in labels] for a in labels]
    everyone = range(len(labels))
    ours = Similarity(ratings, axis, measure, beta=4, min_overlap=2).table(everyone, everyone)
    np.testing.assert_allclose(ours.similarity, expected, atol=1e-9)


def check_predictions(ratings, axis, measure, predictor, k, beta, negatives, overall=0, own=0):
    spec = f"similarity={measure},predictor={predictor},k={k},beta={beta},negatives={negatives}"
    spec += f",neighborhood={'overall' if overall else 'raters'},own_neighbor={own}"
    users, items = every_pair(ratings)
    pairs = ratings.user_labels[users], ratings.item_labels[items]
    reference, choice = Reference(ratings, axis), {"k": k, "beta": beta, "negatives": negatives}
    choice |= {"own": own, "everyone": ratings.labels(axis).tolist() if overall else None}
    expected = [
        reference.predict(one, target, predictor, measure=measure, **choice)
        for one, target in zip(*(pairs if axis == "user" else pairs[::-1]), strict=True)
    ]
    model = fit(f"{axis}-knn:{spec}", ratings)
    np.testing.assert_allclose(model.score_pairs(users, items).values, expected, atol=1e-6)
    terms = model.explain(pairs[0][0], pairs[1][0]).terms
    assert sum(term.value for term in terms) == pytest.approx(expected[0], abs=1e-6)


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize(("overall", "own"), [(True, False), (False, True), (True, True)])
def test_other_neighborhoods_match_the_reference(axis, overall, own):
    check_predictions(sample(16, 12), axis, "jaccard", "weighted", 3, 0, False, overall, own)


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("predictor", PREDICTORS)
@pytest.mark.parametrize(("measure", "negatives"), [("pearson", True), ("jaccard", False)])
def test_predictions_match_the_reference(axis, predictor, measure, negatives):
    check_predictions(sample(16, 12), axis, measure, predictor, 3, 5, negatives)


@given(
    small_matrices(),
    st.sampled_from(AXES),
    st.sampled_from(list(MEASURES)),
    st.sampled_from(list(PREDICTORS)),
    st.integers(1, 4),
    st.sampled_from([0, 3]),
    st.booleans(),
)
def test_any_small_matrix_matches_the_reference(ratings, axis, measure, predictor, k, beta, keep):
    check_predictions(ratings, axis, measure, predictor, k, beta, keep)


@pytest.mark.parametrize("axis", AXES)
def test_votes_match_the_reference(axis):
    ratings = sample(levels=1000)
    model, reference = (
        fit(f"{axis}-knn:k=4,beta=0,count_dislikes=true", ratings),
        Reference(ratings, axis),
    )
    top = model.recommend("u3", 5)
    assert len(top) == 5
    for item, score in zip(top["item"], top["score"], strict=True):
        one, target = ("u3", item) if axis == "user" else (item, "u3")
        nearest = reference.nearest(one, reference.own, 4, measure="cosine-full")
        assert score == pytest.approx(sum(s * reference.own[o].get(target, 0) for o, s in nearest))


def test_an_item_that_one_neighbor_loves_does_not_lead_by_default():
    rows = [(user, item, 4 + (item == "x")) for user in "abcde" for item in "xy"]
    rows += [(user, "hit", 4) for user in "bcde"] + [("b", "rare", 5)]
    ratings = Ratings.from_rows(*zip(*rows, strict=True))
    assert fit("user-knn", ratings).recommend("a")["item"][0] == "hit"
    assert fit("user-knn:rank_by=prediction", ratings).recommend("a")["item"][0] == "rare"


def test_nobody_is_their_own_neighbor():
    answer = fit("user-knn", load_example("harsh-rater")).explain("User1", "Item1")
    assert len(answer.neighbors) > 0
    assert "User1" not in list(answer.candidates["id"])


@pytest.mark.parametrize(("axis", "mean"), [("user", 4), ("item", 1.5)])
def test_with_no_neighbor_it_falls_back_to_the_mean_and_says_so(axis, mean):
    ratings = Ratings.from_rows("aabc", "xyzz", [5, 3, 1, 2])
    answer = fit(f"{axis}-knn", ratings).predict("a", "z")
    assert answer.prediction == mean
    assert f"the {axis}'s mean" in answer.fallback


def test_switching_a_neighbor_off_brings_in_the_next():
    model = fit("user-knn:k=1,beta=0", load_example("harsh-rater"))
    answer = model.explain("User3", "Item1", without=["User2"])
    assert dict(zip(answer.candidates["id"], answer.candidates["status"], strict=True)) == {
        "User2": candidates.SWITCHED_OFF,
        "User1": candidates.USED,
        "User5": candidates.NOT_POSITIVE,
        "User4": candidates.NOT_POSITIVE,
    }
    assert answer.score == pytest.approx(2 + (7 - 5.5))
