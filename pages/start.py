"""What cfviz is, a live example, and three ways in."""

import streamlit as st

from cfviz.io.examples import DEFAULT_EXAMPLE
from cfviz.ui import data, layout
from cfviz.ui.cards import link_card
from cfviz.ui.start_page import first_example

layout.heading(
    "cfviz",
    "See how collaborative filtering works, and learn which recommender suits your data.",
)

first_example.show()

# Five friends are too few for a verdict.
to_compare: dict[str, object] = (
    {"data": "film-club"} if data.current_id() == DEFAULT_EXAMPLE else {"run": 1}
)
with st.grid(3):
    link_card("learn", "lessons", ":material/school: Learn it", "Short lessons, step by step.")
    link_card("load", "data", ":material/upload: Load my data", "A CSV or a spreadsheet.")
    link_card(
        "compare",
        "compare",
        ":material/leaderboard: Compare models",
        "Test them, and get a verdict.",
        to_compare,
    )
