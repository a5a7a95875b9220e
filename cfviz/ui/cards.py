"""A card that opens a page when it is clicked."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from cfviz.ui import link


def link_card(
    key: str, page: str, title: str, about: str, view: Mapping[str, Any] | None = None
) -> None:
    """`title` and `about` are Markdown, and `view` holds link parameters."""
    with st.container(key=f"card-{key}", border=True, gap="xxsmall", height="stretch"):
        link.page_link(page, f":primary[**{title}**]", **(view or {}))
        st.markdown(about)
