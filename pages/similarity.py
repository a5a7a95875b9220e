"""How alike users or items are, by any measure, down to the arithmetic of one pair."""

from cfviz.ui import controls, data, layout, link, neighborhood, sheet, waiting
from cfviz.ui.similarity_page import controls as settings
from cfviz.ui.similarity_page import views
from cfviz.views.similarity import SimilarityView

TABS = {
    "matrix": ("Matrix", views.matrix),
    "measures": ("Two measures", views.two_measures),
    "discount": ("Small overlaps", views.discount),
    "neighbors": ("Nearest neighbors", views.neighbors),
}

row = layout.title_row("Similarity")
view = link.read(SimilarityView(data.current()))
with waiting.spinner("Measuring similarity", view.ratings):
    view.table()
with row:
    controls.tabs(SimilarityView.tab, {key: title for key, (title, _) in TABS.items()})
    sheet.listen(view, settings.act)
settings.show(view, neighborhood.control_row(row))
TABS[view.tab][1](view)
if popover := neighborhood.take_away("Export", row):
    with popover:
        views.take_away(view)
