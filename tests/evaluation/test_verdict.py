import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import cfviz
from cfviz import Ratings
from cfviz.charts import standings
from cfviz.evaluation.comparison import score_fold
from cfviz.evaluation.folds import Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Result
from cfviz.evaluation.scoring import evaluate, score
from cfviz.evaluation.significance import leads, leads_with, paired
from cfviz.evaluation.verdict import verdict, verdicts
from cfviz.models.first_release import upgraded
from cfviz.report import tables
from cfviz.report.page import html_report


def test_with_equal_weights_it_is_scipys_paired_t_test(club):
    comparison = cfviz.compare(club, ["ease", "item-knn"], split="holdout")
    fold = Folds(club, comparison.protocol)[0]
    better, worse = comparison.ranked("ndcg")[:2]
    samples = []
    for result in (better, worse):
        parts, weights = evaluate(fold, cfviz.Spec.parse(result.spec)).by_user["ranking"]
        samples.append(parts[weights > 0] / weights[weights > 0])
    expected, lead = stats.ttest_rel(*samples), paired(better, worse, "ranking")
    assert lead.p == pytest.approx(expected.pvalue)
    assert (lead.low, lead.high) == pytest.approx(expected.confidence_interval())
    assert leads(comparison, "ranking")[0].p >= lead.p


def test_the_rmse_interval_agrees_with_a_bootstrap_over_users(club):
    comparison, folds = cfviz.compare(club, ["item-knn"]), Folds(club, Protocol())
    totals = np.zeros((3, club.n_users))
    for fold in map(folds.__getitem__, range(5)):
        test = fold.test
        totals[2] += test.counts("user")
        for row, spec in enumerate(("item-knn", "bias")):
            scores = cfviz.fit(spec, fold.train).score_pairs(test.users, test.items).values
            np.add.at(totals[row], test.users, (club.scale.clip(scores) - test.values) ** 2)
    drawn = totals[:, np.random.default_rng(0).integers(club.n_users, size=(4000, club.n_users))]
    knn, bias = np.sqrt(drawn[:2].sum(axis=2) / drawn[2].sum(axis=1))
    lead = paired(comparison["item-knn"], comparison["bias"], "ratings")
    low, high = np.quantile(bias - knn, [0.025, 0.975])
    assert (lead.low, lead.high) == pytest.approx((low, high), abs=0.1 * (high - low))


def test_equal_models_are_seldom_told_apart(club):
    fold, spec = Folds(club, Protocol())[0], cfviz.Spec.parse("random")
    results = [
        Result.of(spec, [score(fold, spec.build(seed).fit(fold.train))]) for seed in range(400)
    ]
    for task in ("ratings", "ranking"):
        alarms = [paired(*results[at : at + 2], task).real for at in range(0, 400, 2)]
        assert 0.01 <= np.mean(alarms) <= 0.1


def test_it_names_the_leader_and_its_lead_over_the_baseline(compared):
    for said, metric, baseline in zip(
        verdicts(compared), ("rmse", "ndcg"), ("bias", "popular"), strict=True
    ):
        scores = compared.table()[metric]
        best = scores.idxmin() if metric == "rmse" else scores.idxmax()
        assert said.leader.spec == best and said.leader.label in said.headline
        assert f"by {abs(scores[best] - scores[baseline]):.4f}" in said.statistics
        assert "more than noise" in said.statistics
    ratings, ranking = verdicts(compared)
    errors = ratings.leader.mean("rmse"), compared["bias"].mean("rmse")
    assert "typically {:.2f} stars off, against {:.2f} for Biases".format(*errors) in ratings.detail
    hits = 10 * ranking.leader.mean("precision"), 10 * compared["popular"].mean("precision")
    assert "{:.1f} of its 10 suggestions hit, against {:.1f} for".format(*hits) in ranking.detail


def test_a_bar_in_the_picture_reaches_the_line_just_when_the_gap_could_be_noise(compared):
    for said in verdicts(compared):
        figure = standings.dots(compared, said)
        dots, line = figure.data[0], figure.layout.shapes[0].x0
        bars = zip(dots.hovertext, dots.x, dots.error_x.array, strict=True)
        clear = {label for label, score, reach in bars if abs(score - line) > reach}
        ahead = leads_with(compared, said.task, said.leader)
        assert clear == {lead.worse.label for lead in ahead if lead.real} != set()


