"""The data in a sentence, and the Overview tab."""

import streamlit as st

from cfviz.charts import overview
from cfviz.ratings import Ratings
from cfviz.ui import layout
from cfviz.ui.text import md
from cfviz.words import counted


def sentence(name: str, ratings: Ratings) -> str:
    shape = f"{counted(ratings.n_users, 'user')} × {counted(ratings.n_items, 'item')}"
    values = "implicit data" if ratings.implicit else f"ratings {ratings.scale}"
    return f"**{md(name)}:** {shape}, {values}, with {_filled(ratings)} cells filled."


def _filled(ratings: Ratings) -> str:
    return f"{len(ratings):,} of {ratings.n_users * ratings.n_items:,}"


def show(ratings: Ratings) -> None:
    unit = overview.unit(ratings).capitalize()
    with layout.extra("counts"), st.grid(4, min_column_width=130):
        st.metric("Users", f"{ratings.n_users:,}")
        st.metric("Items", f"{ratings.n_items:,}")
        st.metric(unit, f"{len(ratings):,}")
        st.metric("Density", f"{100 * ratings.density:.3g}%", help=f"{_filled(ratings)} cells")
    if not len(ratings):
        st.info("There are no ratings to chart yet. Type some in the Matrix tab.")
        return
    pictures = {
        "Counts" if ratings.implicit else "Rating values": overview.histogram,
        f"{unit} per user": overview.per_user,
        "The long tail": overview.long_tail,
    }
    columns = st.grid(3, min_column_width=260)
    for title, draw in pictures.items():
        figure, finding = draw(ratings)
        with columns.cell():
            st.markdown(f"**{title}.** {finding}")
            layout.chart(figure, draw.__name__, f"{title}. {finding}")
