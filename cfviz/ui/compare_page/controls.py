"""Choosing the models and the protocol. All of it lives in the link."""

from dataclasses import replace
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation import splits
from cfviz.evaluation.comparison import refusal
from cfviz.evaluation.protocol import LIMITS, SPLITS, TASKS, Protocol
from cfviz.models import MODELS, Spec, default_lineup
from cfviz.models.surprise_models import SURPRISE_MEASURES
from cfviz.ratings import Ratings
from cfviz.ui import data, forms, link
from cfviz.ui.compare_page.request import Request
from cfviz.ui.text import md

MOST_MODELS = 24

_refusal = cache.shared(refusal)
_obstacle = cache.shared(splits.obstacle)


def chosen() -> list[Spec]:
    if link.get_all("model") == [""]:
        return []
    specs = link.parsed_all("model", Spec.parse) or default_lineup(data.current())
    return list(dict.fromkeys(specs))[:MOST_MODELS]


def _choose(specs: list[Any]) -> None:
    texts = list(dict.fromkeys(map(str, specs)))
    if len(texts) > MOST_MODELS:
        st.toast(f"A comparison takes up to {MOST_MODELS} models. Switch one off first.")
    else:
        link.put(model=texts or "")


def models() -> list[Spec]:
    """A switch for each model. One that was added stays on offer when it is switched off."""
    specs = chosen()
    usual = [Spec.parse(name) for name in MODELS if not name.startswith("surprise-")]
    offered = st.session_state.setdefault("compare offered", {})
    offered |= {str(spec): md(spec.label) for spec in (*usual, *specs)}
    st.pills(
        "Models",
        list(offered),
        selection_mode="multi",
        format_func=offered.get,
        label_visibility="collapsed",
        wrap=True,
        **link.bound("models", [str(spec) for spec in specs], _choose),
    )
    return specs


def add_model(specs: list[Spec]) -> None:
    def draft(spec: Spec) -> None:
        st.session_state["compare draft"] = spec

    with st.popover("Add a model", icon=":material/add:"):
        spec = st.session_state.get("compare draft") or Spec.parse("user-knn")
        titles = {name: model.title for name, model in MODELS.items()}
        picking = link.bound("draft", spec.model.name, lambda name: draft(Spec.parse(name)))
        with st.container(horizontal=True, vertical_alignment="bottom", width=560):
            st.selectbox("Model", titles, format_func=titles.__getitem__, **picking)
            st.button(
                "Add",
                type="primary",
                on_click=lambda: _choose([*specs, st.session_state.get("compare draft", spec)]),
            )
        st.caption(md(spec.model.about) + " Add it as often as you like, with other settings.")
        with st.container(horizontal=True, width=560, key="compare-draft-settings"):
            forms.settings_form(spec, "draft", draft)


def check_with_surprise(specs: list[Spec]) -> None:
    twins = [twin for spec in specs if (twin := _surprise_version(spec)) and twin not in specs]
    st.button(
        "Check with Surprise",
        icon=":material/fact_check:",
        help="Adds the Surprise library's own versions of the chosen models, on the same folds. "
        "They are much slower. Its KNN has no β, so those numbers differ.",
        disabled=not twins,
        on_click=_choose,
        args=[[*specs, *twins]],
    )


def _surprise_version(spec: Spec) -> Spec | None:
    name, settings = spec.model.name, vars(spec.settings)
    if name in ("user-knn", "item-knn"):
        known = settings["similarity"] in SURPRISE_MEASURES
        return Spec.parse("surprise-knn").replace(
            k=settings["k"],
            axis=name.removesuffix("-knn"),
            similarity=settings["similarity"] if known else "pearson-corated",
        )
    twin = f"surprise-{name}"
    return Spec.parse(twin).replace(**spec.changes) if twin in MODELS else None


def protocol(ratings: Ratings) -> Protocol:
    usual = Protocol(folds=max(min(Protocol.folds, len(ratings)), 2))
    obstacles = {name: _obstacle(ratings, replace(usual, split=name)) for name in SPLITS}
    if all(obstacles.values()):
        raise CfvizError(f"There is nothing to compare yet. {obstacles[usual.split]}")

    def number(label: str, name: str, most: float = float("inf"), **style: Any) -> dict[str, Any]:
        low, high = LIMITS[name]
        ends = low, min(high, most)
        return {name: link.number(label, name, vars(usual)[name], *ends, st.number_input, **style)}

    with st.popover("Protocol", icon=":material/tune:"), st.container(width=440):
        with st.container(horizontal=True):
            offered = {name: title for name, title in SPLITS.items() if not obstacles[name]}
            choices: dict[str, Any] = {"split": link.choice("Split", "split", offered)}
            if replace(usual, **choices).cross_validates:
                choices |= number("Folds", "folds", len(ratings))
            elif choices["split"] != "last":
                choices |= number("Share held out", "test_share", step=0.05)
        for why in dict.fromkeys(filter(None, obstacles.values())):
            titles = " and ".join(f"“{SPLITS[name]}”" for name in SPLITS if obstacles[name] == why)
            st.caption(f"{titles} cannot be used. {why}")
        with st.container(horizontal=True):
            choices |= number("List length", "cutoff")
            choices["threshold"] = _threshold(ratings)
        with st.container(horizontal=True):
            choices |= number("Seed", "seed")
            about = "Settings tried for each model, inside each training fold. 0 is off."
            choices |= number("Tuning trials", "tune", step=5, help=about)
            if choices["tune"] and not ratings.implicit:
                choices["tune_for"] = link.choice("Tune for", "tune_for", TASKS)
    return replace(usual, **choices)


def _threshold(ratings: Ratings) -> float | None:
    scale, implicit = ratings.scale, ratings.implicit
    usual = 0.0 if implicit else scale.liked_from
    about = f"The lowest held-out {'count' if implicit else 'rating'} that a list should find."
    style = {"format": "%g", "step": 1.0 if implicit else scale.span / 8, "help": about}
    ends = scale.low, scale.high
    value = link.number("Relevant from", "threshold", usual, *ends, st.number_input, **style)
    return None if value == usual else value


def warn_of_misfits(request: Request) -> None:
    """Before anything runs."""
    reasons = [md(why) for spec in request.specs if (why := _refusal(spec, request.ratings))]
    if reasons:
        listed = "".join(f"\n- {why}" for why in dict.fromkeys(reasons))
        st.warning(f"**These will be left out:**{listed}", icon=":material/memory:")
        link.page_link("data", "Filter the data", ":material/filter_alt:", tab="matrix")
