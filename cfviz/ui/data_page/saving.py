"""Where the data is kept, and how to download and share it."""

import re
from collections.abc import Callable
from functools import partial

import streamlit as st

from cfviz.io.export import FORMS, csv_bytes, titles_frame
from cfviz.ratings import Ratings
from cfviz.ui import data


def whose() -> str:
    workspace = data.workspace()
    if workspace.version.unsaved:
        return "This version is not saved."
    if workspace.is_earlier:
        return "An edit goes to the current version."
    if workspace.own:
        return "This data is saved, and so is every edit."
    source = "Someone else saved this data" if workspace.version.record else "This is an example"
    return f"{source}: an edit makes a copy of your own."


def show(ratings: Ratings) -> None:
    with st.grid(2, min_column_width=260):
        with st.card("Download", icon=":material/download:"):
            _downloads(ratings)
        with st.card("Share", icon=":material/link:"):
            _share()


def _downloads(ratings: Ratings) -> None:
    stem = re.sub(r"[^\w-]+", "-", data.current_name()).strip("-")[:80] or "ratings"
    obstacles = {name: form.obstacle(ratings) for name, form in FORMS.items()}
    with st.container(horizontal=True, gap="xsmall"):
        for name, form in FORMS.items():
            if not obstacles[name]:
                shape = "wide" if form.wide else "long"
                _download(name, partial(form.write, ratings), f"{stem}-{shape}.{form.extension}")
        if ratings.titles or ratings.genres:
            _download("Titles CSV", lambda: csv_bytes(titles_frame(ratings)), f"{stem}-titles.csv")
    st.caption("Long has a row per rating, with its order and time. Wide is the matrix.")
    for obstacle in dict.fromkeys(filter(None, obstacles.values())):
        forms = " or ".join(name for name in FORMS if obstacles[name] == obstacle)
        st.caption(f"No {forms}. {obstacle}")


def _download(label: str, write: Callable[[], bytes], file_name: str) -> None:
    st.download_button(label, write, file_name, on_click="ignore")


def _share() -> None:
    st.markdown("Anyone with this link can see this version, and edit a copy of their own.")
    st.code(f"{st.context.url or ''}?data={data.current_id()}", language=None, wrap_lines=True)
    st.caption("Later edits get a new link, and never change what this one shows.")
