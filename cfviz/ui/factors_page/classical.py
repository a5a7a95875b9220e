"""R = U Σ Vᵀ, cut off at a rank."""

import streamlit as st

from cfviz.charts.factorization import decomposition_chart
from cfviz.factorization.classical import FILLS, decompose
from cfviz.factorization.corner import FACTORS, Corner
from cfviz.models import Spec
from cfviz.ratings import Ratings
from cfviz.ui import cache, layout, link
from cfviz.ui.factors_page.controls import chart_height

_decompose = cache.shared(decompose)


def show(spec: Spec, ratings: Ratings) -> None:
    sentence, ranks, fills = st.columns([2.9, 1.2, 1.15], vertical_alignment="center")
    with fills:
        fill = link.choice(
            "Fill blanks with", "fill", FILLS, "zero" if ratings.implicit else "item"
        )
    with st.spinner("Decomposing the matrix"):
        whole = _decompose(ratings, fill)
    with ranks:
        rank = link.number("Rank", "rank", 2, 1, len(whole.sigma)) if len(whole.sigma) > 1 else 1
    sentence.markdown(
        f"With every blank filled by {FILLS[fill]}, rank **{rank}** keeps "
        f"**{whole.kept[rank - 1]:.1%}** of the sum of squares, and misses the known ratings by an "
        f"RMSE of **{whole.errors[rank - 1]:.2f}**."
    )
    corner = Corner.of(ratings)
    alt = "The filled matrix, its decomposition at this rank, and its singular values"
    layout.chart(decomposition_chart(whole, corner, rank, chart_height(355)), "classical", alt)
    st.markdown(
        "**This is not the model called SVD.** It fits the fills as hard as the ratings, and at "
        "full rank just gives them back. The model skips the blanks, adds biases and a penalty, "
        "and learns factors that need not be orthogonal."
    )
    notes = [] if corner.whole else ["The picture is a corner, but the whole is decomposed."]
    if rank > FACTORS:
        notes.append(f"U and Vᵀ show their first {FACTORS} ranks.")
    if len(whole.sigma) < min(ratings.n_users, ratings.n_items):
        notes.append(f"Only the {len(whole.sigma)} largest singular values are found.")
    if ratings.implicit:
        notes.append("R holds log₂(1 + count).")
    if notes:
        st.caption(" ".join(notes))
