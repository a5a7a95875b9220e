"""Ratings in words, and ranks."""

import shlex

import pytest

from cfviz.cli import main
from cfviz.errors import CfvizError
from cfviz.io.reading import ReadOptions, read, read_ratings
from cfviz.scale import Scale
from tests.reading.invented import (
    BY_USER,
    ITEMS,
    ROWS,
    TRUTH,
    USERS,
    answered,
    long,
    question,
    text,
    wide,
)

SCALES = [
    ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
    ["Poor", "Fair", "Good", "Very good", "Excellent"],
    ["Hated it", "Didn't like it", "It was OK", "Liked it", "Loved it"],
    ["Poor", "2", "3", "4", "Excellent"],
]
SHAPES = {
    "matrix": wide,
    "rating": lambda spell: long(["user", "item", "rating"], spell),
    "unknown heading": lambda spell: long(["user", "item", "opinion"], spell),
    "no header": lambda spell: long([], spell),
}


@pytest.mark.parametrize("words", SCALES, ids=lambda words: words[1])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_proposed_order_is_the_right_one(triples, words, shape):
    ratings = answered(SHAPES[shape](lambda value: words[value - 1]))
    assert (triples(ratings), ratings.scale) == (TRUTH, Scale(1, 5))


@pytest.mark.parametrize("words", [("rotten", "fresh"), ("dislike", "like"), ("👎", "👍")])
def test_a_dislike_is_no_like(words):
    ratings = answered(long(["user", "item", "feedback"], lambda value: words[value > 2]))
    assert ratings.liked().tolist() == [value > 2 for *_, value in ROWS]


def test_unknown_words_are_never_dropped_unasked(triples):
    words = ["okropny", "słaby", "średni", "dobry", "świetny"]
    data = long(["user", "item", "opinia"], lambda value: words[value - 1])
    assert question(data).answers[0].change == {"rating": "opinia"}
    assert sum(question(data, rating="opinia").counts.values()) == len(ROWS)
    assert triples(read_ratings(data, order=",".join(words))) == TRUTH


def test_an_order_may_have_an_unused_word_but_no_slip():
    data = long(["user", "item", "rating"], lambda value: ("bad", "Good")[value > 2])
    assert set(read_ratings(data, order="bad,so-so,good").values) == {1, 3}
    with pytest.raises(CfvizError, match='"god"'):
        read_ratings(data, order="bad,god")


def test_the_command_takes_the_order_that_it_proposes(tmp_path, capsys):
    (path := tmp_path / "survey.csv").write_bytes(wide(lambda value: SCALES[2][value - 1]))
    main(["inspect", str(path), *shlex.split(question(path).answers[0].option)])
    assert '"Loved it" as 1 to 5' in capsys.readouterr().out


@pytest.mark.parametrize("heading", ["rank", "position", "score"])
def test_the_first_rank_becomes_the_best_rating(heading):
    rows = [(user, item, n) for user in USERS for n, item in enumerate(BY_USER[user], 1)]
    ratings, last = answered(text([["user", "item", heading], *rows])), max(r[2] for r in rows)
    assert ratings.values.tolist() == [last + 1 - rank for *_, rank in rows]
    assert ratings.scale == Scale(1, last)


def test_ranks_in_a_matrix():
    places = ["1st", "2nd", "3rd"] * 2
    data = text([["Name", *ITEMS[:3]], *([u, *places[n % 3 :][:3]] for n, u in enumerate(USERS))])
    assert answered(data).values[:3].tolist() == [3, 2, 1]


def test_a_zero_among_ranks_is_not_taken_for_the_best():
    rows = [(u, item, n % 4) for at, u in enumerate(USERS) for n, item in enumerate(ITEMS, at)]
    assert "unrated" in question(text([["user", "item", "rank"], *rows]), reverse=True).question


def test_any_scale_can_be_reversed(triples):
    reading = read(wide(), ReadOptions(reverse=True, scale=(1, 7)))
    assert triples(reading.ratings) == {(u, i, 8 - value) for u, i, value in ROWS}
    assert read(wide(), reading.options).ratings == reading.ratings
    with pytest.raises(CfvizError, match="Only ratings"):
        read_ratings(b"user,item\na,x\nb,x", reverse=True)
