"""What format 1 left unsaid. Its records are never rewritten: an upgrade only adds to them."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from cfviz.errors import CfvizError
from cfviz.ratings import Ratings
from cfviz.storage import disk
from cfviz.storage.data_set import VERSION, gather
from cfviz.storage.records import FORMAT, Record, Records

if TYPE_CHECKING:
    from cfviz.storage.store import Store


def upgrade(store: Store) -> None:
    """Give each fork a copy of what it began with, and each data set a name of its own."""
    records = store.records
    done = records.folder / "format"
    if disk.content_of(done) or not records.owners():
        return
    with records.lock():
        saved = True
        for owner in records.owners():
            names = set()
            for data_set in reversed(gather(records.of(owner)).values()):
                first = data_set.first
                with suppress(CfvizError):  # the source is gone, or there is no room
                    if first.format == 1 and first.data and first.id == data_set.id:
                        store.put_source_first(data_set)
                with suppress(CfvizError):
                    if data_set.name in names:
                        store.mark(data_set, name=store.free_name(data_set.name, owner))
                names.add(data_set.name)
            saved &= not any(map(records.unsaved, records.of(owner)))
        if saved:
            with suppress(OSError):
                done.write_text(str(FORMAT))


def lost_events(record: Record, ratings: Ratings, records: Records) -> bool:
    """Whether repeats were merged when a log was read, as only the reader's notes can tell."""
    if ratings.times is None:
        return False
    try:
        while "notes" not in record.details:
            record = records.open(VERSION, record.details["origin"])
    except CfvizError:  # a fork of an example, or of data that was deleted
        return ratings.implicit and bool((ratings.values > 1).any())
    return any(re.match(r"Merged [\d,]+ repeat", note) for note in record.details["notes"])
