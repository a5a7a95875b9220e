"""The data set that every page works on. The link's `data` parameter names its version."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io.examples import EXAMPLES
from cfviz.ratings import Ratings
from cfviz.storage.data_set import DataSet
from cfviz.storage.store import FOLLOW, Edit, Store, store_settings
from cfviz.storage.workspace import Workspace
from cfviz.ui import internals, link, outbox
from cfviz.ui.owner import owner_token
from cfviz.ui.text import md
from cfviz.views.frame import Frame
from cfviz.words import counted

_OTHER_TABS = Path(__file__).with_name("other-tabs.js").read_text(encoding="utf-8")


@dataclass
class _Visit:
    workspace: Workspace
    linked: str = ""  # what the link held when it last agreed with the workspace


def store() -> Store:
    return _store(*store_settings())


@st.cache_resource(show_spinner=False)
def _store(folder: Path, quota_mb: float) -> Store:
    opened = Store(folder, quota_mb)
    threading.Thread(target=opened.records.sweep, name="cfviz-sweep", daemon=True).start()
    return opened


def workspace() -> Workspace:
    """This visitor's workspace. Whichever of it and the link has moved, the other follows."""
    if "visit" not in st.session_state:
        st.session_state["visit"] = _Visit(Workspace(store(), owner_token(st.context.cookies)))
    visit: _Visit = st.session_state["visit"]
    if (wanted := link.frame().data) != visit.linked:
        with st.spinner("Opening the data"):
            _open(visit.workspace, wanted)
    if wanted != (now := visit.workspace.link):
        link.change(Frame.data.to(now))
    visit.linked = now
    return visit.workspace


def _open(space: Workspace, wanted: str) -> None:
    try:
        (space.return_to if internals.went_back() else space.open)(wanted)
    except CfvizError as refusal:
        link.problems().append(f'The link\'s data "{wanted[:80]}" was left out. {refusal}')


def current() -> Ratings:
    return workspace().version.ratings


def current_name() -> str:
    return workspace().version.name


def current_id() -> str:
    return workspace().version.id


def owner() -> str:
    return workspace().owner


def local_time(seconds: float) -> str:
    """When something was saved, by the visitor's clock."""
    behind = timedelta(minutes=st.context.timezone_offset or 0)
    there = datetime.fromtimestamp(seconds, UTC) - behind
    return f"{there:%b} {there.day}, {there:%Y, %H:%M}"


def edit(change: Edit) -> None:
    """Change the current version, as a step that can be undone. Best called from a callback."""
    act(lambda space: space.edit(change))


def act(action: Callable[[Workspace], object]) -> None:
    """Change the workspace from a callback, where a refusal must not take the page with it."""
    outbox.deliver()  # what was typed before the click comes first
    try:
        with st.spinner("Updating the data"):
            action(workspace())
    except CfvizError as refusal:
        st.toast(md(refusal), icon=":material/info:", duration="long")
    workspace()


# What the shell draws


def open_linked() -> None:
    """Open what the link names, and say if it is deleted, not the current version, or not saved."""
    with st.sidebar:
        outbox.carry()
        workspace().refresh()
        _follow_other_tabs()
    space = workspace()
    if space.lost:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.container().warning(md(space.lost), icon=":material/delete:")
            st.button("Close", "lost-close", on_click=act, args=[Workspace.follow])
    if space.own and space.is_earlier:
        _say_earlier(space.own, space.version.id)
    if reason := space.version.unsaved:
        st.warning(
            f"**This data is not saved.** {md(reason)} You can go on working, but a restart would "
            "lose it. On the Data page, download it or delete a data set to make room.",
            icon=":material/cloud_off:",
        )


# A browser reruns a page that has a timer when it reconnects, and so resends what is unconfirmed.
@st.fragment(run_every=24 * 3600)
def _follow_other_tabs() -> None:
    space = workspace()
    if internals.in_fragment():
        before = space.version.id, space.own
        space.refresh()
        if (space.version.id, space.own) != before:
            st.rerun()
    newest = max((one.latest.created for one in space.data_sets), default=0)
    listen = st.components.v2.component("other_tabs", js=_OTHER_TABS)
    stamp = f"{len(space.data_sets)} {newest}"
    listen(key="listener-other-tabs", data=stamp, on_news_change=lambda: None)


def _say_earlier(own: DataSet, version_id: str) -> None:
    when = local_time(own.versions[version_id].created)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="earlier"):
        st.container().info(
            f"**This is not the current version** of {md(own.name)}, but version "
            f"{own.number(version_id)}, of {when}. An edit goes to the current one.",
            icon=":material/history:",
        )
        st.button("Open the current", type="primary", on_click=act, args=[Workspace.follow])
        st.button("Make this current", on_click=act, args=[Workspace.restore])


def sidebar() -> None:
    """The current data set, among this browser's own and the examples."""
    space = workspace()
    version, own = space.version, {one.first.id + FOLLOW: one.name for one in space.data_sets}
    names = own | {key: example.name for key, example in EXAMPLES.items()}
    shown = space.own.first.id + FOLLOW if space.own else version.id
    if shown not in names:
        names = {shown: version.name + " (linked)" * bool(version.record)} | names

    def choose(chosen: str) -> None:
        act(lambda space: space.open(chosen))

    binding = link.bound("data-set", shown, choose)
    st.selectbox("Data set", names, format_func=names.__getitem__, **binding)
    if own and not space.own:
        st.caption(f"Your saved data ({len(own):,}) is at the top of this list.")
    else:
        ratings = version.ratings
        st.caption(f"{counted(ratings.n_users, 'user')} × {counted(ratings.n_items, 'item')}")


def is_shared_by_link() -> bool:
    """Whether the address of what is on screen opens private data."""
    return link.shows_data() and workspace().version.record is not None
