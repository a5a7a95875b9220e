import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.models import fit
from cfviz.models.knn import PREDICTORS
from cfviz.scale import Scale
from cfviz.similarity import MEASURES
from cfviz.walkthrough import (
    Case,
    Display,
    NeighborCase,
    bars,
    filled,
    formulas,
    latex,
    opening,
    solution,
    step,
    steps_of,
    working,
)
from tests.walkthrough.sheets import (
    AWKWARD,
    assert_holds_on_a_calculator,
    lines,
    matrix,
    number,
    text,
    tree,
    worked_out,
)

NAN = np.nan
ANSWERS = json.loads((Path(__file__).parents[1] / "answers.json").read_text())
COURSES = json.loads((Path(__file__).parents[1] / "courses.json").read_text())
TEXTBOOK = "user-knn:k=2,similarity=pearson,beta=0"


def harsh(spec=TEXTBOOK, item="Item1", **options):
    return Case.of(load_example("harsh-rater"), spec, "User3", item, **options)


def every_step(case, display=None):
    return [step(case, name, display) for name in steps_of(case)]


def assert_waterfall_adds_up(case, limit):
    *parts, total = (number(line[3]) for line in lines(bars.waterfall(case, limit)))
    assert sum(parts) == pytest.approx(total, abs=1e-9)
    assert total == pytest.approx(case.explanation.score, abs=0.51 * 10**-case.figures.places)


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda one: f"{one['item']}-{one['model']}")
def test_the_written_formulas_reach_the_textbook_answers(answer):
    ratings = load_example(answer["file"].removesuffix(".csv"))
    case = Case.of(ratings, answer["model"], answer["user"], answer["item"])
    (weighing,), (clipping,) = (worked_out(step(case, n).formula) for n in ("weights", "result"))
    assert len(weighing) >= 2
    assert weighing == pytest.approx([answer["unclipped"]] * len(weighing), abs=0.003)
    assert clipping == pytest.approx([answer["prediction"]] * 2, abs=0.006)
    used = {line[0] for line in lines(step(case, "selection").picture) if line[-1] == "used"}
    assert used == set(answer["neighbors"])


@pytest.mark.parametrize("model", ["user-knn", "item-knn"])
@pytest.mark.parametrize("predictor", PREDICTORS)
def test_all_sides_of_every_equation_agree(model, predictor):
    case = harsh(f"{model}:k=3,beta=4,negatives=true,predictor={predictor}", item="Item2")
    equations = [e for s in every_step(case, Display(revealed=True)) for e in worked_out(s.formula)]
    assert sum(len(sides) > 1 for sides in equations) >= 6
    for sides in equations:
        assert sides == pytest.approx(sides[-1:] * len(sides), abs=0.006)


def test_the_result_shows_what_centering_does_and_what_clipping_does():
    assert re.findall(r"\d\.\d\d", text(step(harsh(), "result").sentence)) == ["3.35", "6.49"]
    assert "gives 0.858, which is clipped" in text(step(harsh(item="Item6"), "result").sentence)


def test_a_rated_cell_is_hidden_from_every_step_until_it_is_revealed():
    ratings = load_example("harsh-rater")
    first, second = (
        Case.of(edits.set_ratings(ratings, {("User3", "Item2"): value}), TEXTBOOK, "User3", "Item2")
        for value in (1, 7)
    )
    assert every_step(first) == every_step(second)
    blank = edits.set_ratings(ratings, {("User3", "Item2"): None})
    assert first.answer == fit(TEXTBOOK, blank).predict("User3", "Item2").prediction
    error = list(worked_out(step(second, "result", Display(revealed=True)).formula))[-1][-1]
    assert error == pytest.approx(second.answer - 7, abs=0.005)


def test_every_candidate_is_given_its_fate():
    rows = [
        [5, 1, 3, NAN, NAN], [5, 1, 2, 4, NAN], [4, 1, 3, 4, NAN], [4, 2, 4, 1, NAN],
        [1, 5, 3, 2, NAN], [NAN, NAN, NAN, 3, 2], [3, 3, 3, 3, NAN], [5, NAN, NAN, 1, NAN],
    ]  # fmt: skip
    case = Case.of(matrix(rows), "user-knn:k=1,beta=0,min_overlap=2", "U0", "I3", off=["U1"])
    fates = {line[0]: line[-1] for line in lines(step(case, "selection").picture) if len(line) > 1}
    assert fates == {
        "U1": "switched off", "U2": "used", "U3": "beyond k", "U4": "not above 0",
        "U5": "no overlap", "U6": "no variation", "U7": "small overlap",
    }  # fmt: skip


