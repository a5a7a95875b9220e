"""The models that are shown side by side: their choice, their settings, and a card for each."""

from collections.abc import Callable, Mapping

import streamlit as st

from cfviz.charts import theme
from cfviz.errors import CfvizError
from cfviz.models import MODELS, Model, Spec
from cfviz.models.seen import SEEN
from cfviz.numbers import Figures
from cfviz.recommending.lists import Listing
from cfviz.ui import controls, forms, link, progress
from cfviz.ui.ranked import Card, RankedRow
from cfviz.ui.text import md
from cfviz.views.recommend import SHOWN, Lineup, RecommendView

_RANKINGS = {"votes": "Votes", "prediction": "Predicted rating"}


def title(key: str, spec: Spec) -> str:
    return f"{spec.model.title} {key.removeprefix(spec.model.name)}".strip()


def fit_all(view: RecommendView) -> tuple[dict[str, Model], dict[str, str]]:
    """The models that fit, and the reason for each that does not."""
    models, refusals = dict[str, Model](), dict[str, str]()
    with progress.bar("Training the models") as report:
        on_epoch = progress.by_epoch(lambda part: report((len(models) + part) / len(view.lineup)))
        for key, spec in view.lineup.items():
            try:
                models[key] = view.fitted(spec, on_epoch)
            except CfvizError as refusal:
                refusals[key] = str(refusal)
    return models, refusals


def cards(
    view: RecommendView,
    refusals: Mapping[str, str],
    fill: Callable[[str], tuple[str, list[RankedRow]]],
) -> list[Card]:
    """A card for each model. `fill` gives the subtitle and the rows of one that did fit."""

    def card(key: str, spec: Spec) -> Card:
        subtitle, rows = ("", []) if key in refusals else fill(key)
        subtitle = " · ".join(filter(None, [forms.summary(spec.changes), subtitle]))
        empty, color = refusals.get(key, "Nothing to list."), theme.model_color(spec.model.name)
        return Card(title(key, spec), subtitle, rows, empty, color)

    return [card(key, spec) for key, spec in view.lineup.items()]


def interval(view: RecommendView, one: Listing, place: int) -> str:
    if one.intervals is None:
        return ""
    return Figures.of(view.ratings).between(one.intervals.low[place], one.intervals.high[place])


def choose(view: RecommendView) -> None:
    """A popover to add and remove models, and to change one's settings."""
    lineup = view.lineup
    titles = {n: t for n, t in SHOWN.titles.items() if MODELS[n].suits(view.ratings)}
    titles |= {key: title(key, spec) for key, spec in lineup.items()}

    def save_models(keys: list[str]) -> None:
        _save({key: lineup.get(key) or Spec.parse(key) for key in keys})

    with st.popover("Models", icon=":material/tune:"):
        binding = link.bound("models", list(lineup), save_models)
        st.pills(
            "Show", titles, selection_mode="multi", format_func=lambda k: md(titles[k]), **binding
        )
        key = st.selectbox("Settings of", lineup, format_func=titles.__getitem__)
        with st.grid(3):
            forms.settings_form(lineup[key], "settings", lambda new: _save(lineup | {key: new}))
            controls.number("Seed", RecommendView.seed, st.number_input)
        if view.ratings.implicit or view.has(RecommendView.seen):
            controls.choice("Lists may hold", RecommendView.seen, SEEN)


def choose_ranking(lineup: Lineup) -> None:
    neighbors = {key: spec for key, spec in lineup.items() if spec.model.neighbor_axis}
    rankings = {vars(spec.settings)["rank_by"] for spec in neighbors.values()}

    def save(ranking: str) -> None:
        _save(lineup | {key: spec.replace(rank_by=ranking) for key, spec in neighbors.items()})

    if rankings:
        binding = link.bound("ranking", rankings.pop() if len(rankings) == 1 else None, save)
        st.segmented_control(
            "KNN ranks by", _RANKINGS, format_func=_RANKINGS.__getitem__, required=True, **binding
        )


def _save(lineup: Lineup) -> None:
    link.change(RecommendView.models.to(list(lineup.values())))
