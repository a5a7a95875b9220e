"""A test set, lists and predicted ratings that come from outside."""

import io
import json
import runpy
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from cfviz import CfvizError, Ratings, Scale, compare, fit, load_example
from cfviz.cli import main
from cfviz.evaluation import saved
from cfviz.evaluation.entrants import Entrant
from cfviz.evaluation.question import about_entrants, question
from cfviz.io.export import csv_bytes, long_csv
from cfviz.io.own_files import read_lists, read_predictions, read_test
from cfviz.io.shop import shop
from cfviz.models import Model
from cfviz.moments import read_moment
from cfviz.recommending.exports import every_list
from cfviz.report import reproduce
from tests.evaluation.helpers import numbers, pairs

# By popularity: tea, jam, pot, cup. Dee is new in the test, and so is the mug.
TRAIN = Ratings.from_rows(
    ["Ann", "Bo", "Cy", "Bo", "Cy", "Cy", "Eve"],
    ["tea", "tea", "tea", "jam", "jam", "pot", "cup"],
    [5, 4, 3, 2, 1, 3, 3],
    scale=Scale(1, 5),
)
TEST = b"user,item,rating\nAnn,pot,5\nAnn,mug,4\nBo,cup,5\nDee,jam,4\nEve,tea,1"
SECOND = 1 / np.log2(3)  # what a hit in second place gains


def test_a_test_file_is_scored_whole_with_its_new_users_and_items():
    found = compare(TRAIN, ["mean"], test=TEST)
    assert found["mean"].mean("rmse") == pytest.approx(np.sqrt((4 + 1 + 4 + 1 + 4) / 5))
    assert (found.share("unseen_users"), found.share("unseen_items")) == (0.2, 0.2)


@pytest.mark.parametrize(
    "content",
    [
        b"Ann,pot,5\nBo,cup,4",
        b"item,user,rating\npot,Ann,5\ncup,Bo,4",
        b"a,b,c\npot,Ann,5\ncup,Bo,4",
        b",pot,cup\nAnn,5,\nBo,,4",
        b",Ann,Bo\npot,5,\ncup,,4",
    ],
)
def test_a_test_file_is_read_in_the_light_of_the_data(content):
    test = read_test(content, TRAIN).ratings
    assert (pairs(test), test.scale) == ({("Ann", "pot"), ("Bo", "cup")}, TRAIN.scale)


def test_lists_are_scored_by_hand_and_their_gaps_are_told():
    lists = b"user,rank,item\nAnn,1,tea\nAnn,2,spoon\nAnn,3,mug\nBo,1,cup\nZed,1,tea"
    found = compare(TRAIN, [], test=TEST, lists={"Ours": lists}, cutoff=2)
    # Ann's tea is skipped and her spoon is a miss. Dee gets the popular tea and jam.
    expected = np.mean([SECOND / (1 + SECOND), 1, SECOND])
    assert found["Ours"].mean("ndcg") == pytest.approx(expected)
    assert "rmse" not in found["Ours"].folds
    (said,) = about_entrants(saved.from_bytes(saved.to_bytes(found)))
    assert "misses 1 of the 3 tested users, which got the most popular items" in said
    assert "skipped: 1" in said and "nowhere in the data, which count as misses: 1" in said


def test_predictions_are_scored_by_hand_and_their_gaps_are_told():
    guesses = pd.DataFrame(
        {"uid": ["Ann", "Ann", "Eve"], "iid": ["pot", "mug", "tea"], "r_ui": 0, "est": [4, 9, 1]}
    )
    found = compare(TRAIN, [], test=TEST, predictions={"Mine": guesses})
    assert found["Mine"].mean("mae") == pytest.approx((1 + 1 + 2 + 1 + 0) / 5)
    assert "ndcg" not in found["Mine"].folds
    (said,) = about_entrants(found)
    assert "misses 2 of the 5 tested pairs, which got the mean" in said and "end: 1" in said


