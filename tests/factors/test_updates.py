"""Each step that is written out equals what the real kernel, or implicit, does."""

import numpy as np
import pytest
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from numpy.testing import assert_allclose
from scipy.sparse import csr_matrix

from cfviz.errors import CfvizError
from cfviz.factorization import updates
from cfviz.factorization.training import paused
from cfviz.io.examples import load_example
from cfviz.models import Spec, fit, svd
from cfviz.ratings import Ratings

FRIENDS = load_example("five-friends")


def test_an_svd_step_is_the_kernels():
    model = fit("svd:factors=3,epochs=30,learning_rate=0.02,regularization=0.02", FRIENDS)
    step = updates.descent_step(model, 2, 3)  # Carol gave Item4 a 5
    state = model.user_bias, model.item_bias, model.user_factors, model.item_factors
    b_u, b_i, p, q = (array.copy() for array in state)
    only_this = (
        np.array([2], np.int32),
        np.array([0, 0, 0, 1]),
        np.array([3], np.uint32),
        np.array([5.0]),
    )
    squared = svd._epoch(*only_this, model.mean, b_u, b_i, p, q, np.empty((0, 3)), 0.02, 0.02)
    assert_allclose(step.error**2, squared)
    assert_allclose([*step.user_bias.after, *step.item_bias.after], [b_u[2], b_i[3]])
    assert_allclose([step.p.after, step.q.after], [p[2], q[3]])
    assert_allclose(step.before, model.predict("Carol", "Item4").score)
    assert_allclose(step.after, model.mean + b_u[2] + b_i[3] + p[2] @ q[3])


def test_svdpp_steps_add_up_to_the_kernels_epoch():
    """A whole epoch, made of the written steps alone, reaches the model of the next epoch."""
    spec = Spec.parse("svdpp:factors=3,epochs=20,learning_rate=0.05,regularization=0.02")
    model, expected = paused(spec, FRIENDS, 10), paused(spec, FRIENDS, 11)
    for user, item in zip(FRIENDS.users, FRIENDS.items, strict=True):
        step = updates.descent_step(model, user, item)
        rated = FRIENDS.items[FRIENDS.users == user]
        push = step.y.after - (1 - 0.05 * 0.02) * step.y.before
        model.implicit_factors[rated] = (1 - 0.05 * 0.02) * model.implicit_factors[rated] + push
        model.user_bias[user], model.item_bias[item] = *step.user_bias.after, *step.item_bias.after
        model.user_factors[user], model.item_factors[item] = step.p.after, step.q.after
        assert_allclose(updates.descent_step(model, user, item).before, step.after)
    for name in "user_bias", "item_bias", "user_factors", "item_factors", "implicit_factors":
        assert_allclose(getattr(model, name), getattr(expected, name), atol=1e-12)


def test_an_nmf_step_is_the_next_epochs_row():
    spec = Spec.parse("nmf:factors=3,solver=multiplicative")
    model, expected = paused(spec, FRIENDS, 4), paused(spec, FRIENDS, 5)
    rows = [updates.scaling_step(model, user).after for user in range(5)]
    assert_allclose(rows, expected.user_factors)


def test_a_coordinate_step_is_one_pass_of_the_next_epoch(monkeypatch):
    monkeypatch.setattr("cfviz.models.nmf.PASSES", 1)
    spec = Spec.parse("nmf:factors=3,regularization=0.01")
    model, expected = paused(spec, FRIENDS, 1), paused(spec, FRIENDS, 2)
    steps = [updates.coordinate_step(model, user) for user in range(5)]
    assert_allclose([step.after for step in steps], expected.user_factors, atol=1e-4)
    assert all(step.losses[1] < step.losses[0] for step in steps)


def test_an_als_solve_is_implicits():
    clicks = load_example("clicks")
    model = paused(Spec.parse("als:factors=4,regularization=3"), clicks, 2)
    step, confidences = (
        updates.solve_step(model, 7),
        clicks.sparse(2.5 * np.log2(1 + clicks.values)),
    )
    theirs = AlternatingLeastSquares(4, regularization=3)
    theirs.item_factors = model.item_factors.astype(np.float32)
    assert_allclose(step.after, theirs.recalculate_user(0, confidences[7]), atol=1e-5)

    row = confidences[7].toarray()[0]
    assert_allclose(step.confidences, row[step.items])
    for p, loss in zip((model.user_factors[7], step.after), step.losses, strict=True):
        misses = ((row > 0) - model.item_factors @ p) ** 2
        assert_allclose(loss, np.where(row > 0, row, 1) @ misses + 3 * p @ p)


def test_a_bpr_triple_is_implicits():
    model = fit("bpr:factors=3,epochs=20", FRIENDS)
    step = updates.triple_step(model, 0, liked=0, other=3)
    bias = model.item_bias - model.popularity_bias

    def one_epoch(seed):
        """Two draws, from Alice's like of Item1 and Bob's of Item4. Either may be skipped."""
        theirs = BayesianPersonalizedRanking(
            3, 0.05, 0.02, iterations=1, num_threads=1, random_state=seed
        )
        theirs.user_factors = np.column_stack([model.user_factors, np.ones(5)]).astype(np.float32)
        theirs.item_factors = np.column_stack([model.item_factors, bias]).astype(np.float32)
        skips, likes = [], csr_matrix(([1.0, 1.0], ([0, 1], [0, 3])), shape=(5, 5))
        theirs.fit(likes, False, lambda epoch, time, right, skipped: skips.append(skipped))
        only_alice = skips == [1] and np.allclose(theirs.user_factors[1, :3], model.user_factors[1])
        return theirs if only_alice else None

    theirs = next(filter(None, map(one_epoch, range(100))))
    p, (liked, other) = theirs.user_factors[0], theirs.item_factors[[0, 3]]
    assert_allclose(step.p.after, p[:3], atol=1e-6)
    assert_allclose([*step.q_liked.after, *step.bias_liked.after], liked, atol=1e-6)
    assert_allclose([*step.q_other.after, *step.bias_other.after], other, atol=1e-6)
    assert_allclose(step.gap_after, p @ (liked - other), atol=1e-6)


def test_a_user_with_no_pair_is_refused():
    model = fit("bpr", Ratings.from_rows("aab", "xyx", [5, 4, 1]))
    with pytest.raises(CfvizError, match="likes every item"):
        updates.triple_choices(model, 0)
    with pytest.raises(CfvizError, match="likes no item"):
        updates.triple_choices(model, 1)


def test_a_belief_is_the_conditional_of_the_joint_normal():
    model = fit("bayes:factors=2", FRIENDS)
    rated = updates.history(FRIENDS, 1)
    before, after = model.beliefs(rated)
    x = np.column_stack([np.ones(len(rated)), model.item_factors[rated.items]])
    expected = model.mean + model.item_bias[rated.items] + x @ before.center
    of_ratings = x @ before.covariance @ x.T + np.diag(1 / model.precisions(rated.items))
    gain = before.covariance @ x.T @ np.linalg.inv(of_ratings)
    surprise = model.units.to_training(rated.values) - expected
    assert_allclose(after.center, before.center + gain @ surprise, atol=1e-6)
    assert_allclose(after.covariance, before.covariance - gain @ x @ before.covariance, atol=1e-6)
