"""Unrated markers, counts, scales, repeats, numbers and times."""

import numpy as np
import pandas as pd
import pytest

from cfviz.errors import CfvizError
from cfviz.io.reading import Question, ReadOptions, read, read_ratings
from cfviz.scale import Scale
from tests.reading import invented


def column(values, heading="rating", sep=";"):
    rows = [["user", "item", heading], *([n // 3, f"x{n % 7}", v] for n, v in enumerate(values))]
    return "\n".join(sep.join(map(str, row)) for row in rows).encode()


def dated(*times):
    rows = (f"u{n};x;4;{time}" for n, time in enumerate(times))
    return "\n".join(["user;item;rating;date", *rows]).encode()


def options_offered(data, **options):
    with pytest.raises(Question) as asked:
        read_ratings(data, **options)
    for answer in asked.value.answers:  # each settles the matter
        read(data, answer.apply(ReadOptions(**options)))
    return [answer.option for answer in asked.value.answers]


@pytest.mark.parametrize(
    ("values", "marker"),
    [
        ([0, 1, 2, 4, 5, 0], 0),
        ([0, 0, 0, 0, 6, 8, 10], 0),
        ([-1, 0, 3, 7, 10], -1),
        ([-1, 55, 80, 100], -1),
        ([-99, -2, 0, 2], -99),
        ([9, 9, 9, 1, 2, 5], 9),
        ([99, -9.5, 0, 8.2], 99),
        ([999, 20, 75, 100], 999),
        ([55, 1, 2, 5], 55),
    ],
)
def test_a_possible_marker_is_asked_about(values, marker):
    assert options_offered(column(values))[:2] == [f"--missing {marker}", "--missing none"]
    kept = read_ratings(column(values), missing=marker).values
    assert kept.tolist() == [value for value in values if value != marker]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0, 0, *range(1, 11), *range(5, 10)], (0, 10)),
        ([0, 35, 99, 99, 100, *range(40, 60)], (0, 100)),
        ([-1, 1, 1, -1], (-1, 1)),
        ([-1, 0, 1, 2, -2], (-2, 2)),
        ([0, 0.25, 0.5, 0.8, 1], (0, 1)),
        ([0.5, 3, 5], (0.5, 5)),
        ([1, 2, 3, 9], (1, 10)),
        ([*range(1, 10)] * 3, (1, 10)),
        ([250, 600, 1000], (250, 1000)),
    ],
)
def test_plain_ratings_are_not_asked_about(values, scale):
    ratings = read_ratings(column(values))
    assert (ratings.values.tolist(), ratings.scale, ratings.kind) == (
        values,
        Scale(*scale),
        "explicit",
    )


def test_zero_beside_blanks_is_a_rating():
    reading = read(b",a,b,c\nx,0,,5\ny,2,3,\n")
    assert reading.ratings.rating("x", "a") == 0
    assert "line 2" in reading.notes[0]
    assert options_offered(b",a,b,c\nx,0,0,5\ny,2,0,\n")[0] == "--missing 0"


def test_values_off_a_given_scale():
    assert options_offered(column([1, 5, 7]), scale=(1, 5))[0] == "--missing 7"
    assert options_offered(column([1, 6, 7]), scale=(1, 5))[0] == "--scale 1:7"


def test_typing_slips_do_not_stretch_the_scale_unasked():
    with pytest.raises(Question, match="45 on line 42"):
        read(column([1, 2, 3, 4, 5] * 8 + [45, 35]))


PLAYS = [1, 2, 1, 7, 30, 12, 450, 3, 352698, 88, 5]


@pytest.mark.parametrize("heading", ["plays", "Listen Count", "weight", "value"])
def test_counts(heading):
    ratings = read_ratings(column(PLAYS, heading))
    assert (ratings.kind, ratings.values.tolist()) == ("implicit", PLAYS)


def test_counts_that_are_called_ratings_are_asked_about():
    assert "--kind implicit --repeats sum" in options_offered(column(PLAYS))
    assert read_ratings(column(PLAYS), kind="implicit").values.tolist() == PLAYS


def test_events_add_up(triples):
    assert triples(read_ratings(b"user,item\na,x\nb,x\na,x\n")) == {("a", "x", 2), ("b", "x", 1)}
    assert triples(read_ratings(b"user,item,qty\na,x,2\na,y,0\na,x,3\n")) == {("a", "x", 5)}


def test_ratings_as_implicit_and_flags_as_explicit():
    assert read_ratings(column([0, 1, 7, 10, 8]), kind="implicit").values.tolist() == [1] * 5
    assert read_ratings(column([0, 1, 1]), kind="explicit").values.tolist() == [0, 1, 1]


