"""Downloads that hand a model over. Nothing is fitted until one is pressed."""

import streamlit as st

from cfviz import cache
from cfviz.io.export import csv_bytes
from cfviz.models import Spec
from cfviz.models.seen import Seen
from cfviz.ratings import Ratings
from cfviz.recommending.exports import every_list


def show(spec: Spec, ratings: Ratings, seed: int, seen: Seen, key: str, n: int = 10) -> None:
    st.download_button(
        f"Every user's top {n}",
        lambda: csv_bytes(every_list(cache.fitted(spec, ratings, seed, seen), n)),
        f"{spec.model.name}-lists.csv",
        "text/csv",
        key=f"{key}-lists",
        on_click="ignore",
    )
