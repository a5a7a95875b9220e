import itertools

import numpy as np
import pytest
from scipy import stats

from cfviz.io.examples import load_example
from cfviz.similarity import MEASURES, Similarity, parts
from cfviz.similarity.pair import Pair
from cfviz.walkthrough import pair_working
from tests.walkthrough.sheets import lines, matrix, number, text, worked_out

NAN = np.nan


@pytest.mark.parametrize("axis", ["user", "item"])
@pytest.mark.parametrize("measure", MEASURES)
def test_every_written_line_works_out_to_the_engines_similarity(measure, axis):
    similarity = Similarity(load_example("five-friends"), axis, measure)
    checked = 0
    for a, b in itertools.combinations(range(5), 2):
        expected = similarity.table([a], [b]).similarity[0, 0]
        formula = pair_working.formula(Pair.of(similarity, a, b))
        if not np.isnan(expected):
            equations = list(worked_out(formula))
            for sides in equations:
                assert len(sides) >= 2
                assert sides == pytest.approx([sides[-1]] * len(sides), abs=0.002)
            result = equations[1 if MEASURES[measure].distance else 0][-1]
            assert result == pytest.approx(expected, abs=0.0005)
            checked += 1
    assert checked


@pytest.mark.parametrize("limit", [4, 500])
@pytest.mark.parametrize("measure", sorted(set(MEASURES) - {"jaccard"}))
def test_the_columns_of_shared_entries_add_up_as_shown(measure, limit):
    ratings = load_example("film-club")
    pair = Pair.of(Similarity(ratings, "user", measure), *ratings.most_active("user", 2))
    *parts_, total = (line[3:] for line in lines(pair_working.table(pair, limit)))
    assert np.sum([[*map(number, part)] for part in parts_], axis=0) == pytest.approx(
        [*map(number, total)], abs=1e-9
    )
    assert pair.terms.sum() == pytest.approx(pair.total)


def test_the_corated_pair_agrees_with_scipy():
    pair = Pair.of(Similarity(load_example("one-gap"), "user", "pearson-corated"), 0, 1)
    assert pair.a.ratings.tolist() == [5, 3, 4, 4]
    assert pair.b.compared.tolist() == [0.75, -1.25, -0.25, 0.75]
    assert pair.raw == pytest.approx(stats.pearsonr([5, 3, 4, 4], [3, 1, 2, 3]).statistic)


def test_an_undefined_similarity_says_why():
    ratings = matrix([[1, 5, NAN], [3, 3, NAN], [NAN, NAN, 2], [2, 4, NAN]])
    pearson = Similarity(ratings, "user", "pearson")
    assert "of U1 is 0" in text(pair_working.formula(Pair.of(pearson, 0, 1)))
    assert "no item in common" in text(pair_working.sentence(Pair.of(pearson, 0, 2)))
    strict = Similarity(ratings, "user", "pearson", min_overlap=3)
    assert "minimum overlap" in text(pair_working.formula(Pair.of(strict, 0, 3)))


def test_clustering_puts_planted_groups_in_blocks():
    rng, group = np.random.default_rng(0), np.arange(12) % 3
    ratings = matrix(
        np.clip(rng.integers(1, 6, (3, 40))[group] + rng.normal(0, 0.4, (12, 40)), 1, 5)
    )
    table = Similarity(ratings, "user", "pearson").table(range(12), range(12))
    assert np.count_nonzero(np.diff(group[parts.clustered(table.similarity)])) == 2


def test_the_opening_pair_is_not_a_fluke_of_one_shared_item():
    ratings = matrix([[5, 1, 4, 2, NAN], [5, NAN, NAN, NAN, 1], [4, 1, 5, 3, NAN]])
    table = Similarity(ratings, "user", "pearson").table(range(3), range(3))
    assert table.similarity[0, 1] == 1
    assert parts.instructive_pair(table) == (0, 2)


def test_neighbors_are_ranked_without_oneself_or_the_undefined():
    similarity = Similarity(load_example("harsh-rater"), "user", "pearson")
    ranked = parts.ranked(similarity, 2)
    assert ranked["id"].tolist() == ["User2", "User1", "User5", "User4"]
    assert ranked["similarity"].round(3).tolist() == [0.938, 0.894, -0.816, -1]
    assert parts.neighborhood(similarity, 2, 3).tolist() == [2, 1, 0]