@pytest.mark.parametrize(("rule", "value"), [(None, 2), ("first", 5), ("mean", 3.5), ("sum", 7)])
def test_repeats_go_by_time(rule, value):
    data = b"user,item,rating,time\na,x,2,2026-03-01\nb,x,4,2026-01-01\na,x,5,2026-02-01\n"
    assert read_ratings(data, repeats=rule).rating("a", "x") == value


def test_many_repeats_with_no_time_are_asked_about():
    assert "--repeats mean" in options_offered(
        column([1, 2, 3, 4, 5] * 3).replace(b"x", b"x;").replace(b"item", b"item;note")
    )


def test_a_rare_spelling_of_a_name_is_asked_about():
    data = b"user,item,rating\nChen,a,1\nChen,b,2\nchen,c,3\nBo,a,4\n"
    assert options_offered(data) == ["--merge-spellings", "--no-merge-spellings"]
    assert read_ratings(data, merge_spellings=True).rating("Chen", "c") == 3
    assert read_ratings(data.replace(b"hen", b"h3n")).n_users == 3


def test_namesakes_in_a_matrix_can_be_merged():
    data = b"user,a,b\nx,1,2\nx,3,\ny,4,5\nz,2,2\nw,1,\n"
    assert read_ratings(data).user_labels[1] == "x (2)"
    assert read_ratings(data, repeats="mean").rating("x", "a") == 2


@pytest.mark.parametrize(
    ("written", "heading", "values"),
    [
        (["3,167", "4,5"], "rating", [3.167, 4.5]),
        (["3.167", "4"], "rating", [3.167, 4]),
        (["1,234", "12"], "plays", [1234, 12]),
        (["1.234", "1.234.567"], "plays", [1234, 1234567]),
        (["1 234", "1'500"], "plays", [1234, 1500]),
        (["−2", "+1", "２"], "rating", [-2, 1, 2]),
        (["5 - Loved it", "Fine (3)", "2 out of 5"], "rating", [5, 3, 2]),
        (["80%", "45 %"], "rating", [80, 45]),
    ],
)
def test_numbers_as_people_write_them(written, heading, values):
    assert read_ratings(column(written, heading)).values.tolist() == values


def test_a_point_that_may_group_thousands():
    data = column(["1.234", "12", "870"], "plays")
    assert options_offered(data) == ["--decimal .", "--decimal ,"]
    assert read_ratings(data, decimal=",").values[0] == 1234


@pytest.mark.parametrize(
    "written",
    [
        "1773500640",
        "1773500640000",
        "2026-03-14T15:04:00Z",
        "2026-03-14 20:34:00+05:30",
        "2026/03/14 4:04:00 PM GMT+1",
        "14/03/2026 15:04",
        "3/14/26 3:04 pm",
        "14.03.2026 15:04:00",
        "14.03.2026, 15:04 Uhr",
        "Sat Mar 14 2026 16:04:00 GMT+0100 (Central European Time)",
        "14-Mar-2026 15:04",
        "March 14, 2026 at 10:04 AM -05:00",
        "Sat Mar 14 08:04:00 -0700 2026",
        "2026年3月14日 15:04",
    ],
)
def test_times(written):
    times = read_ratings(dated(written, "")).times
    assert times[0] == pd.Timestamp("2026-03-14 15:04", tz="UTC").timestamp()
    assert np.isnan(times[1])


def test_odd_times_keep_their_ratings():
    reading = read(dated("9999-12-31", "0001-01-01", "2026-02-30", "soon"))
    assert np.isnan(reading.ratings.times).tolist()[::2] == [False, True]
    assert "lines" in reading.notes[0]


