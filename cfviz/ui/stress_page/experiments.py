"""Each experiment's controls, conclusions and pictures."""

from collections.abc import Collection, Iterable
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.charts import stress as charts
from cfviz.errors import CfvizError
from cfviz.evaluation.stress.attacks import GOALS, PROFILES, Attack
from cfviz.evaluation.stress.cold_start import ColdStart, Newcomers
from cfviz.evaluation.stress.experiment import Outcome, list_length
from cfviz.evaluation.stress.long_tail import LongTail, popularity
from cfviz.evaluation.stress.shilling import (
    FORMATS,
    Shilling,
    disguise,
    effect_of_weighting,
    figure_titles,
    natural_target,
    twins_among,
)
from cfviz.models import Spec
from cfviz.ratings import Ratings
from cfviz.ui import layout, link, pickers
from cfviz.ui.stress_page.running import choose_models, outcome_of
from cfviz.ui.text import md

_VIEWS = {"effect": "Effect", "weighting": "Weighting", "fakes": "Fakes"}
_BAR: dict[str, Any] = {"horizontal": True, "vertical_alignment": "center", "gap": "xsmall"}


def shilling(ratings: Ratings) -> None:
    with layout.extra("attack", **_BAR):
        attack = _choose_attack(ratings)
        view = link.buttons("Show", "show", _VIEWS, label_visibility="collapsed", size="large")
        specs = choose_models()
    experiment, name = Shilling(attack), ratings.name("item", attack.item)
    st.markdown(f"Fake raters {attack.goal} **{md(name)}**, and {PROFILES[attack.profile]}.")
    if view == "fakes":
        _fakes(experiment, ratings, specs)
    elif outcome := outcome_of(experiment, ratings, specs):
        said, shown = experiment.conclusions(outcome, ratings), specs
        if view == "weighting":
            if not (twins := twins_among(outcome.figures)):
                raise CfvizError("Only a KNN has significance weighting. Add one under Models.")
            said, shown = effect_of_weighting(outcome), (*twins, *twins.values())
        figures = {name: (title, FORMATS[name]) for name, title in figure_titles(ratings).items()}
        _curves(outcome, shown, f"Fakes added to {ratings.n_users:,} real users", figures, said)


def _choose_attack(ratings: Ratings) -> Attack:
    bare: dict[str, Any] = {"label_visibility": "collapsed"}
    goals = {goal: goal.title() for goal in GOALS[: 1 if ratings.implicit else None]}
    goal = link.buttons("Goal", "goal", goals, size="large", **bare)
    item = pickers.pick("Item", "item", ratings, "item", natural_target(ratings, goal), **bare)
    profiles = {name: f"{name.title()} profile" for name in PROFILES}
    profile = link.choice("Profile", "profile", profiles, "average", width=190, **bare)
    return Attack(ratings.item_labels[item], goal, profile)


def _fakes(experiment: Shilling, ratings: Ratings, specs: Iterable[Spec]) -> None:
    spec = next((one for one in specs if one.model.name == "user-knn"), Spec.parse("user-knn"))
    with st.spinner("Adding the fakes"):
        among_real = cache.shared(disguise)(experiment, ratings, spec)
    for column, beta in zip(st.columns(2), among_real.tables, strict=False):
        with column:
            how = f"with significance weighting (β = {beta:g})" if beta else "without weighting"
            real, fake = (
                f"{mean:z.3f}".replace("-", "−") for mean in among_real.mean_similarity(beta)
            )
            means = f"Mean similarity: {fake} to a fake (framed), {real} to a real user."
            st.markdown(f"**{among_real.measure}, {how}**  \n{means}")
            layout.chart(charts.fakes_among_users(among_real, beta), f"stress-fakes-{beta:g}", how)


def cold_start(ratings: Ratings) -> None:
    experiment, cut = ColdStart(), len(Newcomers.of(ratings).users)
    specs = _method(
        f"{cut:,} of the {ratings.n_users:,} users are cut to a few known ratings, and tested on "
        "the same held-out ones at every step."
    )
    if outcome := outcome_of(experiment, ratings, specs):
        figures = {
            "ndcg": (f"nDCG@{list_length(ratings)} (higher is better)", ".2f"),
            "rmse": ("RMSE (lower is better)", ".2f"),
        }
        said = experiment.conclusions(outcome, ratings)
        _curves(outcome, outcome.figures, "Ratings known of the user", figures, said)


def long_tail(ratings: Ratings) -> None:
    experiment = LongTail()
    specs = _method(
        f"How often each item is rated, and how often it is in a top-{list_length(ratings)} list. "
        "Each row is drawn to its own tallest bar."
    )
    if outcome := outcome_of(experiment, ratings, specs):
        st.markdown(md(experiment.conclusions(outcome, ratings)["shown"]))
        shown = {spec: curve[0] for spec, curve in outcome.curves("shown").items()}
        figure = charts.spread(popularity(ratings), shown)
        layout.chart(figure, "stress-long-tail", "Recommendations along the popularity curve")


def _method(sentence: str) -> tuple[Spec, ...]:
    with st.container(**_BAR):
        st.container().markdown(sentence)
        with layout.extra("models", width="content"):
            return choose_models()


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
