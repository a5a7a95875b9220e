"""Try it yourself: a new person rates a few items, and every model folds them in."""

import math

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.models import SEVEN
from cfviz.models.settings import write
from cfviz.ratings import Ratings
from cfviz.recommending.lists import Listing, beyond_popular, listing, rating_steps
from cfviz.ui import data, layout, link, pickers, ranked
from cfviz.ui.ranked import Card, Row
from cfviz.ui.recommend_page import lineup, one_user, why
from cfviz.ui.text import md
from cfviz.words import counted

_TOP = 5
_SUGGESTED = 6
Given = dict[int, float]  # ratings by item, in the order of arrival


def show(ratings: Ratings) -> None:
    given: Given = dict(link.parsed_all("rate", lambda text: _parse(ratings, text)))
    sentence = st.container()
    form, results = st.columns([1, 3.2])
    with form:
        _search(ratings)
        _rating_card(ratings, given)
        _add_button(ratings, given)
    with results:
        specs = lineup.with_settings(ratings, [*SEVEN, "popular"])
        fitted, refusals = one_user.fit_all(specs, ratings)
        with st.spinner("Folding you in"):
            grown, user = _with_person(ratings, _free_name(ratings), given), ratings.n_users
            models = {key: model.fold_in(grown) for key, model in fitted.items()}
            listings = {key: listing(model, user, _TOP) for key, model in models.items()}

        def fill(key: str) -> tuple[str, list[Row]]:
            names, usual = ratings.names("item"), listings["popular"].items
            return "falls back" if listings[key].fallback and key != "popular" else "", [
                Row(names[item], shaded=item not in usual, action=f"{key}:{item}")
                for item in listings[key].items
            ]

        ranked.show(one_user.cards(specs, refusals, fill), "new-lists", why.opener(ratings))
    sentence.markdown(_sentence(given, listings))
    why.show(specs, models, user, linked=False)


def _sentence(given: Given, listings: dict[str, Listing]) -> str:
    if not given:
        return (
            "The models know nothing of you yet, so all fall back on the popular items: the "
            "**cold start**. Rate a few titles."
        )
    seven = [one for key, one in listings.items() if key != "popular"]
    personal, places = beyond_popular(seven, listings["popular"])
    if not places:
        return "You have rated everything, so there is nothing left to recommend."
    return (
        f"After {counted(len(given), 'rating')}, **{personal} of {places}** places go to "
        f"items beyond the popular top {_TOP} (shaded). Click one to see why."
    )


def _parse(ratings: Ratings, text: str) -> tuple[int, float]:
    label, _, number = text.rpartition(":")
    item, value = ratings.index("item", label), float(number)
    if not (0 < value < math.inf if ratings.implicit else ratings.scale.clip(value) == value):
        raise CfvizError("A count is above 0." if ratings.implicit else f"Use {ratings.scale}.")
    return item, value


def _search(ratings: Ratings) -> None:
    def save(typed: str) -> None:
        try:
            link.put(item=ratings.item_labels[pickers.find(ratings, "item", typed)])
        except CfvizError as refusal:
            st.toast(md(refusal))

    names = pickers.listed_names(ratings, "item", [])
    st.selectbox(
        "Find a title", names, index=None, placeholder="Find a title", label_visibility="collapsed",
        accept_new_options=len(names) < ratings.n_items, **link.bound("search", None, save),
    )  # fmt: skip


def _rating_card(ratings: Ratings, given: Given) -> None:
    """What was searched for and rated, then the best-known items. A click moves no row."""
    suggested = ratings.popular_items[:_SUGGESTED].tolist()
    sought = pickers.linked_index("item", ratings, "item", suggested[0])
    found = [item for item in dict.fromkeys([sought, *reversed(given)]) if item not in suggested]
    if link.get("item") and sought in suggested:
        suggested = [sought, *(item for item in suggested if item != sought)]
    steps = [1.0] if ratings.implicit else rating_steps(ratings.scale)

    def row(item: int) -> Row:
        values = sorted({*steps, given.get(item, steps[0])})
        choices = [
            (_button_text(ratings, value), f"{item}:{value}", given.get(item) == value)
            for value in values
        ]
        return Row(ratings.names("item")[item], choices=choices)

    def rate(action: str) -> None:
        item, value = action.split(":")
        now = dict(link.parsed_all("rate", lambda text: _parse(ratings, text)))
        if now.get(int(item)) == float(value):
            del now[int(item)]
        else:
            now[int(item)] = float(value)
        link.put(rate=[f"{ratings.item_labels[i]}:{write(v)}" for i, v in now.items()])

    with st.container(height=375 if found else "content", border=False):
        ranked.show([Card("", "", [row(item) for item in found + suggested])], "rate", rate)


def _button_text(ratings: Ratings, value: float) -> str:
    return "I clicked this" if ratings.implicit and value == 1 else f"{value:g}"


def _add_button(ratings: Ratings, given: Given) -> None:
    def add() -> None:
        name = st.session_state["newcomer"].strip() or _free_name(ratings)
        data.edit(lambda now: (_with_person(now, name, given), f"Add {name}"))
        if data.current() != ratings:
            link.put(user=name, tab="lists", rate=None, item=None)

    with layout.extra("add-person", horizontal=True, gap="xsmall", wrap=False):
        name = _free_name(ratings)
        st.text_input("Your name", key="newcomer", placeholder=name, label_visibility="collapsed")
        st.button("Add to data", on_click=add, disabled=not given)


def _free_name(ratings: Ratings) -> str:
    names = (f"You {number}".removesuffix(" 1") for number in range(1, ratings.n_users + 2))
    return next(name for name in names if name not in ratings.user_labels)


def _with_person(ratings: Ratings, name: str, given: Given) -> Ratings:
    return edits.add_user(ratings, name, {ratings.item_labels[i]: v for i, v in given.items()})
