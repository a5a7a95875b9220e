"""Choosing the models and the protocol."""

from collections.abc import Iterable
from typing import cast

import streamlit as st

from cfviz import cache
from cfviz.evaluation.comparison import refusal
from cfviz.evaluation.protocol import SPLITS, TASKS
from cfviz.evaluation.request import Request
from cfviz.models import MODELS, Spec
from cfviz.models.twins import surprise_check
from cfviz.ui import controls, forms, link
from cfviz.ui.compare_page import future
from cfviz.ui.text import md
from cfviz.views.base import Link
from cfviz.views.compare import MOST_MODELS, CompareView, obstacles
from cfviz.words import listed

_refusal = cache.shared(refusal)


def _offered(view: CompareView) -> list[Spec]:
    """One that was added stays on offer when it is switched off."""
    added = {*view.request.chosen, *view.off} - {*view.usual_models}
    return [*view.usual_models, *sorted(added, key=str)]


def _choose(specs: Iterable[Spec]) -> None:
    view, chosen = cast(CompareView, link.view_with(CompareView.models)), [*dict.fromkeys(specs)]
    if len(chosen) > MOST_MODELS:
        st.toast(f"A comparison takes up to {MOST_MODELS} models. Switch one off first.")
        return
    off = [spec for spec in _offered(view) if spec not in (*chosen, *view.usual_models)]
    link.change(CompareView.models.to(chosen), CompareView.off.to(off[-MOST_MODELS:]))


def models(view: CompareView) -> None:
    """A switch for each model. The baselines need none, since they always run."""
    offered = {str(spec): spec for spec in _offered(view)}
    labels = {text: md(spec.label) for text, spec in offered.items()}
    chosen = [text for text, spec in offered.items() if spec in view.request.chosen]
    st.pills(
        "Models",
        list(offered),
        selection_mode="multi",
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        wrap=True,
        **link.bound("models", chosen, lambda texts: _choose(offered[text] for text in texts)),
    )


def add_model(view: CompareView) -> None:
    def draft(spec: Spec) -> None:
        st.session_state["compare draft"] = spec

    popover = st.popover("Add a model", icon=":material/add:", key="compare-add", on_change="rerun")
    if not popover.open:
        return
    spec, chosen = st.session_state.get("compare draft") or Spec.parse("user-knn"), view.models
    titles = {name: model.title for name, model in MODELS.items()}
    picking = link.bound("draft", spec.model.name, lambda name: draft(Spec.parse(name)))
    with popover, st.container(width=560):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox("Model", titles, format_func=titles.__getitem__, **picking)
            st.button(
                "Add",
                type="primary",
                on_click=lambda: _choose([*chosen, st.session_state.get("compare draft", spec)]),
            )
        st.caption(md(spec.model.about) + " Add it as often as you like, with other settings.")
        with st.container(horizontal=True, key="compare-draft-settings"):
            forms.settings_form(spec, "draft", draft)
        twins = [twin for one in chosen for twin in surprise_check(one) if twin not in chosen]
        if twins and not view.ratings.implicit:
            st.button(
                "Check with Surprise",
                icon=":material/fact_check:",
                help="Adds the Surprise library's own versions of the chosen models, and ours with "
                "the same settings. Its KNN has no β, so those numbers differ.",
                on_click=_choose,
                args=[[*chosen, *twins]],
            )


def protocol(view: CompareView) -> None:
    popover = st.popover("Protocol", icon=":material/tune:", key="compare-how", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=440):
        _split(view)
        future.seen(view)
        with st.container(horizontal=True):
            controls.number("List length", CompareView.cutoff, st.number_input)
            _threshold(view)
        with st.container(horizontal=True):
            controls.number("Seed", CompareView.seed, st.number_input)
            about = "Settings tried for each model, inside each training fold. 0 is off."
            controls.number("Tuning trials", CompareView.tune, st.number_input, step=5, help=about)
            if CompareView.tune_for.when(view):
                controls.choice("Tune for", CompareView.tune_for, TASKS)


def _split(view: CompareView) -> None:
    why_not = obstacles(view.ratings)
    with st.container(horizontal=True):
        offered = {name: title for name, title in SPLITS.items() if not why_not[name]}
        controls.choice("Split", CompareView.split, offered | {"fixed": "A test file"})
        if CompareView.folds.when(view):
            parts = "Windows" if view.split == "rolling" else "Folds"
            controls.number(parts, CompareView.folds, st.number_input)
    with st.container(horizontal=True):
        if CompareView.test_from.when(view):
            future.moment(view, view.split, "test-from")
        if CompareView.test_share.when(view):
            controls.number("Share held out", CompareView.test_share, st.number_input, step=0.05)
    for why in dict.fromkeys(filter(None, why_not.values())):
        titles = listed(f"“{SPLITS[name]}”" for name in SPLITS if why_not[name] == why)
        st.caption(f"{titles} cannot be used. {why}")


def _threshold(view: CompareView) -> None:
    scale, implicit = view.ratings.scale, view.ratings.implicit
    about = f"The lowest held-out {'count' if implicit else 'rating'} that a list should find."
    style = {"format": "%g", "step": 1.0 if implicit else scale.span / 8, "help": about}
    controls.number("Relevant from", CompareView.threshold, st.number_input, **style)


def warn_of_misfits(request: Request) -> None:
    """Before anything runs."""
    reasons = [md(why) for spec in request.specs if (why := _refusal(spec, request.ratings))]
    if reasons:
        lines = "".join(f"\n- {why}" for why in dict.fromkeys(reasons))
        st.warning(f"**These will be left out:**{lines}", icon=":material/memory:")
        offer_the_filter()


def offer_the_filter() -> None:
    link.anchor(Link.to("data", tab="matrix"), "Filter the data", ":material/filter_alt:")
