from cfviz.errors import CfvizError
from cfviz.ui import controls, data, layout, link
from cfviz.ui.factors_page import choosing, classical, latent, learning, matrices, update
from cfviz.views.factors import FactorsView

TABS = {
    "matrices": ("R ≈ P × Qᵀ", matrices.show),
    "learning": ("Watch it learn", learning.show),
    "update": ("One update", update.show),
    "map": ("Map", latent.show_map),
    "ends": ("Each factor", latent.show_ends),
    "classical": ("Classical U Σ Vᵀ", classical.show),
}

view = link.read(FactorsView(data.current()))
row = layout.title_row("Factors")
if not len(view.ratings):
    raise CfvizError("There are no ratings to learn from yet. Add some on the Data page.")
if view.tab != "classical":
    with row:
        choosing.show(view)
tab = controls.tabs(FactorsView.tab, {key: TABS[key][0] for key in view.tabs})
TABS[tab][1](view if tab == view.tab else choosing.latest())
