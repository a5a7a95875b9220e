import math

import numpy as np
import pytest
from scipy.stats import pearsonr

from cfviz import load_example
from cfviz.errors import CfvizError
from cfviz.io.practice_matrix import practice_matrix, practice_number
from cfviz.teaching.practice import KINDS, SOURCES, make_question

SEEDS = range(8)
PEARSONS = {"pearson": "aggarwal", "pearson-corated": "jannach"}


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
    question = make_question(seed, "similarity", PEARSONS[measure])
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
    question = make_question(seed, "neighbors", PEARSONS[measure])
    ranked = ranked_by_hand(question)
    assert len(ranked) > 2
    assert (np.diff(ranked) < -0.04).all()
    assert question.check(ranked.index[1::-1]).right
    assert not question.check(ranked.index[1:3]).right
    for count in (1, 3):
        with pytest.raises(CfvizError, match="Choose two"):
            question.check(ranked.index[:count])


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
    question = make_question(seed, "prediction", PEARSONS[measure])
    rows, weights = rows_of(question), ranked_by_hand(question).head(2).round(2)
    theirs, means = rows.loc[weights.index, question.target], rows.mean(axis=1)
    shift = np.average(theirs - means[weights.index], weights=weights)
    assert question.check(round(means[question.user] + shift, 2)).right
    assert "The mean not added back" in slips_named(question, shift)
    raw = np.average(theirs, weights=weights)
    assert "No centering of the neighbors' ratings" in slips_named(question, raw)


@pytest.mark.parametrize("seed", [7, 12, 21, *range(100, 110)])
def test_no_slip_in_averaging_passes(seed):
    question = make_question(seed, "prediction")
    rows, weights = rows_of(question), ranked_by_hand(question).head(2)
    means = rows.mean(axis=1)
    own, parts = means[question.user], (rows[question.target] - means)[weights.index]
    for name, slipped in (
        ("Not divided by the sum of the similarities", weights @ parts),
        ("Divided by the number of neighbors", weights @ parts / 2),
        ("An unweighted average", parts.mean()),
    ):
        assert name in slips_named(question, round(own + slipped, 2))


@pytest.mark.parametrize("seed", range(3))
def test_an_item_based_prediction_by_adjusted_cosine(seed):
    question = make_question(seed, "item-based")
    rows = rows_of(question)
    centered, own = rows.sub(rows.mean(axis=1), axis=0), rows.loc[question.user].dropna()
    weights = centered[own.index].apply(cosine, args=(centered[question.target],)).nlargest(2)
    assert question.answer == pytest.approx(np.average(own[weights.index], weights=weights))


@pytest.mark.parametrize("seed", range(3))
def test_stanford_counts_blanks_as_zero_after_centering(seed):
    question = make_question(seed, "similarity", "stanford")
    a, b = (rows_of(question).loc[name] for name in (question.user, question.target))
    expected = cosine((a - a.mean()).fillna(0), (b - b.mean()).fillna(0))
    assert question.answer == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_a_baseline_and_slope_one(seed):
    question = make_question(seed, "baseline")
    rows = rows_of(question)
    expected = rows.loc[question.user].mean() + rows[question.target].mean() - np.nanmean(rows)
    assert question.answer == pytest.approx(expected)

    question = make_question(seed, "slope-one")
    rows = rows_of(question)
    own = rows.loc[question.user].dropna()
    estimates = own - rows[own.index].sub(rows[question.target], axis=0)
    assert question.answer == pytest.approx(np.nanmean(estimates))


@pytest.mark.parametrize("book", SOURCES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_slip_of_every_book_is_named_and_fails(kind, book):
    question = make_question(11, kind, book)
    assert question.check(question.answer if question.choices else question.written_answer).right
    for slip in question.slips():
        if question.choices or not math.isnan(slip.answer):
            assert slip.name in slips_named(question, slip.answer)


@pytest.mark.parametrize("typed", ["-0.25", "-0,25", "−0.25", " -.25 "])
def test_a_number_is_read_as_people_write_it(typed):
    assert make_question(1, "similarity").check(typed).right


@pytest.mark.parametrize("typed", ["", "a quarter", "nan", "1e999"])
def test_what_is_no_number_is_not_marked(typed):
    with pytest.raises(CfvizError, match="Type a number"):
        make_question(1, "similarity").check(typed)


def test_ones_own_matrix_must_be_small_and_have_a_fair_question():
    assert make_question(1, "prediction", "jannach", load_example("alice")).check("4.872").right
    with pytest.raises(CfvizError, match="no fair question"):  # unweighted, its 3.346 is 3.350
        make_question(1, "prediction", ratings=load_example("harsh-rater"))
    with pytest.raises(CfvizError, match="at most 12"):
        make_question(1, ratings=load_example("film-club"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_fixes_the_question_and_the_solution_names_its_matrix(kind):
    question = make_question(3, kind)
    assert question == make_question(3, kind)
    assert question.ratings != make_question(4, kind).ratings
    assert practice_matrix(practice_number(question.data)) == question.ratings


@pytest.mark.parametrize("key", ["practice-", "practice--1", "practice-٣", "practice-" + "9" * 30])
def test_other_keys_name_no_matrix(key):
    assert practice_number(key) is None


def test_an_unknown_kind_is_refused():
    with pytest.raises(CfvizError, match="similarity, neighbors, prediction"):
        make_question(1, "essay")


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def offers_solution(app):
    return any("worked solution" in link.proto.label for link in app.get("page_link"))


def test_the_page_checks_an_answer_and_keeps_it_out_of_the_link(open_page):
    question = make_question(5, "prediction")
    app = open_page("practice", seed=5, kind="prediction")
    assert app.subheader[0].value.replace("\\", "") == question.text

    def answer(typed):
        app.main.text_input[0].set_value(typed).run()

    answer("no idea")
    assert "Type a number" in app.info[0].value and not offers_solution(app)
    slip = next(question.slips())
    answer(f"{slip.answer:.2f}")
    assert slip.name in app.warning[0].value and offers_solution(app)
    answer(question.written_answer)
    assert question.written_answer in app.success[0].value.replace("\\", "")
    assert app.query_params.keys() == {"seed", "kind"}
    press(app, "Next question")
    assert not app.success and not offers_solution(app)
    assert app.main.text_input[0].value == ""


def test_giving_up_shows_the_answer_and_the_way_to_it(open_page):
    app = open_page("practice", kind="neighbors")
    press(app, "Check")
    assert "Choose two" in app.info[0].value and not offers_solution(app)
    press(app, "I give up")
    assert make_question(1, "neighbors").written_answer in app.info[-1].value
    assert offers_solution(app)


def test_a_released_link_with_a_measure_asks_by_that_measure(open_page):
    app = open_page("practice", measure="pearson-corated", seed=4)
    assert any("over the shared items alone" in one.value for one in app.markdown)


def test_the_link_names_the_data_only_when_the_question_uses_it(open_page):
    assert "data" not in open_page("practice", data="harsh-rater").query_params
    assert "data" in open_page("practice", data="harsh-rater", own=1).query_params
