"""Readings that have no sense are asked about, and every rule is held to its example."""

import random

import pandas as pd
import pytest

from cfviz.errors import CfvizError
from cfviz.io.reading import ReadOptions, read, read_ratings
from cfviz.io.reading.formats.delimited import split_text
from cfviz.io.reading.header import find_table
from cfviz.io.reading.layout import RULES, Shape
from cfviz.io.reading.notes import Notes
from cfviz.io.reading.sense import CHECKS
from cfviz.scale import Scale
from tests.reading.invented import ITEMS, ROWS, TRUTH, USERS, answered, long, question, text, wide

HEAD = ["user", "item", "rating"]
PIVOT = pd.DataFrame(ROWS, columns=HEAD).pivot(index="user", columns="item", values="rating")


def example(rule):
    return rule.example.replace("|", "\n").encode()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.applies.__name__)
def test_each_layout_rule_is_the_first_to_fit_its_example(rule):
    table = find_table(split_text(example(rule)), ReadOptions(), Notes("line"))
    assert RULES.first(Shape(table)) is rule


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.applies.__name__)
def test_each_check_doubts_its_example_and_can_be_overruled(check):
    assert check.outcome in question(example(check)).question
    assert len(answered(example(check), "all the same")) > 3


def test_ids_are_not_taken_for_ratings_and_the_right_reading_is_offered(triples):
    data = text([["a", "b", "c"], *((u, i, 40980 - 7 * n) for n, (u, i, _) in enumerate(ROWS))])
    asked = question(data)
    assert asked.preview.iloc[1].tolist() == ["Ada", "Moss Keep", "40980"]
    assert asked.answers[0].gives.startswith('12 users ("Ada", "Bo"), 6 items')
    assert triples(answered(data)) == {(u, i, 1) for u, i, _ in ROWS}


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("Book Id,Title,Author,My Rating,Exclusive Shelf", "from Goodreads: it has no users"),
        ("Id,Title,Director,My Score,Seen", "it has no users"),
        ("Id,Title,Director,Rating,Seen", "no item has more than one user"),
    ],
)
def test_one_persons_list(header, cause):
    rows = ((900 + n, f"Work {n}", USERS[n % 7], n % 5 + 1, "read") for n in range(40))
    with pytest.raises(CfvizError, match=cause):
        read(text([[header], *rows]))


def test_several_peoples_exports_in_one_table(triples):
    rows = ((u, "tt1", i, value) for u, i, value in ROWS)
    assert triples(read_ratings(text([["user,Const,Title,Your Rating"], *rows]))) == TRUTH


@pytest.mark.parametrize("across", [False, True])
def test_vector_lengths_are_left_out(triples, across):
    lengths = (PIVOT**2).sum(axis=int(across)).pow(0.5).round(2)
    frame = PIVOT.assign(v=lengths) if across else pd.concat([PIVOT, lengths.to_frame("v").T])
    assert triples(read_ratings(frame.to_csv().encode())) == TRUTH


@pytest.mark.parametrize("margin", [PIVOT.std().round(2), (PIVOT**2).sum()])
def test_other_workings_are_asked_about(triples, margin):
    data = pd.concat([PIVOT, margin.to_frame("s").T]).to_csv().encode()
    assert question(data).answers[0].option == "--ignore-rows 14"
    assert triples(answered(data, "leave")) == TRUTH


@pytest.mark.parametrize("data", [wide(), long(HEAD)])
def test_rows_are_left_out_by_name(triples, data):
    reading = read(data, ReadOptions(ignore_rows="Bo"))
    assert triples(reading.ratings) == {row for row in ROWS if row[0] != "Bo"}
    assert "as asked" in reading.notes[0]
    with pytest.raises(CfvizError, match='no line "Zed"'):
        read_ratings(data, ignore_rows="Zed")


def test_rows_are_left_out_by_number_and_can_be_taken_back(triples):
    assert triples(read_ratings(long(HEAD), ignore_rows=[2, 4])) == TRUTH - {ROWS[0], ROWS[2]}
    data = wide() + b"\nMean,3.1,3.2,2.9,3.3,3.1,2.7"
    assert read(data).options.ignore_rows == ("14",)
    assert read_ratings(data, ignore_rows="none").user_labels[-1] == "Mean"


def test_slips_far_off_the_scale_can_be_left_out(triples):
    assert triples(answered(long(HEAD) + b"\nZed,Up,45\nZoe,Up,35", "mistake")) == TRUTH


def test_answers_that_give_the_same_data_are_not_asked_for():
    assert len(read_ratings(b"user,item,rating,Rating\nAna,Up,4,4\nBo,Up,5,5\nBo,Big,1,1")) == 3


@pytest.mark.parametrize("data", [wide(lambda _: 5), long(HEAD, lambda _: 3.5)])
def test_ratings_of_one_value_are_implicit(triples, data):
    assert triples(read_ratings(data)) == {(u, i, 1) for u, i, _ in ROWS}
    assert not read_ratings(data, kind="explicit").implicit


