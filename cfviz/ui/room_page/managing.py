"""What only the presenter can do to a room."""

import streamlit as st

from cfviz.room import data_set
from cfviz.storage.room import Room
from cfviz.storage.workspace import Workspace
from cfviz.ui import controls, data, deleting, link
from cfviz.ui.room_page import entering, invitation
from cfviz.views.room import RoomView
from cfviz.words import counted


def popover(room: Room) -> None:
    menu = st.popover("Manage", icon=":material/tune:", key="manage-room", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=380):
        _switches(room)
        _removal(room)
        if len(addresses := invitation.server().addresses()) > 1:
            controls.choice("Address for phones", RoomView.address, {a: a for a in addresses})
        with st.container(horizontal=True, gap="xsmall"):
            st.button("New room", icon=":material/add:", on_click=_new)
            st.button("Delete the room", icon=":material/delete:", on_click=_delete, args=[room])


def _switches(room: Room) -> None:
    def hide(anonymous: bool) -> None:
        def rename(space: Workspace) -> Room:
            renamed = entering.rooms().set(room.code, space.owner, anonymous=anonymous)
            link.rename_users(space.version.ratings, data_set.renaming(space, renamed))
            return renamed

        entering.act(rename, "Hide names" if anonymous else "Show names")

    def close(closed: bool) -> None:
        data.act(lambda space: entering.rooms().set(room.code, space.owner, closed=closed))

    st.toggle("Hide names", **link.bound(f"anonymous-{room.code}", room.anonymous, hide))
    if room.closed:
        st.button("Reopen the room", icon=":material/lock_open:", on_click=close, args=[False])
    else:
        st.button("Close the room", icon=":material/lock:", on_click=close, args=[True])


def _removal(room: Room) -> None:
    names = {one.seat: room.shown_name(one) for one in entering.rooms().people(room.code)}
    if not names:
        return
    key = f"removed-{room.code}"
    seats = st.multiselect("People to remove", names, format_func=names.__getitem__, key=key)

    def remove() -> None:
        step = f"Remove {counted(len(seats), 'participant')}"
        entering.act(lambda space: entering.rooms().remove(room.code, space.owner, seats), step)
        st.session_state[key] = []

    if seats:
        st.button("Remove them and their ratings", icon=":material/person_remove:", on_click=remove)


def _new() -> None:
    link.change(RoomView.new.to(True))
    st.session_state["manage-room"] = False


def _delete(room: Room) -> None:
    st.session_state["manage-room"] = False
    space, people = data.workspace(), entering.rooms().people(room.code)
    if (own := space.own) and own.id == room.data_set:
        what = f'the room "{room.title}" with its {counted(len(people), "participant")}'
        note = "Every version of its data set goes with it, and so do its saved comparisons."
        deleting.ask(what, space.store.belongings(own), lambda space: space.delete(own), note)
