"""Training, played back, with the two settings that decide whether it overfits."""

import math
from pathlib import Path

import streamlit as st

from cfviz.charts.learning import learning_film
from cfviz.factorization.opening import overfitting
from cfviz.factorization.training import Run
from cfviz.ui import forms, layout, link, progress
from cfviz.ui.factors_page import choosing
from cfviz.views.factors import FactorsView

_FEW = 20  # held-out ratings, under which their curve is mostly chance
_SCRIPT = Path(__file__).with_name("player.js").read_text(encoding="utf-8")
_PLAYER = """<div class="player"><div class="wide" tabindex="0"></div>
<p><button></button><input type="range" min="0" aria-label="Epoch"><output aria-live="off"></output>
</p></div>"""


def show(view: FactorsView) -> None:
    spec = view.model
    with st.container(horizontal=True, vertical_alignment="bottom", key="control-row"):
        sentence = st.container(key="outcome")
        for name in choosing.DIALS:
            if name in vars(spec.settings):
                with st.container(width=150):
                    forms.settings(FactorsView.model, [name])
        _overfit_button(view)
    with progress.training(spec) as report:
        run = view.run(report)
        is_loose = spec == overfitting(spec.model.name, view.ratings)
        usual = view.changed(*view.start_over()).run(report) if is_loose else None
    sentence.markdown(_sentence(run, usual))
    player = st.components.v2.component("player", html=_PLAYER, js=_SCRIPT, isolate_styles=False)
    player(key="learning", data=learning_film(run, choosing.chart_height(330))._asdict())
    pairs = " A pair is a user's item and one that they never rated." * (not run.predicts_ratings)
    layout.footnote(
        f"This run holds out {run.held_out_count:,} of the {len(view.ratings):,} ratings (framed "
        f"in orange), and trains on the rest.{pairs} {forms.worked_out(spec, run.settings)}"
    )


def _overfit_button(view: FactorsView) -> None:
    if loose := overfitting(view.model.model.name, view.ratings):
        wanted = view.model != loose
        st.button(
            "Make it overfit" if wanted else "Rein it in",
            key="overfit",
            on_click=lambda: link.change(*choosing.latest().start_over(overfit=wanted)),
        )


def _sentence(run: Run, usual: Run | None) -> str:
    """`usual` is the run that "Make it overfit" has replaced, if it has."""
    what, form = ("RMSE", ".2f") if run.predicts_ratings else ("share of misordered pairs", ".1%")
    trained, held = run.training[-1], run.held_out[-1]
    if math.isnan(trained):
        return "There is no pair of a liked item and an unrated one, so there is no curve to draw."
    if math.isnan(held):
        return f"The {what} ends at **{trained:{form}}** in training. Too few ratings to hold out."
    result = f"The {what} ends at **{trained:{form}}** in training and **{held:{form}}** held out."
    if run.held_out_count < _FEW:
        return f"{result} So few ratings say little about the rest."
    if usual and run.overfits_beside(usual.training[-1], usual.held_out[-1]):
        before = f"{usual.training[-1]:{form}} and {usual.held_out[-1]:{form}}"
        return f"{result} **It overfits:** the usual settings end at {before}."
    if run.overfits:
        lowest = f"{run.held_out[run.best]:{form}} at epoch {run.epochs[run.best]}"
        return f"{result} **It overfits:** the held-out error was down to {lowest}."
    return result
