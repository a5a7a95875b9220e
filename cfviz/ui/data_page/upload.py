"""A file on its way in: its reading, and any question or refusal."""

import copy
import threading
from dataclasses import dataclass, field

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io.reading import Question, ReadOptions, read
from cfviz.storage.workspace import Workspace
from cfviz.ui import data, link
from cfviz.ui.data_page import guesses
from cfviz.ui.data_page.guesses import Guesses
from cfviz.ui.text import md
from cfviz.views.data import DataPageView


@dataclass
class Upload:
    """The last file of this visit. It is kept so that a guess can be changed."""

    content: bytes
    name: str
    tried_on: str  # the id of the version that was current at the last attempt
    wanted: ReadOptions | None = field(default_factory=ReadOptions)  # None once it was tried
    failure: tuple[CfvizError, Guesses] | None = None
    readings: dict[str, Guesses] = field(default_factory=dict)  # by the id of the version
    lock: threading.Lock = field(default_factory=threading.Lock)

    def ask_for(self, options: ReadOptions) -> None:
        self.wanted = options

    def failure_on(self, version_id: str) -> tuple[CfvizError, Guesses] | None:
        """A failure is shown until the visitor moves on to other data."""
        return self.failure if version_id == self.tried_on else None

    def read_wanted(self, workspace: Workspace) -> None:
        # A click during a long reading starts another run, which must wait and not read it too.
        with self.lock:
            if options := self.wanted:
                self._attempt(options, workspace)
                self.tried_on = workspace.version.id
                if self.wanted is options:
                    self.wanted = None

    def _attempt(self, options: ReadOptions, workspace: Workspace) -> None:
        earlier = self.readings.get(workspace.version.origin)
        try:
            reading = read(self.content, options)
        except CfvizError as refusal:
            known = (earlier.columns, earlier.sheets) if earlier else ()
            # A traceback would keep the reader's tables in memory.
            self.failure = copy.copy(refusal), Guesses(options, options, *known)
        else:
            guessed = Guesses(options, reading.options, reading.columns, reading.sheets)
            notes = [guessed.sentence(), *reading.notes]
            if earlier:
                workspace.reread(reading.ratings, notes)
            else:
                workspace.create(reading.ratings, self.name, notes)
            self.readings[workspace.version.id], self.failure = guessed, None


def begin(content: bytes, name: str) -> None:
    st.session_state["upload"] = Upload(content, name, data.current_id())


def forget() -> None:
    st.session_state.pop("upload", None)


def attend() -> None:
    """Read a file that is waiting, or show what keeps it from being read."""
    upload: Upload | None = st.session_state.get("upload")
    if upload and upload.wanted:
        with st.spinner(f"Reading {md(upload.name)}"):
            upload.read_wanted(data.workspace())
        if not upload.failure:
            link.change(DataPageView.tab.to("source"))
        st.rerun()
    if upload and (failure := upload.failure_on(data.current_id())):
        with st.container(border=True, gap="xsmall"):
            _failure(upload, *failure)


def offer_changes() -> None:
    """The guesses behind the current data, if its file is still at hand."""
    upload: Upload | None = st.session_state.get("upload")
    version = data.workspace().version
    if upload and upload.failure_on(version.id):
        return  # they are shown with the failure
    if upload and version.origin in upload.readings:
        guesses.show(upload.readings[version.origin], upload.ask_for)
    elif version.record:
        st.caption("Files themselves are not kept. To read one in another way, upload it again.")


def _failure(upload: Upload, refusal: CfvizError, tried: Guesses) -> None:
    if isinstance(refusal, Question):
        st.markdown(f":material/help: **{md(upload.name)}**: {md(refusal.question)}")
        with st.container(horizontal=True, gap="xsmall"):
            for answer in refusal.answers:
                options = answer.apply(tried.chosen)
                st.button(md(answer.label), type="primary", on_click=upload.ask_for, args=[options])
    else:
        st.error(f"**{md(upload.name)}** was not read. {md(refusal)}")
    changed = tried.chosen != ReadOptions() and not isinstance(refusal, Question)
    with st.expander("Change how the file is read", expanded=changed, type="compact"):
        guesses.show(tried, upload.ask_for)
