import math

import numpy as np
import pytest
from scipy.stats import pearsonr

from cfviz.errors import CfvizError
from cfviz.io.practice_matrix import practice_matrix, practice_number
from cfviz.teaching.practice import KINDS, PEARSONS, make_question

SEEDS = range(8)


def rows_of(question):
    frame = question.ratings.to_frame()
    return frame.pivot(index="user", columns="item", values="rating")


def cosine(a, b):
    shared = a.notna() & b.notna()
    return a[shared] @ b[shared] / math.hypot(*a[shared]) / math.hypot(*b[shared])


def by_hand(a, b, measure):
    if measure == "pearson":
        return cosine(a - a.mean(), b - b.mean())
    shared = a.notna() & b.notna()
    return pearsonr(a[shared], b[shared]).statistic


def ranked_by_hand(question):
    rows = rows_of(question)
    helpers = rows[rows[question.target].notna()]
    own = rows.loc[question.user]
    similarities = helpers.apply(lambda row: by_hand(own, row, question.measure), axis=1)
    return similarities.sort_values(ascending=False)


def slips_named(question, given):
    verdict = question.check(given)
    assert not verdict.right
    return [slip.name for slip in verdict.slips]


@pytest.mark.parametrize("measure", PEARSONS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_similarity_and_its_slips(seed, measure):
    question = make_question(seed, "similarity", measure)
    a, b = (rows_of(question).loc[name] for name in (question.user, question.target))
    (other,) = PEARSONS.keys() - {measure}
    assert question.check(round(by_hand(a, b, measure), 2)).right
    assert "The other Pearson" in slips_named(question, round(by_hand(a, b, other), 2))
    assert "No centering" in slips_named(question, round(cosine(a, b), 2))
    zeros = pearsonr(a.fillna(0), b.fillna(0)).statistic
    assert "Blanks counted as zero" in slips_named(question, round(zeros, 2))
    late_zeros = cosine((a - a.mean()).fillna(0), (b - b.mean()).fillna(0))
    assert "Blanks counted as zero after centering" in slips_named(question, round(late_zeros, 2))
    assert slips_named(question, 7) == []


@pytest.mark.parametrize("measure", PEARSONS)
@pytest.mark.parametrize("seed", SEEDS)
def test_neighbors_have_no_ties(seed, measure):
    question = make_question(seed, "neighbors", measure)
    ranked = ranked_by_hand(question)
    assert len(ranked) > 2
    assert (np.diff(ranked) < -0.04).all()
    assert question.check(ranked.index[1::-1]).right
    assert not question.check(ranked.index[1:3]).right
    assert not question.check(ranked.index[:3]).right


def test_a_neighbor_who_has_not_rated_the_item_is_recognized():
    for seed in range(40):
        question = make_question(seed, "neighbors")
        rows = rows_of(question)
        own, others = rows.loc[question.user], rows.drop(question.user)
        nearest = others.apply(by_hand, axis=1, args=(own, "pearson")).nlargest(2).index
        if rows.loc[nearest, question.target].isna().any():
            assert "A neighbor with no rating" in slips_named(question, nearest)
            return
    pytest.fail("No question sets this trap.")


@pytest.mark.parametrize("measure", PEARSONS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_prediction_from_rounded_similarities_passes(seed, measure):
    question = make_question(seed, "prediction", measure)
    rows, weights = rows_of(question), ranked_by_hand(question).head(2).round(2)
    theirs, means = rows.loc[weights.index, question.target], rows.mean(axis=1)
    shift = np.average(theirs - means[weights.index], weights=weights)
    assert question.check(round(means[question.user] + shift, 2)).right
    assert "The mean not added back" in slips_named(question, shift)
    raw = np.average(theirs, weights=weights)
    assert "No centering of the neighbors' ratings" in slips_named(question, raw)


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_fixes_the_question_and_the_solution_names_its_matrix(kind):
    question = make_question(3, kind)
    assert question == make_question(3, kind)
    assert question.ratings != make_question(4, kind).ratings
    assert practice_matrix(practice_number(question.solution[1]["data"])) == question.ratings


@pytest.mark.parametrize("key", ["practice-", "practice--1", "practice-٣", "practice-" + "9" * 30])
def test_other_keys_name_no_matrix(key):
    assert practice_number(key) is None


def test_an_unknown_kind_is_refused():
    with pytest.raises(CfvizError, match="similarity, neighbors, prediction"):
        make_question(1, "essay")


def test_the_page_checks_an_answer_and_keeps_it_out_of_the_link(open_page):
    question = make_question(5, "prediction")
    app = open_page("practice", seed=5, kind="prediction")
    assert app.subheader[0].value == question.text

    def answer(number):
        app.number_input[-1].set_value(round(number, 2))
        next(button for button in app.button if button.label == "Check").click().run()

    slip = next(question.slips())
    answer(slip.answer)
    assert slip.advice in app.warning[0].value
    answer(question.answer)
    assert question.written_answer in app.success[0].value
    assert app.query_params.keys() <= {"data", "seed", "kind"}
    next(button for button in app.button if button.label == "Next question").click().run()
    assert not app.success
    assert app.number_input[-1].value is None
