"""Finished comparisons, kept under the same rules as data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import streamlit as st

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation import saved
from cfviz.evaluation.results import Comparison
from cfviz.io.examples import EXAMPLES
from cfviz.storage.records import NotSaved, Record
from cfviz.ui import data, link
from cfviz.ui.compare_page.request import Request
from cfviz.ui.text import md

_KIND = "comparison"
_FILE = "result.npz"


@dataclass(frozen=True)
class Finished:
    comparison: Comparison
    key: str  # that of the request it answers
    name: str  # the data set's
    record: Record | None = None
    unsaved: str | None = None  # why saving failed


def saver(request: Request) -> Callable[[Comparison], Finished]:
    """A function that saves from any thread, so that it works after the tab has closed."""
    records, owner = data.store().records, data.owner()
    name, version = data.current_name(), data.current_id()

    def save(comparison: Comparison) -> Finished:
        about = f"{len(comparison.results)} models, {comparison.protocol.describe_split()}"
        about += ", tuned" if comparison.protocol.tune else ""
        content, details = saved.to_bytes(comparison), {"key": request.key, "about": about}
        try:
            record = records.save(_KIND, owner, name, {_FILE: content}, details, version)
        except NotSaved as refusal:
            return Finished(comparison, request.key, name, unsaved=str(refusal))
        return Finished(comparison, request.key, name, record)

    return save


def open_saved(record_id: str) -> Finished:
    record = data.store().records.open(_KIND, record_id)
    return Finished(_read(record.files[_FILE]), record.details["key"], record.name, record)


@cache.shared
def _read(file: str) -> Comparison:
    return saved.from_bytes(data.store().records.read(file))


def own_answer(request: Request) -> Finished | None:
    """This browser's latest saved answer to the same request."""
    for record in _own():
        if record.details["key"] == request.key:
            try:
                return open_saved(record.id)
            except CfvizError:  # it is damaged, and running again replaces it
                continue
    return None


def _own() -> list[Record]:
    return data.store().records.owned(_KIND, data.owner())


def show_its_choices(finished: Finished) -> None:
    """Set the models and the protocol to a saved comparison's, and the data where that is ours."""
    comparison, record = finished.comparison, finished.record
    choices = dict.fromkeys(vars(comparison.protocol)) | comparison.protocol.changes
    link.put(model=[result.spec for result in comparison.results], **choices)
    # A comparison's id alone gives no access to someone else's ratings.
    if record and record.data and (record.data in EXAMPLES or record.belongs_to(data.owner())):
        data.act(lambda space: space.open(str(record.data)))


def listing() -> None:
    def delete(record: Record) -> None:
        data.act(lambda space: space.store.records.delete([record], space.owner))
        if link.get("run") == record.id:
            link.put(run=None)

    own = _own()
    popover = st.popover("Saved", icon=":material/history:", key="compare-saved", on_change="rerun")
    with popover:
        if not own:
            st.write("Each comparison that you run is saved here, for this browser.")
        for record in own if popover.open else ():
            when = datetime.fromtimestamp(record.created).astimezone().strftime("%b %d, %H:%M %Z")
            row = st.columns([4, 1, 1], vertical_alignment="center", width=580)
            row[0].markdown(f"**{md(record.name)}**  \n{md(record.details['about'])} · {when}")
            opening = {"run": record.id, "model": None}
            row[1].button("Open", f"open-{record.id}", on_click=link.put, kwargs=opening)
            row[2].button("Delete", f"delete-{record.id}", on_click=delete, args=[record])
