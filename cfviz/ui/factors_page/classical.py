"""R = U Σ Vᵀ, cut off at a rank."""

import streamlit as st

from cfviz import cache
from cfviz.charts.factorization import decomposition_chart
from cfviz.factorization.classical import FILLS, decompose
from cfviz.factorization.corner import FACTORS
from cfviz.ui import clickable, controls, layout
from cfviz.ui.factors_page.choosing import chart_height
from cfviz.views.factors import FactorsView

_decompose = cache.shared(decompose)


def show(view: FactorsView) -> None:
    ratings = view.ratings
    sentence, ranks, fills = st.columns([2.9, 1.2, 1.15], vertical_alignment="center")
    with fills:
        fill = controls.choice("Fill blanks with", FactorsView.fill, FILLS)
    with st.spinner("Decomposing the matrix"):
        whole = _decompose(ratings, fill)
    rank = min(view.rank, most := len(whole.sigma))
    if most > 1:
        ranks.slider("Rank", 1, most, **controls.binding(FactorsView.rank, rank))
    sentence.markdown(
        f"With every blank filled by {FILLS[fill]}, rank **{rank}** keeps "
        f"**{whole.kept[rank - 1]:.1%}** of the sum of squares, and misses the known ratings by an "
        f"RMSE of **{whole.errors[rank - 1]:.2f}**."
    )
    corner = view.corner
    clickable.picture(decomposition_chart(whole, corner, rank, chart_height(330)), "classical")
    st.markdown(
        "**This is not the model called SVD.** It fits the fills as hard as the ratings, where the "
        "model skips the blanks."
    )
    notes = [
        "At full rank it just gives the fills back. The model also adds biases and a penalty, and "
        "its factors need not be orthogonal."
    ]
    if not corner.whole:
        notes.append("The picture is a corner, but the whole is decomposed.")
    if rank > FACTORS:
        notes.append(f"U and Vᵀ show their first {FACTORS} ranks.")
    if len(whole.sigma) < min(ratings.n_users, ratings.n_items):
        notes.append(f"Only the {len(whole.sigma)} largest singular values are found.")
    if ratings.implicit:
        notes.append("R holds log₂(1 + count).")
    layout.footnote(" ".join(notes))
