"""A fitted model as a file, as tables, and for a newcomer."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import cfviz
from cfviz import CfvizError, fit
from cfviz.cli import main
from cfviz.files import MODEL_SIGNATURE
from cfviz.io.edits import add_user
from cfviz.io.export import csv_bytes
from cfviz.recommending import exports
from cfviz.recommending.allowed import read_allowed
from cfviz.storage import model_file

CLUB = cfviz.load_example("film-club")
FRIENDS = cfviz.load_example("five-friends")
STOCK = list(CLUB.item_labels[20:50])


@pytest.fixture(scope="module")
def als():
    return fit("als", CLUB, seed=4)


@pytest.fixture(scope="module")
def small_file():
    return model_file.to_bytes(fit("svd:factors=2,epochs=50", FRIENDS))


def rewritten(content, change):
    """The model file with its members changed, and its checksums right."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    head = json.loads(members["model.json"])
    change(head, members)
    with zipfile.ZipFile(buffer := io.BytesIO(MODEL_SIGNATURE), "a") as archive:
        for name, member in (members | {"model.json": json.dumps(head)}).items():
            archive.writestr(name, member)
    return buffer.getvalue()


def run(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def test_every_list_holds_each_users_own():
    ratings = add_user(CLUB, "Nobody", {})
    for name, kind in ("svd", "predicted rating"), ("als", "ranking score"):
        model = fit(name, ratings)
        table = exports.every_list(model, 3).set_index("user")
        assert len(table) == 301 * 3
        best = np.argsort(-model.score_block(np.array([1]))[0])
        unrated = [i for i in ratings.item_labels[best] if ratings.rating("Ben", i) is None]
        assert table.loc["Ben", "item"].tolist() == unrated[:3]
        assert set(table.loc["Ben", "score_is"]) == {kind}
        assert table.loc["Nobody", "score"].max() == ratings.counts("item").max()


def test_allowed_items_keep_their_order_and_fill_the_lists(als):
    limited, whole = als.only([*STOCK, "Not sold here"]), als.recommend_all(120)
    expected = whole[whole["item"].isin(STOCK)].groupby("user").head(5)
    assert limited.recommend_all(5)["item"].tolist() == expected["item"].tolist()
    loaded = cfviz.load(model_file.to_bytes(limited))
    for model in limited, loaded:
        assert set(model.similar()["similar"]) <= set(STOCK)
        assert set(model.recommend_new(["Psycho"])["item"]) <= set(STOCK)
        assert (
            model.recommend_new(n=3)["item"].tolist()
            == sorted(STOCK, key=lambda label: -CLUB.counts("item")[CLUB.index("item", label)])[:3]
        )
    assert_frame_equal(loaded.only(None).recommend_all(120), whole)
    with pytest.raises(CfvizError, match="None of the allowed items"):
        als.only(["Not sold here"])


@pytest.mark.parametrize(
    "content",
    [
        b"Star Wars\nThe Godfather\nToy Story\n",
        b"Star Wars (1977)\r\nThe Godfather (1972)\r\nToy Story (1995)",
        b"shelf;film;in stock\nA;Star Wars;3\nB;The Godfather;1\nC;Toy Story;9\nD;Gone;2\n",
        b"Star Wars,The Godfather,Toy Story",
    ],
)
def test_allowed_items_are_read_from_a_list_or_a_table(content):
    assert set(read_allowed(content, CLUB).labels) == {"Star Wars", "The Godfather", "Toy Story"}


def test_a_column_of_quantities_is_not_taken_for_ids():
    ratings = cfviz.Ratings.from_rows("abcdef", range(1, 7), [3] * 6)
    stock = b"quantity,item\n1,5\n2,6\n3,77\n"
    assert set(read_allowed(stock, ratings).labels) == {"5", "6"}


def test_a_newcomer_is_served_as_by_fold_in(als):
    folded = als.fold_in(add_user(CLUB, "Kit", {"Psycho": 5, "Alien": 5}))
    for items in {"Psycho": 5, "Alien": 5}, ["Psycho (1960)", "Alien"]:
        assert_frame_equal(als.recommend_new(items), folded.recommend("Kit"))
    assert als.recommend_new(n=2)["item"].tolist() == list(CLUB.item_labels[CLUB.popular_items[:2]])
    with pytest.raises(CfvizError, match='The nearest are "Psycho"'):
        als.recommend_new(["Pyscho"])


def test_loading_fits_nothing(als, monkeypatch):
    content = model_file.to_bytes(als)
    monkeypatch.delattr(type(als), "_fit")
    monkeypatch.setattr(type(als), "fit", None)
    assert_frame_equal(cfviz.load(content).recommend_all(), als.recommend_all())


@settings(max_examples=60)
@given(st.data())
def test_a_damaged_file_is_refused_or_gives_the_same_lists(small_file, data):
    place, cut = data.draw(st.integers(0, len(small_file) - 1)), data.draw(st.booleans())
    rest = b"" if cut else bytes([small_file[place] ^ 0x55]) + small_file[place + 1 :]
    try:
        loaded = cfviz.load(small_file[:place] + rest)
    except CfvizError as refusal:
        assert "model file" in str(refusal)
    else:  # a zip's dates and the like are no part of the model
        assert_frame_equal(loaded.recommend_all(), cfviz.load(small_file).recommend_all())


def _pickled_array(head, members):
    np.save(content := io.BytesIO(), np.array([{}]), allow_pickle=True)
    members[head["model"]["learned"]["item_factors"]["array"]] = content.getvalue()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda head, _: head.update(format=99), "A newer cfviz"),
        (lambda head, _: head["model"].update(spec="theirs"), 'holds the model "theirs"'),
        (lambda head, _: head["model"]["learned"].update(mean=0), "no longer gives the lists"),
        (_pickled_array, "damaged"),
    ],
)
def test_a_foreign_file_is_refused_with_its_cause(small_file, change, said):
    with pytest.raises(CfvizError, match=said):
        cfviz.load(rewritten(small_file, change))


