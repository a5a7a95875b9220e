"""The matrix as it fills, and what stands out in it."""

from collections.abc import Sequence

import streamlit as st

from cfviz.charts.room import by_person
from cfviz.numbers import fixed, trimmed
from cfviz.ratings import Ratings
from cfviz.room import matrix
from cfviz.storage.room import Participant, Room
from cfviz.ui import layout
from cfviz.ui.text import bold


def show(room: Room, people: Sequence[Participant]) -> None:
    ratings, cells = matrix.ratings_of(room, people), matrix.open_cells(room, people)
    pair = matrix.most_alike(ratings) if len(ratings) else None
    with st.container(key="room-remarks"):
        st.markdown(f"{_alike(pair)}  \n{_divisive(ratings)}")
    shown = cells if people else cells.reindex([matrix.NOBODY])
    marked = [pair.one, pair.other] if pair else []
    figure = by_person(shown.T, room.scale, 0, marked)
    layout.chart(figure, "room-matrix", "The room's ratings: a row an item, a column a person")


def _alike(pair: matrix.AlikePair | None) -> str:
    if pair is None:
        return f"Most alike: no two people agree on {matrix.LEAST_OVERLAP} items yet."
    return (
        f"Most alike: {bold(pair.one)} and {bold(pair.other)} "
        f"(similarity {fixed(pair.similarity, 2)}, on {pair.overlap} items)."
    )


def _divisive(ratings: Ratings) -> str:
    if (split := matrix.most_divisive(ratings)) is None:
        return "Most divisive: nobody disagrees yet."
    return (
        f"Most divisive: {bold(split.item)}, which {split.raters:,} people rate "
        f"from {trimmed(split.lowest, 0)} to {trimmed(split.highest, 0)}."
    )
