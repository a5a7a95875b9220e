"""Each metric against trec_eval, Surprise, SciPy or its formula written out."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import pytrec_eval
import surprise
from scipy.spatial.distance import cosine

import cfviz
from cfviz import Ratings
from cfviz.evaluation import list_metrics
from cfviz.evaluation.breakdowns import GROUPINGS, breakdowns, overlap
from cfviz.evaluation.folds import Fold, Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.scoring import score


def lists_of(model, users, cutoff):
    return {user: model.recommend(user, cutoff)["item"].tolist() for user in users}


def relevant_in(test, threshold):
    liked = test.to_frame().query("rating >= @threshold")
    return {user: set(items) for user, items in liked.groupby("user")["item"]}


@pytest.mark.parametrize(
    ("data", "spec", "split", "cutoff", "threshold"),
    [
        ("film-club", "svd", "random", 10, None),
        ("film-club", "user-knn:k=1", "random", 25, 5),  # short lists
        ("film-club", "als", "blocks", 3, 2),
        ("clicks", "item-knn", "holdout", 100, None),  # longer than the catalog
        ("five-friends", "popular", "blocks", 10, 1),  # unseen users
    ],
)
def test_ranking_metrics_equal_trec_evals(data, spec, split, cutoff, threshold):
    ratings = cfviz.load_example(data)
    fold = Folds(ratings, Protocol(split, cutoff=cutoff, threshold=threshold))[0]
    model = cfviz.fit(spec, fold.train)
    relevant = relevant_in(fold.test, threshold or (0 if ratings.implicit else 4))
    run = {
        user: {item: float(-rank) for rank, item in enumerate(items)}
        for user, items in lists_of(model, relevant, cutoff).items()
    }
    names = {"ndcg": "ndcg_cut", "precision": "P", "recall": "recall", "map": "map_cut"}
    names = {
        ours: f"{theirs}_{cutoff}" for ours, theirs in (names | {"hit_rate": "success"}).items()
    }
    names["mrr"] = "recip_rank"
    judgments = {user: dict.fromkeys(items, 1) for user, items in relevant.items()}
    by_user = pytrec_eval.RelevanceEvaluator(judgments, set(names.values())).evaluate(run)
    assert by_user.keys() == relevant.keys()
    metrics = score(fold, model).metrics
    for ours, theirs in names.items():
        assert metrics[ours] == pytest.approx(np.mean([one[theirs] for one in by_user.values()]))


def test_errors_equal_surprises_with_clipping_and_fallbacks(club):
    fold = Folds(club, Protocol("holdout", test_share=0.8))[0]
    model = cfviz.fit("user-knn", fold.train)
    rows = fold.test.to_frame().iloc[::5]
    answers = [model.predict(row.user, row.item) for row in rows.itertuples()]
    assert any(one.score != one.prediction for one in answers)
    theirs = [(0, 0, r, one.prediction, {}) for r, one in zip(rows["rating"], answers, strict=True)]
    metrics = score(Fold(fold.train, fold.test.take(rows.index.to_numpy())), model).metrics
    assert metrics["rmse"] == pytest.approx(surprise.accuracy.rmse(theirs, False))
    assert metrics["mae"] == pytest.approx(surprise.accuracy.mae(theirs, False))
    assert 0 < metrics["fallback_share"] == np.mean([bool(one.fallback) for one in answers])


def test_metrics_beyond_accuracy_follow_their_formulas(club):
    fold = Folds(club, Protocol(cutoff=4))[0]
    model, relevant = cfviz.fit("item-knn", fold.train), relevant_in(fold.test, 4)
    listed = lists_of(model, relevant, 4)
    popular = lists_of(cfviz.fit("popular", fold.train), relevant, 4)
    train = fold.train.to_frame()
    rated = train.assign(one=1).pivot(index="item", columns="user", values="one").fillna(0)
    counts, entries = Counter(train["item"]), [item for items in listed.values() for item in items]
    head = {item for item, _ in counts.most_common(-(-len(counts) // 5))}
    shown = np.array([entries.count(item) for item in counts])
    expected = {
        "coverage": len(set(entries)) / len(counts),
        "novelty": np.mean([np.log2(rated.shape[1] / counts[item]) for item in entries]),
        "long_tail": np.mean([item not in head for item in entries]),
        "gini": np.abs(shown[:, None] - shown).sum() / (2 * len(shown) * shown.sum()),
        "diversity": np.mean(
            [
                np.mean([cosine(rated.loc[a], rated.loc[b]) for a, b in combinations(items, 2)])
                for items in listed.values()
            ]
        ),
        "serendipity": np.mean(
            [len(set(listed[user]) & relevant[user] - set(popular[user])) / 4 for user in listed]
        ),
    }
    metrics = score(fold, model).metrics
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_diversity_counts_raters_past_the_first_few_thousand():
    rated = np.random.default_rng(0).random((9000, 3)) < 0.5
    ratings = Ratings.from_rows(*np.nonzero(rated))
    a, b = (ratings.index("item", label) for label in "02")
    found = list_metrics.diversity(np.array([[a, b, -1], [a, -1, -1]]), ratings)
    assert found == pytest.approx(cosine(rated[:, 0] * 1.0, rated[:, 2] * 1.0))


def test_groups_add_up_to_the_whole(club):
    comparison = cfviz.compare(club, ["svd"], split="holdout")
    for grouping in GROUPINGS:
        part = breakdowns(comparison, grouping)[0]
        assert len(part.groups) > 2 and part.cases.sum() == comparison.facts["tested"]
        whole = np.sqrt(np.average(part.values[0] ** 2, weights=part.cases))
        assert whole == pytest.approx(comparison["svd"].mean("rmse"))
    assert part.groups == ["1", "2", "3", "4", "5"]
    ranking = breakdowns(comparison, "user")[1]
    whole = np.average(ranking.values[0], weights=ranking.cases)
    assert whole == pytest.approx(comparison["svd"].mean("ndcg"))


def test_popular_finds_the_head_and_misses_the_tail(compared):
    recall = breakdowns(compared, "item")[1]
    popular = recall.values[recall.results.index(compared["popular"])]
    assert popular[0] == 0 and popular[-1] > 0.5
    assert not recall.sentence.startswith("By Recall, Most popular")


def test_overlap_is_the_share_of_items_in_common(compared):
    results, shares = overlap(compared)
    common = [len({*a} & {*b}) for a, b in zip(results[0].lists, results[5].lists, strict=True)]
    assert shares[0, 5] == shares[5, 0] == pytest.approx(np.mean(common) / 10, abs=0.01)
