"""The same ratings, in each of the shapes that files have."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from cfviz.errors import CfvizError
from cfviz.io.reading import Question, ReadOptions, read

USERS = ["Ana", "Björn", "Chen", "Dara", "Max", "Femi"]
ITEMS = ["Up", "Amélie", "I, Robot", "Mean Girls", "1917"]
_ = None
GRID = [
    [5, 3.5, _, 1, _],
    [4, _, 2, 1.5, _],
    [1, 1, _, 5, 4],
    [_, 2, 3, 4, 4.5],
    [_, 1, 5, 4, _],
    [3, _, _, 2.5, 5],
]
LONG = [[u, i, v] for u, row in zip(USERS, GRID) for i, v in zip(ITEMS, row) if v]  # noqa: B905
WIDE = [[user, *row] for user, row in zip(USERS, GRID, strict=True)]
TRUTH = set(map(tuple, LONG))
HEAD, WIDE_HEAD = ["user", "item", "rating"], ["user", *ITEMS]


def text(rows, sep=",", **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=sep, **dialect).writerows(rows)
    return out.getvalue().encode()


def spelled(rows, spell):
    return [[spell(c) if isinstance(c, int | float) else c for c in row] for row in rows]


def filled(mark):
    return [[mark if cell is None else cell for cell in row] for row in WIDE]


def beside(name, values, place=1):
    cells = zip([WIDE_HEAD, *WIDE], [name, *values], strict=True)
    return text([[*row[:place], cell, *row[place:]] for row, cell in cells])


def turned(rows):
    return list(zip(*rows, strict=True))


MEANS = [round(np.mean([v for v in row if v]), 2) for row in GRID]
COLUMN_MEANS = [round(np.mean([v for v in column if v]), 2) for column in turned(GRID)]
SAME = {
    "semicolons and decimal commas": text(
        spelled([HEAD, *LONG], lambda v: str(v).replace(".", ",")), ";"
    ),
    "quoted decimal commas": text(
        spelled([WIDE_HEAD, *WIDE], lambda v: f"{v:.1f}".replace(".", ","))
    ),
    "no header, decimal commas": text(spelled(LONG, lambda v: f"{v:.1f}".replace(".", ",")), ";"),
    "pipes": text([HEAD, *LONG], "|"),
    "spaces and quotes": text([HEAD, *LONG], " "),
    "pasted": text([["", *ITEMS], *WIDE], "\t"),
    "all quoted": text([HEAD, *LONG], quoting=csv.QUOTE_ALL),
    "a space after each comma": b"user, item, rating\n"
    + "".join(f'{u}, "{i}", {v}\n' for u, i, v in LONG).encode(),
    "UTF-16": text([HEAD, *LONG], "\t").decode().encode("utf-16"),
    "Windows-1252": text([WIDE_HEAD, *WIDE]).decode().encode("cp1252"),
    "a Markdown table": "\n".join(
        "| " + " | ".join(str(c or "") for c in row) + " |"
        for row in [WIDE_HEAD, ["---"] * 6, *WIDE]
    ).encode(),
    "each line in quotes": text([line] for line in text([HEAD, *LONG]).decode().splitlines()),
    "a code fence": b"```csv\n" + text([HEAD, *LONG]) + b"```\n",
    "sep line": b"sep=;\n" + text([HEAD, *LONG], ";"),
    "comments above no header": b"# Ratings, 2026\n# By the club\n" + text(LONG),
    "a title above no header": b"Film club\n\n" + text(LONG),
    "details above": text([["Exported", "2026-01-05"], ["Rows", 6], [], ["", *ITEMS], *WIDE]),
    "group headings": text([["", "Old", "", "New", "", ""], ["", *ITEMS], *WIDE]),
    "a footer": text([WIDE_HEAD, *WIDE, [], ["Source: the club's survey"]]),
    "a margin": text([["", "", *row] for row in [WIDE_HEAD, *WIDE]]),
    "short rows": text([WIDE_HEAD, *WIDE]).replace(b",\r", b"\r"),
    "a separator after each row of data": text([HEAD, *([*row, ""] for row in LONG)]),
    "empty rows at the end": text([HEAD, *LONG]) + b",,\r\n" * 900_000,
    "type rows": text([HEAD, ["string", "string", "float"], ["meta", "meta", "class"], *LONG]),
    "type rows in a matrix": text([WIDE_HEAD, ["string", *["continuous"] * 5], *WIDE]),
    "two files joined": text([HEAD, *LONG[:9], HEAD, *LONG[9:]]),
    "other headings": text([["Customer No.", "PRODUCT_NAME", "Stars (1-5)"], *LONG]),
    "German headings": text([["Bewertung", "Film", "Benutzer"], *(row[::-1] for row in LONG)]),
    "unknown headings": text([["kto", "co", "ile"], *LONG]),
    "an unknown heading for the rating": text([["user", "item", "enjoyment"], *LONG]),
    "other numbers": text(
        [
            ["age", *HEAD, "avg_rating", "helpful_votes"],
            *([30, *r, 3.2, n] for n, r in enumerate(LONG)),
        ]
    ),
    "the rating first": text([[v, u, i] for u, i, v in LONG]),
    "row numbers and no header": text([[n, *row] for n, row in enumerate(LONG)]),
    "pandas' numbered columns": pd.DataFrame(LONG).to_csv().encode(),
    "R's row names": text([HEAD, *([n, *row] for n, row in enumerate(LONG, 1))], " "),
    "merged user cells": text(
        [HEAD, *([u * (n == 0 or LONG[n - 1][0] != u), i, v] for n, (u, i, v) in enumerate(LONG))]
    ),
    "a total under a long table": text([HEAD, *LONG, ["Total", "", 62]]),
    "stars": text(spelled([HEAD, *LONG], lambda v: "★" * int(v) + "½" * bool(v % 1))),
    "units": text(spelled([WIDE_HEAD, *WIDE], lambda v: f"{v} stars")),
    "out of five": text(spelled([HEAD, *LONG], lambda v: f"{v}/5")),
    "unrated in another language": text([WIDE_HEAD, *filled("Nicht gesehen")]),
    "a gender column": beside("gender", [0, 1, 1, 0, 1, 0]),
    "an unknown 0/1 column": beside("smokes", [0, 1, 1, 0, 1, 0], 3),
    "a column of ages": beside("Leeftijd", [23, 45, 31, 19, 60, 33]),
    "a column of words": beside("City", ["Oslo", "Rome", "Oslo", "Lima", "Rome", "Oslo"]),
    "an index column": beside("", range(6), 0),
    "an id column": beside("ID", [1, 2, 3, 5, 6, 7], 0),
    "a count column": beside("seen", [3, 3, 4, 4, 3, 3], 6).replace(b"seen", b"# rated"),
    "an unnamed mean column": beside("", MEANS, 6),
    "an unnamed mean row": text([WIDE_HEAD, *WIDE, ["", *COLUMN_MEANS]]),
    "an empty comment column": beside("Anything else?", [""] * 6, 6),
    "names last": text([row[::-1] for row in [["", *ITEMS], *WIDE]]),
    "items in rows": text(turned([["Film", *ITEMS], *WIDE])),
    "items in rows, with years": text(
        turned([["Title", *ITEMS], ["Year", 2009, 2001, 2004, 2004, 2019], *WIDE])
    ),
    "a split corner": text(turned([["item\\user", *ITEMS], *WIDE])),
    "a pivot table": text([["item", *ITEMS], ["user", *[""] * 5], *WIDE]),
    "Excel's pivot table": text(
        [
            ["Sum of rating", "Column Labels"],
            ["Row Labels", *ITEMS, "Grand Total"],
            *([*row, sum(filter(None, row[1:]))] for row in WIDE),
            ["Grand Total", 13, 7.5, 10, 18, 13.5, 62],
        ]
    ),
    "a survey with another question": text(
        [
            ["Name", "How often do you go?", *(f"Rate [{i}]" for i in ITEMS)],
            *([u, 2, *row] for u, *row in WIDE),
        ]
    ),
}


@pytest.mark.parametrize("kind", SAME)
def test_same_ratings(triples, kind):
    reading = read(SAME[kind])
    assert triples(reading.ratings) == TRUTH
    assert (reading.ratings.n_users, reading.ratings.n_items) == (6, 5)


def matrix(users=40, items=12, density=0.5, values=(1, 2, 3, 4, 5), seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.choice(values, (users, items)).astype(float)
    cells[rng.random(cells.shape) > density] = np.nan
    return pd.DataFrame(cells, np.arange(users) * 3 + 101, np.arange(items) * 7 + 2)


def values_of(frame):
    return frame.to_numpy()[frame.notna().to_numpy()].tolist()


@pytest.mark.parametrize("density", [0.7, 1])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("values", [(1, 2, 3, 4, 5), range(30, 100)])
def test_matrices_of_numbers_alone(density, header, index, values):
    frame = matrix(density=density, values=values)
    ratings = read(frame.to_csv(header=header, index=index, float_format="%g").encode()).ratings
    assert ratings.values.tolist() == values_of(frame)
    assert ratings.user_labels[0] == ("101" if index else "User 1")
    assert ratings.item_labels[1] == ("9" if header else "Item 2")


def test_a_leading_count_column_that_looks_like_ratings():
    rows = [[sum(v != 99 for v in row), *row] for _, *row in filled(99)]
    assert read(text(rows), ReadOptions(missing=99)).ratings.values.tolist() == [r[2] for r in LONG]


def test_a_leading_count_column():
    frame = matrix(values=np.arange(-9.5, 10, 0.37).round(2), items=30)
    data = pd.concat([frame.count(axis=1), frame.fillna(99)], axis=1)
    data = data.to_csv(header=False, index=False).encode()
    with pytest.raises(Question, match="99"):
        read(data)
    assert read(data, ReadOptions(missing=99)).ratings.values.tolist() == values_of(frame)


@pytest.mark.parametrize("order", ["uir", "uirt", "uri", "rui", "tuir", "uitr", "ui", "uit"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_long_numbers_with_no_header(triples, order, shuffled):
    rows = matrix().stack().dropna().reset_index().set_axis(list("uir"), axis=1)
    rows = rows.assign(t=978300000 + rows.index * 61).sample(frac=1, random_state=0)
    rows = rows if shuffled else rows.sort_index()
    ratings = read(
        rows[list(order)].to_csv(header=False, index=False, float_format="%g").encode()
    ).ratings
    assert triples(ratings) == {
        (str(u), str(i), r if "r" in order else 1) for u, i, r, _ in rows.itertuples(index=False)
    }
    assert (ratings.times is not None) == ("t" in order)


@pytest.mark.parametrize(
    ("user", "item"), [("u{}", "i{}"), ("A{:013}", "B0{:08}"), ("{}", "Film {} (1999)")]
)
def test_items_before_users_by_their_ids(user, item):
    rows = [[item.format(i), user.format(u), v] for (u, i), v in matrix().stack().dropna().items()]
    assert read(text(rows)).ratings.n_users == 40


def answered(data, words):
    with pytest.raises(Question) as asked:
        read(data)
    answer = next(answer for answer in asked.value.answers if words in answer.label)
    return read(data, answer.apply(ReadOptions())).ratings


def test_items_before_users_is_asked_when_the_signs_are_weak(triples):
    rows = [[i.replace("Up", "The Up"), u, v] for u, i, v in LONG]
    assert answered(text(rows), "Ana").n_users == 6
    assert answered(text(turned([["", "The Up", *ITEMS[1:]], *WIDE])), "Items").n_users == 6
    by_second = [[i, u, v] for (u, i), v in matrix().stack().dropna().items()]
    assert answered(text(by_second), "Column 2").n_users == 40


def test_a_tiny_block_of_numbers():
    assert read(b"1,1,5\n1,2,3\n2,1,4\n2,3,1\n").options.layout == "long"
    assert read(b"5,3,\n4,,1\n,1,5\n").options.layout == "wide"
    assert len(answered(b"5,3,1\n4,2,1\n1,1,5\n", "several items")) == 9
    assert len(answered(b"1,2,3,4\n5,3,,1\n4,,,1\n1,1,,5\n", "header")) == 8


@pytest.mark.parametrize("top", [5, 100])
@pytest.mark.parametrize(
    "title", ["The Game", "Dr. No", "Source Code", "Phone", "Click", "Total Recall", "The Score"]
)
def test_items_that_sound_like_headings(title, top):
    frame = matrix(6, 4, density=1, values=range(top // 5, top + 1))
    frame = frame.set_axis(USERS).set_axis([title, "Up", "Heat", "Jaws"], axis=1)
    assert read(frame.to_csv(index_label="Name").encode()).ratings.values.tolist() == values_of(
        frame
    )


@pytest.mark.parametrize(("yes", "no"), [("x", ""), ("TRUE", "FALSE"), (1, 0), (1, ""), ("✓", "-")])
@pytest.mark.parametrize("corner", ["", "Name"])
def test_a_matrix_of_ticks_is_implicit(triples, yes, no, corner):
    rows = [[user, *(yes if value else no for value in row)] for user, *row in WIDE]
    ratings = read(text([[corner, *ITEMS[:4], "Jaws"], *rows])).ratings
    assert ratings.implicit
    assert triples(ratings) == {(u, i.replace("1917", "Jaws"), 1) for u, i, _ in LONG}


def test_a_user_called_total_whose_ratings_are_no_total():
    assert read(text([WIDE_HEAD, *WIDE, ["Total", 1, 5, 1, 1, 2]])).ratings.n_users == 7


def test_guarded_formulas_are_plain_labels():
    ratings = read(b"user,'=SUM(A1:A2),'-x\n'@SUM(A1),3.5,\n''=1,,2\n").ratings
    assert [*ratings.user_labels, *ratings.item_labels] == ["@SUM(A1)", "'=1", "=SUM(A1:A2)", "-x"]


def test_quotes_in_titles():
    data = b'user,item,rating\nA,"Say \\"Hi\\", Bo",5\n'
    data += b'A,"The ""Best""",4\nB,12" single,3\nB,"Open,2\nC,"C:\\",1\n'
    labels = read(data).ratings.item_labels.tolist()
    assert labels == ['Say "Hi", Bo', 'The "Best"', '12" single', '"Open', "C:\\"]
    assert len(read(b'user\titem\tplays\nA\t"Heroes\t5\nB\tUp\t4\nB\t12"\t3\n').ratings) == 3


