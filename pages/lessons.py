"""The lessons, each a link to its first step."""

import streamlit as st

from cfviz.teaching.lessons import all_lessons
from cfviz.ui import layout, link
from cfviz.ui.cards import link_card
from cfviz.ui.text import md
from cfviz.views.lessons import LessonsView

link.read(LessonsView())
layout.heading(
    "Lessons", "Each takes a few steps through the real pages, where you can still change anything."
)

lessons, problems = all_lessons()
for problem in problems:
    st.warning(md(problem), icon=":material/info:")

with st.grid(3, gap="xsmall", min_column_width=280):
    for number, lesson in enumerate(lessons, 1):
        about = "" if layout.presenting() else md(lesson.about)  # so that all fit one screen
        link_card(str(number), lesson.link(1), md(f"{number}. {lesson.title}"), about)
