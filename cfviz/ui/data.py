"""The data set that every page works on. The link's `data` parameter names its version."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io.examples import EXAMPLES
from cfviz.ratings import Ratings
from cfviz.storage.records import Record
from cfviz.storage.store import Store, data_set_of, store_settings
from cfviz.storage.workspace import Workspace
from cfviz.ui import link, outbox
from cfviz.ui.owner import owner_token
from cfviz.ui.text import md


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
    if link.get("data") != visit.linked:
        with st.spinner("Opening the data"):
            link.parsed("data", visit.workspace.open, None)
    if link.get("data") != (version_id := visit.workspace.version.id):
        link.put(data=version_id)
    visit.linked = version_id
    return visit.workspace


@st.fragment(run_every=24 * 3600)
def _rerun_on_reconnecting() -> None:
    """A browser reruns a page that has a timer when it reconnects.

    Without that, the first edit after a restart would reach a server that knows no grid.
    """


def open_linked() -> None:
    """Open what the link names, and say so if it is not saved."""
    with st.sidebar:
        _rerun_on_reconnecting()
        outbox.carry()
    if reason := workspace().version.unsaved:
        st.warning(
            f"**This data is not saved.** {md(reason)} You can go on working, but a restart would "
            "lose it. On the Data page, download it or delete a data set to make room.",
            icon=":material/cloud_off:",
        )


def current() -> Ratings:
    return workspace().version.ratings


def current_name() -> str:
    return workspace().version.name


def current_id() -> str:
    return workspace().version.id


def owner() -> str:
    return workspace().owner


def commit(ratings: Ratings, description: str) -> None:
    """Make a new version current, as a step that can be undone. Best called from a callback."""
    act(lambda space: space.commit(ratings, description))


def act(action: Callable[[Workspace], object]) -> None:
    """Change the workspace from a callback, where a refusal must not take the page with it."""
    try:
        with st.spinner("Updating the data"):
            action(workspace())
    except CfvizError as refusal:
        st.toast(md(refusal), icon=":material/info:", duration="long")
    workspace()


def own_data_sets() -> dict[str, Record]:
    """The latest versions of this browser's data sets, newest first, under names that differ."""
    seen = Counter(example.name for example in EXAMPLES.values())
    named = []
    for record in reversed(store().recent(owner())):
        seen[record.name] += 1
        named.append((record.name + f" #{seen[record.name]}" * (seen[record.name] > 1), record))
    return dict(reversed(named))


def sidebar() -> None:
    """The current data set, among this browser's own and the examples."""
    version, own = workspace().version, own_data_sets()
    ids = {
        name: version.id if data_set_of(record) == version.data_set else record.id
        for name, record in own.items()
    } | {example.name: key for key, example in EXAMPLES.items()}
    other = f"{version.name} (linked)" if version.record else version.name
    shown = next((name for name in ids if ids[name] == version.id), other)
    if shown not in ids:
        ids = {shown: version.id} | ids

    def choose(name: str) -> None:
        act(lambda space: space.open(ids[name]))

    st.selectbox("Data set", ids, **link.bound("data-set", shown, choose))
    if own and shown not in own:
        st.caption(f"Your saved data ({len(own):,}) is at the top of this list.")
    else:
        st.caption(f"{version.ratings.n_users:,} users × {version.ratings.n_items:,} items")
