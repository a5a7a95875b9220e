"""What cfviz is, a live example, and four ways in."""

import streamlit as st

from cfviz.io.examples import DEFAULT_EXAMPLE
from cfviz.ui import data, layout, link
from cfviz.ui.cards import link_card
from cfviz.ui.start_page import first_example
from cfviz.views.base import Link
from cfviz.views.lessons import LessonsView
from cfviz.views.start import StartView

view = link.read(StartView())
layout.heading(
    "cfviz",
    "See how collaborative filtering works, and learn which recommender suits your data.",
)

first_example.show(view)

# Five friends are too few for a verdict.
own_data = data.current_id() != DEFAULT_EXAMPLE
comparison = Link.to("compare", run=1) if own_data else Link("compare").on("film-club")
with st.grid(4):
    link_card("learn", LessonsView(), ":material/school: Learn it", "In short lessons.")
    link_card("load", Link("data"), ":material/upload: Load my data", "A CSV or a spreadsheet.")
    link_card(
        "compare",
        comparison,
        ":material/leaderboard: Compare models",
        "Get a plain verdict.",
    )
    link_card(
        "room", Link.to("room", new=1), ":material/qr_code_2: Open a room", "Rate by phone, live."
    )
