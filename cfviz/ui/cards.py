"""A card that opens a page when it is clicked."""

import streamlit as st

from cfviz.ui import link
from cfviz.views.base import Link, View


def link_card(key: str, target: View | Link, title: str, about: str) -> None:
    """`title` and `about` are Markdown."""
    with st.container(key=f"card-{key}", border=True, gap="xxsmall", height="stretch"):
        link.anchor(target, f":primary[**{title}**]")
        if about:
            st.markdown(about)
