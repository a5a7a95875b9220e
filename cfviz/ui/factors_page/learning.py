"""Training, played back, with the two settings that decide whether it overfits."""

import math

import streamlit as st

from cfviz.charts.learning import learning_chart
from cfviz.factorization import training
from cfviz.factorization.training import Run
from cfviz.models import Spec
from cfviz.ratings import Ratings
from cfviz.ui import cache, forms, layout, progress
from cfviz.ui.factors_page import controls

_FEW = 20  # held-out ratings, under which their curve is mostly chance
_watch = cache.shared(training.watch)


def show(spec: Spec, ratings: Ratings) -> None:
    sentence, *dials = st.columns([4.2, 1, 1.15], vertical_alignment="center")
    for column, name in zip(dials, controls.DIALS, strict=True):
        with column:
            forms.settings_form(spec, "dial", controls.saver(ratings), [name])
    run: Run = progress.training(_watch, spec, ratings)
    sentence.markdown(_sentence(run))
    layout.chart(
        learning_chart(run, controls.chart_height(420)),
        "learning",
        "The predictions and the errors, epoch by epoch",
    )
    pairs = " A pair is a user's item and one that they never rated." * (not run.predicts_ratings)
    st.caption(
        f"This run holds out {run.held_out_count:,} of the {len(ratings):,} ratings (framed in "
        f"orange), and trains on the rest.{pairs}"
    )


def _sentence(run: Run) -> str:
    what, form = ("RMSE", ".2f") if run.predicts_ratings else ("share of misordered pairs", ".1%")
    trained, held = run.training[-1], run.held_out[-1]
    if math.isnan(trained):
        return "There is no pair of a liked item and an unrated one, so there is no curve to draw."
    if math.isnan(held):
        return f"The {what} ends at **{trained:{form}}** in training. Too few ratings to hold out."
    result = f"The {what} ends at **{trained:{form}}** in training and **{held:{form}}** held out."
    if run.held_out_count < _FEW:
        return f"{result} So few ratings are easy to memorize, and say little about the rest."
    if run.overfits:
        lowest = f"{run.held_out[run.best]:{form}} at epoch {run.epochs[run.best]}"
        return f"{result} **It overfits:** the held-out error was down to {lowest}."
    return f"{result} To see it overfit, try more factors and less regularization."
