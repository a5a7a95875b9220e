"""The History tab: every saved version of the open data, and this browser's data sets."""

import math
from collections import Counter
from functools import partial

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.storage.data_set import MARK, VERSION, DataSet
from cfviz.storage.records import Record
from cfviz.storage.store import LONGEST_NAME
from cfviz.storage.workspace import Workspace
from cfviz.ui import data, deleting, link
from cfviz.ui.data_page import saving
from cfviz.ui.text import md
from cfviz.views.data import DataPageView
from cfviz.words import byte_size, counted

_ON_A_PAGE = 5


def show() -> None:
    space = data.workspace()
    versions, data_sets = st.columns([3, 2])
    with versions.card("Versions", icon=":material/history:"):
        if space.own:
            _versions(space.own, space.version.id)
        else:
            st.markdown(saving.whose())
    with data_sets.card("Your data sets", icon=":material/database:"):
        if space.data_sets:
            _data_sets(space)
        records = space.store.records
        st.caption(
            f"They are kept on the computer that runs cfviz, in {md(records.folder)} "
            f"({byte_size(records.used())} of {byte_size(records.quota)} in use). "
            "Only this browser can list, change or delete them."
        )


def _versions(own: DataSet, shown: str) -> None:
    newest_first, rows = list(own.versions.values())[::-1], st.container(gap="xxsmall")
    page = 1
    if (pages := math.ceil(len(newest_first) / _ON_A_PAGE)) > 1:
        page = st.pagination(pages, key=f"versions-{own.id}-{len(newest_first)}")
    with rows:
        for version in newest_first[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]:
            _version(own, version, version.id == shown)


def _version(own: DataSet, version: Record, is_shown: bool) -> None:
    number, parent = own.number(version.id), own.parent(version)
    about = data.local_time(version.created)
    if parent and own.number(parent.id) != number - 1:
        about += f", from version {own.number(parent.id)}"
    badge = " :blue-badge[Current]" if version.id == own.current.id else ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        step = md(version.details["step"])
        st.markdown(f"**{number}.** {step} :small[({about})]{badge}", width="stretch")
        st.button(
            "In view" if is_shown else f"View {number}",
            f"view-{version.id}",
            disabled=is_shown,
            size="small",
            on_click=_view,
            args=[version],
        )


def _view(version: Record) -> None:
    data.act(lambda space: space.open(version.id))
    link.change(DataPageView.tab.to(None))


def _data_sets(space: Workspace) -> None:
    by_name = {one.name: one for one in space.data_sets}
    usual = space.own or space.data_sets[0]
    key = f"own-{usual.id}-{hash(tuple(by_name))}"
    name = st.selectbox(
        "Data set to rename or delete", by_name, list(by_name).index(usual.name), key=key
    )
    chosen = by_name[name]
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Rename", icon=":material/edit:", on_click=_rename, args=[chosen])
        st.button("Delete", icon=":material/delete:", on_click=_delete, args=[chosen])


@st.dialog("Rename the data set")
def _rename(data_set: DataSet) -> None:
    with st.form("rename-data-set", border=False):
        name = st.text_input("Name", data_set.name, max_chars=LONGEST_NAME)
        if st.form_submit_button("Save the name", type="primary"):
            try:
                data.workspace().rename(data_set, name)
                st.rerun()
            except CfvizError as refusal:
                st.warning(md(refusal))


def _delete(data_set: DataSet) -> None:
    records = data.store().belongings(data_set)
    what = f'"{data_set.name}", with {counted(len(data_set.versions), "version")}'
    for kind, count in Counter(x.kind for x in records if x.kind not in (VERSION, MARK)).items():
        what += f" and {counted(count, f'saved {kind}')}"
    note = "Its links stop working. Copies that others have edited remain."
    deleting.ask(what, records, partial(Workspace.delete, data_set=data_set), note)