@pytest.mark.parametrize("protocol", [{}, {"split": "holdout"}])
def test_a_lucky_start_is_noise(club, protocol):
    """By users alone, about three in ten of these pairs would differ by more than noise."""
    spec, folds = cfviz.Spec.parse(upgraded("nmf")), Folds(club, Protocol(**protocol))
    results = []
    for seed in range(0, 96, 4):
        folds.protocol = replace(folds.protocol, seed=seed)
        results.append(Result.of(spec, [score_fold(folds, spec, n) for n in range(len(folds))]))
    for task in ("ratings", "ranking"):
        assert np.mean([paired(*pair, task).real for pair in combinations(results, 2)]) <= 0.1


def test_the_folds_add_their_variance_as_in_welchs_test(compared):
    svd, bias = compared["svd"], compared["bias"]
    users = paired(replace(svd, spec="bias"), bias, "ratings").noise
    folds = stats.sem(svd.folds["rmse"] - bias.folds["rmse"]) ** 2
    total = users.variance + folds
    freedom = total**2 / (users.variance**2 / users.freedom + folds**2 / 4)
    assert paired(svd, bias, "ratings").noise == pytest.approx((total, freedom))


def test_a_gap_that_would_be_written_as_zero_is_a_tie(club):
    comparison = cfviz.compare(club, ["bias", "bias:user_penalty=14.999"])
    lead = leads(comparison, "ratings")[0]
    assert lead.better.mean("rmse") < lead.worse.mean("rmse") and not lead.real
    assert "0.0000" not in tables.leads_table([lead], "ratings")


def test_noise_crowns_no_model_anywhere():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((80, 40)) < 0.4)
    noise = Ratings.from_rows(users, items, random.integers(1, 6, len(users)))
    comparison = cfviz.compare(noise, ["user-knn", "svd", "ease"])
    ratings, ranking = verdicts(comparison)
    assert ratings.headline == "No model beats guessing the average rating."
    assert ratings.leader is None and ranking.leader is None
    report = html_report(comparison, "Noise").split("</script>", 1)[1]
    assert not re.search(r'leads\b|does best|class="best"', report)


def test_a_small_lead_could_be_noise_and_no_lead_is_a_tie(club):
    close = verdict(cfviz.compare(club, ["nmf:factors=15", "nmf:factors=16"]), "ratings")
    assert close.outcome == "close" and "could be noise" in close.detail
    same = cfviz.compare(club, ["user-knn:k=1000", "user-knn:k=2000"])
    assert "scores the same" in verdict(same, "ratings").detail
    alone = replace(same, results=same.results[:2])
    assert verdict(alone, "ratings").headline == "The models tie."


def test_it_says_when_nothing_beats_the_baseline(club):
    for said in verdicts(cfviz.compare(club, ["random"])):
        assert said.headline.startswith("No model beats")


@pytest.mark.parametrize("example", ["five-friends", "harsh-rater", "one-gap"])
def test_a_tiny_matrix_cannot_tell(example):
    for said in verdicts(cfviz.compare(cfviz.load_example(example))):
        assert said.headline == "The data cannot tell." and said.leader is None


def test_unseen_users_replace_the_verdict(club):
    by_user = club.take(np.argsort(club.users, kind="stable"))
    comparison = cfviz.compare(by_user, ["svd"], split="blocks")
    assert comparison.share("unseen_users") > 0.9
    for said in verdicts(comparison):
        assert "unseen" in said.headline and said.leader is None


def test_implicit_data_has_a_ranking_verdict_only():
    comparison = cfviz.compare(cfviz.load_example("clicks"), ["als", "svd"])
    (ranking,) = verdicts(comparison)
    assert "rmse" not in comparison.metrics and ranking.leader.spec == "als"


def test_nothing_relevant_is_said_and_not_scored_as_zero():
    comparison = cfviz.compare(Ratings.from_rows("aabbc", "xyxyx", [1, 2, 3, 2, 1]), ["svd"])
    assert "ndcg" not in comparison.metrics
    assert verdict(comparison, "ranking").remedy[1:] == ("threshold", 1)
