"""Finished comparisons, kept under the same rules as data sets."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import streamlit as st
from cachetools import cached

from cfviz import __version__
from cfviz.bounded import Bounded
from cfviz.errors import CfvizError
from cfviz.evaluation import saved
from cfviz.evaluation.request import Request
from cfviz.evaluation.results import Comparison
from cfviz.io.examples import EXAMPLES
from cfviz.ratings import Ratings
from cfviz.storage.records import NotFound, NotSaved, Record
from cfviz.ui import data, deleting, link
from cfviz.ui.text import md
from cfviz.views.base import Link
from cfviz.views.compare import CompareView
from cfviz.words import counted

_KIND = "comparison"
_FILE = "result.npz"
_LISTING = "compare-saved"


@dataclass(frozen=True)
class Finished:
    comparison: Comparison
    name: str  # the data set's
    record: Record | None = None
    unsaved: str | None = None  # why saving failed

    def is_of(self, ratings: Ratings) -> bool:
        """Whether it compared the open data."""
        same_version = self.record is not None and self.record.data == data.current_id()
        return same_version or self.comparison.data["digest"] == ratings.digest

    @property
    def data_id(self) -> str | None:
        """A comparison's id alone gives no access to someone else's ratings."""
        record = self.record
        open_to_us = record and (record.data in EXAMPLES or record.belongs_to(data.owner()))
        return record.data if record and open_to_us else None

    def is_of_another_version(self) -> bool:
        space = data.workspace()
        return bool(space.own and self.data_id in (*space.own.versions, space.own.source or ""))


def saver(request: Request) -> Callable[[Comparison], Finished]:
    """A function that saves from any thread, so that it works after the tab has closed."""
    store, owner = data.store(), data.owner()
    name, version = data.current_name(), data.current_id()

    def save(comparison: Comparison) -> Finished:
        about = f"{counted(len(comparison.results), 'model')}, {comparison.describe_split()}"
        about += ", tuned" if comparison.protocol.tune else ""
        files, details = {_FILE: saved.to_bytes(comparison)}, {"key": request.key, "about": about}
        try:
            record = store.save_about(version, _KIND, owner, name, files, details)
        except NotFound:
            raise CfvizError("Its data was deleted, so this run was not kept.") from None
        except NotSaved as refusal:
            return Finished(comparison, name, unsaved=str(refusal))
        return Finished(comparison, name, record)

    return save


def _open(record_id: str) -> Finished:
    record = data.store().records.open(_KIND, record_id)
    return Finished(_read(record.files[_FILE]), record.name, record)


# Only those in view are worth their memory, since the others are soon read again.
@cached(Bounded(200_000_000, most_values=8), lock=threading.Lock())
def _read(file: str) -> Comparison:
    return saved.from_bytes(data.store().records.read(file))


def find(record_id: str | None) -> Finished | None:
    """The saved comparison with this id, unless it is gone or damaged."""
    with suppress(CfvizError):
        return _open(record_id) if record_id else None
    return None


def still_kept(finished: Finished) -> Finished | None:
    return find(finished.record.id) if finished.record else finished


def own_answer(request: Request) -> Finished | None:
    """This browser's latest saved answer to the same request."""
    same = (find(record.id) for record in _own() if record.details["key"] == request.key)
    return next(filter(None, same), None)


def _own() -> list[Record]:
    return data.store().records.owned(_KIND, data.owner())


def arrive() -> tuple[CompareView, Finished | None]:
    """Follow a link to a saved comparison. It is returned if it must be shown without its data."""
    view = cast(CompareView, link.view_with(CompareView.run))
    try:
        finished = _open(view.saved_id) if view.saved_id else None
    except CfvizError as why:
        finished = None
        link.change(CompareView.run.to(None))
        if link.just_arrived():
            link.problems().append(f"The link's run was left out. {why}")
    if finished and finished.is_of(view.ratings):
        # In an older release's link, a bare name stands for the settings that it had then.
        older = link.just_arrived() and finished.comparison.versions["cfviz"] != __version__
        if older or not view.shows_data:
            link.change(*view.changes_to(finished.comparison))
    elif finished and not view.shows_data:
        if not _can_open(finished.data_id):
            return view, finished
        visit(finished)
    return cast(CompareView, link.view_with(CompareView.run)), None


def introduce(finished: Finished) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        name = md(finished.name)
        st.markdown(f"Saved results on **{name}**. This link does not share that data.")
        st.button("Compare on my data", on_click=link.change, args=[CompareView.run.to(None)])


def _can_open(data_id: str | None) -> bool:
    with suppress(CfvizError):
        return bool(data_id and data.store().open(data_id))
    return False


def visit(finished: Finished) -> None:
    """Look at a saved comparison with its data. That never moves a data set's current version."""
    record_id = finished.record.id if finished.record else ""
    alone = Link.to("compare", run=record_id, tab=link.value(CompareView.tab))
    link.visit(alone.on(str(finished.data_id)) if _can_open(finished.data_id) else alone)


def listing() -> None:
    popover = st.popover("Saved", icon=":material/history:", key=_LISTING, on_change="rerun")
    if popover.open:
        with popover:
            if not (own := _own()):
                st.write("Each comparison that you run is saved here, for this browser.")
            for record in own:
                _row(record)
    if doomed := st.session_state.pop("compare deleting", None):
        deleting.ask(
            f"the comparison on {doomed.name} ({doomed.details['about']})",
            [doomed],
            lambda space: space.store.records.delete([doomed], space.owner),
        )


def _row(record: Record) -> None:
    def open_it() -> None:
        st.session_state[_LISTING] = False
        link.visit(Link.to("compare", run=record.id, tab=link.value(CompareView.tab)))

    def ask_to_delete() -> None:
        st.session_state[_LISTING] = False  # or it would cover the question
        st.session_state["compare deleting"] = record

    when = data.local_time(record.created)
    about, opening, deletion = st.columns([4, 1, 1], vertical_alignment="center", width=580)
    about.markdown(f"**{md(record.name)}**  \n{md(record.details['about'])} · {when}")
    opening.button("Open", f"open-{record.id}", on_click=open_it)
    deletion.button("Delete", f"delete-{record.id}", on_click=ask_to_delete)
