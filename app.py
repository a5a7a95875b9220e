"""The app's entry point: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from cfviz.room.routes import routes
from cfviz.ui import shell
from cfviz.ui.owner import OwnerCookie

# By what people come for. Each page has a name, a title and an icon.
PAGES = {
    "": [("start", "Start", "home"), ("data", "Data", "table")],
    "See how it works": [
        ("similarity", "Similarity", "grid_on"),
        ("walkthrough", "Walkthrough", "footprint"),
        ("factors", "Factors", "scatter_plot"),
    ],
    "Choose a model": [
        ("compare", "Compare", "leaderboard"),
        ("stress", "Stress lab", "science"),
        ("recommend", "Recommend", "star"),
    ],
    "Teach and learn": [
        ("lessons", "Lessons", "school"),
        ("practice", "Practice", "edit_note"),
        ("room", "Room", "qr_code_2"),
    ],
}


def main() -> None:
    shell.run(PAGES)


# With a callable, Streamlit does not discover pages/ by itself, which would skip the shell.
app = st.App(
    main,
    routes=routes(st.get_option("server.baseUrlPath")),
    middleware=[Middleware(OwnerCookie)],
    lifespan=shell.lifespan,
    on_script_error=shell.show_error,
)
