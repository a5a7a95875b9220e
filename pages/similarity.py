"""How alike users or items are, by any measure, down to the arithmetic of one pair."""

from cfviz.ui import data, layout, neighborhood, sheet
from cfviz.ui.similarity_page import state, views

VIEWS = {
    "matrix": ("Matrix", views.matrix),
    "measures": ("Two measures", views.two_measures),
    "discount": ("Small overlaps", views.discount),
    "neighbors": ("Nearest neighbors", views.neighbors),
}

tab, title_row = neighborhood.title_row("Similarity", {key: v[0] for key, v in VIEWS.items()})
scene = state.controls(data.current(), neighborhood.control_row(title_row))
with title_row:
    sheet.listen("similarity", scene.act)
with title_row, layout.extra("csv", width="content"):
    views.downloads(scene, tab)

VIEWS[tab][1](scene)