def test_line_numbers_count_the_lines_inside_quotes():
    notes = read(b'user,item,rating,text\nA,x,5,"one\r\ntwo"\n\nB,x,4,\nB,y,four,\n').notes
    assert any('"four"' in note and "line 6" in note for note in notes)


def test_a_row_shifted_by_an_unquoted_comma_is_never_read(triples):
    reading = read(text([HEAD, *LONG]) + b"Zoe,Up,3,5\n")
    assert triples(reading.ratings) == TRUTH
    assert "line 22" in reading.notes[0]
    with pytest.raises(CfvizError, match="lines 3, 7"):
        read(text([HEAD, *LONG]).replace(b".", b","))


def test_notes_are_bounded():
    rows = [[f"u{n}", "x" * 999, f"bad {n}" * 50 if n % 3 == 0 else 4] for n in range(3000)]
    assert len("".join(read(text([HEAD, *rows])).notes)) < 4000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "empty"),
        (b",Up,Heat,Jaws\n", "header but no ratings"),
        (b"5\n4\n3\n", "one column"),
        (b'[{"user": 1, "item": 2]', "not valid JSON at line 1"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06", "not a workbook"),
        (b"user,item,rating\nAna,Up,good\nBo,Up,bad\n", "bad < good"),
        (b"user,item,rating\nAna,Up,\nBo,Up,\n", "no ratings"),
        (b"Name,Up,Heat,Jaws\nAna,Good,Bad,Good\nBo,Bad,,Good\nCy,Good,Bad,\n", "Bad < Good"),
        (b"movieId,title,genres\n1,Up,Kids\n2,Heat,Crime\n3,Jaws,Horror\n", "list"),
        (b"1::Up::Kids\n2::Heat::Crime\n3::Jaws::Crime\n", "list"),
        (b"user,rating\nAna,5\nAna,4\nBo,3\nBo,1\n", "No items"),
        (
            b"     Up  Heat  Jaws\nAna   5     3     1\nBo    4           2\nCy    1     2     3\n",
            "line 3",
        ),
        (
            b"Dear all,\nthe ratings are in the other file.\nSee you on Monday at the club!\nAna\n",
            ".",
        ),
    ],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(CfvizError, match=cause):
        read(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["✓", "👍🎬", "★★½", "É", "千と千尋", "coding: cp1252 ñ"])
