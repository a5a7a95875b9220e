import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfviz.errors import CfvizError
from cfviz.io.examples import EXAMPLES, load_example
from cfviz.io.export import FORMS, csv_bytes, long_csv, titles_frame
from cfviz.io.reading import read, with_titles
from cfviz.ratings import Ratings
from cfviz.scale import Scale

FORMULAS = ["=1+1", "+A1", "-2", "@SUM(A1)", "'=x", "{=A1}", "<r><t>x</t></r>", "Amélie"]
RISKY = Ratings.from_rows(FORMULAS, FORMULAS[::-1], [1, 2, 3, 4, 5, 1, 2, 3.5])


def cells(ratings):
    return {(row.user, row.item): row.rating for row in ratings.to_frame().itertuples()}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    "ratings", [*map(load_example, ["five-friends", "film-club"]), RISKY], ids=repr
)
def test_every_form_reads_back_with_the_same_ratings(form, ratings):
    assert cells(read(form.write(ratings), name=f"a.{form.extension}").ratings) == cells(ratings)


@pytest.mark.parametrize("key", EXAMPLES)
def test_the_long_csv_of_each_example_reads_back_exactly(key):
    ratings = load_example(key)
    again = read(long_csv(ratings), name="a.csv").ratings
    pd.testing.assert_frame_equal(again.to_frame(), ratings.to_frame(), check_exact=True)
    assert again.kind == ratings.kind


labels = st.text("ab07 .,;'\"=-\\\té\n", min_size=1, max_size=4) | st.sampled_from(["NA", "Mean"])
values = st.sampled_from([-1, 0, 1, 1 / 3, 99])
times = st.sampled_from([np.nan, 3, 1e9 + 0.25, 1.7e15])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.tuples(labels, labels), st.tuples(values, times), min_size=1))
def test_the_long_csv_keeps_any_labels_order_values_and_times(rows):
    rows[("last", "timed")] = (1, 5)
    users, items = zip(*rows, strict=True)
    numbers, moments = zip(*rows.values(), strict=True)
    ratings = Ratings.from_rows(users, items, numbers, times=moments)
    assert read(long_csv(ratings), name="a.csv").ratings == ratings


def test_titles_read_back():
    club = load_example("film-club")
    bare = read(long_csv(club), name="a.csv").ratings
    titled = with_titles(bare, csv_bytes(titles_frame(club)))
    assert titled.name("item", "Jaws") == "Jaws (1975)"
    assert titled.genres[titled.index("item", "Jaws")] == ("Horror", "Adventure")


@pytest.mark.parametrize("name", ["Long CSV", "Wide CSV"])
def test_no_csv_cell_starts_like_a_formula(name):
    rows = csv.reader(io.StringIO(FORMS[name].write(RISKY).decode("utf-8-sig")))
    texts = {cell for row in rows for cell in row}
    assert "'=1+1" in texts
    assert not [cell for cell in texts if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("name", ["Long xlsx", "Wide xlsx"])
def test_a_workbook_holds_no_formula(name):
    with zipfile.ZipFile(io.BytesIO(FORMS[name].write(RISKY))) as workbook:
        sheet = workbook.read("xl/worksheets/sheet1.xml")
    assert b"'=1+1" in sheet
    assert b"<f>" not in sheet and b"<t>x</t>" not in sheet


def test_any_frame_can_be_written_with_numbers_and_gaps_intact():
    frame = pd.DataFrame({"=a": [-1.5, np.nan], 7: ["\t=x", None], "mixed": [2, "@b"]})
    assert (
        csv_bytes(frame).decode("utf-8-sig") == '"\'=a","7","mixed"\n-1.5,"\'\t=x","2"\n,,"\'@b"\n'
    )


@pytest.mark.parametrize(
    ("users", "items", "count", "offered"),
    [
        (2, 16_383, 2, list(FORMS)),
        (2, 16_384, 2, ["Long CSV", "Long xlsx"]),
        (9_000, 9_000, 2, ["Long CSV", "Long xlsx"]),
        (1_024, 1_024, 1_048_576, ["Long CSV", "Wide CSV", "Wide xlsx"]),
    ],
)
def test_a_form_too_large_for_excel_is_not_offered(users, items, count, offered):
    labels = (pd.RangeIndex(size).astype(str) for size in (users, items))
    ratings = Ratings(*labels, *np.divmod(np.arange(count), items), np.ones(count), Scale(1, 5))
    assert [name for name, form in FORMS.items() if not form.obstacle(ratings)] == offered
    for name in FORMS.keys() - offered:
        with pytest.raises(CfvizError, match="Download the long CSV"):
            FORMS[name].write(ratings)
