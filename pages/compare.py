"""Which model does best on this data, and whether that is more than noise."""

import streamlit as st

from cfviz.ui import data, layout, link
from cfviz.ui.compare_page import choosing, future, own_files, results, running, saving
from cfviz.views.compare import CompareView

link.read(CompareView(data.current(), own_files.shelf()))
view, someone_elses = saving.arrive()
title_row = layout.title_row("Compare")

if someone_elses:
    saving.introduce(someone_elses)
    results.show(someone_elses, None)
else:
    request = view.request
    with title_row, layout.extra("choices", horizontal=True, gap="xsmall", width="content"):
        st.button(
            "Run",
            type="primary",
            icon=":material/play_arrow:",
            on_click=running.ask,
            disabled=view.lacks_its_test,
        )
        choosing.add_model(view)
        choosing.protocol(view)
        own_files.offer(view)
        saving.listing()
    with layout.extra("models"):
        choosing.models(view)
    choosing.warn_of_misfits(request)
    if view.lacks_its_test:
        own_files.ask_for_the_test(view)
    elif finished := running.attend(view):
        results.show(finished, view.ratings)
    else:
        future.timeline(view.ratings, request.protocol)
