"""The form that opens a room, and the rooms that this browser has."""

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.room import source
from cfviz.scale import Scale
from cfviz.storage.room import LONGEST_TITLE, MOST_ITEMS, Room
from cfviz.ui import controls, data, layout
from cfviz.ui.room_page import entering
from cfviz.ui.text import md
from cfviz.views.room import RoomView

_LISTS = {"films": "A dozen films", "data": "This data's items", "typed": "My own list"}
_SCALES = {
    "1 to 5": Scale(1, 5),
    "1 to 7": Scale(1, 7),
    "1 to 10": Scale(1, 10),
    "0 to 10": Scale(0, 10),
    "Dislike or like": Scale(0, 1),
}


def show() -> None:
    layout.heading("Room", "Your class or meeting rates on its phones, and becomes the data set.")
    left, right = st.columns([3, 1], gap="medium")
    with left:
        _form(controls.buttons("What to rate", RoomView.items, _LISTS, wrap=True))
    if rooms := entering.rooms().owned(data.owner()):
        right.markdown("**Your rooms**")
        names = {one.id: one.name for one in data.workspace().data_sets}  # no two are alike
        for room in rooms:
            label = md(names.get(room.data_set, room.title)) + " (closed)" * room.closed
            right.button(label, key=f"enter-{room.code}", on_click=entering.enter, args=[room])


def _form(kind: str) -> None:
    proposed, source_id = {
        "films": (source.FILMS, source.FILM_SOURCE),
        "data": (source.best_known(data.current()), data.current_id()),
        "typed": ((), None),
    }[kind]
    with st.form("new-room", border=False):
        left, right = st.columns([3, 2])
        items = left.text_area(
            f"Items, one to a line (2 to {MOST_ITEMS})",
            "\n".join(proposed),
            height=340,
            key=f"room-items-{kind}-{source_id}",
        )
        title = right.text_input("Name", "Our room", max_chars=LONGEST_TITLE)
        scale = right.selectbox("Scale", _SCALES)
        if right.form_submit_button("Open the room", type="primary", icon=":material/qr_code_2:"):
            try:
                room = Room.new(title, items.splitlines(), _SCALES[scale], source_id)
                entering.rooms().add(room, data.owner())
            except CfvizError as refusal:
                right.warning(md(refusal))
            else:
                entering.enter(room)
                st.rerun()
