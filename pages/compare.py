import streamlit as st

from cfviz.ui import data, layout, link
from cfviz.ui.compare_page import controls, export, running, saving, scores, studies
from cfviz.ui.compare_page.request import Request

TABS = {
    "leaderboard": "Leaderboard",
    "noise": "Real or noise?",
    "folds": "Fold by fold",
    "tradeoffs": "Trade-offs",
    "where": "Where each wins",
    "tuning": "Tuning",
    "export": "Take it away",
}

running.arrive()
ratings = data.current()
layout.heading("Compare")

with layout.extra("choices", gap="xsmall"):
    specs = controls.models()
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Run", type="primary", icon=":material/play_arrow:", on_click=running.ask)
        controls.add_model(specs)
        controls.check_with_surprise(specs)
        request = Request(ratings, controls.protocol(ratings), specs)
        saving.listing()

controls.warn_of_misfits(request)
finished = running.attend(request)

if finished:
    comparison = finished.comparison
    scores.verdict(comparison)
    tab, body = link.tabs("tab", TABS)
    with body:
        if tab == "leaderboard" or not comparison.scored:
            scores.leaderboard(comparison)
        elif tab == "noise":
            scores.noise(comparison)
        elif tab == "folds":
            scores.folds(comparison)
        elif tab == "tradeoffs":
            scores.tradeoffs(comparison)
        elif tab == "where":
            studies.where(comparison, ratings)
        elif tab == "tuning":
            studies.tuning(comparison, ratings)
        else:
            export.show(finished, ratings)
