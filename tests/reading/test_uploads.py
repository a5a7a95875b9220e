"""Every file in tests/uploads, read through the inspect command."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import pytest

from cfviz.commands.reading import add_inspect
from cfviz.errors import CfvizError
from cfviz.io.reading import read

UPLOADS = Path(__file__).parents[1] / "uploads"
EXPECTED = json.loads((UPLOADS / "expected.json").read_text(encoding="utf-8"))
READABLE = [name for name, expected in EXPECTED.items() if "users" in expected]
ANSWERS = {"event-code.csv": ["--event", "behavior_type"]}


@pytest.fixture
def inspect(capsys):
    parser = argparse.ArgumentParser()
    add_inspect(parser.add_subparsers())

    def run(name, *options):
        args = parser.parse_args(["inspect", str(UPLOADS / name), *options])
        args.run(args)
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in options else printed

    return run


@pytest.mark.parametrize("name", READABLE)
def test_figures(inspect, name):
    expected = EXPECTED[name]
    facts = inspect(name, "--json", *expected.get("ask", ANSWERS.get(name, [])))
    for figure in expected.keys() & {"users", "items", "ratings", "min", "max", "mean", "kind"}:
        assert facts[figure] == pytest.approx(expected[figure], abs=1e-4), figure
    assert set(expected.get("has", [])) <= {*facts["first_users"], *facts["first_items"]}


@pytest.mark.parametrize("name", [name for name in READABLE if "ask" in EXPECTED[name]])
def test_a_question_names_the_options_that_answer_it(inspect, name):
    with pytest.raises(CfvizError, match=" ".join(EXPECTED[name]["ask"])) as asked:
        inspect(name)
    assert "--missing none" in str(asked.value)
    assert inspect(name, "--json", "--missing", "none")["ratings"] == 30


@pytest.mark.parametrize(
    "name", [name for name in READABLE if "ask" not in EXPECTED[name] and name not in ANSWERS]
)
def test_the_guesses_given_back_read_the_same(name):
    reading = read(UPLOADS / name)
    assert read(UPLOADS / name, reading.options).ratings == reading.ratings


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("page.csv", "web page"),
        ("header-only.csv", "no ratings"),
        ("absent.csv", "No such file"),
        ("own-export.csv", "export from IMDb: it has no users"),
        ("own-diary.csv", "from Letterboxd: it has no users"),
        ("word-verdict.csv", "--order rotten,fresh"),
        ("rank-order.csv", "1 is best: reverse the scale: add --reverse"),
        ("session-items.csv", "no item has more than one user"),
        ("tagged-blocks.data", "does not look like ratings"),
        ("event-code.csv", "--event behavior_type --weights"),
    ],
)
def test_refusals(inspect, name, cause):
    with pytest.raises(CfvizError, match=cause):
        inspect(name)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("typo.csv", ["4..5", "line 6"]),
        ("with-means.csv", ["Mean", "Average", "line 9"]),
        ("rerated.csv", ["latest by time", "lines 2, 3"]),
        ("same-name.csv", ["Chen (2)", "line 5"]),
        ("title-rows.csv", ["Film club ratings", "line 1"]),
        ("club.xlsx", ["Workings", "row 1"]),
    ],
)
def test_notes_say_what_was_dropped_and_where(inspect, name, parts):
    printed = inspect(name)
    assert [part for part in parts if part not in printed] == []


def test_a_clean_file_has_no_notes():
    assert read(UPLOADS / "long.csv").notes == read(UPLOADS / "wide.csv").notes == ()


def test_options(inspect):
    assert inspect("long.csv", "--json", "--scale", "-10:10")["scale"] == [-10, 10]
    assert inspect("wide.csv", "--json", "--items-in-rows")["users"] == 5
    assert inspect("wide.csv", "--json", "--ignore", "Up", "--ignore", "heat")["items"] == 3
    assert inspect("long.csv", "--json", "--user", "2", "--item", "1")["users"] == 5
    assert inspect("long.csv", "--json", "--kind", "implicit")["max"] == 1


def test_reading_imports_nothing_slow():
    code = (
        f"import sys, cfviz.io.reading as r; r.read({str(UPLOADS / 'indexed.csv')!r}); "
        "sys.exit(bool({'numba', 'scipy', 'streamlit'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=UPLOADS.parents[1]).returncode == 0
