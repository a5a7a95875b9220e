"""The ways to begin a data set: a file, pasted cells, a blank matrix, a simulation, MovieLens."""

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.movielens import MOVIELENS, TERMS, Download
from cfviz.io.reading import read
from cfviz.io.simulate import FILMS, film_club
from cfviz.io.window import SIZE
from cfviz.ratings import Ratings
from cfviz.scale import Scale
from cfviz.ui import data, link
from cfviz.ui.data_page import upload
from cfviz.ui.text import md
from cfviz.views.base import Link
from cfviz.views.data import DataPageView

_MOST_VIEWERS = 5_000


def controls() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="sources"):
        st.file_uploader(
            "Your ratings: CSV or other text, JSON, Excel, ODS or Parquet, packed or not",
            key="file",
            on_change=_uploaded,
            label_visibility="collapsed",
        )
        st.button("Paste", icon=":material/content_paste:", on_click=_paste)
        st.button("Blank", icon=":material/grid_on:", on_click=_blank)
        more = {"Simulate": _simulate, "MovieLens": _movielens, "Live room": _room}
        st.menu_button("More", more, key="more", on_click=lambda: more[st.session_state["more"]]())


def _room() -> None:
    link.visit(Link.to("room", new=1))


def _uploaded() -> None:
    if file := st.session_state["file"]:
        upload.begin(file.getvalue(), file.name)
    else:
        upload.forget()


def _begin(ratings: Ratings, name: str, *notes: str) -> None:
    data.workspace().create(ratings, name, notes)
    link.change(DataPageView.tab.to(None))
    st.rerun()


@st.dialog("Paste cells", width="medium")
def _paste() -> None:
    with st.form("paste", border=False):
        cells = st.text_area("A matrix, or one rating a row, copied from a spreadsheet", height=260)
        if st.form_submit_button("Read", type="primary"):
            upload.begin(cells.encode(), "Pasted cells")
            st.rerun()


@st.dialog("Start from a blank matrix")
def _blank() -> None:
    with st.form("blank", border=False):
        left, right = st.columns(2)
        users = left.number_input("Users", 1, SIZE["user"], 5)
        items = right.number_input("Items", 1, SIZE["item"], 5)
        low = left.number_input("Lowest rating", value=1.0, step=1.0, format="%g")
        high = right.number_input("Highest rating", value=5.0, step=1.0, format="%g")
        if st.form_submit_button("Create", type="primary"):
            try:
                _begin(edits.blank(users, items, Scale(low, high)), "My matrix")
            except CfvizError as refusal:
                st.warning(md(refusal))


@st.dialog("Simulate a film club")
def _simulate() -> None:
    st.caption("Invented viewers in five taste groups, some harsh and some generous.")
    with st.form("simulate", border=False):
        viewers = st.slider("Viewers", 10, _MOST_VIEWERS, 300, step=10)
        films = st.slider("Films", 5, FILMS, FILMS)
        percent = st.slider("Cells rated", 1, 100, 20, format="%d%%")
        noise = st.slider("Noise, in stars", 0.0, 2.0, 0.5, step=0.1)
        seed = st.number_input("Seed", 0)
        if st.form_submit_button("Simulate", type="primary"):
            club = film_club(viewers, films, percent / 100, noise, seed)
            note = f"Simulated from seed {seed}, with {noise:g} stars of noise."
            _begin(club.ratings, f"Film club of {viewers:,} (simulated)", note)


@st.dialog("Download MovieLens", width="medium")
def _movielens() -> None:
    st.caption(TERMS)
    chosen = None
    for download in MOVIELENS:
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(download.name, icon=":material/download:", width=250):
                chosen = download
            st.markdown(download.about)
    if chosen:
        _download(chosen)


def _download(download: Download) -> None:
    bar = st.progress(0.0, f"Downloading {download.name}")
    try:
        path = download.fetch(
            data.store().folder / "downloads",
            lambda share: bar.progress(float(share), f"Downloading {download.name}"),
        )
        bar.progress(1.0, f"Reading {download.name}")
        reading = read(path, name=download.file)
        _begin(reading.ratings, download.name, *reading.notes, TERMS)
    except CfvizError as refusal:
        bar.warning(md(refusal))
        st.link_button(f"Get {download.file} with this browser", download.url)
