from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import cfviz
from cfviz import CfvizError, Spec
from cfviz.evaluation import curves, splits
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.tuning import tune
from cfviz.execution.progress import Cancelled, Progress
from cfviz.models import MODELS
from cfviz.models.svd import SVD
from tests.evaluation.contestants import Spy
from tests.evaluation.helpers import pairs, same_scores


def test_tuning_starts_from_the_defaults_and_improves_on_poor_ones(club):
    progress, models = Progress(), ["svd:epochs=15", "als:factors=4"]
    tuned = cfviz.compare(club, models, split="holdout", tune=6, progress=progress)
    plain = cfviz.compare(club, models, split="holdout")
    assert tuned[models[0]].mean("rmse") < plain[models[0]].mean("rmse") - 0.05
    for spec, metric in zip(models, ("rmse", "ndcg"), strict=True):
        (trials,) = tuned[spec].trials
        assert len(trials) == 6 and (trials[0]["spec"], trials[0]["metric"]) == (spec, metric)
    assert all("factors=4," in trial["spec"] for trial in trials[1:])
    assert progress.done == progress.total


def test_a_lucky_trial_does_not_replace_the_defaults():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((60, 30)) < 0.3)
    noise = cfviz.Ratings.from_rows(users, items)
    best, trials = tune(Spec.parse("ease"), noise, Protocol(tune=12))
    assert max(trial["value"] for trial in trials) > trials[0]["value"]
    assert str(best) == "ease"


def test_tuning_never_sees_a_held_out_rating(club, odd_models):
    protocol = Protocol("holdout", tune=4)
    first = cfviz.compare(club, ["spy"], **vars(protocol))["spy"]
    held_out = pairs(Folds(club, protocol)[0].test)
    assert len(Spy.fits) == 5 and not any(pairs(train) & held_out for train in Spy.fits)
    flipped = np.where(splits.assign(club, protocol) == 0, 6 - club.values, club.values)
    second = cfviz.compare(replace(club, values=flipped), ["spy"], **vars(protocol))["spy"]
    assert (second.trials, second.resolved) == (first.trials, first.resolved)
    assert second.mean("rmse") != first.mean("rmse")


def test_tuning_can_be_for_ranking_and_can_be_cancelled(club):
    _, trials = tune(Spec.parse("user-knn"), club, Protocol("time", tune=2, tune_for="ranking"))
    assert [trial["metric"] for trial in trials] == ["ndcg", "ndcg"]
    progress = Progress(lambda _: progress.done == 3 and progress.cancel())
    with pytest.raises(Cancelled):
        cfviz.compare(club, ["svd"], tune=500, progress=progress, workers=1)
    assert progress.done == 3


def test_tuning_survives_a_tiny_matrix():
    comparison = cfviz.compare(cfviz.load_example("five-friends"), folds=2, tune=3)
    assert comparison.scored == comparison.results


@pytest.mark.parametrize(
    ("spec", "name", "values"),
    [
        ("user-knn", "k", [20, 1, 5000]),
        ("item-knn:predictor=z-score,negatives=true", "k", [3, 30]),
        ("user-knn:similarity=msd,predictor=baseline", "beta", [0, 7.5, 50]),
        ("item-knn:k=5", "beta", [100, 0]),
        ("item-knn:rank_by=prediction", "k", [2, 9]),
        ("svdpp", "epochs", [6, 1, 3]),
        ("bpr", "epochs", [2, 5]),
        ("als", "factors", [2, 5]),
    ],
)
def test_a_sweep_equals_separate_runs(club, spec, name, values):
    progress = Progress()
    curve = curves.sweep(club, spec, name, values, Protocol(folds=2), progress)
    separate = cfviz.compare(club, [result.spec for result in curve.values()], folds=2)
    assert list(curve) == values and progress.done == progress.total
    for result in curve.values():
        assert result.error is None
        same_scores(result, separate[result.spec])


def test_a_sweep_of_epochs_fits_once_in_each_fold(club, monkeypatch):
    fits, fit = [], SVD._fit
    monkeypatch.setattr(SVD, "_fit", lambda *given: fits.append(fit(*given)))
    curves.sweep(club, "svd", "epochs", [1, 2, 3], Protocol(folds=2))
    assert len(fits) == 2


def test_a_value_that_diverges_leaves_the_rest_of_the_curve(club):
    curve = curves.sweep(club, "svd", "learning_rate", [0.01, 50], Protocol("holdout"))
    assert curve[0.01].error is None and "diverged" in curve[50].error
    with pytest.raises(CfvizError, match="no setting"):
        curves.sweep(club, "svd", "k")


def test_every_setting_has_valid_values_to_sweep(club):
    for spec in map(Spec.parse, MODELS):
        for name in spec.settings.describe():
            varied = {spec.replace(**{name: v}) for v in curves.sweep_values(spec, name, club)}
            assert 2 <= len(varied) <= curves.MOST_VALUES


def test_growth_uses_nested_parts_and_ends_at_the_first_fold(club, compared, odd_models):
    found = curves.growth(club, ["spy", "svdpp"])
    parts = sorted(map(pairs, Spy.fits), key=len)
    assert [len(part) / len(parts[-1]) for part in parts] == pytest.approx(curves.SHARES, abs=0.01)
    assert all(smaller < larger for smaller, larger in pairwise(parts))
    curve = found[Spec.parse("svdpp")]
    assert curve[0.1].mean("rmse") > curve[1].mean("rmse") == compared["svdpp"].folds["rmse"][0]
