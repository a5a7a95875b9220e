"""A question on a small matrix, the same for everyone who has the link; or a class's homework."""

from cfviz.ui import controls, data, layout, link
from cfviz.ui.practice_page import homework, question
from cfviz.views.practice import PracticeView

view = link.read(PracticeView(data.current()))
with layout.title_row("Practice"):
    controls.tabs(PracticeView.tab, {"question": "A question", "homework": "Homework"})

(question if view.tab == "question" else homework).show(view)
