"""The answer to "Why this?", in a dialog that the link can open."""

from collections.abc import Callable, Mapping

import streamlit as st

from cfviz.charts.terms import precision, terms_chart
from cfviz.factorization.presets import written
from cfviz.models import Model, Spec
from cfviz.models.factors import FactorModel
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings
from cfviz.recommending.lists import score_kind
from cfviz.recommending.reasons import Reason, reason
from cfviz.ui import layout, link
from cfviz.ui.recommend_page.lineup import Lineup
from cfviz.ui.text import md, mention


def opener(ratings: Ratings) -> Callable[[str], None]:
    """Handles a click whose action is a model's key and an item's index."""

    def open_reason(action: str) -> None:
        key, _, item = action.partition(":")
        link.put(why=f"{key}:{ratings.item_labels[int(item)]}")

    return open_reason


def show(specs: Lineup, models: Mapping[str, Model], user: int, linked: bool) -> None:
    """The reason that the link asks for, if any. Other pages know only `linked` users."""

    def parse(text: str) -> tuple[str, int]:
        name, _, label = text.partition(":")
        key = link.one_of(models)(name)
        return key, models[key].train.index("item", label)

    if asked := link.parsed("why", parse, None):
        key, item = asked
        _dialog(specs[key], models[key], user, item, linked)


@st.dialog("Why this?", width=860, on_dismiss=lambda: link.put(why=None))
def _dialog(spec: Spec, model: Model, user: int, item: int, linked: bool) -> None:
    train = model.train
    title, count = mention("item", train.names("item")[item]), train.counts("item")[item]
    if model.top_n([user], 1).fallback[0]:
        st.markdown(
            f"{model.title} has nothing to go on for this user, so it lists the popular items. "
            f"Of the {len(train):,} ratings, {title} has **{count:,}**."
        )
        return
    if not model.explains:
        st.markdown(f"{md(model.title)} gives no reasons. {md(model.about)}")
        return
    found = reason(model, user, item)
    st.markdown(_sentence(model, mention("user", train.names("user")[user]), title, found))
    if found.terms:
        layout.chart(terms_chart(found), "reason", "What each term adds to the score")
    if found.rest:
        form = precision(term.value for term in found.terms)
        more = "One smaller term adds" if len(found.rest) == 1 else "{:,} smaller terms add"
        st.markdown(f"{more.format(len(found.rest))} **{sum(found.rest):+{form}}**.")
    cell = {"user": train.user_labels[user], "item": train.item_labels[item]}
    if not linked:
        st.caption("Add yourself to the data to see this cell worked out in full.")
    elif isinstance(model, KNN):
        label = "See the predicted rating worked out in the Walkthrough"
        link.page_link("walkthrough", label, ":material/footprint:", model=spec.resolved, **cell)
    elif isinstance(model, FactorModel):
        label, icon = "See this cell on the Factors page", ":material/scatter_plot:"
        link.page_link("factors", label, icon, model=written(spec, train), **cell)


def _sentence(model: Model, user: str, title: str, found: Reason) -> str:
    kind, score = score_kind(model), f"**{found.score:{precision([found.score])}}**"
    amount = f"a total of {score} votes" if kind == "votes" else f"a {kind} of {score}"
    if (
        kind == "predicted rating"
        and (clipped := model.train.scale.clip(found.score)) != found.score
    ):
        amount += f" (clipped to {clipped:g})"
    sentence = f"For {user}, {model.title} gives {title} {amount}"
    if found.base:
        sentence += f", starting from the {found.base.label.lower()} of {found.base.value:z.2f}"
    if found.leader:
        axis = found.leader.source[0] if found.leader.source else None
        who = {"user": "the neighbor ", "item": "their own ", None: ""}[axis]
        sentence += f". The most comes from {who}**{md(found.leader.label)}**"
    return sentence + (". A vote is similarity × stars." if kind == "votes" else ".")
