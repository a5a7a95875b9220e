"""Choosing the models, and running an experiment in the background."""

import streamlit as st

from cfviz import cache
from cfviz.evaluation.stress.experiment import Outcome, seconds_for
from cfviz.models import MODELS, Spec
from cfviz.ratings import Ratings
from cfviz.ui import controls, jobs, layout, link
from cfviz.ui.text import md
from cfviz.views.frame import Frame
from cfviz.views.stress import StressView

_FEW_USERS = 30
_seconds_for = cache.shared(seconds_for)


def choose_models(view: StressView) -> None:
    """Every model by name, and any with settings that the link holds."""
    usual = [Spec.parse(name) for name, model in MODELS.items() if model.suits(view.ratings)]
    titles = {spec: spec.label for spec in (*usual, *view.models)}
    with st.popover("Models", icon=":material/tune:"):
        controls.choices("Side by side", StressView.models, titles, width=420)
        controls.number("Seed", StressView.seed, st.number_input, help="For their random starts.")


def outcome_of(view: StressView) -> Outcome | None:
    """The outcome, or None with a Run button or the progress in view."""
    seconds = _seconds_for(view.experiment, view.ratings, view.specs)
    key = "stress", view.experiment, view.ratings.digest, view.specs, view.seed
    if outcome := jobs.result(key, view.outcome, seconds, "Run the experiment"):
        for spec, reason in outcome.failures.items():
            st.warning(md(f"{spec.label} is left out. {reason}"), icon=":material/info:")
    return outcome


def offer_larger_data(ratings: Ratings) -> None:
    if ratings.n_users < _FEW_USERS:
        with layout.extra("larger", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("With so few users, chance decides much of what happens.", width="content")
            larger = Frame.data.to("film-club"), StressView.item.to(None)
            st.button("Use the film club", size="small", on_click=link.change, args=larger)
