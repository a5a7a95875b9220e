"""What every registered model must do."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from cfviz import CfvizError, Ratings, Spec, fit, load, load_example
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.models import MODELS
from tests.models.samples import every_pair, sample, small_matrices

SPECS = [
    *MODELS,
    "user-knn:rank_by=prediction,predictor=z-score,negatives=true",
    "item-knn:rank_by=prediction,predictor=baseline,k=3",
    "surprise-knn:axis=item,similarity=cosine",
]
WHOLE = sample()
HELD_OUT = (WHOLE.users == 2) | (WHOLE.items == 4) | (np.arange(len(WHOLE)) % 5 == 0)
DATA = {
    "fold": WHOLE.take(~HELD_OUT),
    "five by five": load_example("five-friends"),
    "0 to 2": sample(low=0, high=2, levels=3),
    "0 to 1000": sample(low=0, high=1000, levels=101),
    "-10 to 10": sample(low=-10, high=10, levels=21),
    "counts": Ratings.from_rows(WHOLE.users, WHOLE.items, WHOLE.values**8, kind="implicit"),
    "clicks": Ratings.from_rows(WHOLE.users, WHOLE.items),
}
every_model = pytest.mark.parametrize("spec", SPECS)


def check_contract(model, ratings):
    users, items = every_pair(ratings)
    scores = model.score_pairs(users, items).values
    assert np.isfinite(scores).all()

    top = model.top_n(range(ratings.n_users), 7)
    for user, (listed, listed_scores) in enumerate(zip(top.items, top.scores, strict=True)):
        length = np.count_nonzero(listed >= 0)
        allowed = set(ratings.items) - set(ratings.items[ratings.users == user])
        assert len(set(listed[:length])) == length
        assert set(listed[:length]) <= allowed
        assert length > 0 or not allowed
        assert (np.diff(listed_scores[:length]) <= 0).all()
        if length and not top.fallback[user] and user < 3:
            labels = ratings.user_labels[user], ratings.item_labels[listed[0]]
            if model.explains:
                expected = sum(term.value for term in model.explain_rank(*labels))
            else:
                expected = model.predict(*labels).score
            assert listed_scores[0] == pytest.approx(expected, abs=1e-7)

    for pair in range(0, len(users), len(users) // 6 + 1):
        labels = ratings.user_labels[users[pair]], ratings.item_labels[items[pair]]
        answer = (model.explain if model.explains else model.predict)(*labels)
        assert answer.score == pytest.approx(scores[pair], abs=1e-9)
        rates = model.predicts_ratings and not ratings.implicit
        assert answer.prediction == (ratings.scale.clip(answer.score) if rates else None)
        if model.explains:
            assert sum(term.value for term in answer.terms) == pytest.approx(answer.score, abs=1e-7)


@every_model
@pytest.mark.parametrize("data", DATA)
def test_scores_lists_and_explanations_agree(spec, data):
    check_contract(fit(spec, DATA[data]), DATA[data])


@every_model
@settings(max_examples=15)
@given(small_matrices())
def test_degenerate_matrices(spec, ratings):
    check_contract(fit(spec, ratings), ratings)


@every_model
def test_scores_in_a_block_are_those_of_the_pairs(spec):
    model, users = fit(spec, WHOLE), np.arange(WHOLE.n_users)
    if getattr(model.settings, "rank_by", "") != "votes":
        block, pairs = model.score_block(users).ravel(), model.score_pairs(*every_pair(WHOLE))
        np.testing.assert_allclose(block[~pairs.fallback], pairs.values[~pairs.fallback], atol=1e-9)
    assert model.score_block(users[:3]).shape == (3, WHOLE.n_items)


@every_model
def test_a_seed_repeats_and_matters_only_where_that_is_declared(spec):
    train, pairs, users = DATA["fold"], every_pair(WHOLE), range(WHOLE.n_users)
    first, second, other = (fit(spec, replace(train), seed) for seed in (3, 3, 4))
    np.testing.assert_array_equal(first.score_pairs(*pairs), second.score_pairs(*pairs))
    np.testing.assert_array_equal(first.top_n(users).items, second.top_n(users).items)
    same = np.array_equal(first.score_pairs(*pairs), other.score_pairs(*pairs))
    assert same != first.random_start


@every_model
def test_a_held_out_rating_changes_nothing_that_is_fitted(spec):
    """Through the real folds, which see the whole data, and could leak it."""
    counts = DATA["counts"]  # whose scale follows the largest of them, wherever it is
    for whole, changed in (WHOLE, 6 - WHOLE.values), (counts, 1000 * counts.values):
        folds = Folds(whole, Protocol(split="holdout"))
        (trained, tested), pairs = folds.rows(0), every_pair(whole)

        def scores_after_changing(rows, whole=whole, changed=changed, pairs=pairs):
            values = np.where(np.isin(np.arange(len(whole)), rows), changed, whole.values)
            other = Ratings.from_rows(whole.users, whole.items, values, kind=whole.kind)
            model = fit(spec, Folds(other, Protocol(split="holdout"))[0].train)
            return model.score_pairs(*pairs).values

        before = scores_after_changing([])
        np.testing.assert_array_equal(scores_after_changing(tested), before)
        if whole is WHOLE and spec not in ("popular", "random", "trending", "again"):
            assert not np.array_equal(scores_after_changing(trained), before)


@pytest.mark.parametrize(
    "spec", [n for n, one in MODELS.items() if not one.knows_nothing and n != "popular"]
)
def test_the_unseen_get_a_fallback_that_says_why(spec):
    model, users, items = fit(spec, DATA["fold"]), WHOLE.user_labels, WHOLE.item_labels
    assert model.predict(users[2], items[0]).fallback
    assert model.predict(users[0], items[4]).fallback
    top = model.recommend(users[2], 3)
    assert top["fallback"].all()
    assert list(top["score"]) == sorted(DATA["fold"].counts("item"), reverse=True)[:3]


@pytest.mark.parametrize("spec", ["user-knn", "item-knn", "svd", "svdpp", "nmf", "surprise-svd"])
@pytest.mark.parametrize(("low", "high"), [(0, 2), (0, 100), (-10, 10)])
def test_it_learns_on_any_scale(spec, low, high):
    whole = sample(120, 60, low=low, high=high, levels=9)
    test = np.arange(len(whole)) % 5 == 0
    guesses = fit(spec, whole.take(~test)).score_pairs(whole.users[test], whole.items[test]).values
    assert np.std(whole.scale.clip(guesses) - whole.values[test]) < np.std(whole.values[test])


@pytest.mark.parametrize(
    "spec", ["als", "bpr", "ease", "user-knn:similarity=pearson", "item-knn:similarity=jaccard"]
)
def test_lists_do_not_depend_on_the_scale(spec):
    stars, percent = (fit(spec, sample(low=a, high=b)) for a, b in ((1, 5), (-100, 100)))
    np.testing.assert_allclose(stars.top_n(range(30)).scores, percent.top_n(range(30)).scores)


@pytest.mark.parametrize("name", ["svd", "svdpp", "bpr", "surprise-svd"])
@pytest.mark.parametrize("rate", [3, 100])
def test_divergence_is_an_error_that_names_the_setting(name, rate):
    with pytest.raises(CfvizError, match=f"diverged with learning_rate={rate}"):
        fit(f"{name}:learning_rate={rate}", WHOLE)


@pytest.mark.parametrize("name", [n for n, one in MODELS.items() if one.trains_in_epochs])
def test_each_epoch_is_reported(name):
    seen = {}

    def note(epoch, model):
        seen[epoch] = model.predict("u1", "i1").score

    final = fit(f"{name}:epochs=3", WHOLE, on_epoch=note).predict("u1", "i1").score
    assert list(seen) == [1, 2, 3]
    assert seen[1] != seen[3] == final


@every_model
@pytest.mark.parametrize(("data", "seen"), [("fold", "exclude"), ("counts", "allow")])
def test_a_loaded_model_gives_identical_lists(spec, data, seen, tmp_path):
    model = fit(spec, DATA[data], seed=3, seen=seen)
    model.save(tmp_path / "M.cfviz")
    loaded, liked = load(tmp_path / "M.cfviz"), WHOLE.item_labels[:2] if data == "fold" else ()
    assert (loaded.settings, loaded.train) == (model.settings, model.train)
    assert loaded.recommend_all().equals(model.recommend_all())
    assert loaded.recommend_new(liked).equals(model.recommend_new(liked))
    assert not model.relates_items or loaded.similar().equals(model.similar())


@every_model
def test_no_ratings_is_a_refusal(spec):
    with pytest.raises(CfvizError, match="no ratings"):
        fit(spec, WHOLE.take(np.zeros(len(WHOLE), bool)))


@pytest.mark.parametrize("spec", ["surprise-knn", "surprise-slope-one", "svd:factors=1000"])
def test_what_cannot_fit_in_memory_is_refused_before_it_starts(spec):
    wide = Ratings.from_rows(range(60_000), range(60_000), np.ones(60_000))
    with pytest.raises(CfvizError, match="would need"):
        Spec.parse(spec).build().check(wide)
