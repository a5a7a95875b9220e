from cfviz.ui import data, layout, link
from cfviz.ui.data_page import grid, overview, saving, sources, toolbar, understood, upload

TABS = {
    "matrix": "Matrix",
    "overview": "Overview",
    "source": "What was read",
    "save": "Download, share, delete",
}

ratings = data.current()
layout.heading("Data", overview.sentence(data.current_name(), ratings))

with layout.extra("load", gap="xsmall"):
    sources.controls()
    upload.attend()

tab, body = link.tabs("tab", TABS)
with body:
    if tab == "matrix":
        draft = grid.draft()
        toolbar.show(ratings, draft.window)
        grid.show(ratings, draft)
        saving.status()
    elif tab == "overview":
        overview.show(ratings)
    elif tab == "source":
        understood.show(ratings)
    else:
        saving.show(ratings)
