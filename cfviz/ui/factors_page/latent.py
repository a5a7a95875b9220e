"""The map of latent space, and the items at the ends of each factor."""

import numpy as np
import streamlit as st

from cfviz.charts import theme
from cfviz.charts.latent_map import is_crowded, map_chart
from cfviz.factorization import latent
from cfviz.models import FactorModel
from cfviz.models.serving import well_known
from cfviz.numbers import fixed
from cfviz.ui import controls, layout, link, pickers, ranked
from cfviz.ui.factors_page.choosing import fitted
from cfviz.ui.ranked import Card, RankedRow
from cfviz.ui.text import md
from cfviz.views.factors import FactorsView

_NEAREST = 7


def show_map(view: FactorsView) -> None:
    model, ratings = fitted(view), view.ratings
    picture, side = st.columns([2.7, 1])
    with side:
        item = pickers.choose("Find an item", FactorsView.item)
        nearest, cosines = model.similar_items(item, _NEAREST, well_known(ratings))

        def choose(chosen: int | str) -> None:
            link.change(FactorsView.item.to(int(chosen)))

        rows = [
            RankedRow(ratings.names("item")[one], f"{cosine:.2f}", action=str(one))
            for one, cosine in zip(nearest, cosines, strict=True)
        ]
        card = Card("Nearest", "by the cosine of the factors", rows, "No item points the same way.")
        ranked.show([card], "nearest", choose)
        with_users = controls.toggle("Show users", FactorsView.users)
    space = latent.latent_map(model, np.append(nearest, item))
    with picture:
        st.markdown(f"Items that {md(model.title)} treats alike lie in the same direction.")
        height = 395 if layout.presenting() else 450
        lines = layout.lines_in(height)
        figure = map_chart(space, ratings, item, nearest, with_users, height, lines)
        with st.container(key="crowded" if is_crowded(space) else "roomy"):
            layout.chart(figure, "map", "Items and users in latent space", choose)
    notes = ["Click an item to see its nearest. Drag to zoom, and double-click to zoom out."]
    if space.kept is not None:
        notes.append(
            f"The {model.item_factors.shape[1]} factors are flattened to a plane that keeps "
            f"{space.kept:.0%} of their variance, so the nearest may not look nearest."
        )
    if len(space.items) < ratings.n_items:
        notes.append(f"It shows {len(space.items):,} of {ratings.n_items:,} items, the most rated.")
    layout.footnote(" ".join(notes))


def show_ends(view: FactorsView) -> None:
    model, ratings = fitted(view), view.ratings
    order, topics = latent.strongest_factors(model), model.has_topics
    top = st.container(horizontal=True, vertical_alignment="center")
    top.markdown(
        "These factors are never negative, so each is a topic that an item has more or less of."
        if topics
        else "Each factor is a line of taste: to lean to one end is to lean away from the other.",
        width="stretch",
    )
    a_page = 8 if topics else 4
    pages = {
        start: f"{start + 1} to {min(start + a_page, len(order))} of {len(order)}"
        for start in range(0, len(order), a_page)
    }
    with top:
        style: dict = {"label_visibility": "collapsed", "width": 170}
        start = (
            controls.choice("Strongest factors", FactorsView.start, pages, **style)
            if len(pages) > 1
            else 0
        )
    shown = order[start : start + a_page]
    ends = [
        latent.ends(model, factor, 5 if topics and not layout.presenting() else 4)
        for factor in shown
    ]
    for side in ["high"] if topics else ["high", "low"]:
        cards = [
            _end_card(model, f, both, side, topics) for f, both in zip(shown, ends, strict=True)
        ]
        ranked.show(cards, f"ends-{side}")
    known = len(latent.familiar(ratings))
    among = f", among the {known:,} most rated items" if known < ratings.n_items else ""
    layout.footnote(
        md(f"The strongest factors come first{among}. Titles and genres only label them.")
    )


def _end_card(model: FactorModel, factor: int, ends: latent.Ends, side: str, topic: bool) -> Card:
    items = getattr(ends, side)
    values, names = model.item_factors[items, factor], model.train.names("item")[items]
    rows = [
        RankedRow(name, fixed(value, 2), share=abs(value) / ends.largest)
        for name, value in zip(names, values, strict=True)
    ]
    title = f"Topic {factor + 1}" if topic else f"Factor {factor + 1}, {side}"
    genre = latent.shared_genre(model.train, items)
    color = theme.BLUE if side == "high" else theme.ORANGE
    return Card(title, genre and f"mostly {genre}", rows, "No item is at this end.", color)
