"""The models that know about time."""

from dataclasses import replace

import numpy as np
import pytest

from cfviz import compare, fit, load_example
from cfviz.evaluation.significance import paired
from cfviz.io.shop import shop
from cfviz.models import default_lineup
from cfviz.moments import DAY
from tests.evaluation.helpers import log
from tests.models.test_contract import check_contract

NOW = 1.7e9
TEA = [
    ("a", "tea", NOW - 20 * DAY, 4),
    ("a", "tea", NOW - 10 * DAY, 2),
    ("b", "tea", NOW - 20 * DAY),
]
SMALL = log([*TEA, ("a", "jam", NOW), ("c", "pot", NOW - 30 * DAY), ("c", "jam", NOW - 30 * DAY)])


def scores(model, user):
    return dict(model.recommend(user)[["item", "score"]].to_numpy())


def test_trending_counts_each_user_once_by_their_latest_event():
    model = fit("trending:half_life=10", SMALL, seen="allow")
    assert scores(model, "b") == pytest.approx(
        {"jam": 1 + 1 / 8, "tea": 1 / 2 + 1 / 4, "pot": 1 / 8}
    )
    never_fading, popular = (fit(spec, SMALL) for spec in ("trending:half_life=0", "popular"))
    assert scores(never_fading, "b") == scores(popular, "b")


@pytest.mark.parametrize(
    ("settings", "tea", "jam"),
    [
        ("half_life=0,quantity=0", 1, 1 / 2),
        ("half_life=0,quantity=1", 1, 1 / 6),
        ("half_life=10,quantity=0", 1 / 4 + 1 / 2, 1),
        ("half_life=10,quantity=1", 1, 1 / (4 / 4 + 2 / 2)),
    ],
)
def test_again_puts_the_recent_and_frequent_first(settings, tea, jam):
    model = fit(f"again:{settings}", SMALL, seen="allow")
    assert scores(model, "a") == pytest.approx({"tea": tea, "jam": jam, "pot": 0}, abs=1e-9)
    assert model.recommend("a")["had"].tolist() == [True, True, False]


def test_again_fills_a_short_list_with_what_is_trending():
    model = fit("again:trending_half_life=10", SMALL, seen="allow")
    assert list(scores(model, "b")) == ["tea", "jam", "pot"]


def test_a_blend_of_one_part_lists_as_that_part():
    ratings, users = shop(shoppers=120), range(60)
    ages = "again_half_life=30,trending_half_life=10,quantity=0,momentum=0,ease_half_life=0"
    parts = {
        "ease=1,again=0,trending=0": "ease",
        "ease=0,again=0,trending=1": "trending:half_life=10",
        "ease=0,again=1,trending=0": "again:half_life=30,trending_half_life=10,quantity=0",
    }
    for weights, part in parts.items():
        blend, alone = (
            fit(one, ratings, seen="allow") for one in (f"blend:{weights},{ages}", part)
        )
        np.testing.assert_array_equal(blend.top_n(users).items, alone.top_n(users).items, part)


def test_a_blend_explains_an_item_by_its_parts():
    ratings = shop(shoppers=40)
    model = fit("blend:ease=1,again=2,trending=0.5,momentum=0.5", ratings, seen="exclude")
    check_contract(model, ratings)
    user, item = ratings.to_frame().loc[0, ["user", "item"]]
    terms = {term.label: term.value for term in model.explain(user, item).terms}
    assert len(terms) == 4
    again = fit("again", ratings, seen="exclude").predict(user, item).score
    assert terms["Had before"] == pytest.approx(2 * again)


def test_on_ratings_a_blend_is_ease_times_the_chance_of_a_like():
    club, user = load_example("film-club"), np.array([0])
    related = fit("ease", club).score_block(user)
    chance = fit("bayes", club).chance_of_like(user)
    blend = fit("blend:ease=1,als=0,trending=0,liking=0.5", club).score_block(user)
    np.testing.assert_allclose(blend, related / related.max() * chance**0.5, atol=1e-9)


@pytest.mark.parametrize(
    ("planted", "seen", "best_part"),
    [
        ({"fashion": 0, "habit": 0}, "exclude", "ease"),
        ({"taste": 0, "habit": 0}, "exclude", "trending"),
        ({"taste": 0, "fashion": 0, "habit": 3}, "allow", "again"),
    ],
)
def test_a_blend_finds_the_part_that_suits_the_log(planted, seen, best_part):
    found = compare(shop(**planted), ["blend", "ease"], split="time", seen=seen)
    blend, part = found["blend"], found[best_part]
    assert paired(part, found["popular"], "ranking").real
    assert blend.mean("ndcg") > part.mean("ndcg") or not paired(part, blend, "ranking").real


def test_a_blend_beats_every_part_where_they_all_count():
    ranked = compare(load_example("shop"), ["blend", "ease"]).ranked("ndcg")
    assert ranked[0].spec == "blend"
    assert paired(*ranked[:2], "ranking").real


def test_only_a_log_with_times_has_them_in_its_line_up():
    def timely(ratings):
        return {str(spec) for spec in default_lineup(ratings)} & {"blend", "trending", "again"}

    clicks = load_example("clicks")
    assert timely(load_example("shop")) == {"blend", "trending", "again"}
    assert timely(clicks) == {"blend", "trending"}  # no pair occurs twice
    assert not timely(load_example("film-club")) | timely(replace(clicks, times=None))