@pytest.mark.parametrize(
    "content",
    [
        b"user,item\nAnn,pot\nAnn,jam\nBo,cup",
        b"Ann,pot\nAnn,jam\nBo,cup",
        b"item;position;customer\njam;2;Ann\ncup;1;Bo\npot;1;Ann",
        b"user,item,score\nAnn,jam,0.2\nAnn,pot,0.9\nBo,cup,0.1",
        b"Ann\tjam\t2\nAnn\tpot\t1\nBo\tcup\t1",
        b"user,first,second\nAnn,pot,jam\nBo,cup,",
        b"user,rec_1,rec_2\nAnn,pot,jam\nBo,cup,",
        b"user,items\nAnn,pot jam\nBo,cup",
        b"customer_id,prediction\nAnn,pot jam\nBo,cup",
        b"user,items\nAnn,\"['pot', 'jam']\"\nBo,['cup']",
    ],
)
def test_lists_in_every_shape(content):
    lists = read_lists(content, TRAIN).groupby("user")["item"].agg(list)
    assert lists.to_dict() == {"Ann": ["pot", "jam"], "Bo": ["cup"]}


@pytest.mark.parametrize(
    "content",
    [b"1,1,4\n1,2,3\n2,1,3", b"1,3,0.1\n1,4,0.7\n2,3,0.2", b"id,rank1,rank2\n1,4,3\n2,3,"],
)
def test_numbered_items_are_told_from_ranks(content):
    data = Ratings.from_rows([1, 1, 2, 2], [1, 2, 3, 4])
    lists = read_lists(content, data).groupby("user")["item"].agg(list)
    assert lists.to_dict() == {"1": ["4", "3"], "2": ["3"]}


@pytest.mark.parametrize(
    "content",
    [
        b"user,item,rating\nAnn,pot,4.5\nBo,cup,2",
        b"Ann pot 4.5\nBo cup 2",
        b",pot,cup\nAnn,4.5,\nBo,,2",
    ],
)
def test_predictions_in_every_shape(content):
    expected = [["Ann", "pot", 4.5], ["Bo", "cup", 2]]
    assert read_predictions(content, TRAIN).to_numpy().tolist() == expected


LISTS = b"user,item\nAnn,pot"


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"test": b""}, "The test file: .*empty"),
        ({"test": b"user,item,rating\nX,pot,5\nY,cup,4"}, 'None of its users, such as "X"'),
        ({"test": b"user,item,rating\nAnn,pot,9\nBo,cup,8"}, "The test file: .*scale"),
        ({"test": long_csv(TRAIN)}, "also in the training data"),
        ({"split": "last"}, "takes the place of a split"),
        ({"lists": {"A": LISTS}, "test": None}, 'one fixed test set, and not "Random folds"'),
        ({"lists": {"svd": LISTS}}, '"svd" names a model'),
        ({"lists": {"A": "no-such-file.csv"}}, 'The lists "A": .*no-such-file'),
        ({"lists": {"A": b"user,item\n"}}, "nothing under it"),
        ({"lists": {"A": b"user,item\nAnn,1\nBo,2"}}, 'None of its items, such as "1"'),
        ({"lists": {"A": b"user,item\nCy,cup"}}, "none of the 3 users that are tested"),
        ({"lists": {"A": b"user,rank,item\nAnn,1,pot\nAnn,top,cup"}}, 'Line 3 has "top"'),
        ({"lists": {"A": b"user,model,item\nAnn,x,pot\nAnn,y,cup"}}, "several models"),
        ({"predictions": {"A": LISTS}}, "needs one column of numbers"),
        ({"predictions": {"A": b"Ann,pot,1\nAnn,pot,2"}}, 'different predictions for "Ann"'),
        ({"lists": {"A": LISTS}, "predictions": {"A": TEST}}, 'Two files are called "A"'),
    ],
)
def test_a_wrong_file_gets_its_cause(given, why):
    with pytest.raises(CfvizError, match=why):
        compare(TRAIN, [], **{"test": TEST} | given)


@pytest.mark.parametrize("data", [TRAIN, shop(shoppers=30)], ids=["ratings", "log"])
@pytest.mark.parametrize("lists", [every_list, Model.recommend_all])
def test_exported_lists_are_no_test_set(data, lists):
    with pytest.raises(CfvizError, match="The test file: It holds lists that cfviz recommended"):
        read_test(csv_bytes(lists(fit("popular", data), 3)), data)


@pytest.fixture(scope="module")
def parted():
    events = shop(shoppers=150)
    later = events.log.times >= read_moment("2024-08-01")
    return events.at_events(~later), events.at_events(later)


