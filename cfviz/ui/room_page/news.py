"""On the other pages a room's data holds still, and a button offers what is new."""

from contextlib import suppress

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.room import data_set
from cfviz.storage.room import Room
from cfviz.ui import data, link
from cfviz.views.room import RoomView
from cfviz.words import counted

_WATCHED = "watched-room"


def watch(room: Room) -> None:
    """The next page begins with the ratings that this one showed."""
    st.session_state[_WATCHED] = room.code


def catch_up() -> None:
    watched, space = st.session_state.pop(_WATCHED, None), data.workspace()
    unedited = space.version.id == space.version.origin and not space.is_earlier
    room = data_set.current_room(space) if watched and link.page() != RoomView.page else None
    if room and room.code == watched and unedited:
        _take()


def offer() -> None:
    space = data.workspace()
    if link.page() != RoomView.page and link.shows_data() and data_set.current_room(space):
        _button()


@st.fragment(run_every=2)
def _button() -> None:
    space = data.workspace()
    room = None if space.is_earlier else data_set.current_room(space)
    if room and (count := data_set.news(space, room)):
        edited = space.version.id != space.version.origin
        if st.button(
            f"Take {counted(count, 'new rating')}",
            key="take-new-ratings",
            type="primary",
            icon=":material/refresh:",
            help="They replace your edits, which Undo brings back." if edited else None,
        ):
            with suppress(CfvizError):  # the data may have had nothing to show yet
                link.hold_still()
            _take()
            st.rerun()


def _take() -> None:
    if room := data_set.current_room(data.workspace()):
        data.act(lambda space: data_set.take(space, room))
