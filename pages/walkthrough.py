"""One neighborhood prediction, worked step by step."""

from cfviz.ui import data, layout, neighborhood, sheet
from cfviz.ui.walkthrough_page import controls, stepping, views
from cfviz.ui.walkthrough_page.state import Question

VIEWS = {
    "steps": ("Steps", stepping.steps),
    "what-if": ("What if", views.what_if),
    "axes": ("Users or items", views.both_axes),
    "k": ("Effect of k", views.effect_of_k),
    "matrix": ("Filled in", views.whole_matrix),
}

tab, title_row = neighborhood.title_row("Walkthrough", {key: v[0] for key, v in VIEWS.items()})
question = Question.linked(data.current())
with title_row:
    sheet.listen("walkthrough", question.act)

controls.controls(question, neighborhood.control_row(title_row))
case = controls.status(question)
with title_row, layout.extra("solution", width="content"):
    controls.download(question, case)

VIEWS[tab][1](question, case)
