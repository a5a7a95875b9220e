"""Downloads that hand a model over. Nothing is fitted until one is pressed."""

from collections.abc import Callable

import streamlit as st

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.io.export import csv_bytes
from cfviz.models import MODELS, Model, Spec
from cfviz.models.seen import Seen
from cfviz.ratings import Ratings
from cfviz.recommending import exports
from cfviz.recommending.allowed import read_allowed
from cfviz.storage import model_file
from cfviz.ui.text import md

MOST_ROWS = 3_000_000  # in a download, which is held in memory

_read_allowed = cache.shared(read_allowed)


def show(spec: Spec, ratings: Ratings, seed: int, seen: Seen, key: str, n: int = 10) -> None:
    """For the model that `cfviz.fit` gives with these arguments."""
    downloads = st.container()
    upload = st.file_uploader(
        "Only these items (optional)",
        key=f"{key}-allowed",
        help="A file of ids or titles, such as the items in stock. Lists will hold no others.",
    )
    try:
        spec.build(seed, seen).check(ratings)
        allowed = _read_allowed(upload.getvalue(), ratings) if upload else None
    except CfvizError as refusal:
        st.warning(md(refusal))
        return
    labels = allowed.labels if allowed else None
    if allowed:
        st.caption(md(allowed.note))

    def offer(label: str, name: str, rows: int, make: Callable[[Model], bytes]) -> None:
        too_many = f"{rows:,} rows are too many for a download. Use the command cfviz recommend."
        downloads.download_button(
            label,
            lambda: make(cache.fitted(spec, ratings, seed, seen).only(labels)),
            f"{spec.model.name}{name}",
            key=f"{key}{name}",
            on_click="ignore",
            icon=":material/download:",
            width="stretch",
            disabled=rows > MOST_ROWS,
            help=too_many if rows > MOST_ROWS else None,
        )

    length = min(n, ratings.n_items)
    stand_in = "" if spec.model.relates_items else f", by {MODELS[exports.STAND_IN].title}"
    offer(
        f"Every user's top {n}",
        "-lists.csv",
        ratings.n_users * length,
        lambda model: csv_bytes(exports.every_list(model, n)),
    )
    offer(
        f"Each item's similar items{stand_in}",
        "-similar.csv",
        ratings.n_items * length,
        lambda model: csv_bytes(exports.every_similar(model, n)),
    )
    offer("The model file", ".cfviz", 0, model_file.to_bytes)
    downloads.caption("The model file holds all of the data too, so guard it as you do the data.")
