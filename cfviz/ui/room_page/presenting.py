"""A room on the projector."""

import streamlit as st

from cfviz.storage.room import Room
from cfviz.ui import controls, data, layout
from cfviz.ui.room_page import entering, filling, guessing, invitation, managing, news
from cfviz.ui.text import md
from cfviz.views.room import RoomView
from cfviz.words import counted

_TABS = {"ratings": "Ratings", "guess": "Guess, then reveal"}


def show(room: Room) -> None:
    news.watch(room)
    with layout.title_row(md(room.title)):
        tab = controls.tabs(RoomView.tab, _TABS)
        managing.popover(room)
    left, right = st.columns([1, 2], gap="medium")
    with left, st.container(gap="xsmall"):
        invitation.show(room)
        count = st.container(key="room-count")
    with right:
        if tab == "guess":
            guessing.controls(room)
        _live(room, tab, count)


@st.fragment(run_every=1)
def _live(room: Room, tab: str, count: st.delta_generator.DeltaGenerator) -> None:
    if room not in entering.rooms().owned(data.owner()):
        st.rerun()  # another tab has changed or deleted it
    people = entering.rooms().people(room.code)
    ratings = sum(len(person.ratings) for person in people)
    joined = "1 person" if len(people) == 1 else f"{len(people):,} people"
    count.markdown(f"**{joined}** · {counted(ratings, 'rating')}")
    (guessing if tab == "guess" else filling).show(room, people)
