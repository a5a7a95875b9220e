"""What cfviz is, a live example, and three ways in."""

import streamlit as st

from cfviz.ui import first_example, layout
from cfviz.ui.cards import link_card

layout.heading(
    "cfviz",
    "See how collaborative filtering works, and learn which recommender suits your data.",
)

first_example.show()

WAYS_IN = (
    ("lessons", "Learn it", "school", "Short lessons, from the rating matrix to fake raters."),
    ("data", "Load my data", "upload", "A CSV or a spreadsheet of ratings or clicks."),
    ("compare", "Compare models", "leaderboard", "Cross-validate them, and get a verdict."),
)
grid = st.grid(3)
for page, title, icon, about in WAYS_IN:
    with grid:
        link_card(page, page, f":material/{icon}: {title}", about)
