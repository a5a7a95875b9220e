"""What the tabs share: the choice of a factor model, its settings, and its fit."""

from typing import cast

import streamlit as st

from cfviz.models import FactorModel
from cfviz.ui import controls, forms, layout, link, progress
from cfviz.ui.text import md
from cfviz.views.factors import FactorsView

DIALS = "factors", "regularization"  # in view while training is watched


def chart_height(usual: int) -> int:
    """Larger text leaves less of the screen to the picture."""
    return round(usual * 0.78) if layout.presenting() else usual


def latest() -> FactorsView:
    """For a callback, since other clicks may have come with it."""
    return cast(FactorsView, link.view_with(FactorsView.model))


def fitted(view: FactorsView) -> FactorModel:
    with progress.training(view.model) as report:
        return view.fitted(report)


def show(view: FactorsView) -> None:
    spec, titles = view.model, FactorsView.model.titles
    st.selectbox(
        "Model",
        titles,
        format_func=titles.__getitem__,
        width=190,
        label_visibility="collapsed",
        **link.bound("family", spec.model.name, lambda new: link.change(*latest().switch_to(new))),
    )
    label = forms.summary(spec.changes | ({"seed": view.seed} if view.seed else {}))
    with st.popover(
        label or "Default settings",
        icon=":material/tune:",
        size="medium",
        key="settings",
        wrap=False,
    ):
        st.caption(md(spec.model.about))
        beside = DIALS if view.tab == "learning" else ()
        with st.grid(2):
            forms.settings(FactorsView.model, [n for n in vars(spec.settings) if n not in beside])
            if spec.model.random_start:
                controls.number("Seed", FactorsView.seed, st.number_input)
        st.button("Reset the settings", on_click=lambda: link.change(*latest().start_over()))
