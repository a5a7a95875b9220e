"""The row of controls, and what a click on a table or on the heatmap changes."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfviz.errors import CfvizError
from cfviz.ui import controls, link, neighborhood, pickers
from cfviz.ui.sheet import Action
from cfviz.ui.text import md
from cfviz.views.base import Change
from cfviz.views.similarity import FEW, MOST_SHOWN
from cfviz.views.similarity import SimilarityView as View

_ORDERS = {"given": "As given", "clustered": "Clustered"}
_PARTS = {"active": "Most active", "around": "A neighborhood", "picked": "Hand-picked"}


def act(view: View, action: Action) -> list[Change]:
    match action.words:
        case ["measure", name]:
            return [View.measure.to(name)]
        case ["unfold"]:
            return [View.unfold.to(True)]
        case ["pair", b] if int(b) < view.everyone:
            return [View.b.to(int(b))]
        case ["cell", view.axis, a, b]:
            # Or else the neighborhood would follow the click.
            held = [View.around.to(view.around)] if view.part == "around" else []
            return [*held, View.a.to(int(a)), View.b.to(int(b))]
    return []


def show(view: View, row: DeltaGenerator) -> None:
    with row:
        controls.buttons("Compare", View.axis, neighborhood.AXES)
        controls.choice("Measure", View.measure, neighborhood.MEASURE_TITLES, width=220)
        pickers.choose(view.axis.title(), View.a)
        pickers.choose(f"Other {view.axis}", View.b)
        if view.tab == "neighbors":  # which has no heatmap
            return
        controls.choice("Order", View.order, _ORDERS, width=135)
        if view.everyone > FEW and (part := st.popover("Part", key="part", on_change="rerun")).open:
            with part:
                _part(view)


def _part(view: View) -> None:
    controls.buttons("Show", View.part, _PARTS)
    if view.part == "picked":
        _hand_picked(view)
        return
    controls.number("How many", View.size)
    if view.part == "around":
        pickers.choose("Around", View.around)


def _hand_picked(view: View) -> None:
    ratings, axis, picked = view.ratings, view.axis, list(view.picked[:MOST_SHOWN])

    def save(typed: list[str]) -> None:
        try:
            link.change(View.picked.to([pickers.find(ratings, axis, name) for name in typed]))
        except CfvizError as refusal:
            st.toast(md(refusal))

    listed = pickers.listed_names(ratings, axis, picked)
    st.multiselect(
        f"{axis.title()}s",
        listed,
        max_selections=MOST_SHOWN,
        accept_new_options=len(listed) < view.everyone,
        **link.bound("picked", ratings.names(axis)[picked].tolist(), save),
    )


def beta_slider(view: View, overlap: int, reach: int = 100) -> None:
    """It ends a little past the largest `overlap`, where β lowers everyone alike, or at `reach`."""
    most = float(max(view.beta, min(10 * (overlap // 10 + 1), reach)))
    label = "β, the overlap for full weight (0 is off)"
    st.slider(label, 0.0, most, step=1.0, format="%g", **controls.binding(View.beta))
