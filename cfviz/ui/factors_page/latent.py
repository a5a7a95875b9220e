"""The map of latent space, and the items at the ends of each factor."""

import numpy as np
import streamlit as st

from cfviz.charts import theme
from cfviz.charts.latent_map import map_chart
from cfviz.factorization import latent
from cfviz.models import Spec
from cfviz.models.factors import FactorModel
from cfviz.ratings import Ratings
from cfviz.ui import layout, link, pickers, progress, ranked
from cfviz.ui.factors_page.controls import chart_height
from cfviz.ui.ranked import Card, Row
from cfviz.ui.text import md

_NEAREST = 7


def show_map(spec: Spec, ratings: Ratings) -> None:
    model: FactorModel = progress.fitted(spec, ratings)
    picture, side = st.columns([2.7, 1])
    with side:
        item = pickers.pick("Find an item", "item", ratings, "item", ratings.popular_items[0])
        nearest, cosines = model.similar_items(item, _NEAREST, latent.well_known(ratings))

        def choose(chosen: int | str) -> None:
            link.put(item=ratings.item_labels[int(chosen)])

        rows = [
            Row(ratings.names("item")[one], f"{cosine:.2f}", action=str(one))
            for one, cosine in zip(nearest, cosines, strict=True)
        ]
        card = Card("Nearest", "by the cosine of the factors", rows, "No item points the same way.")
        ranked.show([card], "nearest", choose)
        with_users = link.toggle("Show users", "users", ratings.n_users <= 30)
    space = latent.latent_map(model, np.append(nearest, item))
    with picture:
        st.markdown(f"Items that {model.title} treats alike lie in the same direction.")
        figure = map_chart(space, ratings, item, nearest, with_users, chart_height(440))
        layout.chart(figure, "map", "Items and users in latent space", choose)
    notes = ["Click an item to see its nearest. Drag to zoom, and double-click to zoom out."]
    if space.kept is not None:
        notes.append(
            f"The {model.settings.factors} factors are flattened to the plane that keeps the most "
            f"of their variance, here {space.kept:.0%}, so the nearest may not look nearest."
        )
    if len(space.items) < ratings.n_items:
        notes.append(f"It shows {len(space.items):,} of {ratings.n_items:,} items, the most rated.")
    st.caption(" ".join(notes))


def show_ends(spec: Spec, ratings: Ratings) -> None:
    model: FactorModel = progress.fitted(spec, ratings)
    order, topics = latent.strongest_factors(model), model.name == "nmf"
    top = st.container(horizontal=True, vertical_alignment="center")
    top.markdown(
        "NMF's factors are never negative, so each is a topic that an item has more or less of."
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
        start = link.choice("Strongest factors", "from", pages, **style) if len(pages) > 1 else 0
    shown = order[start : start + a_page]
    ends = [latent.ends(model, factor, 5 if topics else 4) for factor in shown]
    for side in ["high"] if topics else ["high", "low"]:
        cards = [
            _end_card(model, f, both, side, topics) for f, both in zip(shown, ends, strict=True)
        ]
        ranked.show(cards, f"ends-{side}")
    known = len(latent.familiar(ratings))
    among = f", among the {known:,} most rated items" if known < ratings.n_items else ""
    st.caption(
        md(f"The strongest factors come first{among}. The model never sees a title or a genre.")
    )


def _end_card(model: FactorModel, factor: int, ends: latent.Ends, side: str, topic: bool) -> Card:
    items = getattr(ends, side)
    values, names = model.item_factors[items, factor], model.train.names("item")[items]
    rows = [
        Row(name, f"{value:z.2f}", share=abs(value) / ends.largest)
        for name, value in zip(names, values, strict=True)
    ]
    title = f"Topic {factor + 1}" if topic else f"Factor {factor + 1}, {side}"
    genre = latent.shared_genre(model.train, items)
    color = theme.BLUE if side == "high" else theme.ORANGE
    return Card(title, genre and f"mostly {genre}", rows, "No item is at this end.", color)