def test_day_or_month_first_is_asked_only_if_it_changes_the_order():
    data = dated("02/01/2026", "01/02/2026", "01/01/2026")
    assert options_offered(data) == ["--day-first", "--no-day-first"]
    assert read_ratings(data, day_first=True).times.argsort().tolist() == [2, 0, 1]
    assert read(dated("9/3/2026", "9/1/2026")).options.day_first is False


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"user": "who"}, 'no column "who"'),
        ({"user": "item", "item": "item"}, "of their own"),
        ({"layout": "tall"}, '"long" or "wide"'),
        ({"missing": "?"}, "a number"),
        ({"scale": (5, 1)}, "lower number"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(CfvizError, match=cause):
        read_ratings(column([1, 2]), **options)


@pytest.mark.parametrize("heading", ["store", "order_dow"])
def test_where_or_when_something_was_bought_is_no_rating(heading):
    assert read_ratings(invented.text([["customer", "product", heading], *invented.ROWS])).implicit


def test_not_recommended_is_no_like():
    rows = [(user, item, stars > 3, 1.5 * stars) for user, item, stars in invented.ROWS]
    ratings = read_ratings(invented.text([["user_id", "app_id", "is_recommended", "hours"], *rows]))
    assert ratings.to_frame()[["user", "item"]].values.tolist() == [[*r[:2]] for r in rows if r[2]]


def test_returns_among_deliveries_are_asked_about():
    rows = [(u, i, "returned" if stars == 1 else "delivered") for u, i, stars in invented.ROWS]
    asked = invented.question(invented.text([["customer", "product", "status"], *rows]))
    assert asked.counts.keys() == {"returned", "delivered"}


def test_places_in_a_contest_and_ranks_with_a_few_ties_are_asked_about():
    places = invented.text([["judge", "wine", "place"], *invented.ROWS])
    assert "Which is best?" in invented.question(places).question
    rows = [
        [user, *((n + shift) % 6 + 1 for n in range(6))]
        for shift, user in enumerate(invented.USERS)
    ]
    for row in rows[:4]:
        row[1] = row[2]
    assert (
        "Which is best?"
        in invented.question(invented.text([["Name", *invented.ITEMS], *rows])).question
    )


def test_a_narrow_matrix_market_array_is_a_matrix():
    ratings = read_ratings(b"%%MatrixMarket matrix array real general\n3 2\n1\n2\n3\n4\n5\n4\n")
    assert ratings.window(range(3), range(2)).tolist() == [[1, 4], [2, 5], [3, 4]]


def clocked(header, date="2026-03-14"):
    clocks = ["15:04", "9:30 AM", "00:00:05", ""]
    rows = ([*row, date, clocks[n % 4]] for n, row in enumerate(invented.ROWS))
    return invented.text([[header], *rows]).lstrip()


@pytest.mark.parametrize("date", ["2026-03-14", "14/03/2026", "2026-03-14 00:00:00"])
@pytest.mark.parametrize("header", ["user,item,rating,Date,Time", "a,b,Note,Datum,Uhrzeit", ""])
def test_a_time_of_day_is_joined_to_its_date(header, date):
    reading = read(clocked(header, date))
    past_midnight = reading.ratings.times[:4] - pd.Timestamp("2026-03-14", tz="UTC").timestamp()
    assert past_midnight.tolist() == [15 * 3600 + 240, 9.5 * 3600, 5, 0]
    assert read(clocked(header, date), reading.options).ratings == reading.ratings


@pytest.mark.parametrize(
    ("last", "date", "ignore"),
    [
        ("Duration", "2026-03-14", None),
        ("Time", "2026-03-14", "Time"),
        ("Time", "2026-03-14 08:00", None),
    ],
)
def test_other_clocks_are_not_joined_to_the_date(last, date, ignore):
    ratings = read_ratings(clocked(f"user,item,rating,Date,{last}", date), ignore=ignore)
    assert set(ratings.times) == {pd.Timestamp(date, tz="UTC").timestamp()}


def test_a_date_with_no_time_of_day_is_noted():
    note = read(clocked("user,item,rating,Date,Time")).notes[0]
    assert "midnight where it has none: lines 5, 9" in note


def test_timestamps_under_an_unknown_heading():
    rows = ([*row, 1700000000 + n] for n, row in enumerate(invented.ROWS))
    assert read_ratings(invented.text([["user,item,rating,utc"], *rows])).times[1] == 1700000001


@pytest.mark.parametrize("codes", [(98, 99), (8, 9), (-9, -8)])
def test_several_codes_for_unrated(codes):
    data = column([1, 2, 3, 4, 5, *codes] * 3)
    assert options_offered(data)[0] == "--missing {},{}".format(*codes)
    assert read_ratings(data, missing="{},{}".format(*codes)).values.tolist() == [1, 2, 3, 4, 5] * 3


def test_a_slip_in_a_matrix_costs_no_other_rating(triples):
    ratings = invented.answered(invented.wide() + b"\nZed,45,35,2,,,", "mistake")
    assert triples(ratings) == invented.TRUTH | {("Zed", invented.ITEMS[2], 2)}


def test_ratings_on_several_scales_are_refused():
    with pytest.raises(CfvizError, match="out of 5, 10"):
        read(column(["4/5", "7/10", "2.5/5"]))
