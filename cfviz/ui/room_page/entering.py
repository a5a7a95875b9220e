"""Which room the page shows, and the changes that its presenter makes to it."""

from collections.abc import Callable

import streamlit as st

from cfviz.room import data_set
from cfviz.storage.room import Room, read_code
from cfviz.storage.rooms import Change, Rooms
from cfviz.storage.workspace import Workspace
from cfviz.ui import data, link
from cfviz.views.room import RoomView


def rooms() -> Rooms:
    return data_set.rooms_of(data.workspace())


def shown_room(view: RoomView) -> Room | None:
    """The room that an arriving link names, or else that of the current data set."""
    if view.room and link.just_arrived():
        named = [one for one in rooms().owned(data.owner()) if one.code == read_code(view.room)]
        if not named:
            st.warning(
                "This browser has no such room. It was deleted, or it is run from another browser. "
                "To rate in it, scan the code on the presenter's screen.",
                icon=":material/link_off:",
            )
        elif named[0] != data_set.current_room(data.workspace()):
            enter(named[0])
            st.rerun()  # the sidebar was drawn with the earlier data set
    room = None if view.new else data_set.current_room(data.workspace())
    link.change(RoomView.room.to(room.written_code if room else None))
    return room


def enter(room: Room) -> None:
    data.act(lambda space: data_set.enter(space, room))
    link.change(RoomView.new.to(None))


def change(room: Room, how: Change, step: str) -> None:
    act(lambda space: rooms().change(room.code, space.owner, how), step)


def act(action: Callable[[Workspace], Room], step: str = "") -> None:
    """Change what may be seen of a room. The other pages follow, and History calls it `step`."""
    data.act(lambda space: data_set.take(space, action(space), step))
