"""The lessons, each a link to its first step."""

from collections import defaultdict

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

# A projector has room for the titles alone.
brief, topics = layout.presenting(), defaultdict(list)
for number, lesson in enumerate(lessons, 1):
    topics["" if brief else lesson.topic].append((number, lesson))

for topic, listed in topics.items():
    if topic:
        st.header(md(topic), anchor=False)
    with st.grid(3, gap="xsmall", min_column_width=280):
        for number, lesson in listed:
            title, about = md(f"{number}. {lesson.title}"), "" if brief else md(lesson.about)
            link_card(str(number), lesson.link(1), title, about)
