"""A file on its way in: its reading, and any question or refusal."""

import copy
import threading
from dataclasses import dataclass, field, replace

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io.reading import Question, Reading, ReadOptions, read, with_titles
from cfviz.ratings import Ratings
from cfviz.storage.workspace import Workspace
from cfviz.ui import data, link
from cfviz.ui.data_page import asking, guesses
from cfviz.ui.data_page.guesses import Guesses
from cfviz.ui.text import md
from cfviz.views.data import DataPageView

_LARGEST_TITLES = 50_000_000  # bytes
_ABOUT_SHAPE = {"layout", "header", "items_in_rows", "user", "item", "rating", "ignore"}


@dataclass
class Upload:
    """The last file of this visit. It is kept so that a guess can be changed."""

    content: bytes
    name: str
    tried_on: str  # the id of the version that was current at the last attempt
    wanted: ReadOptions | None = field(default_factory=ReadOptions)  # None once it was tried
    failure: tuple[CfvizError, Guesses] | None = None
    readings: dict[str, Guesses] = field(default_factory=dict)  # by the id of the version
    titles: Ratings | None = None  # the current data with its titles, if it seems to hold them
    is_ratings: bool = False  # the visitor says so, or it has been read as such
    lock: threading.Lock = field(default_factory=threading.Lock)

    def ask_for(self, options: ReadOptions) -> None:
        self.wanted, self.is_ratings = options, True

    def dismiss(self) -> None:
        self.failure = self.titles = None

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
        outcome: Reading | CfvizError
        try:
            outcome = read(self.content, options)
        except CfvizError as refusal:
            outcome = copy.copy(refusal)  # a traceback would keep the reader's tables in memory
        self.failure, self.titles = None, self._as_titles(outcome, workspace.version.ratings)
        if self.titles is not None:
            return
        if isinstance(outcome, CfvizError):
            tried = replace(earlier, chosen=options, used=options) if earlier else None
            self.failure = outcome, tried or Guesses.before_reading(options, outcome)
            return
        guessed = Guesses.of(options, outcome)
        notes = [guessed.sentence(), *outcome.notes]
        if earlier:
            workspace.reread(outcome.ratings, notes)
        else:
            workspace.create(outcome.ratings, self.name, notes)
        self.readings[workspace.version.id] = guessed

    def _as_titles(self, outcome: Reading | CfvizError, current: Ratings) -> Ratings | None:
        """The current data with this file's titles, if the file looks like a list of its items."""
        if isinstance(outcome, Reading):
            listed = bool(outcome.options.items_in_rows)
        else:
            first = outcome.answers[0].change if isinstance(outcome, Question) else {}
            listed = first.keys() <= _ABOUT_SHAPE
        if self.is_ratings or not listed or len(self.content) > _LARGEST_TITLES:
            return None
        try:
            titled = with_titles(replace(current, titles=None), self.content)
        except CfvizError:
            return None
        titles = [title for title in titled.titles or () if title]
        return titled if len(set(titles)) > 0.8 * len(titles) else None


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
        if not upload.failure and upload.titles is None:
            link.change(DataPageView.tab.to("source"))
        st.rerun()
    if upload and upload.titles is not None and upload.tried_on == data.current_id():
        with st.container(border=True, gap="xsmall", key="upload-question"):
            _offer_titles(upload, upload.titles)
    if upload and (failure := upload.failure_on(data.current_id())):
        with st.container(border=True, gap="xsmall", key="upload-question"):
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


def _offer_titles(upload: Upload, titled: Ratings) -> None:
    def add() -> None:
        step = f"Add titles from {upload.name}"
        data.edit(lambda ratings: (with_titles(ratings, upload.content), step))
        upload.dismiss()

    pairs = [pair for pair in zip(titled.item_labels, titled.titles or (), strict=True) if pair[1]]
    st.markdown(
        f":material/help: **{md(upload.name)}** looks like the titles of {len(pairs):,} of the "
        f"{titled.n_items:,} items in {md(data.current_name())}: "
        f"{md(', '.join(f'{label[:40]} is {title[:60]}' for label, title in pairs[:2]))}."
    )
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Add them as titles", type="primary", on_click=add)
        st.button("Read it as ratings", on_click=upload.ask_for, args=[ReadOptions()])


def _failure(upload: Upload, refusal: CfvizError, tried: Guesses) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        said = st.container()
        st.button("Cancel", type="tertiary", icon=":material/close:", on_click=upload.dismiss)
    if isinstance(refusal, Question):
        said.markdown(f":material/help: **{md(upload.name)}**: {md(refusal.question)}")
        asking.show(refusal, lambda change: upload.ask_for(replace(tried.chosen, **change)))
    else:
        said.error(f"**{md(upload.name)}** was not read. {md(refusal)}")
    changed = tried.chosen != ReadOptions() and not isinstance(refusal, Question)
    with st.expander("Change how the file is read", expanded=changed, type="compact"):
        guesses.show(tried, upload.ask_for)
