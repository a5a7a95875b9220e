"""JSON, lists of items, Matrix Market, packed files and encodings."""

import bz2
import io
import json
import lzma
import random

import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from cfviz.errors import CfvizError
from cfviz.io.reading import read, read_ratings, with_titles
from tests.reading.invented import BY_USER, ITEMS, ROWS, TRUTH, answered, text

FRAME = pd.DataFrame(ROWS, columns=["user", "item", "rating"])
RECORDS = [{"userId": u, "movie": i, "stars": value, "helpful": [0, 1]} for u, i, value in ROWS]
DOCUMENTS = {
    "records": RECORDS,
    "wrapped records": {"version": 2, "everything": RECORDS},
    "nested": BY_USER,
    "nested pairs": {user: list(own.items()) for user, own in BY_USER.items()},
    "nested records": {
        user: [{"item": i, "rating": v} for i, v in own.items()] for user, own in BY_USER.items()
    },
    "users with ratings": {"users": [{"id": u, "ratings": own} for u, own in BY_USER.items()]},
    "users by name": {u: {"idade": 30, "notas": own, "extra": {}} for u, own in BY_USER.items()},
    "rows of a matrix": [{"name": user, **own} for user, own in BY_USER.items()],
    "fields in objects": [{"user": {"id": u}, "item": {"id": i}, "rating": v} for u, i, v in ROWS],
    "arrays": ROWS,
}
SAME = {name: json.dumps(document, indent=1).encode() for name, document in DOCUMENTS.items()}
SAME |= {way: FRAME.to_json(orient=way).encode() for way in ("columns", "index", "split", "table")}
SAME["lines"] = "\n".join(map(json.dumps, RECORDS)).encode()
SAME["in a code fence"] = b"```json\n// Our club\n" + SAME["records"] + b"\n```\n"
SAME["xz"], SAME["bz2"] = lzma.compress(text(ROWS)), bz2.compress(SAME["lines"])


@pytest.mark.parametrize("kind", SAME)
def test_same_ratings(triples, kind):
    assert triples(read_ratings(SAME[kind])) == TRUTH


@pytest.mark.parametrize("kind", ["records", "xz", "bz2"])
def test_files_cut_short(kind):
    with pytest.raises(CfvizError, match=r"not valid JSON at line|cannot be opened"):
        read(SAME[kind][:-40])


def test_matrix_market(triples):
    cells = {(1, 2): 4.5, (1, 3): 1, (2, 2): 3, (7, 3): 5}
    matrix = scipy.sparse.dok_array((9, 3))
    for (user, item), value in cells.items():
        matrix[user - 1, item - 1] = value
    scipy.io.mmwrite(file := io.BytesIO(), matrix)
    assert triples(read_ratings(file.getvalue())) == {
        (str(u), str(i), v) for (u, i), v in cells.items()
    }


def lists(stock, least, most):
    chance = random.Random(0)
    return [chance.sample(list(map(str, stock)), chance.randint(least, most)) for _ in range(40)]


def listed(rows, user=str):
    return {(user(n), item, 1) for n, row in enumerate(rows, 1) for item in row}


GOODS = ["milk", "rye bread", "eggs", "tea", "rice", "soap", "figs", "oil"]
BASKETS, IDS = lists(GOODS, 1, 5), lists(range(200), 3, 20)
PADDED = [[*row, "", "", "", ""][:5] for row in BASKETS]


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        (text(BASKETS), BASKETS),
        (text([[f"Item {n}" for n in range(1, 6)], *PADDED]), BASKETS),
        (text([len(row), *row] for row in BASKETS), BASKETS),
        (json.dumps(BASKETS).encode(), BASKETS),
        (text(IDS, " "), IDS),
        (b"# Exported today\nOur shop\n\n" + text(BASKETS), BASKETS),
    ],
    ids=["ragged", "padded", "counted", "JSON", "ids", "a title"],
)
def test_baskets(triples, data, rows):
    assert triples(read_ratings(data)) == listed(rows, "Basket {}".format)


@pytest.mark.parametrize("line", ["{} {}", "{}\t{}", '{},"{}"'])
def test_a_user_and_items_on_each_line(triples, line):
    data = text([line.format(n, " ".join(row))] for n, row in enumerate(IDS, 1))
    assert triples(read_ratings(data)) == listed(IDS)


def test_lists_of_one_length_are_no_matrix(triples):
    rows = lists(range(200), 10, 10)
    assert triples(answered(text([n, *row] for n, row in enumerate(rows, 1)))) == listed(rows)


def test_one_very_long_list_among_many(triples):
    rows = [*IDS * 50, list(map(str, range(6000)))]
    assert triples(read_ratings(text([n, *row] for n, row in enumerate(rows, 1)))) == listed(rows)


