"""What was read: where the data came from, all that was dropped, and where to go next."""

import numpy as np
import pandas as pd
import streamlit as st

from cfviz.io.export import long_frame
from cfviz.ratings import Ratings
from cfviz.titles import shortened
from cfviz.ui import data, link
from cfviz.ui.data_page import toolbar, upload
from cfviz.ui.text import md

_SAMPLE = 4
_NEXT = {
    "compare": ("Compare models", "leaderboard"),
    "similarity": ("See similarities", "grid_on"),
    "walkthrough": ("Follow a prediction", "footprint"),
    "recommend": ("Recommend", "star"),
}


def show(ratings: Ratings) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="next-pages"):
        # With no `data` in them, these cannot lag behind an edit that is still being saved.
        for page, (label, icon) in _NEXT.items():
            start = {"run": "1"} if page == "compare" else None
            st.page_link(
                link.script(page), label=label, icon=f":material/{icon}:", query_params=start
            )
        toolbar.titles("Add titles")

    words, rows = st.columns([3, 2], gap="medium")
    lines = [
        f"**Users:** {_sample(ratings.names('user'))}",
        f"**Items:** {_sample(ratings.names('item'))}",
        *map(md, data.workspace().notes),
    ]
    words.markdown("\n".join(f"- {line}" for line in lines))
    if len(ratings):
        first = long_frame(ratings.take(np.arange(min(len(ratings), _SAMPLE))))
        rows.dataframe(first, hide_index=True, alt="The first rows of the data")
    upload.offer_changes()


def _sample(names: pd.Index) -> str:
    shown = shortened(names[:_SAMPLE], 30)
    return md(" · ".join(shown) + " · …" * (len(names) > _SAMPLE))
