"""The items most like a chosen one, by each model's own idea of alike."""

import streamlit as st

from cfviz.models.serving import well_known
from cfviz.numbers import fixed, places_for
from cfviz.recommending.lists import times_listed
from cfviz.ui import controls, layout, link, pickers, ranked, waiting
from cfviz.ui.ranked import RankedRow
from cfviz.ui.recommend_page import lineup
from cfviz.ui.text import bold, md
from cfviz.views.recommend import RecommendView, relating
from cfviz.walkthrough.wording import spoken


def show(view: RecommendView) -> None:
    ratings, item = view.ratings, view.item
    with st.container(horizontal=True, vertical_alignment="bottom", key="control-row"):
        pickers.choose("Item", RecommendView.item)
        with layout.extra("by", width="content"):
            titles = {name: md(title) for name, title in relating(ratings, view.by).items()}
            controls.choices("Models", RecommendView.by, titles, st.pills, selection_mode="multi")
    models, refusals = lineup.fit_all(view)
    among, n = well_known(ratings), 7 if layout.presenting() else 10
    with waiting.spinner("Finding similar items", ratings):
        found = {key: model.similar_items(item, n, among) for key, model in models.items()}
    shared = times_listed(items for items, _ in found.values())

    def fill(key: str) -> tuple[str, list[RankedRow]]:
        names, places = ratings.names("item"), places_for(found[key][1])
        return models[key].likeness, [
            RankedRow(names[one], fixed(value, places), lists=shared[one], action=str(one))
            for one, value in zip(*found[key], strict=True)
        ]

    name, source = (
        bold(spoken(ratings, "item", item)),
        "choices" if ratings.implicit else "ratings",
    )
    shading = " Each model has its own idea of alike, and shared items are shaded."
    st.markdown(f"What is most like {name}, by people's {source}.{shading * (len(models) > 1)}")
    ranked.show(
        lineup.cards(view, refusals, fill),
        "similar",
        lambda chosen: link.change(RecommendView.item.to(int(chosen))),
    )
    if len(among) < len(ratings.popular_items):
        layout.footnote(f"Among the {len(among):,} items with enough {source} to tell.")
