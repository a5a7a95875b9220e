import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from cfviz import Ratings, Scale, Spec, fit, load_example
from cfviz.charts import stress as charts
from cfviz.errors import CfvizError
from cfviz.evaluation.stress.attacks import PROFILES, Attack
from cfviz.evaluation.stress.cold_start import ColdStart, Newcomers
from cfviz.evaluation.stress.experiment import Outcome, stress
from cfviz.evaluation.stress.long_tail import LongTail
from cfviz.evaluation.stress.shilling import Shilling, disguise, natural_target
from cfviz.execution import job_queue
from cfviz.execution.progress import Cancelled, Progress
from tests.teaching.waiting import finish

CLUB = load_example("film-club")
FILM = "Pride & Prejudice"
KNN, SVD, POPULAR = map(Spec.parse, ("user-knn", "svd", "popular"))


def fakes_of(attack, count=200):
    frame = attack.add_fakes(CLUB, count).to_frame()
    assert frame.head(len(CLUB)).equals(CLUB.to_frame().drop(columns="time"))
    return frame.iloc[len(CLUB) :]


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(("goal", "extreme"), [("push", 5), ("bury", 1)])
def test_fakes_rate_the_item_and_as_many_others_as_the_mean_user(profile, goal, extreme):
    fakes = fakes_of(Attack(FILM, goal, profile), 30)
    assert fakes.loc[fakes["item"] == FILM, "rating"].tolist() == [extreme] * 30
    assert set(fakes.groupby("user")["item"].nunique()) == {1 + len(CLUB) // CLUB.n_users}
    assert set(fakes["rating"]) <= {1, 2, 3, 4, 5}
    smaller = fakes_of(Attack(FILM, goal, profile), 7)
    assert smaller.equals(fakes.head(len(smaller)))


def test_profiles_differ_as_they_are_defined():
    real = CLUB.to_frame().groupby("item")["rating"].agg(["mean", "size"]).drop(FILM)
    means = {
        p: fakes_of(Attack(FILM, "push", p)).groupby("item")["rating"].mean() for p in PROFILES
    }
    assert real["mean"].corr(means["average"]) > 0.85
    assert abs(real["mean"].corr(means["random"])) < 0.3
    assert (means["bandwagon"][real["size"].nlargest(6).index] == 5).all()


def test_a_fake_never_takes_a_real_users_name():
    ratings = Ratings.from_rows(["Fake 1", "Fake 1", "b"], "xyx", [1, 2, 3])
    assert Attack("y").add_fakes(ratings, 2).user_labels.is_unique


def test_shilling_reports_what_single_predictions_and_lists_give():
    attack = Attack(FILM)
    outcome = stress(Shilling(attack), CLUB, [SVD])
    assert outcome.levels == [0, 3, 6, 15, 30, 60]
    model = fit(SVD, attack.add_fakes(CLUB, 30))
    victims = [user for user in CLUB.user_labels if CLUB.rating(user, FILM) is None]
    rating = np.mean([model.predict(user, FILM).prediction for user in victims])
    share = np.mean([FILM in model.recommend(user)["item"].tolist() for user in victims])
    assert outcome.figures[SVD][4] == pytest.approx({"rating": rating, "share": share})


@pytest.mark.parametrize(("goal", "direction"), [("push", 1), ("bury", -1)])
def test_an_attack_moves_the_prediction_and_weighting_damps_it(goal, direction):
    item = CLUB.item_labels[natural_target(CLUB, goal)]
    curves = stress(Shilling(Attack(item, goal)), CLUB, [KNN]).curves("rating")
    moved = {spec: direction * (curve[-1] - curve[0]) for spec, curve in curves.items()}
    assert 0 < moved[KNN] < moved[KNN.replace(beta=0)]


def test_the_heatmap_holds_the_fakes_last_before_and_after_the_discount():
    shown = disguise(Shilling(Attack(FILM)), CLUB, KNN)
    attacked = Attack(FILM).add_fakes(CLUB, shown.fakes)
    frame = attacked.to_frame().pivot(index="user", columns="item", values="rating")
    centered = frame.sub(frame.mean(axis=1), axis=0)
    a, b = centered.loc[[shown.names[0], "Fake 10"]].dropna(axis=1).to_numpy()
    pearson = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    assert shown.tables[0][0, -1] == pytest.approx(pearson)
    assert shown.tables[50][0, -1] == pytest.approx(pearson * len(a) / 50)


def test_cold_start_cuts_only_the_tested_users_and_scores_as_by_hand():
    newcomers, experiment = Newcomers.of(CLUB), ColdStart()
    outcome = stress(experiment, CLUB, [SVD])
    assert outcome.levels == [0, 1, 2, 5, 10, 20]
    assert POPULAR in outcome.curves("ndcg")
    train, expected = experiment.training_data(CLUB, 5), CLUB.counts("user").copy()
    expected[newcomers.users] = 5
    assert (train.counts("user") == expected).all()

    model, frame = fit(SVD, train), CLUB.to_frame().assign(turn=newcomers.turns)
    errors, gains = [], []
    for user, own in frame[frame["turn"] >= 0].groupby("user"):
        test = own[own["turn"] >= 20]
        errors += [model.predict(user, r.item).prediction - r.rating for r in test.itertuples()]
        liked, reserved = set(test["item"][test["rating"] >= 4]), set(own["item"][own["turn"] < 20])
        top = [item for item in model.recommend(user, 120)["item"] if item not in reserved][:10]
        if liked:
            best = sum(1 / np.log2(rank + 2) for rank in range(min(len(liked), 10)))
            gains.append(sum((i in liked) / np.log2(r + 2) for r, i in enumerate(top)) / best)
    by_hand = {"rmse": np.sqrt(np.mean(np.square(errors))), "ndcg": np.mean(gains)}
    assert outcome.figures[SVD][3] == pytest.approx(by_hand)


def test_the_long_tail_counts_every_list():
    shown = stress(LongTail(), CLUB, [KNN]).curves("shown")[KNN][0]
    model = fit(KNN, CLUB)
    counts = pd.concat(model.recommend(user)["item"] for user in CLUB.user_labels).value_counts()
    assert shown.tolist() == counts.reindex(CLUB.item_labels[CLUB.popular_items]).fillna(0).tolist()


def made_up(name, curves):
    figures = {spec: [{name: value} for value in curve] for spec, curve in curves.items()}
    return Outcome([0, 1, 2], figures, {})


def test_conclusions_follow_the_run():
    steep, flat = [3, 3.5, 4], [3, 3, 3.1]
    for most, least in ((KNN, SVD), (SVD, KNN)):
        said = Shilling(Attack(FILM)).conclusions(
            made_up("rating", {most: steep, least: flat}), CLUB
        )
        assert (
            f"most under {most.label} (3.00 to 4.00) and least under {least.label}"
            in said["rating"]
        )
    outcome = made_up("ndcg", {KNN: [3, 1, 3], SVD: [3, 3, 1], POPULAR: [2, 2, 2]})
    assert ColdStart().conclusions(outcome, CLUB)["ndcg"] == (
        "Ahead of Most popular: User KNN from 2 ratings on. Not ahead at 2: SVD."
    )


def test_shilling_tells_each_lines_direction_and_when_it_backfires():
    def said(goal, curves):
        return Shilling(Attack(FILM, goal)).conclusions(made_up("rating", curves), CLUB)["rating"]

    curves = {KNN: [3, 3, 3.5], SVD: [3, 3, 2.5], POPULAR: [3, 4, 3.001]}
    assert said("push", curves) == (
        "The predicted rating rises under User KNN (3.00 to 3.50). The attack backfires under SVD "
        "(3.00 to 2.50): it falls. It ends where it began under Most popular."
    )
    assert "backfires under User KNN (3.00 to 3.50): it rises" in said("bury", curves)


@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
def test_a_shares_axis_stays_between_none_and_all(share):
    figure = charts.curves({SVD: np.full(3, share)}, [0, 1, 2], "", "", ".0%", [SVD])
    low, high = figure.layout.yaxis.range
    assert -0.05 < low < share < high < 1.05


def test_one_failing_model_does_not_stop_the_rest():
    outcome = stress(LongTail(), CLUB, ["svd:learning_rate=50", KNN])
    assert list(outcome.figures) == [KNN]
    assert "diverged" in next(iter(outcome.failures.values()))


def test_a_run_can_be_cancelled():
    progress = Progress(lambda progress: progress.cancel() if progress.done else None)
    with pytest.raises(Cancelled):
        stress(ColdStart(), CLUB, report=progress)
    assert progress.done < progress.total


@settings(max_examples=20)
@given(
    some.dictionaries(
        some.tuples(some.integers(0, 5), some.integers(0, 4)), some.integers(1, 3), min_size=1
    ),
    some.sampled_from([("explicit", Scale(-10, 10)), ("implicit", None)]),
    some.sampled_from(list(PROFILES)),
)
def test_any_small_matrix_gives_finite_figures_or_a_refusal(cells, kind_and_scale, profile):
    kind, scale = kind_and_scale
    ratings = Ratings.from_rows(
        *zip(*cells, strict=True), [*cells.values()], kind=kind, scale=scale
    )
    attack = Attack(ratings.item_labels[natural_target(ratings, "push")], profile=profile)
    for experiment in (Shilling(attack), ColdStart(), LongTail()):
        try:
            outcome = stress(experiment, ratings, [KNN])
        except CfvizError as refusal:
            assert str(refusal).startswith(("Everyone has rated", "Too few users"))
            continue
        assert not outcome.failures
        assert all(np.isfinite(v).all() for f in outcome.figures[KNN] for v in f.values())
        assert "nan" not in str(experiment.conclusions(outcome, ratings))


@pytest.mark.parametrize("data", ["five-friends", "clicks"])
@pytest.mark.parametrize(
    "view",
    [{}, {"show": "weighting"}, {"show": "fakes"}, {"tab": "cold-start"}, {"tab": "long-tail"}],
)
def test_the_page_opens_on_a_result(open_page, data, view):
    app = finish(open_page("stress", data=data, model="user-knn", **view))
    assert app.get("plotly_chart")
    assert not app.warning


def test_slow_work_waits_for_a_click(open_page, monkeypatch):
    monkeypatch.setattr(job_queue, "QUICK_SECONDS", 0)
    app = open_page("stress", data="film-club", tab="long-tail", model="svd:epochs=30")
    assert not app.get("plotly_chart")
    next(button for button in app.button if button.label == "Run the experiment").click().run()
    finish(app)
    assert any("in the head" in chart.proto.spec for chart in app.get("plotly_chart"))
