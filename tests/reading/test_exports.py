"""Invented files in the shapes that survey tools, pandas, R and well-known data sets have."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from cfviz.errors import CfvizError
from cfviz.io.export import FORMS
from cfviz.io.reading import Question, read
from cfviz.ratings import Ratings

USERS, ITEMS = ["Ana", "Bo", "Cy", "Di"], ["Up", "Heat", "Jaws"]
GRID = pd.DataFrame(
    [[5, 3, None], [4, None, 1], [1, 2, 5], [None, 4, 4]],
    pd.Index(USERS, name="user"),
    pd.Index(ITEMS, name="item"),
)
TRUTH = {(*pair, value) for pair, value in GRID.stack().dropna().items()}


def matrix(header, start, footer=""):
    rows = GRID.to_csv(header=False, index=False).splitlines()
    starts = (start.format(user=user, n=n) for n, user in enumerate(USERS, 1))
    return "\n".join([header, *map(",".join, zip(starts, rows, strict=True)), footer])


MATRICES = {
    "Qualtrics": matrix(
        "Status,Finished,LocationLongitude,Q1,Q2_1,Q2_2,Q2_3\n"
        "Response Type,Finished,Location Longitude,Your name,Rate - Up,Rate - Heat,Rate - Jaws\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 7),
        "0,1,-7{n}.5,{user}",
    ),
    "Qualtrics with no grid": matrix(
        "Status,Finished,LocationLongitude,Q1,Q2,Q3,Q4\n"
        "Response Type,Finished,Location Longitude,Your name,Up,Heat,Jaws",
        "0,1,-7{n}.5,{user}",
    ),
    "SurveyMonkey": matrix(
        "Collector ID,IP Address,Name,Rate these,,\n,,Open-Ended Response,Up,Heat,Jaws",
        "41234,10.0.0.{n},{user}",
    ),
    "questions about the respondent": matrix(
        "Name,How old are you?,How often do you go?,Up,Heat,Jaws", "{user},2{n},{n}"
    ),
    "a class list": matrix("Name,Section,Grade,Up,Heat,Jaws", "{user},{n},1{n}"),
    "means labeled under the last names": matrix(
        "#,First name,Last name,Up,Heat,Jaws", "{n},{user},Li", ",,Average,3.2,3.1,3.4"
    ),
    "groups on the scale": matrix("Name,Year,Group,Up,Heat,Jaws", "{user},2,{n}"),
    "a textbook's similarities": GRID.assign(**{"Pearson(i,3)": [0.9, 0.35, 1, 0.2]}).to_csv(),
    "a numbered answer for unseen": GRID.to_csv(na_rep="6 - Haven't seen it"),
    "a row of years": matrix("Name,Up,Heat,Jaws\nYear,2009,1995,1975", "{user}"),
    "critics' scores": GRID.T.assign(IMDb=[8.3, 8.2, 8.1]).to_csv(),
    "a pivot table with its values' name": pd.concat({"rating": GRID}, axis=1).to_csv(),
    "a printed DataFrame": GRID.to_string(),
}


@pytest.mark.parametrize("kind", MATRICES)
def test_matrices(triples, kind):
    assert triples(read(MATRICES[kind].encode()).ratings) == TRUTH


@pytest.mark.parametrize("question", ["How do you like {}?", "What did you think of {}?"])
def test_questions_that_ask_for_the_ratings(question):
    header = ",".join(["Name,Status,Finished,Progress,Duration", *map(question.format, ITEMS)])
    assert len(read(matrix(header, "{user},0,1,100,3{n}").encode()).ratings) == len(TRUTH)


def test_a_matrix_printed_by_r():
    ratings = read(b"     [,1] [,2]\n[1,]    5   NA\n[2,]    4    1\n[3,]    1    2\n").ratings
    assert (ratings.item_labels.tolist(), len(ratings)) == (["[,1]", "[,2]"], 5)


def test_three_items_with_no_row_names():
    rows = "".join(f"{n % 5 + 1},{n // 2 + 1},{n * 3 % 5 + 1}\n" for n in range(9))
    assert read(f"Up,Heat,Jaws\n{rows}".encode()).ratings.item_labels.tolist() == ITEMS


def test_a_small_long_file_with_a_number_for_a_title(triples):
    ratings = read(b"user,item,rating\nAna,Up,4\nBo,1917,5\n").ratings
    assert triples(ratings) == {("Ana", "Up", 4), ("Bo", "1917", 5)}


def log(header, line):
    pairs = np.random.default_rng(0).permutation(600)[:200]
    lines = (line(n, 100 + pair // 20, 500 + pair % 20) for n, pair in enumerate(pairs))
    return "\n".join([header, *lines]).encode()


def test_the_items_category_is_no_rating():
    ratings = read(log("", lambda n, u, i: f"{u},{i},{25200 + i % 5},pv,{1511544070 + n}")).ratings
    assert ratings.implicit and set(ratings.values) == {1}


def test_unknown_columns_of_small_numbers_are_asked_about():
    data = log("order_id,product_id,in_cart,reordered", lambda n, u, i: f"{u},{i},{n % 9},{n % 2}")
    with pytest.raises(Question, match="each row is one event"):
        read(data)


def test_timestamps_under_a_longer_heading():
    data = log("user,item,rating,review_time", lambda n, u, i: f"{u},{i},4,{1300000000 + n}")
    assert read(data).ratings.times[1] == 1300000001


def test_one_persons_diary_is_refused():
    data = log("Name,Year,URI,Rating", lambda n, *_: f"Film {n},{1990 + n % 9},x/{n},{n % 5 + 1}")
    with pytest.raises(CfvizError, match="like a list"):
        read(data)


def test_a_second_table_is_refused():
    data = matrix("Name,Up,Heat,Jaws", "{user}", "\nDistance,Ana,Bo,Cy\nAna,0,1,2\nBo,1,0,3")
    with pytest.raises(CfvizError, match="second table starts on line 7"):
        read(data.encode())


@pytest.mark.parametrize(
    ("header", "item"),
    [("user,country,rating", "country"), ("user,recipe_id,rating,i", "recipe_id")],
)
def test_the_column_of_items(header, item):
    data = log(
        header,
        lambda n, u, i: ",".join(f"{u} x{i} {n % 5 + 1} {i}".split()[: header.count(",") + 1]),
    )
    assert read(data).options.item == item


def test_a_german_quantity_is_a_count():
    assert read(b"Kunde;Artikel;Menge\nA;x;1200\nA;y;3\nB;x;12\n").ratings.values.max() == 1200


def test_pairs_of_an_item_and_a_rating_are_refused():
    with pytest.raises(CfvizError, match="several pairs"):
        read(
            b"Name,Movie 1,Rating 1,Movie 2,Rating 2\nAna,Up,5,Big,3\nBo,Big,4,Jaws,2\nCy,Up,1,,\n"
        )


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    ("values", "kind"),
    [([0, 1], "explicit"), ([0, 4, 99, -1, 1.234], "explicit"), ([1, 2, 3], "implicit")],
)
@pytest.mark.parametrize(
    "labels",
    [["Age", "Total", "Time", "Mean"], [" a", "7.0", "Q [x]", "Q [y]"], ["007", "7", "NA", "item"]],
)
def test_downloads_read_back_whatever_they_hold(triples, form, values, kind, labels):
    users, items = np.repeat(labels, 4)[1:], np.tile(labels, 4)[1:]
    ratings = Ratings.from_rows(users, items, np.resize(values, 15), kind=kind)
    again = read(form.write(ratings)).ratings
    assert (triples(again), again.kind) == (triples(ratings), kind)


@pytest.mark.parametrize("name", ["Wide CSV", "Wide xlsx"])
def test_a_download_that_was_saved_again_is_read_like_any_file(name):
    ratings = Ratings.from_rows(np.repeat(USERS, 3), ITEMS * 4, np.resize([1, 5, 99, 4], 12))
    saved = io.BytesIO(FORMS[name].write(ratings))
    if name == "Wide CSV":
        saved = io.BytesIO(saved.getvalue().replace(b'"', b""))
    else:
        with zipfile.ZipFile(saved, "a") as archive:
            archive.comment = b""
    with pytest.raises(Question, match="99"):
        read(saved.getvalue())