@pytest.mark.parametrize(("model", "seen"), [("blend", "allow"), ("als", "exclude")])
def test_a_models_own_lists_score_as_it_does(model, seen, parted, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, part in zip(("train.csv", "test.csv"), parted, strict=True):
        (tmp_path / name).write_bytes(long_csv(part))
    common = ["train.csv", "--model", model, "--seen", seen]
    assert main(["recommend", *common, "--all", "--output", "lists.csv"]) == 0
    capsys.readouterr()
    assert (
        main(["compare", *common, "--test=test.csv", "--lists", "in use=lists.csv", "--json"]) == 0
    )
    report = json.loads(capsys.readouterr().out)
    ours, theirs = report["models"]
    assert (theirs["model"], theirs["missed"] > 0) == ("in use", True)  # new shoppers
    for metric in ("ndcg", "recall", "coverage", "diversity"):
        assert theirs[metric] == pytest.approx(ours[metric], abs=1e-12)
    assert '"purchase"' in report["question"]


def test_a_test_file_asks_what_the_same_cut_in_time_asks(parted):
    train, test = parted
    from_file = compare(train, ["again:half_life=30"], test=long_csv(test))
    by_date = compare(shop(shoppers=150), ["again:half_life=30"], test_from="2024-08-01")
    assert from_file.facts == by_date.facts
    assert question(from_file) == question(by_date)
    assert_frame_equal(numbers(from_file), numbers(by_date), atol=1e-3)


def test_an_entrant_is_under_the_same_test_for_noise():
    clicks = load_example("clicks")
    rare = clicks.item_labels[clicks.popular_items[-10:]]
    lists = pd.MultiIndex.from_product([clicks.user_labels, rare], names=["user", "item"])
    found = compare(clicks, "ease", split="time", lists={"Old": lists.to_frame(index=False)})
    assert about_entrants(found)[0].startswith("EASE is ahead of “Old” by more than noise.")


def test_the_downloaded_code_enters_the_same_files(tmp_path, monkeypatch):
    files = {"lists": {"-a/b": b"user,item\nAnn,pot\nAnn,mug"}, "predictions": {"It's": TEST}}
    entrants = [Entrant.read(kind, *one, TRAIN) for kind in files for one in files[kind].items()]
    found = compare(TRAIN, ["als"], test=TEST, **files)
    content = reproduce.bundle(found, TRAIN, read_test(TEST, TRAIN).ratings, entrants)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert_frame_equal(numbers(runpy.run_path("reproduce.py")["comparison"]), numbers(found))
    assert main([*shlex.split((tmp_path / "command.txt").read_text())[1:], "--csv=again.csv"]) == 0
    again, first = (pd.read_csv(name).set_index("model") for name in ("again.csv", "results.csv"))
    assert_frame_equal(again[["rmse", "ndcg"]], first[["rmse", "ndcg"]], check_like=True)


@pytest.mark.parametrize(("heading", "jam", "pot"), [("probability", 0.2, 0.9), ("nr", 2, 1)])
def test_lists_follow_their_order_under_other_headings(heading, jam, pot):
    content = f"user,item,{heading}\nAnn,jam,{jam}\nAnn,pot,{pot}".encode()
    assert read_lists(content, TRAIN)["item"].tolist() == ["pot", "jam"]


def test_items_that_count_up_under_their_own_heading_are_no_ranks():
    data = Ratings.from_rows(["a", "a"], ["01", "02"], [4, 5])
    content = b"user,rank,item,note\na,1,01,x\na,2,02,x"
    assert read_lists(content, data)["item"].tolist() == ["01", "02"]


def test_the_true_ratings_are_not_taken_for_the_predictions():
    content = b"user,item,rating,y_hat\nAnn,pot,5,3.5"
    assert read_predictions(content, TRAIN)["prediction"].tolist() == [3.5]
    with pytest.raises(CfvizError, match='"rating", "mine"'):
        read_predictions(content.replace(b"y_hat", b"mine"), TRAIN)


def test_files_that_would_be_scored_wrongly_are_refused():
    with pytest.raises(CfvizError, match='Does "lift" order the lists'):
        read_lists(b"user,item,lift\nAnn,jam,0.2\nAnn,pot,0.9", TRAIN)
    with pytest.raises(CfvizError, match="no ratings to test against"):
        read_test(b"user,item\nAnn,pot\nBo,cup", TRAIN)
    log = load_example("shop")
    early = log.log.times < np.median(log.log.times)
    with pytest.raises(CfvizError, match="swapped"):
        read_test(log.at_events(early), log.at_events(~early))
