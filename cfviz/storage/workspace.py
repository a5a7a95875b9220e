"""What one tab has open: all of it follows from the link's `data` and the owner."""

import time
from collections.abc import Sequence

from cfviz.errors import CfvizError
from cfviz.io.examples import DEFAULT_EXAMPLE, EXAMPLES
from cfviz.ratings import Ratings
from cfviz.storage.data_set import DataSet
from cfviz.storage.records import NotFound
from cfviz.storage.store import FOLLOW, Edit, Store, Version


class Workspace:
    """A version's id opens that version. With FOLLOW after it, its owner gets the current one."""

    version: Version
    data_sets: list[DataSet]  # all of the owner's
    own: DataSet | None  # the open one, if it is the owner's. A link shows no history.
    lost: str | None  # why the data that was open here had to be left

    def __init__(self, store: Store, owner: str, link: str = "") -> None:
        self.store = store
        self.owner = owner
        self._opened_at: dict[str, float] = {}
        self.open(link)

    # Looking

    def open(self, link: str) -> None:
        self._look(link or DEFAULT_EXAMPLE)
        self._opened_at[self.version.id], self.lost = time.time(), None

    def return_to(self, link: str) -> None:
        """Open a link again, by Back or Forward. If edits have copied its data, open the copy."""
        copy = self.store.copy_of(link, self.owner, self._opened_at.get(link, time.time()))
        self.open(copy + FOLLOW if copy else link)

    def follow(self, version_id: str | None = None) -> None:
        """Go to the current version of this version's data set, or of the open one."""
        self._look((version_id or self.version.id) + FOLLOW)
        self.lost = None

    def refresh(self) -> None:
        """Catch up with the owner's other tabs."""
        try:
            self._look(self.link)
        except CfvizError as error:
            why = "has been deleted." if isinstance(error, NotFound) else f"cannot be read. {error}"
            lost = f'"{self.version.name}" {why}'
            self.open(DEFAULT_EXAMPLE)
            self.lost = lost

    def _look(self, link: str) -> None:
        version_id, data_sets = link.removesuffix(FOLLOW), self.store.data_sets(self.owner)
        own = next((one for one in data_sets if version_id in one.versions), None)
        fixed = version_id if version_id == link else None
        version = self.store.version(own, fixed) if own else self.store.open(version_id)
        # In one step, since a run that the next click has overtaken may still be reading them.
        vars(self).update(version=version, own=own, data_sets=data_sets)

    @property
    def link(self) -> str:
        """What the address holds. To anyone else it opens this very version, for good."""
        return self.version.id + FOLLOW * bool(self.own and not self.is_earlier)

    @property
    def lineage(self) -> str:
        """The same for all versions of the open data, and for what they were copied from."""
        return (self.own.source or self.own.id) if self.own else self.version.id

    @property
    def is_earlier(self) -> bool:
        """Whether the owner is looking at a version that is not the current one."""
        return self.own is not None and self.own.current.id != self.version.id

    @property
    def notes(self) -> list[str]:
        """How the data was read or made. They may quote the file, so only its owner sees them."""
        own = self.own
        origin = own.origin(own.versions[self.version.id]).details if own else {}
        example = EXAMPLES.get(origin.get("source", self.version.id))
        return [example.about] if example else origin.get("notes", [])

    @property
    def undoable(self) -> str | None:
        """The step that undo would take back."""
        if self.own and not self.is_earlier and self.own.parent(self.own.current):
            return self.own.current.details["step"]
        return None

    @property
    def redoable(self) -> str | None:
        undone = self.own.undone if self.own and not self.is_earlier else None
        return undone.details["step"] if undone else None

    # Changing

    def create(self, ratings: Ratings, name: str, notes: Sequence[str] = ()) -> None:
        self.follow(self.store.create(ratings, name, self.owner, notes).id)

    def reread(self, ratings: Ratings, notes: Sequence[str], step: str = "Read again") -> None:
        self.follow(self.store.reread(self.version.id, self.owner, ratings, notes, step).id)

    def edit(self, change: Edit, seen: str | None = None) -> None:
        """Change the current version of the open data, or of the version that was `seen`."""
        seen = seen or self.version.id
        since = self._opened_at.setdefault(seen, time.time())
        try:
            edited = self.store.edit(seen, self.owner, change, since)
        except NotFound:
            raise NotFound("That change was not kept, because its data has been deleted.") from None
        still_open = seen == self.version.id or edited.data_set == self.version.data_set
        if still_open and edited.belongs_to(self.owner):
            self.follow(edited.id)

    def undo(self) -> None:
        self.store.undo(self.version.id, self.owner)
        self.follow()

    def redo(self) -> None:
        self.store.redo(self.version.id, self.owner)
        self.follow()

    def reset(self) -> None:
        """Back to the data as it was loaded, as one more step that can be undone."""
        if own := self.own:
            self.follow(self.store.restore(own.origin(own.current).id, self.owner, "Reset").id)

    def restore(self) -> None:
        """Make the version in view the current one."""
        self.follow(self.store.restore(self.version.id, self.owner).id)

    def rename(self, data_set: DataSet, name: str) -> None:
        self.store.rename(data_set.first.id, self.owner, name)
        self.refresh()

    def delete(self, data_set: DataSet) -> None:
        """Delete a data set with all its versions, and leave it if it is the open one."""
        self.store.delete(data_set.first.id, self.owner)
        self.open("" if self.version.data_set == data_set.id else self.link)
