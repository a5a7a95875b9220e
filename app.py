"""The app's entry point: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from cfviz.ui import shell
from cfviz.ui.owner import OwnerCookie

PAGES = (
    ("start", "Start", "home"),
    ("data", "Data", "table"),
    ("similarity", "Similarity", "grid_on"),
    ("walkthrough", "Walkthrough", "footprint"),
    ("factors", "Factors", "scatter_plot"),
    ("recommend", "Recommend", "star"),
    ("compare", "Compare", "leaderboard"),
    ("stress", "Stress lab", "science"),
    ("lessons", "Lessons", "school"),
    ("practice", "Practice", "edit_note"),
)


def main() -> None:
    shell.run(PAGES)


# With a callable, Streamlit does not discover pages/ by itself, which would skip the shell.
app = st.App(
    main,
    middleware=[Middleware(OwnerCookie)],
    lifespan=shell.lifespan,
    on_script_error=shell.show_error,
)
