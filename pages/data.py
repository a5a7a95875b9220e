import streamlit as st

from cfviz.ui import controls, data, layout, link
from cfviz.ui.data_page import grid, history, overview, saving, sources, toolbar, understood, upload
from cfviz.views.data import DataPageView

TABS = {
    "matrix": "Matrix",
    "overview": "Overview",
    "source": "What was read",
    "save": "Download, share",
    "history": "History, rename, delete",
}

ratings = data.current()
view = link.read(DataPageView(ratings))
with layout.title_row("Data"):
    tab = controls.tabs(DataPageView.tab, TABS)
st.container(key="data-sentence").markdown(overview.sentence(data.current_name(), ratings))

with layout.extra("load", gap="xsmall"):
    sources.controls()
    upload.attend()

if tab == "matrix":
    window = grid.window(view)
    toolbar.show(ratings, window)
    grid.show(ratings, window)
elif tab == "overview":
    overview.show(ratings)
elif tab == "source":
    understood.show(ratings)
elif tab == "save":
    saving.show(ratings)
else:
    history.show()
