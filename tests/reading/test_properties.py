"""Generated files: each ends in the right ratings or in a CfvizError."""

import csv
import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cfviz.errors import CfvizError
from cfviz.io.export import csv_bytes, long_frame
from cfviz.io.reading import Question, ReadOptions, read
from cfviz.ratings import Ratings

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
UPLOADS = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "uploads").iterdir())]
PIECES = [
    *',;\t |"\\\n\r\0',
    "::",
    "0",
    "1",
    "5",
    "99",
    "-1",
    "3,5",
    "1.234",
    "?",
    "x",
    "é",
    "Mean",
]
PIECES += ["user", "item", "rating", "time", "plays", "01/02/2026", "1e308", "978300000"]

OPTIONS = st.just(ReadOptions()) | st.builds(
    ReadOptions,
    layout=st.sampled_from([None, "long", "wide", "lists", "baskets"]),
    header=st.sampled_from([None, True, False]),
    **{
        role: st.sampled_from([None] * 6 + ["none", "1", "2", "3"])
        for role in ("user", "item", "rating", "time")
    },
    ignore=st.sampled_from([None, None, (), ("2",)]),
    scale=st.sampled_from([None, None, (1, 4)]),
    kind=st.sampled_from([None, "explicit", "implicit"]),
    reverse=st.sampled_from([None, None, True]),
    order=st.sampled_from([None, None, None, (), ("x", "é")]),
    ignore_rows=st.sampled_from([None, None, None, ("2",)]),
    missing=st.sampled_from([None, "none", 1]),
    repeats=st.sampled_from([None, "latest", "first", "mean", "sum", "separate"]),
)


def read_to_the_end(data, options):
    """Answer each question with its first answer. No question may come twice."""
    asked = set()
    with suppress(CfvizError):
        while True:
            try:
                assert len(read(data, options).ratings) > 0
                return
            except Question as question:
                assert (question.question, options) not in asked
                asked.add((question.question, options))
                options = question.answers[0].apply(options)


@seeded
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode),
    OPTIONS,
)
def test_any_bytes(data, options):
    read_to_the_end(data, options)


@seeded
@given(
    st.lists(st.lists(st.sampled_from(["", *PIECES[9:]]), min_size=2, max_size=5), max_size=6),
    OPTIONS,
)
def test_any_cells(rows, options):
    read_to_the_end("\n".join(map(";".join, rows)).encode(), options)


@seeded
@given(
    st.sampled_from(UPLOADS),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(PIECES)), max_size=4),
    OPTIONS,
)
def test_damaged_files(data, edits, options):
    for share, length, piece in edits:
        start = int(share * len(data))
        data = data[:start] + piece.encode() + data[start + length :]
    read_to_the_end(data, options)


NAMES = st.from_regex(r"""[A-Z][a-zé]{2,5}([ ,;:|"'\n][a-z]{0,3}){0,2}q""", fullmatch=True)


@seeded
@given(
    users=st.lists(NAMES, min_size=2, max_size=6, unique=True),
    items=st.lists(NAMES, min_size=2, max_size=6, unique=True),
    seed=st.integers(0, 999),
    wide=st.booleans(),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    mark=st.sampled_from(".,"),
    title=st.booleans(),
)
def test_any_dialect(triples, users, items, seed, wide, separator, ending, encoding, mark, title):
    grid = np.random.default_rng(seed).choice(["", "1", "2.5", "4", "5"], (len(users), len(items)))
    grid[:, 0] = grid[0] = "3"
    rated = [(users[u], items[i], grid[u, i]) for u, i in zip(*np.nonzero(grid), strict=True)]
    if wide:
        rows = [
            ["user", *items],
            *([u, *np.char.replace(row, ".", mark)] for u, row in zip(users, grid, strict=True)),
        ]
    else:
        rows = [["Item", "Rating", "User"], *([i, v.replace(".", mark), u] for u, i, v in rated)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=ending).writerows(
        [["Our club"], []] * title + rows
    )
    assert triples(read(out.getvalue().encode(encoding)).ratings) == {
        (u, i, float(v)) for u, i, v in rated
    }


LABELS = st.text(min_size=1, max_size=6) | st.sampled_from(
    ["007", "7.0", "NA", " a", "=1", "'=1", "user"]
)
NUMBERS = st.sampled_from([0, 1, -1, 99, 1.234, 1 / 3, 1e-9, 5e12])


@seeded
@given(
    st.dictionaries(
        st.tuples(LABELS, LABELS), st.tuples(NUMBERS, NUMBERS | st.just(np.nan)), min_size=1
    ),
    st.booleans(),
)
def test_the_long_export_reads_back_exactly(rows, implicit):
    values, times = np.array(list(rows.values()), dtype=float).T
    ratings = Ratings.from_rows(
        *zip(*rows, strict=True),
        abs(values) + 1 if implicit else values,
        times=times,
        kind="implicit" if implicit else "explicit",
    )
    ratings = replace(ratings, times=None) if np.isnan(times).all() else ratings
    assert read(csv_bytes(long_frame(ratings))).ratings == ratings
