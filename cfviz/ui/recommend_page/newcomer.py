"""Try it yourself: a new person rates a few items, and every model folds them in."""

import streamlit as st

from cfviz.io import edits
from cfviz.models.serving import free_name
from cfviz.numbers import Figures
from cfviz.recommending.lists import Listing, beyond_popular
from cfviz.ui import data, layout, link, outbox, pickers, ranked
from cfviz.ui.ranked import RankedRow
from cfviz.ui.recommend_page import lineup, rating_card, why
from cfviz.ui.text import md
from cfviz.views.recommend import POPULAR, RecommendView
from cfviz.words import counted

_TOP, _PRESENTED_TOP = 5, 3


def show(view: RecommendView) -> None:
    sentence, ratings = st.container(key="outcome"), view.ratings
    top = _PRESENTED_TOP if layout.presenting() else _TOP
    form, results = st.columns([1, 3.7])
    with form:
        pickers.search("Find a title", RecommendView.find)
        rating_card.show(view)
        _add_button(view)
    with results:
        models, refusals = lineup.fit_all(view)
        with st.spinner("Folding you in"):
            listings = view.listings(models, top)

        def fill(key: str) -> tuple[str, list[RankedRow]]:
            one, usual = listings[key], listings[POPULAR].items
            rows = [
                RankedRow(
                    ratings.names("item")[item],
                    *_prediction(view, one, place),
                    shaded=item not in usual,
                    action=f"{key}:{item}",
                )
                for place, item in enumerate(one.items)
            ]
            return "falls back" if one.fallback and view.rate else "", rows

        ranked.show(lineup.cards(view, refusals, fill), "new-lists", why.open_reason)
    sentence.markdown(f"{_sentence(view, listings, top)} {_doubt(view, listings)}")
    why.show(view, listings)


def _prediction(view: RecommendView, one: Listing, place: int) -> tuple[str, str]:
    """These lists are too many for numbers, but for those that come with a range."""
    if one.intervals is None:
        return "", "had before" * bool(one.had[place])
    figures = Figures.of(view.ratings)
    return f"★ {figures.rough(one.scores[place])}", lineup.interval(view, one, place)


def _sentence(view: RecommendView, listings: dict[str, Listing], top: int) -> str:
    if not view.rate:
        return (
            "The models know nothing of you yet, so they fall back on the popular items: the "
            f"**cold start**. {'Pick' if view.ratings.implicit else 'Rate'} a few titles."
        )
    others = [one for key, one in listings.items() if key != POPULAR]
    personal, places = beyond_popular(others, listings[POPULAR])
    if not places:
        return "You have rated everything, so there is nothing left to recommend."
    given = counted(len(dict(view.rate)), "like" if view.ratings.implicit else "rating")
    return (
        f"After {given}, **{personal} of {places}** places go to "
        f"items beyond the popular top {top} (shaded). Click one to see why."
    )


def _doubt(view: RecommendView, listings: dict[str, Listing]) -> str:
    key = next((key for key, one in listings.items() if one.intervals), None)
    if key is None:
        return ""
    spec, figures = view.lineup[key], Figures.of(view.ratings)
    now, cold = (v.doubt(spec) for v in (view, view.changed(RecommendView.rate.to(None))))
    return (
        f"{md(spec.model.title)}'s 80% intervals for you are **{figures.answer(now)}** wide, "
        f"against {figures.answer(cold)} at the start."
    )


def _add_button(view: RecommendView) -> None:
    unused = free_name(view.ratings)

    def add() -> None:
        outbox.deliver()  # ratings may have come with this click
        name, labels = st.session_state["newcomer"].strip() or unused, view.ratings.item_labels
        given = {labels[item]: value for item, value in rating_card.with_latest_ratings().rate}
        data.edit(lambda ratings: (edits.add_user(ratings, name, given), f"Add {name}"))
        if (grown := data.current()) != view.ratings:
            rating_card.forget()
            link.read(RecommendView(grown))
            link.change(RecommendView.tab.to(None), RecommendView.user.to(grown.n_users - 1))

    with layout.extra("add-person", horizontal=True, gap="xsmall", wrap=False):
        st.text_input("Your name", key="newcomer", placeholder=unused, label_visibility="collapsed")
        st.button("Add to data", on_click=add, disabled=not view.rate)