def test_the_commands_hand_over_what_python_does(als, tmp_path, capsys):
    data, saved, lists = (tmp_path / name for name in ("club.csv", "M.cfviz", "lists.csv"))
    data.write_bytes(csv_bytes(CLUB.to_frame()))
    assert run(capsys, "fit", data, "--model", "als", "--seed", 4, "--output", saved)[0] == 0
    expected = fit("als", cfviz.read_ratings(data), seed=4)
    for source in [saved], [data, "--model", "als", "--seed", 4]:
        assert run(capsys, "recommend", *source, "--all", "-n", 3, "--output", lists)[0] == 0
        columns = ["user", "rank", "item", "score"]
        assert_frame_equal(pd.read_csv(lists)[columns], expected.recommend_all(3)[columns])

    def listed(*arguments):
        items = json.loads(run(capsys, "recommend", saved, "--json", *arguments)[1])["items"]
        return [item["id"] for item in items]

    assert listed("Ben") == expected.recommend("Ben")["item"].tolist()
    new = expected.recommend_new({"Psycho": 5, "Alien": 4})
    assert listed("--new", "Psycho", "Alien=4") == new["item"].tolist()
    (stock := tmp_path / "stock.txt").write_text("Jaws\nAlien\n")
    assert listed("--allowed", stock, "--new") == ["Jaws", "Alien"]
    similar = pd.read_csv(io.StringIO(run(capsys, "recommend", saved, "--similar", "-n", 2)[1]))
    assert similar["similar"].tolist() == expected.similar(n=2)["similar"].tolist()

    (junk := tmp_path / "junk.cfviz").write_text("user,item\n")
    for arguments, said in [
        (["recommend", saved], "one of USER, --all"),
        (["recommend", saved, "Ben", "--model", "svd"], "--model does not apply"),
        (["recommend", saved, "--new", "Psycho=lots"], "ITEM=NUMBER"),
        (["recommend", saved, "--new", "Psycho=9"], "scale"),
        (["recommend", junk, "--all"], "not a cfviz model file"),
        (["compare", saved], "a fitted model"),
        (["fit", data, "--output", data], "Choose another --output"),
        (["fit", data, "--output", tmp_path / "no" / "M.cfviz"], "no such folder"),
    ]:
        status, _, error = run(capsys, *arguments)
        assert (status, said in error) == (1, True), error


@pytest.mark.parametrize("none", ["0", "no", "FALSE"])
def test_what_a_stock_file_says_is_sold_out_is_not_allowed(none):
    content = f"item,in_stock\nItem1,3\nItem2,{none}\nItem4,1".encode()
    allowed = read_allowed(content, cfviz.load_example("five-friends"))
    assert set(allowed.labels) == {"Item1", "Item4"} and "none in stock: 1" in allowed.note
