from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cfviz.io.reading.formats.delimited import _lines, _plain_grid, _rows
from cfviz.io.reading.table import Table, gathered

CELLS = ["a", "1", "", " b", "NA", '"q"', '"x,y"', '""', '"a""b"', '5"', '"open', '"l\nm"', '"']
ROW = st.lists(st.sampled_from(CELLS), min_size=2, max_size=2)


def rows_of(cells):
    table = Table.of(*cells)
    return [(line, table.row(place)) for place, line in enumerate(table.lines)]


@settings(max_examples=200)
@given(
    st.lists(ROW, min_size=1, max_size=2),
    st.sampled_from([",", "\t", "::"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_the_quick_splitter_agrees_with_the_general_one(rows, separator, ending):
    text = ending.join(separator.join(row) for row in rows).encode()
    quick = _plain_grid(text, separator)
    assume(quick)
    assert rows_of(quick) == rows_of(gathered(_rows(_lines(text, separator), separator)))
