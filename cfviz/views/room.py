"""The Room page: a live room of this browser's, or the form that opens one."""

from cfviz.views.base import View
from cfviz.views.parameters import Choice, Flag, Text


class RoomView(View):
    """Its address is on a projector, so it holds the room's code and never the data set's id."""

    page = "room"

    new = Flag(fleeting=True)
    items = Choice(("films", "data", "typed"), when=lambda view: not view.room)
    room = Text(when=lambda view: not view.new)
    tab = Choice(("ratings", "guess"), when=lambda view: view.room)
    address = Text(when=lambda view: view.room)  # of the server's several, the one for phones
