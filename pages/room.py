"""A room rates on its phones, and the matrix fills on the projector."""

from cfviz.ui import link
from cfviz.ui.room_page import entering, opening, presenting
from cfviz.views.room import RoomView

view = link.read(RoomView())
if room := entering.shown_room(view):
    presenting.show(room)
else:
    opening.show()
