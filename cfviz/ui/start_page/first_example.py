"""The start page's example. It is drawn at once, and its number follows the models' start."""

from typing import TYPE_CHECKING, cast

import streamlit as st

from cfviz import cache, warm_up
from cfviz.charts.question import marked_matrix
from cfviz.io.examples import load_example
from cfviz.ui import clickable, link
from cfviz.views.start import StartView

if TYPE_CHECKING:
    from cfviz.models.knn import KNNExplanation


def show(view: StartView) -> None:
    ratings, user, item = load_example(view.example), view.user, view.item
    if (rating := ratings.rating(user, item)) is not None:
        answer, headline = f"{rating:g}", f"{user} gave {item} a {rating:g}."
        reason = "That one is known. The job is to predict the blanks."
    elif warm_up.neighbors_ready.is_set():
        explanation = _explain(user, item)
        answer = f"{explanation.prediction:.1f}"
        headline, reason = f"{user} would give {item} about {answer}.", _reason(explanation)
    else:
        answer, headline = "?", f"What would {user} give {item}?"
        reason = "The models are starting, and the answer will appear here."
        _rerun_when_ready()

    def choose(cell: str) -> None:
        row, column = map(int, cell.split())
        link.change(
            StartView.user.to(ratings.user_labels[row]),
            StartView.item.to(ratings.item_labels[column]),
        )

    matrix, words = st.columns(2, gap="large", vertical_alignment="center")
    with matrix:
        asked = ratings.index("user", user), ratings.index("item", item)
        table = marked_matrix(ratings, asked, answer, clickable=True)
        clickable.show(table, "start-matrix", choose)
    with words:
        st.header(headline, anchor=False)
        st.markdown(f"{reason} Click any blank to predict it.")
        st.button("See it worked out", type="primary", on_click=link.visit, args=[view.worked_out])


@st.fragment(run_every=0.5)
def _rerun_when_ready() -> None:
    if warm_up.neighbors_ready.is_set():
        st.rerun()


@cache.shared
def _explain(user: str, item: str) -> KNNExplanation:
    from cfviz.models import fit  # takes seconds the first time, which the page must not wait for

    model = fit(StartView.model, load_example(StartView.example))
    return cast("KNNExplanation", model.explain(user, item))


def _reason(explanation: KNNExplanation) -> str:
    user, neighbors = explanation.user, explanation.neighbors
    if neighbors.empty:
        return f"No one who rated it agrees with {user}, so this is just {user}'s mean rating."
    shift = explanation.score - explanation.base
    who = " and ".join(neighbors["name"]) + (" rate" if len(neighbors) > 1 else " rates")
    return (
        f"{who} much as {user} does, and gave it about {abs(shift):.1f} "
        f"{'more' if shift >= 0 else 'less'} than they usually give. {user} usually gives "
        f"{explanation.base:.1f}."
    )
