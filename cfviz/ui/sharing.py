"""The current view's address, as a link and as a frame for another site."""

from html import escape
from urllib.parse import urlencode

import streamlit as st

from cfviz.ui import data, link


def popover() -> None:
    if private := data.is_shared_by_link():
        st.caption(":material/link: This page's link shares this data with anyone who has it.")
    share = st.popover(
        "Share", icon=":material/share:", type="tertiary", key="share", on_change="rerun"
    )
    if not share.open:
        return
    parameters = link.address() | ({"data": [data.current_id()]} if private else {})
    address = f"{st.context.url or ''}?{urlencode(parameters, doseq=True, safe=':,')}"
    embedded = escape(f"{address}&embed=true".replace("?&", "?"))
    warning = " Anyone who has it can see and download this version of the data."
    share.markdown("**A link** opens this very view." + warning * private)
    share.code(address.removesuffix("?"), None, wrap_lines=True, width=420)
    share.markdown("**To embed it,** live, in slides or a course page:")
    frame = f'<iframe src="{embedded}" width="800" height="560" title="cfviz"></iframe>'
    share.code(frame, None, wrap_lines=True, width=420)
