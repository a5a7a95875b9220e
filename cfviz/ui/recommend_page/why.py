"""The answer to "Why this?", in a dialog that the link can open."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from cfviz.charts.terms import terms_table
from cfviz.models import Model, Spec
from cfviz.numbers import Figures, fixed, places_for
from cfviz.recommending.lists import Listing, follows_the_trend
from cfviz.recommending.reasons import Reason, reason
from cfviz.recommending.wording import written_score
from cfviz.ui import link
from cfviz.ui.text import bold, md
from cfviz.views.base import Link
from cfviz.views.recommend import RecommendView
from cfviz.walkthrough.wording import spoken
from cfviz.words import counted


def open_reason(action: str) -> None:
    """Handles a click whose action is a model's key and an item's index."""
    key, _, item = action.rpartition(":")
    link.change(RecommendView.why.to((key, int(item))))


def show(view: RecommendView, listings: Mapping[str, Listing]) -> None:
    """The reason that the link asks for, if any."""
    if view.why and (key := view.why[0]) in listings:
        _dialog(view, view.lineup[key], listings[key], view.why[1])


@st.dialog("Why this?", width=760, on_dismiss=lambda: link.change(RecommendView.why.to(None)))
def _dialog(view: RecommendView, spec: Spec, listed: Listing, item: int) -> None:
    model, user, is_you = view.serving(spec), view.person, view.tab == "try"
    train, name = model.train, md(model.title)
    who = "you" if is_you else bold(spoken(train, "user", user))
    title = bold(spoken(train, "item", item))
    if item not in listed.items and view.seen == "exclude" and train.has(user, np.array([item]))[0]:
        have, had = "You have" if is_you else f"{who} has", "had" if train.implicit else "rated"
        st.markdown(f"{have} already {had} {title}, so it is not in {name}'s list.")
    elif listed.kind == "popularity":
        start = f"{name} has nothing to go on for {who}, so it" if listed.fallback else name
        popularity = _popularity(model, item, title, view.ratings.n_users)
        st.markdown(f"{start} lists {popularity}{_absence(listed, item)}")
    elif not model.explains:
        st.markdown(f"{name} gives no reasons. {md(model.about)}{_absence(listed, item)}")
    else:
        found = reason(model, user, item)
        st.markdown(_sentence(model, who, title, found, is_you) + _absence(listed, item))
        _terms(found)
    if is_you:
        st.caption("Add yourself to the data to see this cell worked out in full.")
    else:
        _worked_out(view, spec, item)


def _popularity(model: Model, item: int, title: str, everyone: int) -> str:
    users = counted(model.train.counts("item")[item], "user")
    if not follows_the_trend(model):
        return f"the popular items. {title} has **{users}**, of {everyone:,}."
    score = written_score(model.newcomer_scores()[item], "popularity")
    return f"what is popular lately. {title} has {users}, who fade with age to **{score}**."


def _absence(listed: Listing, item: int) -> str:
    return "" if item in listed.items else f" It is not in this list of {len(listed.items)}."


def _terms(found: Reason) -> None:
    if found.terms:
        st.html(terms_table(found.terms, found.notes))
    if found.rest:
        total = fixed(sum(found.rest), places_for(term.value for term in found.terms), "+")
        more = "One smaller term adds" if len(found.rest) == 1 else "{:,} smaller terms add"
        st.markdown(f"{more.format(len(found.rest))} **{total}**.")


def _worked_out(view: RecommendView, spec: Spec, item: int) -> None:
    cell = {"user": view.ratings.user_labels[view.user], "item": view.ratings.item_labels[item]}
    if spec.model.walkthrough:
        label = "Work this cell out step by step"
        link.anchor(Link.to("walkthrough", model=spec, **cell), label, ":material/footprint:")
    elif spec.model.has_factors:
        target = Link.to("factors", model=spec, **cell, seed=[view.seed] if view.seed else [])
        link.anchor(target, "See this cell in Factors", ":material/scatter_plot:")


def _sentence(model: Model, who: str, title: str, found: Reason, is_you: bool) -> str:
    kind, scale = model.score_kind, model.train.scale
    score = f"**{written_score(found.score, kind)}**"
    amount = f"a total of {score} votes" if kind == "votes" else f"a {kind} of {score}"
    if kind == "predicted rating" and (clipped := scale.clip(found.score)) != found.score:
        amount += f" (clipped to {clipped:g})"
    sentence = f"For {who}, {md(model.title)} gives {title} {amount}"
    if found.base:
        sentence += (
            f", starting from the {md(found.base.label.lower())} ({fixed(found.base.value, 2)})"
        )
    if found.interval:
        between = Figures.of(model.train).between(*found.interval)
        sentence += f". It is 80% sure of a rating from **{between}**"
    if leader := found.leader:
        label = f"**{md(leader.label)}**"
        if leader.source and leader.source[0] == "user":
            label = f"the neighbor {label}"
        elif leader.source:
            label += f", in {'your' if is_you else 'their'} history"
        sentence += f". The most comes from {label}"
    return sentence + (". A vote is similarity × stars." if kind == "votes" else ".")
