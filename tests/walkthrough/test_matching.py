import json
from pathlib import Path

import numpy as np
import pytest

from cfviz.errors import CfvizError
from cfviz.io.examples import load_example
from cfviz.models.books import CONVENTIONS
from cfviz.similarity import MEASURES, Similarity
from cfviz.similarity.pair import Pair
from cfviz.walkthrough import Case, parting
from cfviz.walkthrough.matching import Printed, search
from tests.walkthrough.sheets import matrix, text

COURSES = json.loads((Path(__file__).parents[1] / "courses.json").read_text())


def found(ratings, spec, user, item, typed):
    case, printed = Case.of(ratings, spec, user, item), Printed.read(typed)
    result = search(ratings, case, printed)
    return result, text(parting.of_cell(ratings, case, printed, result))


@pytest.mark.parametrize("course", COURSES, ids=lambda one: one["source"])
def test_a_courses_answer_is_traced_to_conventions_that_give_it(course):
    ratings, cell = (
        load_example(course["file"].removesuffix(".csv")),
        (course["user"], course["item"]),
    )
    result, _ = found(ratings, "user-knn:k=2,similarity=msd", *cell, f"{course['unclipped']:.3f}")
    assert result.matches and not result.nearly
    for match in result.matches[:8]:
        assert Case.of(ratings, match.spec, *cell).answer == pytest.approx(
            course["unclipped"], abs=1e-3
        )


def test_stanfords_answer_names_the_course():
    _, said = found(load_example("twelve-users"), "user-knn:k=2", "5", "m1", "2.59")
    assert "Stanford, item-based gives 2.59" in said


def test_a_rated_cell_is_tried_hidden_and_kept():
    ratings = load_example("harsh-rater")
    kept = Case.of(ratings, "user-knn:k=3,hide=false,own_neighbor=true", "User1", "Item4")
    result, said = found(ratings, "user-knn:k=3", "User1", "Item4", f"{kept.answer:.5f}")
    assert result.matches[0].spec == kept.spec
    assert "Question. It keeps the cell’s own rating" in said


def test_conventions_that_are_counted_but_not_listed_are_owned_up_to():
    result, said = found(load_example("five-friends"), "user-knn:k=2", "Eve", "Item1", "2.2")
    assert result.fitting > len(result.matches) > 0
    assert "add a needless change, or a larger k, are left out" in said


def test_no_match_a_near_one_and_a_meaningless_one_are_each_said():
    harsh = load_example("harsh-rater"), "user-knn:k=2", "User3", "Item1"
    assert "None of the" in found(*harsh, "42")[1]
    assert "gives 3.35 already" in found(*harsh, "3.35")[1]
    assert (
        "the present one is off by one in the last place"
        in found(*harsh, f"{Case.of(*harsh).answer + 1e-6:.6f}")[1]
    )
    level = matrix([[4, 4, np.nan], [4, 4, 4], [4, 2, 4]])
    assert "a match means nothing" in found(level, "slope-one", "U0", "I2", "4")[1]


@pytest.mark.parametrize(
    ("change", "step", "how"),
    [
        ("similarity=cosine", "similarity", "User2 is 0.981, not 0.938"),
        ("beta=4", "discount", "User2 is 0.704, not 0.938"),
        ("k=1", "selection", "uses User2, not User2 and User1"),
        ("predictor=weighted", "weights", "comes to 4, not 0.858"),
        ("clip=false", "result", "does not clip"),
    ],
)
def test_two_conventions_part_at_the_step_that_the_change_is_in(change, step, how):
    present = Case.of(load_example("harsh-rater"), "user-knn:k=2", "User3", "Item6")
    spec = present.spec.replace(**dict([change.split("=")]))
    where, said = parting.parting(present, Case.of(present.train, spec, "User3", "Item6"))
    assert where == step and how in said


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (
            "0,092",
            "Centered cosine (Mining of Massive Datasets and Stanford). It parts at the denom",
        ),
        ("4/5", "Jaccard, as the distance 1 − similarity"),
        ("0.77", "No measure gives 0.77"),
    ],
)
def test_a_books_similarity_or_distance_is_traced_to_its_measure(typed, said):
    pairs = (Pair.of(Similarity(load_example("utility-matrix"), "user", n), 0, 1) for n in MEASURES)
    values = {pair.measure.name: (pair.raw, pair.similarity) for pair in pairs}
    assert said in text(parting.of_pair(values, "pearson", Printed.read(typed)))


@pytest.mark.parametrize("typed", ["two", "n/a", "1/0", "1e999", "2.6.1"])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(CfvizError, match="number"):
        Printed.read(typed)


@pytest.mark.parametrize("key", CONVENTIONS)
def test_every_books_example_has_an_answer_that_is_no_fallback(key):
    book = CONVENTIONS[key]
    assert Case.of(load_example(book.example), book.spec, *book.cell).explanation.fallback is None