@pytest.mark.parametrize(("size", "high"), [(4000, 4), (40, 5)])
def test_the_scale_ends_where_many_ratings_do(size, high):
    rows = ((n // 10, n % 13, n % 8 / 2 + 0.5) for n in range(size))
    assert read_ratings(text([HEAD, *rows])).scale == Scale(0.5, high)


def test_monthly_dates_are_not_taken_for_days_of_january():
    data = text([[*HEAD, "date"], *((*row, f"01/0{row[2]}/2026") for row in ROWS)])
    months = pd.to_datetime(answered(data, "day").times, unit="s").month
    assert months.tolist() == [row[2] for row in ROWS]


def test_event_codes_under_an_unknown_heading():
    chance = random.Random(0)
    codes = chance.choices([1, 2, 3], [8, 1.5, 0.5], k=200)
    rows = ((chance.choice(USERS), chance.choice(ITEMS), code) for code in codes)
    log = answered(text([["user", "item", "op"], *rows]), "events").log
    assert (log.type_counts["1"], log.target) == (codes.count(1), "3")


@pytest.mark.parametrize(
    "foot", [b"Median,3,4,4,4,3,3", b"Median,5,1,1,5,1,1", b"Median,3,3,3,4,3,3\nMode,1,5,1,1,5,5"]
)
def test_a_row_of_medians_is_no_user_however_it_was_worked_out(triples, foot):
    assert triples(read_ratings(wide() + b"\n" + foot)) == TRUTH


@pytest.mark.parametrize(
    ("line", "cause"), [(",{1},view", '"user" is empty'), ("{0},,view", '"item" is empty')]
)
def test_no_other_column_stands_in_for_an_empty_one(line, cause):
    with pytest.raises(CfvizError, match=cause):
        read(text([["user,item,event"], *([line.format(*row)] for row in ROWS)]))


def test_null_among_numbered_ids_is_nobody():
    rows = [(n % 9 if n % 3 else "NULL", n, 1 + n % 5) for n in range(90)]
    reading = read(text([HEAD, *rows]))
    assert (len(reading.ratings), "NULL" in reading.ratings.user_labels) == (60, False)
    assert "30 lines with no user" in reading.notes[0]


def test_ids_that_a_spreadsheet_has_rounded_are_noted():
    assert "rounded long ids" in read(long(HEAD) + b"\nAda,9.78031E+12,4").notes[0]


@pytest.mark.parametrize(
    "data",
    [
        b"user,Up,Big,Jaws\n1,5,3,\n2,4,,1\n3,,2,2\nAverage,4.5,2.5,1.5",
        b"kto,Up,Big,Jaws\n1,5,3,\n2,4,,1\n3,,2,2\n4,,,",
        b"kto,1,2,3\n1,5,3,\n2,4,,1\n3,,2,2\n4,,,",
    ],
)
def test_users_numbered_from_one_are_no_ratings(data):
    assert read_ratings(data).values.tolist() == [5, 3, 4, 1, 2, 2]


@pytest.mark.parametrize("across", [False, True])
def test_a_last_row_or_column_with_no_name_and_no_gap_is_asked_about(triples, across):
    best = PIVOT.max(axis=int(across))
    frame = PIVOT.assign(**{"": best}) if across else pd.concat([PIVOT, best.to_frame("").T])
    data = frame.to_csv().encode()
    assert triples(answered(data, "leave")) == TRUTH
    assert len(answered(data, "Yes")) == len(ROWS) + len(best)


@pytest.mark.parametrize(
    ("data", "items"),
    [
        ("15794,19484,79121|3,5,3|2,4,3|2,4,2|3,2,4", ["15794", "19484", "79121"]),
        ("kto,Age,1,2,3,4,5,6|Ada,31,5,,3,1,2,2|Bo,45,4,2,,1,1,5", ["1", "2", "3", "4", "5", "6"]),
    ],
)
def test_a_header_of_numbers_is_no_user(data, items):
    assert read_ratings(data.replace("|", "\n").encode()).item_labels.tolist() == items


def test_small_ids_beside_a_review_make_no_matrix(triples):
    rows = [(USERS.index(u) // 2, ITEMS.index(i), r) for u, i, r in ROWS if u in USERS[::2]]
    data = text((*row, f"Review {n}") for n, row in enumerate(rows))
    assert triples(read_ratings(data)) == {(str(u), str(i), r) for u, i, r in rows}


def test_a_name_beside_its_id_is_no_item(triples):
    rows = ((USERS.index(u) + 1, u, ITEMS.index(i) + 1, i, r) for u, i, r in ROWS)
    ratings = read_ratings(text(rows))
    assert triples(ratings) == {
        (str(USERS.index(u) + 1), str(ITEMS.index(i) + 1), r) for u, i, r in ROWS
    }


@pytest.mark.parametrize(
    "data",
    [
        b"libro_id,valoracion\n1,5\n3,4\n5,2",
        text([["product,rating,Student"], *([n, n % 5, ("No", "Yes")[n % 2]] for n in range(15))]),
    ],
)
def test_a_catalog_has_no_users(data):
    with pytest.raises(CfvizError, match=r"not look like ratings|No users"):
        read(data)


def test_the_right_ids_are_offered_though_several_columns_could_be_the_ratings():
    data = b"1 201 10 3.5 1234567\n2 202 20 4.0 1234568\n1 203 10 2.0 1234569\n3 201 30 4.5 1234570"
    ids = {"layout": "long", "user": "Column 1", "item": "Column 2"}
    assert ids in [answer.change for answer in question(data).answers]
    assert question(data, **ids).answers[1].change == {"rating": "Column 4"}


def test_stars_out_of_four(triples):
    assert triples(read_ratings(long(HEAD, lambda r: f"{r - 1}/4"), missing="none")) == {
        (u, i, r - 1) for u, i, r in ROWS
    }


@pytest.mark.parametrize("heading", ["date", "Month"])
@pytest.mark.parametrize("spelling", ["%Y-%m", "%m/%Y", "%Y%m", "%Y%m%d", "%b-%y", "%B %Y"])
def test_months_are_times(heading, spelling):
    months = [pd.Timestamp(2025, 7 + row[2], 1) for row in ROWS]
    rows = ((*row, month.strftime(spelling)) for row, month in zip(ROWS, months, strict=True))
    times = read_ratings(text([[*HEAD, heading], *rows])).times
    assert pd.to_datetime(times, unit="s").tolist() == months


def test_the_monthly_reading_of_dates_is_offered_first():
    data = text([[*HEAD, "date"], *((*row, f"{row[2]}/1/2026") for row in ROWS)])
    assert pd.to_datetime(answered(data).times, unit="s").month.tolist() == [r[2] for r in ROWS]


def test_verdicts_beside_hours_are_offered():
    rows = ((u, i, 20.5 + n, "Not " * (r < 3) + "Recommended") for n, (u, i, r) in enumerate(ROWS))
    data = text([["steam_id,game,hours_played,opinion"], *rows])
    assert question(data, rating="opinion").answers[0].label == "Not Recommended < Recommended"
    assert {"rating": "opinion"} in [answer.change for answer in question(data).answers]


def test_names_beside_ids_may_be_titles():
    rows = ((USERS.index(u) + 1, f"The {i}", r) for u, i, r in ROWS)
    assert answered(text([["ID,Name,Rating"], *rows]), "ID").n_users == len(USERS)


@pytest.mark.parametrize(
    "order",
    [
        ("mangelhaft", "ausreichend", "befriedigend", "gut", "sehr gut"),
        ("D", "C", "B", "A", "S"),
        ("double down", "down", "neutral", "up", "double up"),
        ("很差", "较差", "还行", "推荐", "力荐"),
    ],
)
def test_grades_tiers_and_thumbs_are_proposed_in_order(order):
    asked = question(long(HEAD, lambda rating: order[rating - 1]))
    assert asked.answers[0].change == {"order": order}
    assert "guess" not in asked.question


def test_an_order_of_unknown_words_is_called_a_guess():
    assert "are a guess" in question(long(HEAD, lambda r: ("kas", "lom", "pir")[r % 3])).question


def test_a_key_beside_the_matrix_is_asked_about(triples):
    key = [b"Key", b"1 = awful", b"3 = fine", b"5 = great", *[b""] * len(USERS)]
    data = b"\n".join(b"%b,,%b" % pair for pair in zip(wide().splitlines(), key, strict=False))
    assert triples(answered(data, "leave")) == TRUTH


def test_a_reviews_title_is_no_item(triples):
    rows = ((r, ("Nice", "Bad fit")[r < 3], i, u) for u, i, r in ROWS)
    assert triples(read_ratings(text([["rating,title,parent_asin,user_id"], *rows]))) == TRUTH


def test_zeros_under_an_unknown_heading_may_be_no_ratings(triples):
    data = long(["user", "item", "Renewals"], lambda rating: rating % 3)
    assert triples(answered(data, "one event")) == {(u, i, 1) for u, i, _ in ROWS}


@pytest.mark.parametrize("corner", ["user", "id", ""])
def test_two_camps_of_numbered_users_are_a_matrix(corner):
    camps = [[1, 2, 5], [1, 1, 4], [2, 1, 5], [4, 5, 1], [5, 4, 2], [5, 5, 1]]
    data = text([[corner, *ITEMS[:3]], *([n, *row] for n, row in enumerate(camps, 1))])
    assert read_ratings(data).values.reshape(6, 3).tolist() == camps


def test_the_preview_of_a_wide_file_shows_the_last_column_that_is_asked_about():
    rows = [["user", "item", *(f"note {n}" for n in range(20)), "verdict"]]
    rows += [[f"u{n // 3}", f"i{n % 3}", *"x" * 20, ("fresh", "rotten")[n % 2]] for n in range(12)]
    asked = question("\n".join(map(",".join, rows)).encode())
    assert "The ratings are words" in asked.question
    assert list(asked.preview) == [*range(1, 13), 21, 22, 23]
    assert asked.preview[23].tolist()[:3] == ["verdict", "fresh", "rotten"]