@pytest.mark.parametrize("model", ["user-knn", "item-knn"])
def test_forty_neighbors_fold_into_a_short_list_that_still_adds_up(model):
    ratings = load_example("film-club")
    user, item = (ratings.labels(a)[ratings.most_active(a, 1)[0]] for a in ("user", "item"))
    case = Case.of(ratings, f"{model}:k=40,negatives=true", user, item)
    assert len(case.neighbors) == 40
    for limit in (bars.FOLDED, bars.UNFOLDED):
        assert_waterfall_adds_up(case, limit)
    assert len(lines(bars.waterfall(case, bars.UNFOLDED))) >= 42
    assert len(lines(step(case, "weights").picture)) <= 12
    ranking = [line[0] for line in lines(step(case, "selection").picture) if len(line) > 1]
    counts = [int(name.split()[0]) if name.endswith(" more") else 1 for name in ranking]
    assert len(counts) <= 12
    assert sum(counts) == len(case.candidates)


@pytest.mark.parametrize("predictor", ["average", "z-score", "baseline"])
def test_the_curve_is_what_a_model_with_each_k_explains(predictor):
    spec = f"item-knn:negatives=true,predictor={predictor}"
    ks, answers = harsh(spec, off=["Item3"]).by_k()
    assert ks.tolist() == [1, 2, 3]
    assert answers == pytest.approx([harsh(f"{spec},k={k}", off=["Item3"]).answer for k in ks])


def test_the_filled_matrix_sets_predictions_apart():
    model = fit(TEXTBOOK, load_example("harsh-rater"))
    cells = tree(filled.filled(model, {"user": [2], "item": [0, 1, 5]})).findall(".//tbody//td")
    assert [(text(c), c.get("class")) for c in cells] == [
        ("3.35", "predicted"), ("3", None), ("1.00", "predicted"),
    ]  # fmt: skip
    table = filled.predictions(model).set_index(["user", "item"])["prediction"]
    assert len(table) == 4
    assert table["User3", "Item1"] == pytest.approx(3.3464, abs=1e-4)


def test_the_opening_cell_follows_the_data_and_not_its_names_or_order():
    cells = load_example("harsh-rater").window(range(5), range(6))
    assert opening(matrix(cells))[1:] == ("U2", "I0")
    assert opening(matrix(cells[::-1, ::-1]))[1:] == ("U2", "I5")
    assert "cosine-full" in str(opening(load_example("clicks"))[0])


@pytest.mark.parametrize("model", ["user-knn", "item-knn"])
def test_the_solution_is_self_contained_and_shows_labels_as_typed(model):
    ratings = matrix(load_example("one-gap").window(range(5), range(5)), AWKWARD, AWKWARD)
    page = solution(Case.of(ratings, model, AWKWARD[2], AWKWARD[3]), "<i>mine</i>", ["<u>"])
    body = text(page[page.index("<h1>") : page.index("</body>")])
    assert all(label in body for label in [*AWKWARD, "<i>mine</i>", "<u>", "Selection"])
    assert not re.search(r"<script|<link|<img|url\(|http|@import", page)


def test_other_models_and_a_lone_rating_are_refused():
    with pytest.raises(CfvizError, match="not svd"):
        harsh("svd")
    with pytest.raises(CfvizError, match="only rating"):
        Case.of(matrix([[3]]), TEXTBOOK, "U0", "I0")


@st.composite
def cases(draw):
    shape = draw(st.integers(1, 5)), draw(st.integers(2, 5))
    stars = draw(st.lists(st.sampled_from([NAN, 1, 3, 3, 4, 5]), min_size=25, max_size=25))
    cells = np.reshape(stars, (5, 5))[: shape[0], : shape[1]]
    cells[0, :2] = np.nan_to_num(cells[0, :2], nan=3)
    low, step_ = draw(st.sampled_from([(1, 1), (-10, 5), (0, 250), (0, 0.001), (None, 1)]))
    ratings = (
        matrix(cells, kind="implicit")
        if low is None
        else matrix(low + (cells - 1) * step_, scale=Scale(low, low + 4 * step_))
    )
    choices = {
        "k": [1, 3], "similarity": [*MEASURES], "predictor": [*PREDICTORS],
        "beta": [0, 2.5], "negatives": [False, True], "min_overlap": [1, 2],
        "neighborhood": ["raters", "overall"], "own_neighbor": [False, True],
        "hide": [False, True], "clip": [False, True],
    }  # fmt: skip
    chosen = ",".join(f"{name}={draw(st.sampled_from(one))}" for name, one in choices.items())
    user, item = (draw(st.sampled_from(ratings.labels(a).tolist())) for a in ("user", "item"))
    others = [] if low is None else ["bias", "bias:method=means,hide=false", "slope-one"]
    spec = draw(st.sampled_from([f"user-knn:{chosen}", f"item-knn:{chosen}"] * 3 + others))
    return Case.of(ratings, spec, user, item)


