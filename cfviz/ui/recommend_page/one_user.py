"""One user's history beside several models' lists."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from cfviz.models import Model
from cfviz.ratings import Ratings
from cfviz.recommending.lists import Listing, favorites, times_listed
from cfviz.recommending.wording import written_score
from cfviz.ui import controls, forms, hand_over, layout, pickers, ranked
from cfviz.ui.ranked import Card, RankedRow
from cfviz.ui.recommend_page import lineup, why
from cfviz.ui.text import bold, md
from cfviz.views.recommend import RecommendView
from cfviz.walkthrough.wording import spoken
from cfviz.words import counted

_PRESENTED = 6  # rows that fit a projector


def show(view: RecommendView) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", key="control-row"):
        pickers.choose("User", RecommendView.user)
        lineup.choose_ranking(view.lineup)
        with layout.extra("lists", horizontal=True, vertical_alignment="bottom", width="content"):
            controls.number("Top", RecommendView.n, st.number_input, width=130)
            lineup.choose(view)
            _hand_over(view)
    if layout.presenting() and not view.has(RecommendView.n):
        view = view.changed(RecommendView.n.to(_PRESENTED))
    models, refusals = lineup.fit_all(view)
    with st.spinner("Ranking the items"):
        listings = view.listings(models, view.n)
    shared = times_listed(one.items for one in listings.values())

    def fill(key: str) -> tuple[str, list[RankedRow]]:
        one = listings[key]
        kind = "with its 80% interval" if one.intervals else one.kind
        return kind, [_row(view, key, one, place, shared) for place in range(len(one.items))]

    st.markdown(_sentence(view, listings, shared))
    ranked.show([_history(view), *lineup.cards(view, refusals, fill)], "lists", why.open_reason)
    layout.footnote(_notes(view, models, listings))
    why.show(view, listings)


def _hand_over(view: RecommendView) -> None:
    specs = view.lineup
    with st.popover("Hand over", icon=":material/download:"):
        key = st.selectbox("Model", specs, format_func=lambda key: specs[key].label)
        hand_over.show(specs[key], view.ratings, view.seed, view.seen, "hand-over", view.n)


def _row(
    view: RecommendView, key: str, one: Listing, place: int, shared: Mapping[int, int]
) -> RankedRow:
    item, score = int(one.items[place]), written_score(one.scores[place], one.kind, one.scores)
    row = _item_row(view.ratings, item, f"★ {score}" if one.kind == "predicted rating" else score)
    details = [lineup.interval(view, one, place) or row.detail]
    if (support := one.support[place]) is not None:
        details.append(counted(support, "neighbor"))
    if one.had[place]:
        details.append("had before")
    return replace(row, detail=" · ".join(details), lists=shared[item], action=f"{key}:{item}")


def _item_row(ratings: Ratings, item: int, value: str) -> RankedRow:
    counts = ratings.counts("item")
    popularity = counted(counts[item], "user" if ratings.implicit else "rating")
    return RankedRow(ratings.names("item")[item], value, popularity, counts[item] / counts.max())


def _history(view: RecommendView) -> Card:
    ratings, n = view.ratings, view.n
    items, values = favorites(ratings, view.user)
    rows = [_item_row(ratings, i, f"{v:g}") for i, v in zip(items[:n], values, strict=False)]
    what = "counts" if ratings.implicit else "ratings"
    subtitle = f"top of {len(items):,} {what}" if len(items) > n else what
    return Card("History", subtitle, rows, "Nothing yet.")


def _sentence(view: RecommendView, lists: Mapping[str, Listing], shared: Mapping[int, int]) -> str:
    name = bold(spoken(view.ratings, "user", view.user))
    if not lists:
        which = "The model" if len(view.lineup) == 1 else "Each model"
        return f"{which} failed on this data, for the reason below. Change it under **Models**."
    if not view.ratings.counts("user")[view.user]:
        return f"With no history for {name}, every model falls back on the popular items."
    if not shared:
        return f"There is nothing left to recommend to {name}."
    agreed = sum(times > 1 for times in shared.values())
    marked = f"{agreed} of them in more than one list (shaded)" if agreed else "with none shared"
    items = counted(len(shared), "item")
    picks = f"the models pick {items}, {marked}" if len(lists) > 1 else f"the model picks {items}"
    return f"For {name}, {picks}. **Click one to see why.**"


def _notes(view: RecommendView, models: Mapping[str, Model], lists: Mapping[str, Listing]) -> str:
    kinds = {one.kind for one in lists.values()}
    notes = ["★ marks a predicted rating."] * ("predicted rating" in kinds)
    if kinds - {"predicted rating"}:
        notes.append(
            "Other scores only order their own list."
            if notes
            else "Scores only order their own list."
        )
    notes.append("The bars show popularity.")
    for key, model in models.items():
        spec = view.lineup[key]
        notes.append(md(forms.worked_out(spec, model.settings, lineup.title(key, spec))))
    return " ".join(notes)
