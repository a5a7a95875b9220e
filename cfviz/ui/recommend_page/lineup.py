"""Which models are shown side by side, and their settings."""

from collections import Counter
from collections.abc import Collection, Sequence

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.factorization.presets import preset, written
from cfviz.models import MODELS, Spec
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings
from cfviz.ui import forms, link

Lineup = dict[str, Spec]  # by the model's name, which a repeat follows with 2, 3 and so on
_MOST = 12
_RANKINGS = {"votes": "Votes", "prediction": "Predicted rating"}


def linked(ratings: Ratings, default: Sequence[str]) -> Lineup:
    """The models that the link names, or else the default ones."""
    specs = link.parsed_all("model", _parse)[:_MOST] or [Spec.parse(name) for name in default]
    seen, lineup = Counter[str](), {}
    for spec in specs:
        seen[name := spec.model.name] += 1
        lineup[name if seen[name] == 1 else f"{name}{seen[name]}"] = spec
    return {key: preset(spec, ratings) for key, spec in lineup.items()}


def with_settings(ratings: Ratings, names: Collection[str]) -> Lineup:
    """These models, with any settings that the link gives them."""
    chosen = linked(ratings, [])
    return {name: chosen.get(name) or preset(name, ratings) for name in names}


def title(key: str, spec: Spec) -> str:
    return f"{spec.model.title} {key.removeprefix(spec.model.name)}".strip()


def choose(lineup: Lineup, ratings: Ratings) -> None:
    """A popover to add and remove models, and to change one's settings."""
    titles = {name: model.title for name, model in MODELS.items() if not model.holds_gil}
    titles |= {key: title(key, spec) for key, spec in lineup.items()}

    def save_models(keys: list[str]) -> None:
        _save([lineup.get(key) or preset(key, ratings) for key in keys], ratings)

    def save(changed: Lineup) -> None:
        _save([*(lineup | changed).values()], ratings)

    with st.popover("Models", icon=":material/tune:"):
        binding = link.bound("models", list(lineup), save_models)
        st.pills("Show", titles, selection_mode="multi", format_func=titles.__getitem__, **binding)
        key = st.selectbox("Settings of", lineup, format_func=titles.__getitem__)
        with st.grid(3):
            forms.settings_form(lineup[key], "settings", lambda new: save({key: new}))


def choose_ranking(lineup: Lineup, ratings: Ratings) -> None:
    neighbors = {key: spec for key, spec in lineup.items() if issubclass(spec.model, KNN)}
    rankings = {vars(spec.settings)["rank_by"] for spec in neighbors.values()}

    def save(ranking: str) -> None:
        changed = {key: spec.replace(rank_by=ranking) for key, spec in neighbors.items()}
        _save([*(lineup | changed).values()], ratings)

    if rankings:
        binding = link.bound("ranking", rankings.pop() if len(rankings) == 1 else None, save)
        st.segmented_control(
            "KNN ranks by", _RANKINGS, format_func=_RANKINGS.__getitem__, required=True,
            size="large", **binding,
        )  # fmt: skip


def _parse(text: str) -> Spec:
    if (spec := Spec.parse(text)).model.holds_gil:
        raise CfvizError("Surprise's own models run on the Compare page only.")
    return spec


def _save(specs: list[Spec], ratings: Ratings) -> None:
    link.put(model=[written(spec, ratings) for spec in specs], why=None)
