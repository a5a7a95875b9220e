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
layout.heading("Data", overview.sentence(data.current_name(), ratings))

with layout.extra("load", gap="xsmall"):
    sources.controls()
    upload.attend()

tab = controls.tabs(DataPageView.tab, TABS)
if tab == "matrix":
    draft = grid.draft(view)
    toolbar.show(ratings, draft.window)
    grid.show(ratings, draft)
    saving.status()
elif tab == "overview":
    overview.show(ratings)
elif tab == "source":
    understood.show(ratings)
elif tab == "save":
    saving.show(ratings)
else:
    history.show()
