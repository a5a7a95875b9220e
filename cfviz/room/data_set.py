"""A room as an ordinary data set, whose versions hold still while the room goes on rating."""

from dataclasses import replace

from cfviz.ratings import Ratings
from cfviz.room.matrix import differences, ratings_of
from cfviz.storage.room import Room
from cfviz.storage.rooms import Rooms, rooms_in
from cfviz.storage.workspace import Workspace
from cfviz.words import counted

_NOTES = ["Rated live in a room. Those who have rated nothing are left out."]


def rooms_of(space: Workspace) -> Rooms:
    return rooms_in(space.store.folder)


def current_room(space: Workspace) -> Room | None:
    """The visitor's own room, if its data set is the open one."""
    rooms = rooms_of(space).owned(space.owner) if space.own else []
    return next((room for room in rooms if room.data_set == space.version.data_set), None)


def enter(space: Workspace, room: Room) -> None:
    """Open the room's data set, which is begun if it is new or could not be saved."""
    for data_set in space.store.data_sets(space.owner):
        if data_set.id == room.data_set:
            space.follow(data_set.first.id)
            return
    space.create(_live(space, room), room.title, _NOTES)
    rooms_of(space).set(room.code, space.owner, data_set=space.version.data_set)


def news(space: Workspace, room: Room) -> int:
    """How many cells the room has filled, changed or cleared since the open version took them."""
    taken, people = _taken(space), rooms_of(space).people(room.code)
    # It may have taken them with names or without, and a name is no news.
    namings = (replace(room, anonymous=hidden) for hidden in (False, True))
    return min(differences(taken, ratings_of(one, people)) for one in namings)


def take(space: Workspace, room: Room, step: str = "") -> None:
    """Make the room's ratings the current version, as one step that can be undone.

    `step` is what the presenter did to the room, if that is the reason.
    """
    if (live := _live(space, room)) == _taken(space):
        return
    if not step and (count := news(space, room)):
        step = f"Take {counted(count, 'new rating')}"
    space.reread(live, _NOTES, step or "Catch up with the room")


def renaming(space: Workspace, room: Room) -> dict[str, str]:
    """What the room calls each person, by what it called them before names were hidden or shown."""
    before, people = replace(room, anonymous=not room.anonymous), rooms_of(space).people(room.code)
    return {before.shown_name(one): room.shown_name(one) for one in people}


def _taken(space: Workspace) -> Ratings:
    return space.store.open(space.version.origin).ratings


def _live(space: Workspace, room: Room) -> Ratings:
    return ratings_of(room, rooms_of(space).people(room.code))
