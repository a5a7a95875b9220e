"""One prediction, worked step by step."""

from cfviz.ui import controls, data, layout, link, neighborhood, sheet, waiting
from cfviz.ui.walkthrough_page import actions, stepping, views
from cfviz.ui.walkthrough_page import controls as settings
from cfviz.views.walkthrough import WalkthroughView

TABS = {
    "steps": ("Steps", stepping.steps),
    "what-if": ("What if", views.what_if),
    "axes": ("Users or items", views.both_axes),
    "k": ("Effect of k", views.effect_of_k),
    "matrix": ("Filled in", views.whole_matrix),
    "says": ("My book says", views.my_book_says),
}

row = layout.title_row("Walkthrough")
with waiting.spinner("Choosing a cell", data.current()):
    view = link.read(WalkthroughView(data.current()))
    titles = {key: TABS[key][0] for key in WalkthroughView.tab.options(view)}
with row:
    controls.tabs(WalkthroughView.tab, titles)
    sheet.listen(view, actions.act, view.open_step)
settings.controls(view, neighborhood.control_row(row))
settings.status(view)
popover = neighborhood.take_away("Solution", row)
TABS[view.tab][1](view)
if popover:
    with popover:
        settings.take_away(view)
