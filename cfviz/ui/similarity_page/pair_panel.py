"""The open pair: its arithmetic, its scatter plot, and what every measure says of it."""

import math

import streamlit as st

from cfviz.charts.neighbors import pair_scatter
from cfviz.similarity import MEASURES
from cfviz.similarity.pair import Pair
from cfviz.ui import controls, layout, sheet, waiting
from cfviz.views.similarity import SimilarityView as View
from cfviz.walkthrough import bars, pair_working, parting
from cfviz.walkthrough.matching import Printed
from cfviz.walkthrough.wording import Wording

_DETAILS = {"formula": "Formula", "scatter": "Scatter plot", "measures": "Every measure"}
_LINES = 4
_FEW_RATINGS = 100  # past which the numbers are too long to spell out every subtraction


def pair_panel(view: View) -> None:
    pair, detail = view.pair, controls.tabs(View.detail, _DETAILS)
    if detail == "formula":
        _arithmetic(pair, bars.UNFOLDED if view.unfold else _LINES)
    elif detail == "measures":
        _every_measure(view)
    elif pair.overlap:
        figure = pair_scatter(pair, *pair_working.both_names(pair))
        layout.chart(figure, "pair-scatter", "One's values against the other's")
        st.caption("On the dotted line they agree exactly. A larger dot stands for more.")
    else:
        st.caption("With nothing in common, there is nothing to plot.")


def _arithmetic(pair: Pair, lines: int) -> None:
    parts = [pair_working.formula(pair)]
    if pair.overlap < pair.beta and not math.isnan(pair.raw):
        parts.append(pair_working.discount(Wording.of(pair.ratings, pair.axis), pair))
    sheet.show(*parts, pair_working.table(pair, lines, len(pair.ratings) > _FEW_RATINGS))


def _every_measure(view: View) -> None:
    with waiting.spinner("Measuring in every way", view.ratings):
        pairs = (Pair.of(view.similarity(name), view.a, view.b) for name in MEASURES)
        values = {pair.measure.name: (pair.raw, pair.similarity) for pair in pairs}
    with layout.extra("says"):
        hint = "My book says… Type its similarity, such as 0.09"
        typed = controls.text(
            "My book says", View.says, placeholder=hint, label_visibility="collapsed"
        )
    found = parting.of_pair(values, view.measure, Printed.read(typed)) if typed.strip() else ""
    sheet.show(found, bars.measures(view.ratings, values, view.measure))
