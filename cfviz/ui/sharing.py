"""The current view's address, as a link and as a frame for another site."""

from html import escape
from urllib.parse import urlencode

import streamlit as st

from cfviz.ui import link


def popover() -> None:
    share = st.popover(
        "Share", icon=":material/share:", type="tertiary", key="share", on_change="rerun"
    )
    if not share.open:
        return
    address = f"{st.context.url or ''}?{urlencode(link.address(), doseq=True, safe=':,')}"
    embedded = escape(f"{address}&embed=true".replace("?&", "?"))
    share.markdown("**A link** opens this very view.")
    share.code(address.removesuffix("?"), None, wrap_lines=True, width=420)
    share.markdown("**To embed it,** live, in slides or a course page:")
    frame = f'<iframe src="{embedded}" width="800" height="560" title="cfviz"></iframe>'
    share.code(frame, None, wrap_lines=True, width=420)