@pytest.mark.parametrize(
    ("encoding", "corner", "users", "items"),
    [
        ("cp1251", "Имя", "Иван Мария Ольга", "Брат Солярис Сталкер"),
        ("gbk", "用户", "张伟 王芳 李娜", "霸王别姬 活着 红高粱"),
        ("cp932", "ユーザー", "田中 佐藤 さくら", "千と千尋 となりのトトロ 羅生門"),
        ("cp949", "사용자", "김민수 이영희 박지성", "기생충 올드보이 괴물"),
        ("cp1252", "Name", "José Muñoz Ana", "Up Heat Jaws"),
        ("cp1252", "Name", "Zoë João Väinö", "Léon Größe Café’s"),
        ("cp1252", "Name", "Ana Bo Søren", "Up Heat Jaws"),
    ],
)
def test_encodings_are_guessed(encoding, corner, users, items):
    rows = [
        [corner, *items.split()],
        *([user, 5, 3, n + 1] for n, user in enumerate(users.split())),
    ]
    ratings = read_ratings(text(rows, ";").decode().encode(encoding))
    assert " ".join([*ratings.user_labels, *ratings.item_labels]) == f"{users} {items}"


def test_an_encoding_can_be_given():
    data = "user,item,rating\nPaweł,1,5\nAna,1,4\n".encode("cp1250")
    ratings = read_ratings(data, encoding="cp1250")
    titled = with_titles(ratings, "id,title\n1,Nóż w wodzie".encode("cp1250"), "cp1250")
    assert (ratings.user_labels[0], titled.titles) == ("Paweł", ("Nóż w wodzie",))
    for encoding, cause in [
        ("utf-8", "line 2"),
        ("klingon", "no encoding"),
        ("hex", "no encoding"),
    ]:
        with pytest.raises(CfvizError, match=cause):
            read_ratings(data, encoding=encoding)


@pytest.mark.parametrize("after_name", [": ", "\n", ":\r\n"])
def test_a_name_and_then_ratings_between_spaces(triples, after_name):
    rows = {f"{u} Lund": [own.get(i, 0) for i in ITEMS] for u, own in BY_USER.items()}
    data = "".join(f"{u}{after_name}{' '.join(map(str, row))} \n" for u, row in rows.items())
    expected = {(f"{u} Lund", f"Item {ITEMS.index(i) + 1}", r) for u, i, r in ROWS}
    assert triples(answered(data.encode(), "means unrated")) == expected
    with pytest.raises(CfvizError, match="has 4 of them and not 7"):
        read_ratings(f"{data}Zed: 1 2 3".encode())


@pytest.mark.parametrize(("orient", "rows"), [("columns", "Users"), ("index", "Items")])
def test_a_matrix_that_pandas_wrote_as_json_could_be_either_way_round(triples, orient, rows):
    matrix = FRAME.pivot(index="user", columns="item", values="rating")
    assert triples(answered(matrix.to_json(orient=orient).encode(), rows)) == TRUTH
    assert triples(read_ratings(matrix.reset_index().to_json().encode())) == TRUTH


def test_baskets_in_the_braces_of_arules():
    rows = (f'"{n}","{{{",".join(own)}}}"' for n, own in enumerate(BY_USER.values(), 1))
    ratings = read_ratings("\n".join(['"","items"', *rows]).encode())
    assert (set(ratings.item_labels), len(ratings)) == (set(ITEMS), len(ROWS))


def test_one_long_basket_among_thousands_keeps_its_items(monkeypatch):
    monkeypatch.setattr("cfviz.io.reading.table.ROOM", 1000)
    chance = random.Random(0)
    baskets = [chance.sample(range(20, 9000), chance.randint(2, 6)) for _ in range(2000)]
    baskets.insert(1500, range(20, 520))
    ratings = answered(text(baskets, " "), "basket")
    assert ratings.counts("user").tolist() == [len(basket) for basket in baskets]


def test_short_cyrillic_names():
    data = ";Frozen;Coco\nОля;4;5\nЯн;1;2\nИра;3;".encode("cp1251")
    assert read_ratings(data).user_labels.tolist() == ["Оля", "Ян", "Ира"]


def test_a_chinese_corner_that_names_the_films():
    data = "电影名称,张伟,王芳\n霸王别姬,2,4\n流浪地球,5,\n活着,3,1".encode("gbk")
    assert read_ratings(data).user_labels.tolist() == ["张伟", "王芳"]


def test_a_user_before_a_colon_and_then_items(triples):
    data = "\n".join(f"{user}: {', '.join(own)}" for user, own in BY_USER.items()).encode()
    assert triples(read_ratings(data)) == {(u, i, 1) for u, i, _ in ROWS}


def test_remarks_with_colons_above_a_table_are_left_out(triples):
    remarks = b"Club: Films, Mondays\nYear: last\nSource: a form\n"
    assert triples(read_ratings(remarks + FRAME.to_csv(index=False).encode())) == TRUTH


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"-- A dump\nINSERT INTO ratings VALUES\n('Ana', 'Up', 2),\n('Bo', 'Up', 5);", "is SQL"),
        (b"critics = {'Ana': {'Up': 2, 'Heat': 5}}", "is a program's code"),
    ],
)
def test_code_is_refused_as_such(data, cause):
    with pytest.raises(CfvizError, match=cause):
        read(data)
