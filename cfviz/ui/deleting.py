"""The question that comes before anything saved is destroyed."""

from collections.abc import Callable, Collection

import streamlit as st

from cfviz.storage.records import Record
from cfviz.storage.workspace import Workspace
from cfviz.ui import data
from cfviz.ui.text import md
from cfviz.words import byte_size


@st.dialog("Delete this?")
def ask(
    what: str, records: Collection[Record], delete: Callable[[Workspace], object], note: str = ""
) -> None:
    """Name what these records are, with their size and date, and call `delete` on a yes."""
    size = byte_size(data.store().records.size(records))
    when = data.local_time(max(record.created for record in records))
    st.markdown(f"This deletes {md(what)}: **{size}**, last saved **{when}**.")
    st.markdown(f"It cannot be undone. {md(note)}")
    with st.container(horizontal=True):
        kept = st.button("Keep it")
        if deleted := st.button("Delete for good", type="primary"):
            data.act(delete)
    if kept or deleted:
        st.rerun()
