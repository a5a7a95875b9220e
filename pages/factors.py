import streamlit as st

from cfviz.errors import CfvizError
from cfviz.ui import data, layout, link
from cfviz.ui.factors_page import classical, controls, latent, learning, matrices, update

TABS = {
    "matrices": ("R ≈ P × Qᵀ", matrices.show),
    "learning": ("Watch it learn", learning.show),
    "update": ("One update", update.show),
    "map": ("Map", latent.show_map),
    "ends": ("Each factor", latent.show_ends),
    "classical": ("Classical U Σ Vᵀ", classical.show),
}

ratings = data.current()
with st.container(horizontal=True, vertical_alignment="center", key="title-row"):
    layout.heading("Factors")
    if not len(ratings):
        raise CfvizError("There are no ratings to learn from yet. Add some on the Data page.")
    spec = controls.choose_model(ratings)

tab, container = link.tabs("tab", {key: title for key, (title, _) in TABS.items()})
with container:
    TABS[tab][1](spec, ratings)