@pytest.mark.parametrize("rows", [1, 3000])
def test_a_few_symbols_keep_their_encoding(encoding, name, rows):
    data = text([HEAD, *([n, "Up", 4] for n in range(rows)), ["Ana", name, 5]])
    assert read(data.decode().encode(encoding)).ratings.item_labels.tolist() == ["Up", name]


@pytest.mark.parametrize(
    "data", [np.random.default_rng(0).bytes(3000), text([HEAD, *LONG]).decode().encode("utf-16-le")]
)
def test_bytes_that_are_no_text_hold_no_ratings(data):
    with pytest.raises(CfvizError, match="holds no ratings"):
        read(data)


@pytest.mark.parametrize("sep", [",", "\t", "::", "   "])
def test_odd_quotes_affect_their_own_row_alone(sep):
    items = ['"Open', "Up", f'"a{sep[:2]}b" ', '"Two\nlines"', '"Say \\"Hi\\"\nBo"', '"Al"x', "Big"]
    rows = [HEAD, *(["Ana", item, "4"] for item in items), ["Bo", "Up", "four"]]
    reading = read("\n".join(map(sep.join, rows)).encode())
    expected = ['"Open', "Up", f"a{sep[:2]}b", "Two\nlines", 'Say "Hi"\nBo', '"Al"x', "Big"]
    assert reading.ratings.item_labels.tolist() == expected
    assert "line 11" in reading.notes[0]


@pytest.mark.parametrize("shift", range(3))
def test_long_lines_of_wide_characters(shift):
    rows = [[user, "Up", 4, "x" * shift + "千" * 120_000] for user in USERS]
    assert len(read(text([[*HEAD, "review"], *rows])).ratings) == 6
