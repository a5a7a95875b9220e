"""Logs: their events, the types of those, and the columns that describe users and items."""

import shlex

import pytest

from cfviz.cli import main
from cfviz.errors import CfvizError
from cfviz.io.reading import Question, ReadOptions, read, read_ratings
from cfviz.ratings import Attribute

EVENTS = [
    ("ana", "cup", 0), ("ana", "cup", 0), ("ana", "cup", 1), ("ana", "cup", 3), ("ana", "pot", 0),
    ("bo", "pot", 0), ("bo", "pot", 1), ("bo", "jug", 2), ("bo", "cup", 0), ("bo", "jug", 2),
    ("cy", "pot", 1),
]  # fmt: skip
WORDS = ["view", "add_to_cart", "remove_from_cart", "purchase"]


def log(header="user,item,event,time", types=WORDS):
    lines = (f"{u},{i},{types[t]},{1700000000 + n}" for n, (u, i, t) in enumerate(EVENTS))
    return "\n".join([header, *lines]).encode()


def question(data):
    with pytest.raises(Question) as asked:
        read(data)
    return asked.value


@pytest.mark.parametrize("header", ["user,item,event,time", "user,item,what,time", ""])
def test_types_in_words_are_counted_and_asked_about_once(triples, header):
    asked = question(log(header))
    assert asked.counts == {"view": 5, "add_to_cart": 3, "remove_from_cart": 2, "purchase": 1}
    weighted, plain = (read(log(header), a.apply(ReadOptions())) for a in asked.answers)
    assert triples(weighted.ratings) == {
        ("ana", "cup", 10), ("ana", "pot", 1), ("bo", "pot", 4), ("bo", "cup", 1), ("cy", "pot", 3)
    }  # fmt: skip
    assert (len(weighted.ratings.log), weighted.ratings.log.target) == (11, "purchase")
    assert plain.ratings.rating("bo", "jug") == 2
    for reading in (weighted, plain):
        assert read(log(header), reading.options).ratings == reading.ratings


@pytest.mark.parametrize("heading", ["behavior_type", "action", "eventType", "type"])
def test_codes_are_no_stars_and_the_rarest_weighs_most(heading):
    change = question(log(f"user,item,{heading},time", "1234")).answers[0].change
    assert (change["weights"]["1"], change["weights"]["4"], change["target"]) == (1, 5, "4")


def test_the_command_takes_the_options_that_its_question_names(tmp_path, capsys):
    (path := tmp_path / "log.csv").write_bytes(
        log(types=["seen, once", *WORDS[1:]]).replace(b"seen, once", b'"seen, once"')
    )
    main(["inspect", str(path), *shlex.split(question(path).answers[0].option)])
    assert '"seen, once" (5) as 1' in capsys.readouterr().out


def test_a_type_that_is_given_no_weight_counts_nothing():
    events = read_ratings(log(), weights="View=1,purchase=7", target="view").log
    assert (events.weights, events.target) == ((1, 0, 7, 0), "view")


def test_a_quantity_multiplies_the_weight_and_a_view_needs_none():
    data = b"user,item,action,quantity\na,x,view,\na,x,buy,2\nb,x,view,0\n"
    assert read_ratings(data, event="action").values.tolist() == [11, 1]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (log(), {"weights": "buy=1"}, 'no event type "buy".*"purchase"'),
        (log(), {"weights": "view"}, "as in view=1"),
        (log(), {"weights": "view=-1"}, "0 or more"),
        (log(), {"target": "remove_from_cart"}, "above 0"),
        (log(), {"event": "kind"}, 'no column "kind"'),
        (b"user,item\na,x\n", {"target": "buy"}, "column of event types"),
        (b",x,y\na,1,2\nb,3,4\n", {"weights": "a=1"}, "column of event types"),
    ],
)
def test_wrong_options_name_the_cause(data, options, cause):
    with pytest.raises(CfvizError, match=cause):
        read_ratings(data, **options)


def test_one_type_alone_and_the_type_of_an_item_are_not_asked_about():
    assert read_ratings(log(types=["view"] * 4)).log.types is None
    rows = (f"{u},{i},{'glass' if i == 'jug' else 'china'}" for u, i, _ in EVENTS)
    ratings = read_ratings("\n".join(["user,item,type", *rows]).encode())
    assert ratings.attributes == (Attribute("item", "type", ("china", "china", "glass")),)


def test_descriptive_columns_are_kept():
    lines = [
        f"{n},s{n % 7},{f'Cup {n % 7}' if n else 'bad'},2,c{n % 5},{'AB'[n % 5 > 1]}x,{n}.5"
        for n in range(70)
    ]
    data = "\n".join(["Invoice,StockCode,Description,Quantity,CustomerID,Country,Price", *lines])
    reading = read(data.encode())
    assert reading.ratings.titles == tuple(f"Cup {n}" for n in range(7))
    assert reading.ratings.attributes == (
        Attribute("user", "Country", ("Ax", "Ax", "Bx", "Bx", "Bx")),
    )
    assert reading.options.ignore == ("Invoice", "Price")
    assert read_ratings(data.encode(), ignore="Country").attributes == ()


def test_a_download_gives_its_weights_target_and_attributes():
    data = '\ufeff"user","item","count","time","event","weight","target","user: Land"\n'
    data += (
        '"a","x",1,5,"view",2,0,"Peru"\n"a","x",3,6,"buy",4,1,"Peru"\n"b","x",1,7,"view",2,0,""\n'
    )
    ratings = read_ratings(data.encode())
    assert (ratings.values.tolist(), ratings.log.target) == ([14, 2], "buy")
    assert ratings.attributes == (Attribute("user", "Land", ("Peru", "")),)


def test_counting_every_event_the_same_takes_no_other_column_for_ratings():
    rows = (f"{u},{i},{WORDS[t]},{n % 4 * 7}" for n, (u, i, t) in enumerate(EVENTS))
    data = "\n".join(["user,item,event,watch_sec", *rows]).encode()
    ratings = read(data, question(data).answers[1].apply(ReadOptions())).ratings
    assert ratings.implicit
    assert ratings.values.sum() == len(EVENTS)


def test_a_log_with_a_few_ratings_is_asked_about():
    rows = (f"{u},{i},{WORDS[t]},{4 if t == 1 else ''}" for u, i, t in EVENTS)
    data = "\n".join(["user,item,event,rating", *rows]).encode()
    rated, events = (read(data, a.apply(ReadOptions())).ratings for a in question(data).answers)
    assert (len(rated), rated.implicit) == (3, False)
    assert (len(events.log), events.log.target) == (len(EVENTS), "purchase")
