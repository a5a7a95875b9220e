"""Workbooks, Parquet, archives, DataFrames, files of titles, and the limits."""

import gzip
import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from cfviz.errors import CfvizError
from cfviz.io.reading import Question, ReadOptions, limits, read, read_ratings, with_titles

CSV = (Path(__file__).parents[1] / "uploads" / "long.csv").read_bytes()
FRAME = pd.read_csv(io.BytesIO(CSV))
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
PIVOT = FRAME.pivot(index="user", columns="item", values="rating")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx(far_cell=None, **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if far_cell:
            sheet.write(far_cell, 1)
    return buffer.getvalue()


def ods(rows, repeated=1):
    def cell(value):
        kind = 'float" office:value="' + str(value) if isinstance(value, float) else "string"
        start = f'table:number-columns-repeated="{repeated}" office:value-type="{kind}"'
        return f"<table:table-cell {start}><text:p>{value}</text:p></table:table-cell>"

    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    padding = '<table:table-row table:number-rows-repeated="1048000">'
    padding += '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    table = f'<table:table table:name="Sheet1">{body}{padding}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


SOURCES = {
    "xlsx": lambda: xlsx(Sheet=ROWS),
    "xlsx after notes": lambda: xlsx(
        Notes=[["By", "Ana"], ["For", "the club"]], Empty=[], Data=ROWS
    ),
    "CSV in one column of a sheet": lambda: xlsx(Sheet=[[s] for s in CSV.decode().splitlines()]),
    "ods": lambda: ods(ROWS),
    "Parquet": FRAME.to_parquet,
    "Parquet matrix": PIVOT.to_parquet,
    "gzip": lambda: gzip.compress(CSV),
    "zip from a Mac": lambda: zipped({"a/x.txt": CSV, "__MACOSX/a/._x.txt": b"\0", "README": "Hi"}),
    "zip of several": lambda: zipped({"x.csv": CSV, "people.csv": "name,city\nAna,Oslo\nBo,Rome"}),
    "zipped xlsx": lambda: zipped({"x.xlsx": xlsx(Sheet=ROWS)}),
    "DataFrame": lambda: FRAME,
    "shuffled DataFrame": lambda: FRAME.sample(frac=1, random_state=0).astype({"user": "category"}),
    "indexed DataFrame": lambda: FRAME.set_index(["user", "item"]),
    "unnamed DataFrame": lambda: pd.DataFrame(ROWS[1:]),
    "pivot": lambda: PIVOT.astype("Float32"),
    "pivot, items in rows": lambda: PIVOT.T,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_same_ratings(triples, kind):
    assert triples(read_ratings(SOURCES[kind]())) == set(map(tuple, ROWS[1:]))


def test_typed_cells():
    when = pd.Timestamp("2026-02-01 10:30")
    rows = [
        ["user", "item", "rating", "date"],
        [1, "007", 5, when.to_pydatetime()],
        [2, 7, 4, when.date()],
    ]
    frame = pd.DataFrame(rows[1:], columns=rows[0]).assign(date=[when, when.normalize()])
    for source in (xlsx(Sheet=rows), frame):
        ratings = read_ratings(source)
        assert [*ratings.user_labels, *ratings.item_labels] == ["1", "2", "007", "7"]
        assert ratings.times.tolist() == [when.timestamp(), when.normalize().timestamp()]


def test_two_sheets_of_ratings_are_asked_about():
    data = xlsx(Spring=ROWS, Autumn=ROWS[:-3])
    with pytest.raises(Question, match="Autumn"):
        read(data)
    reading = read(data, ReadOptions(sheet="autumn"))
    assert (len(reading.ratings), reading.sheets) == (17, ("Spring", "Autumn"))
    with pytest.raises(CfvizError, match='"Spring", "Autumn"'):
        read(data, ReadOptions(sheet="Winter"))


TRIPLES = "1,1,5,881250949\n1,2,3,881250950\n2,2,4,881250951\n"
FLAGS = "|".join("0" * 5 + "1" + "0" * 8 + "1" + "0" * 4)
MOVIELENS = {
    "100K": {
        "u.data": TRIPLES.replace(",", "\t"),
        "u1.base": "1\t1\t5\t881250949\n",
        "u.user": "1|24|M|technician|85711\n",
        "u.item": f"1|Up (2009)|01-Jan-2009||http://x|{FLAGS}\n2|Café, The|||http://x|{FLAGS}\n".encode(
            "cp1252"
        ),
    },
    "1M": {
        "ratings.dat": TRIPLES.replace(",", "::"),
        "users.dat": "1::F::1::10::48067\n",
        "movies.dat": "1::Up (2009)::Kids\n2::Café, The::Comedy|Romance\n".encode("cp1252"),
    },
    "latest-small": {
        "ratings.csv": "userId,movieId,rating,timestamp\n" + TRIPLES,
        "tags.csv": "userId,movieId,tag,timestamp\n" + TRIPLES * 2,
        "movies.csv": "movieId,title,genres\n1,Up (2009),(no genres listed)\n"
        '2,"Café, The",Comedy|Romance\n',
    },
}


@pytest.mark.parametrize("name", MOVIELENS)
def test_movielens_zips(name):
    ratings = read_ratings(zipped({f"ml/{file}": text for file, text in MOVIELENS[name].items()}))
    assert ratings.values.tolist() == [5, 3, 4]
    assert ratings.titles == ("Up (2009)", "Café, The")
    assert ratings.genres[1] == ("Comedy", "Romance")


@pytest.mark.parametrize(
    "titles",
    [
        b'Genre;Name;Year;ID\n"Kids, Drama";Up;2009;007\n;Jaws;1975;9\n',
        b"7\tUp\tKids|Drama\n9\tJaws\tHorror\n",
        b"item_id:token\tmovie_title:token_seq\tclass:token_seq\n007\tUp\tKids Drama\n",
        pd.DataFrame({"item": ["007"], "title": ["Up"], "Kids": [1], "War": [0], "Drama": [1]}),
    ],
)
def test_titles(titles):
    ratings = with_titles(read_ratings(b"user,item,rating\na,007,5\na,8,4\n"), titles)
    assert (ratings.titles, ratings.genres) == (("Up", ""), (("Kids", "Drama"), ()))


def test_titles_of_other_items_are_refused():
    with pytest.raises(CfvizError, match='such as "Up"'):
        with_titles(read_ratings(CSV), b"id,title\n1,Big\n2,Jaws\n")


@pytest.mark.parametrize("kind", ["xlsx", "ods", "Parquet", "gzip", "zip of several"])
def test_files_cut_short(kind):
    data = SOURCES[kind]()
    with pytest.raises(CfvizError, match=r'"mine": .* cannot be opened'):
        read(data[: len(data) // 2], name="mine")


BIG = CSV * 400


@pytest.mark.parametrize(
    "data",
    [
        BIG,
        gzip.compress(BIG),
        zipped({"x": BIG}),
        zipped({"x": gzip.compress(BIG)}),
        xlsx(A=ROWS * 99),
    ],
    ids=["text", "gzip", "zip", "both", "xlsx"],
)
def test_the_size_counts_after_unpacking(monkeypatch, data):
    monkeypatch.setitem(limits.LIMITS, "bytes", 100_000)
    with pytest.raises(CfvizError, match=r"limit is 0\.1 MB"):
        read(data)


@pytest.mark.parametrize(
    "source", [CSV, FRAME.to_parquet(), PIVOT], ids=["text", "Parquet", "wide"]
)
def test_too_many_ratings(monkeypatch, source):
    monkeypatch.setitem(limits.LIMITS, "ratings", 19)
    with pytest.raises(CfvizError, match="limit is 19 ratings"):
        read(source)


def test_small_files_that_would_spread_over_billions_of_cells():
    ragged = b"a,b,1\n" * 30_000 + b"1," * 30_000
    for data in (xlsx("XFD1048576", Sheet=ROWS), ods(ROWS, repeated=5000), ragged):
        with pytest.raises(CfvizError, match="too large"):
            read(data)


LISTS = pd.DataFrame(
    {"user": ["Ana", "Bo"], "items": [["Up", "Heat"], ["Up"]], "ratings": [[5, 3], [4]]}
)


@pytest.mark.parametrize("frame", [LISTS, LISTS.set_index("user"), LISTS.assign(age=[30, 41])])
def test_cells_with_lists_of_items_and_ratings(triples, frame):
    expected = {("Ana", "Up", 5), ("Ana", "Heat", 3), ("Bo", "Up", 4)}
    assert triples(read_ratings(frame.to_parquet())) == triples(read_ratings(frame)) == expected


def test_cells_with_lists_of_users(triples):
    frame = LISTS.set_axis(["item", "users", "ratings"], axis=1).assign(year=[1999, 2009])
    assert ("Heat", "Ana", 3) in triples(read_ratings(frame.to_parquet()))


@pytest.mark.parametrize(("columns", "user"), [(["user", "items"], "Bo"), (["items"], "1")])
def test_parquet_with_lists_of_items_alone(triples, columns, user):
    assert (user, "Up", 1) in triples(read_ratings(LISTS[columns].to_parquet()))


def test_lists_beside_the_ratings_are_left_out_with_a_note():
    frame = FRAME.assign(tags=[["old", "long"]] * len(FRAME))
    for reading in (read(frame), read(frame.to_parquet())):
        assert reading.ratings == read_ratings(FRAME)
        assert '"tags"' in reading.notes[0]


@pytest.mark.parametrize("ratings", [[[5], [4]], [{"Up": 5}, {"Up": 4}], [[[5], [3]], [[4]]]])
def test_lists_that_do_not_pair_up(ratings):
    for source in (frame := LISTS.assign(ratings=ratings), frame.to_parquet()):
        with pytest.raises(CfvizError, match="hold records, or lists of different lengths"):
            read(source)
