"""A room as an ordinary data set, whose versions hold still while the room goes on rating."""

from cfviz.ratings import Ratings
from cfviz.room.matrix import differences, ratings_of
from cfviz.storage.room import Room
from cfviz.storage.rooms import Rooms, rooms_in
from cfviz.storage.workspace import Workspace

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
    return differences(space.store.open(space.version.origin).ratings, _live(space, room))


def take(space: Workspace, room: Room) -> None:
    """Make the room's ratings the current version, as one step that can be undone."""
    if (live := _live(space, room)) != space.store.open(space.version.origin).ratings:
        space.reread(live, _NOTES, step="Take the room's ratings")


def _live(space: Workspace, room: Room) -> Ratings:
    return ratings_of(room, rooms_of(space).people(room.code))
