"""Which model does best on this data, and whether that is more than noise."""

import streamlit as st

from cfviz.ui import data, layout, link
from cfviz.ui.compare_page import choosing, results, running, saving
from cfviz.views.compare import CompareView

link.read(CompareView(data.current()))
view, someone_elses = saving.arrive()
title_row = layout.title_row("Compare")

if someone_elses:
    saving.introduce(someone_elses)
    results.show(someone_elses, None)
else:
    request = view.request
    with title_row, layout.extra("choices", horizontal=True, gap="xsmall", width="content"):
        st.button("Run", type="primary", icon=":material/play_arrow:", on_click=running.ask)
        choosing.add_model(view)
        choosing.protocol(view)
        saving.listing()
    with layout.extra("models"):
        choosing.models(view)
    choosing.warn_of_misfits(request)
    if finished := running.attend(view):
        results.show(finished, view.ratings)