@given(cases())
def test_any_small_matrix_on_any_scale_is_worked_to_the_end(case):
    for worked in every_step(case, Display(revealed=True)):
        assert not re.search(r"\b(nan|inf|None)\b", worked.html())
        assert text(worked.sentence).endswith(".")
        assert_holds_on_a_calculator(worked.formula)
    assert "(U+" not in latex.of(working.prediction(case))
    if isinstance(case, NeighborCase):
        assert_waterfall_adds_up(case, bars.FOLDED)
        assert np.isfinite(case.by_k()[1]).all()


def test_adjusted_cosine_shows_the_user_means_that_it_centers_on():
    means = step(harsh("item-knn:similarity=adjusted-cosine,predictor=weighted"), "means")
    assert "measured from that user’s mean" in text(means.sentence)
    sums = [value for sides in worked_out(means.formula) for value in sides]
    assert sums == [5.5, 5.5, 4.8, 4.8, 2.5, 2.5, 2, 2]  # of the four who rated Item1
    assert [line[-1] for line in lines(means.picture)] == ["5.5", "4.8", "2", "2.5", "2"]


def test_a_fallback_says_why_no_candidate_was_used():
    result = step(Case.of(matrix([[3, 3, NAN], [1, 5, 4]]), TEXTBOOK, "U0", "I2"), "result")
    assert "is 3.00. There is no usable neighbor" in text(result.sentence)
    assert "1 no variation" in text(result.formula)


def test_the_first_step_warns_when_every_value_is_the_same():
    ones = edits.as_implicit(load_example("five-friends"))
    case = Case.of(ones, *opening(ones))
    assert case.answer == pytest.approx(1)
    assert "every answer here is 1" in step(case, "question").sentence
    assert "every answer" not in step(harsh(), "question").sentence


@pytest.mark.parametrize("course", COURSES, ids=lambda one: one["source"])
def test_the_written_formulas_reach_each_courses_answer(course):
    ratings = load_example(course["file"].removesuffix(".csv"))
    case = Case.of(ratings, course["model"], course["user"], course["item"])
    *_, sides = worked_out(step(case, steps_of(case)[-2]).formula)
    assert len(sides) >= 2
    assert sides == pytest.approx([course["unclipped"]] * len(sides), abs=0.003)


def test_a_line_that_rounding_has_spoiled_is_written_as_approximate():
    ratings = matrix([[3.0, 3.1, 3.12, NAN], [1, 2.9, NAN, 1.7]], scale=Scale(1, 5))
    formulas = [s.formula for s in every_step(Case.of(ratings, "user-knn", "U0", "I3"))]
    assert "≈" in "".join(formulas)
    for formula in formulas:
        assert_holds_on_a_calculator(formula)


def test_selection_says_what_choosing_the_nearest_first_would_change():
    spec = "user-knn:k=2,similarity=cosine-full,predictor=weighted"
    case = Case.of(load_example("five-friends"), spec, "Bob", "Item2")
    assert "would use Alice, and say 3.00 instead of 2.44" in text(step(case, "selection").formula)
    first = step(case.other_neighborhood, "selection")
    assert "chosen first, and 1 of them has a rating" in text(first.sentence)
    assert "no rating to give: David" in text(first.formula)


def test_a_course_that_hides_nothing_lists_rated_items_too():
    ratings = load_example("harsh-rater")
    assert "(rated)" in filled.best_for(fit("user-knn:k=2,hide=false", ratings), 2)
    assert text(filled.best_for(fit("user-knn:k=2", ratings), 2)).endswith("Item1 3.346, Item6 1.")


def test_a_comma_in_a_set_of_names_stays_on_its_names_line():
    case = Case.of(load_example("five-friends"), "user-knn:k=2", "Eve", "Item1")
    members = tree(formulas.selection(case)).find(".//span[@class='members']")
    kept = [(part.get("class"), text(part)) for part in members]
    assert kept == [("whole", "{David,"), ("whole", "Carol}")]
