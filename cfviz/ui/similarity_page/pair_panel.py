"""The open pair: its arithmetic, its scatter plot, and what every measure says of it."""

import math

import streamlit as st

from cfviz.charts.neighbors import pair_scatter
from cfviz.similarity import MEASURES
from cfviz.similarity.pair import Pair
from cfviz.ui import layout, link, sheet
from cfviz.ui.similarity_page.state import Scene, lines
from cfviz.walkthrough import bars, pair_working
from cfviz.walkthrough.wording import Wording, readable

_DETAILS = {"formula": "Formula", "scatter": "Scatter plot", "measures": "Every measure"}
_LINES = 4
_FEW_RATINGS = 100  # past which the numbers are too long to spell out every subtraction


def pair_panel(scene: Scene, pair: Pair) -> None:
    detail, tab = link.tabs("detail", _DETAILS)
    with tab:
        if detail == "formula":
            _arithmetic(pair)
        elif detail == "measures":
            others = (scene.similarity(name).row(scene.a).similarity[scene.b] for name in MEASURES)
            sheet.show(bars.measures(dict(zip(MEASURES, others, strict=True)), scene.measure))
        elif pair.overlap:
            figure = pair_scatter(pair, *(readable(pair.axis, s.name) for s in (pair.a, pair.b)))
            layout.chart(figure, "pair-scatter", "One's values against the other's")
            st.caption("On the dotted line they agree exactly. A larger dot stands for more.")
        else:
            st.caption("With nothing in common, there is nothing to plot.")


def _arithmetic(pair: Pair) -> None:
    parts = [pair_working.formula(pair)]
    if pair.beta and not math.isnan(pair.raw):
        parts.append(pair_working.discount(Wording.of(pair.ratings, pair.axis), pair))
    narrow = len(pair.ratings) > _FEW_RATINGS
    sheet.show(*parts, pair_working.table(pair, lines(_LINES), narrow))
