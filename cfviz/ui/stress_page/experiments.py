"""Each experiment's controls, conclusions and pictures."""

from collections.abc import Collection, Iterable
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.charts import stress as charts
from cfviz.errors import CfvizError
from cfviz.evaluation.stress.attacks import PROFILES
from cfviz.evaluation.stress.cold_start import Newcomers
from cfviz.evaluation.stress.experiment import Outcome, list_length
from cfviz.evaluation.stress.long_tail import popularity
from cfviz.evaluation.stress.shilling import (
    FORMATS,
    Shilling,
    disguise,
    effect_of_weighting,
    figure_titles,
    twins_among,
    unweighted,
)
from cfviz.models import Spec
from cfviz.numbers import fixed
from cfviz.ratings import Ratings
from cfviz.ui import controls, layout, pickers
from cfviz.ui.stress_page.running import outcome_of
from cfviz.ui.text import md
from cfviz.views.stress import StressView
from cfviz.words import counted

_BARE: dict[str, Any] = {"label_visibility": "collapsed"}
_VIEWS = {"effect": "Effect", "weighting": "Weighting", "fakes": "Fakes"}
_BAR: dict[str, Any] = {"horizontal": True, "vertical_alignment": "center", "gap": "xsmall"}


def shilling(view: StressView) -> None:
    ratings, attack, experiment = view.ratings, view.attack, Shilling(view.attack)
    weighted = [spec for spec in view.specs if unweighted(spec, ratings) != spec]
    with layout.extra("attack", **_BAR):
        _choose_attack(view)
        titles = {name: title for name, title in _VIEWS.items() if weighted or name != "weighting"}
        show = controls.buttons("Show", StressView.show, titles, size="large", **_BARE)
    name = ratings.name("item", attack.item)
    others = "pick other items to blend in" if ratings.implicit else PROFILES[attack.profile]
    st.markdown(f"Fake users {attack.goal} **{md(name)}**, and {others}.")
    if show == "fakes":
        _fakes(experiment, ratings, view.specs)
    elif outcome := outcome_of(view):
        said, shown = experiment.conclusions(outcome, ratings), view.specs
        if show == "weighting":
            twins = twins_among(outcome.figures, ratings)
            said, shown = effect_of_weighting(outcome, ratings), (*twins, *twins.values())
        figures = {name: (title, FORMATS[name]) for name, title in figure_titles(ratings).items()}
        across = f"Fakes added to {counted(ratings.n_users, 'real user')}"
        _curves(outcome, shown, across, figures, said)


def _choose_attack(view: StressView) -> None:
    if len(goals := {goal: goal.title() for goal in StressView.goal.options(view)}) > 1:
        controls.buttons("Goal", StressView.goal, goals, size="large", **_BARE)
    pickers.choose("Item", StressView.item, labeled=False)
    profiles = {name: f"{name.title()} profile" for name in PROFILES}
    controls.choice("Profile", StressView.profile, profiles, width=190, **_BARE)


def _fakes(experiment: Shilling, ratings: Ratings, specs: Iterable[Spec]) -> None:
    by_users = (one for one in specs if one.model.neighbor_axis == "user")
    spec = next(by_users, Spec.parse("user-knn"))
    with st.spinner("Adding the fakes"):
        among_real = cache.shared(disguise)(experiment, ratings, spec)
    for column, beta in zip(st.columns(2), among_real.tables, strict=False):
        with column:
            how = f"with significance weighting (β = {beta:g})" if beta else "without weighting"
            real, fake = (fixed(mean, 3) for mean in among_real.mean_similarity(beta))
            means = f"Mean similarity: {fake} to a fake (framed), {real} to a real user."
            st.markdown(f"**{among_real.measure}, {how}**  \n{means}")
            layout.chart(charts.fakes_among_users(among_real, beta), f"stress-fakes-{beta:g}", how)


def cold_start(view: StressView) -> None:
    ratings, cut = view.ratings, len(Newcomers.of(view.ratings).users)
    known = "interactions" if ratings.implicit else "ratings"
    st.markdown(
        f"{cut:,} of the {ratings.n_users:,} users {'is' if cut == 1 else 'are'} cut to a few "
        f"known {known}, and tested on the same held-out ones at every step."
    )
    if outcome := outcome_of(view):
        figures = {
            "ndcg": (f"nDCG@{list_length(ratings)} (higher is better)", ".2f"),
            "rmse": ("RMSE (lower is better)", ".2f"),
        }
        said = view.experiment.conclusions(outcome, ratings)
        _curves(outcome, outcome.figures, f"{known.title()} known of the user", figures, said)


def long_tail(view: StressView) -> None:
    ratings = view.ratings
    if outcome := outcome_of(view):
        st.markdown(md(view.experiment.conclusions(outcome, ratings)["shown"]))
        shown = {spec: curve[0] for spec, curve in outcome.curves("shown").items()}
        first = "Interactions" if ratings.implicit else "Ratings"
        figure = charts.spread(first, popularity(ratings), shown)
        layout.chart(figure, "stress-long-tail", "Recommendations along the popularity curve")
        st.caption(
            f"The first row is the data. Each other row counts the top-{list_length(ratings)} "
            "lists that hold an item. Every row is drawn to its own tallest bar."
        )


def _curves(
    outcome: Outcome,
    shown: Collection[Spec],
    across: str,
    figures: dict[str, tuple[str, str]],
    conclusions: dict[str, str],
) -> None:
    """A chart for each figure that a shown model has. `figures` gives its title and format."""
    values = {n: {s: c for s, c in outcome.curves(n).items() if s in shown} for n in figures}
    names = [name for name in figures if values[name]]
    if not names:
        raise CfvizError("None of these models can be measured on this data.")
    above, below = st.columns(len(names)), st.columns(len(names))
    for name, words, picture in zip(names, above, below, strict=True):
        words.markdown("  \n".join(map(md, conclusions.get(name, "").splitlines())))
        title, style = figures[name]
        figure = charts.curves(values[name], outcome.levels, across, title, style, outcome.figures)
        with picture:
            layout.chart(figure, f"stress-{name}", f"{title}, by model")
